"""Brings a crawl's index up to date, reading only the pages that have changed."""

import os
import re
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

import tantivy

from crawler_project.details import Detail
from crawler_project.errors import DowserError
from crawler_project.page import media
from crawler_project.search.entries import Entry, Source, hash_of
from crawler_project.search.manifest import Indexed, Manifest
from crawler_project.search.readers import read_entries
from crawler_project.search.schema import PAGES, SECTIONS, Progress, Standing, open_index, term
from crawler_project.store.documents import claim_to_be_first
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.urls.address import host_of, hostname_of

ANCHORS_A_PAGE = 30
GENERIC_ANCHOR = 25  # "next" or "more" leads to more pages than this, and describes none


class _Page(NamedTuple):
    url: str
    sha256: str
    canonical: str | None
    is_file: bool  # a PDF or an office file


class _Writer:
    """Writes a page to one index, and its sections to the other."""

    def __init__(self, index: Path) -> None:
        self._both = [open_index(index / part).writer(60_000_000, 1) for part in (PAGES, SECTIONS)]

    def remove(self, id_: int) -> None:
        for writer in self._both:
            writer.delete_documents_by_query(term("id", id_))

    def add(self, entry: Entry, url: str, standing: Standing) -> None:
        if standing == Standing.VARIANT:
            entry = entry.only_furniture()
        labels = hostname_of(url).split(".")
        sites = [host_of(url), *(".".join(labels[i:]) for i in range(len(labels)))]
        fields = entry.fields | {"sites": " ".join(sites), "address": url.partition("://")[2]}
        for name in "body", "extras", "headings":
            parts = [passage.fields[name] for passage in entry.passages]
            if name == "headings":  # the parts of a long section repeat theirs
                parts = list(dict.fromkeys(parts))
            fields[name] = " ".join([fields.get(name, ""), *parts])
        page = _document(fields, id=entry.id, key=hash_of(url), standing=standing)
        if entry.furniture:
            page.add_bytes("stored", entry.furniture.pack())
        self._both[0].add_document(page)
        for number, passage in enumerate(entry.passages):
            section = _document(passage.fields, id=entry.id, key=passage.key, number=number)
            section.add_float("weight", passage.weight)
            section.add_bytes("stored", passage.stored)
            self._both[1].add_document(section)

    def commit(self) -> None:
        for writer in self._both:
            writer.commit()
            writer.wait_merging_threads()


def _document(texts: dict[str, str], **numbers: int) -> tantivy.Document:
    document = tantivy.Document()
    for name, number in numbers.items():
        document.add_unsigned(name, int(number))
    for name, text in texts.items():
        document.add_text(name, text)
    return document


class Update:
    def __init__(self, folder: Folder, store: Store, manifest: Manifest) -> None:
        self._folder, self._store, self._manifest = folder, store, manifest
        self._pages: dict[int, _Page] = {}
        self._views: set[str] = set()
        self._selectors = store.selectors
        hidden = 0
        for page in store.pages.saved():
            reading = page.reading
            if reading.noindex and store.notes.obeys_noindex:
                hidden += 1
            elif media.has_text(reading.content_type):
                is_file = reading.content_type in (media.PDF, *media.OFFICE)
                self._pages[page.id] = _Page(
                    page.url, page.fetch.sha256, reading.canonical, is_file
                )
                if page.is_view:
                    self._views.add(page.url)
        self._hidden = 0 if self._pages else hidden
        self._views |= _naming_another(self._pages.values())
        self._anchors = _anchor_texts(store, set(self._pages))

    def run(self, progress: Progress | None) -> None:
        manifest = self._manifest
        manifest.pages = {  # a refresh may have brought a file back
            id_: page
            for id_, page in manifest.pages.items()
            if not (Detail.FILE_LOST.is_in(page.problem) or Detail.FILE_DAMAGED.is_in(page.problem))
        }
        try:
            writer = _Writer(self._folder.index)
            for id_ in manifest.pages.keys() - self._pages.keys():
                writer.remove(id_)
                del manifest.pages[id_]
            # Copies are known only once they have been read, so a second round removes them.
            self._write(writer, progress)
            self._write(writer, None)
            writer.commit()
        except ValueError as error:
            if full := re.search(r"os error (27|28|122)|code: (27|28|122)", str(error)):
                code = int(full[1] or full[2])
                raise OSError(code, os.strerror(code)) from None
            raise DowserError(f"Cannot write the index in {self._folder.index}: {error}") from None
        manifest.importance = _importance(self._store, list(self._pages))
        manifest.importance |= {i: 0.0 for i, p in self._pages.items() if p.url in self._views}
        manifest.unreadable = {
            self._pages[id_].url: page.problem
            for id_, page in manifest.pages.items()
            if page.problem
        }
        manifest.hidden = self._hidden
        manifest.revision = self._store.notes.revision
        manifest.save(self._folder.index)

    def _known(self, id_: int) -> Indexed | None:
        known = self._manifest.pages.get(id_)
        return known if known and known.sha256 == self._pages[id_].sha256 else None

    def _write(self, writer: _Writer, progress: Progress | None) -> None:
        standings = self._standings()
        stamps = {id_: self._stamp(id_, standing) for id_, standing in standings.items()}
        due = []
        for id_, standing in standings.items():
            known = self._known(id_)
            if known and known.stamp == stamps[id_]:
                continue
            if id_ in self._manifest.pages:
                writer.remove(id_)
            if known and standing == Standing.COPY:
                self._manifest.pages[id_] = known._replace(stamp=0)
            else:
                due.append(id_)
        self._add(writer, self._read(due, progress), standings, stamps)

    def _stamp(self, id_: int, standing: Standing) -> int:
        about = f"{standing} {self._pages[id_].url} {self._anchors.get(id_, '')}"
        return 0 if standing == Standing.COPY else zlib.crc32(about.encode())

    def _add(
        self,
        writer: _Writer,
        entries: Iterable[Entry],
        standings: dict[int, Standing],
        stamps: dict[int, int],
    ) -> None:
        for entry in entries:
            page = self._pages[entry.id]
            furniture = hash_of(entry.furniture.text) if entry.furniture else 0
            self._manifest.pages[entry.id] = Indexed(
                page.sha256, stamps[entry.id], entry.digest, furniture, entry.problem
            )
            if not entry.problem:
                writer.add(entry, page.url, standings[entry.id])

    def _read(self, due: list[int], progress: Progress | None) -> Iterable[Entry]:
        files = sum(self._pages[id_].is_file for id_ in due)
        entries = read_entries(self._sources(due), len(due), files)
        return progress("Indexing", entries, len(due), "page") if progress and due else entries

    def _sources(self, ids: list[int]) -> Iterator[Source]:
        for id_ in ids:
            if page := self._store.pages.get(id_):
                yield Source(page, self._folder.path, self._anchors.get(id_, ""), self._selectors)

    def _standings(self) -> dict[int, Standing]:
        """Among pages with the same text, the canonical one or else the shortest URL stands."""
        groups: defaultdict[str | int, list[int]] = defaultdict(list)
        for id_ in self._pages:
            known = self._known(id_)
            groups[(known and known.digest) or id_].append(id_)
        standings = {}
        for group in groups.values():
            pages = {id_: self._pages[id_] for id_ in group}
            canonical, hosts = {page.canonical for page in pages.values()}, set[str]()
            furnitures = {0}
            claims = {
                id_: claim_to_be_first(page.url, canonical, is_a_view=page.url in self._views)
                for id_, page in pages.items()
            }
            for id_ in sorted(group, key=claims.__getitem__):
                host = host_of(pages[id_].url)
                standings[id_] = _standing_among(hosts, host)
                known = self._known(id_)
                furniture = known.furniture if known else 0
                if standings[id_] == Standing.COPY and furniture not in furnitures:
                    standings[id_] = Standing.VARIANT
                hosts.add(host)
                furnitures.add(furniture)
        return standings


def _naming_another(pages: Collection[_Page]) -> set[str]:
    """These are the URLs with a query whose canonical page is another of the crawl's."""
    urls = {page.url for page in pages}
    return {p.url for p in pages if "?" in p.url and p.canonical != p.url and p.canonical in urls}


def _standing_among(earlier_hosts: set[str], host: str) -> Standing:
    if not earlier_hosts:
        return Standing.ORIGINAL
    return Standing.COPY if host in earlier_hosts else Standing.FIRST_ON_HOST


def _anchor_texts(store: Store, wanted: set[int]) -> dict[int, str]:
    """What other pages call each page. A text that many use counts up to three times."""
    ends = store.links.redirects()
    counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for row in store.links.all():
        for target, anchor in zip(row.targets, row.anchors, strict=False):
            target = ends.get(target, target)
            if anchor and target in wanted:
                texts = counts[target]
                if anchor in texts or len(texts) < ANCHORS_A_PAGE:
                    texts[anchor] = texts.get(anchor, 0) + 1
    spread = Counter(anchor for texts in counts.values() for anchor in texts)
    return {
        target: "".join(
            f"{anchor}\n" * _times_counted(uses)
            for anchor, uses in sorted(texts.items())
            if spread[anchor] <= GENERIC_ANCHOR
        )
        for target, texts in counts.items()
    }


def _times_counted(uses: int) -> int:
    return 1 if uses < 4 else 2 if uses < 16 else 3


def _importance(store: Store, ids: list[int]) -> dict[int, float]:
    """One link from a popular page gives a high PageRank, so the number of links bounds it."""
    from crawler_project.orders.ranking import pagerank

    graph = [(page, array("I", targets)) for page, targets in store.links.graph()]
    backlinks = Counter(target for _, targets in graph for target in targets)
    ranks = _against_the_median(pagerank(graph, ids), ids)
    counts = _against_the_median({id_: max(backlinks[id_], 1) for id_ in ids}, ids)
    return {id_: round(min(ranks[id_], counts[id_]), 3) for id_ in ids}


def _against_the_median(values: Mapping[int, float], ids: list[int]) -> dict[int, float]:
    middle = median(values[id_] for id_ in ids) if ids else 1.0
    return {id_: values[id_] / middle for id_ in ids}
