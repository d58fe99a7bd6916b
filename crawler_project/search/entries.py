"""What the index holds for a saved page, and for each of its sections."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawler_project.details import Detail
from crawler_project.model import StoredPage
from crawler_project.page.article import Article, read_article
from crawler_project.page.document import Document
from crawler_project.page.files.readers import UnreadableError
from crawler_project.page.sections import Section
from crawler_project.page.selectors import Selectors
from crawler_project.search.analysis import (
    analyse,
    names_in_title,
    names_of_section,
    qualified_name,
)
from crawler_project.search.schema import FURNITURE
from crawler_project.search.shown import Shown
from crawler_project.store.folder import DamagedFileError, Folder
from crawler_project.urls.filenames import short_hash

PASSAGE = 2000  # characters; a longer section is ranked in parts
LEAST_SIZE = 20  # characters, which are added to any text's length
MOSTLY_LINKS = 0.6  # of its text
ASIDE, LIST_OF_LINKS = 0.4, 0.4  # the weights of such text, beside the main text's 1

_folder_at = lru_cache(maxsize=1)(Folder)


@dataclass
class Source:
    page: StoredPage
    folder: Path
    anchors: str
    selectors: Selectors


class Passage(NamedTuple):
    fields: dict[str, str]
    stored: bytes
    weight: float
    key: int  # of its vector, or 0 if it gets none


@dataclass
class Entry:
    id: int
    fields: dict[str, str] = field(default_factory=dict)  # beside its passages' text
    passages: list[Passage] = field(default_factory=list)
    digest: str = ""
    # It is no passage. One for each page, with no text, would skew BM25's mean length of a section.
    furniture: Shown | None = None
    problem: str | None = None  # a `Detail`

    def only_furniture(self) -> "Entry":
        fields = {name: self.fields[name] for name in ("forms", FURNITURE)}
        return Entry(self.id, fields, furniture=self.furniture)


def hash_of(text: str) -> int:
    """It is never 0."""
    return int(short_hash(text, 15), 16) + 1


def read_entry(source: Source) -> Entry:
    try:
        body = _folder_at(source.folder).body_of(source.page)
        document = Document.of(source.page, body)
        article = read_article(document, source.selectors)
    except (DamagedFileError, UnreadableError) as error:
        return Entry(source.page.id, problem=error.detail)
    article = article or Article(source.page.url)
    if not (article.text or article.furniture or article.title or source.anchors):
        return Entry(source.page.id, problem=Detail.NO_TEXT.of())
    file_name = unquote(source.page.url.rstrip("/").rpartition("/")[2]).replace("\0", "")
    title = article.title or file_name
    own_title, menus = analyse(article.title), analyse(article.furniture)
    forms = {*own_title.forms.split(), *menus.forms.split()}
    passages = list(_passages(article, title, forms))
    fields = {
        "body": own_title.sequence,
        "extras": own_title.extras,
        "forms": " ".join(forms),
        FURNITURE: menus.all,  # apart, so that a word in every menu stays rare in the text
        "title": analyse(title).all,
        "anchors": analyse(source.anchors).all,
        "names": " ".join(names_in_title(title)),
    }
    entry = Entry(source.page.id, fields, passages, article.digest or source.page.fetch.sha256)
    if article.furniture:
        entry.furniture = Shown(article.url, article.url, title, "", article.furniture)
    return entry


def _passages(article: Article, title: str, forms: set[str]) -> Iterator[Passage]:
    is_a_list = article.link_share > MOSTLY_LINKS
    page_names, opened = names_in_title(title), set[tuple[str, ...]]()
    for section in article.sections or [Section()]:
        place = (*section.headings, section.anchor)
        is_named = not is_a_list and place not in opened
        opened.add(place)
        names = _names_of(section, page_names) if is_named else {}
        weight = LIST_OF_LINKS if is_a_list else 1.0
        yield from _parts_of(article, title, section, names, weight, forms)
    if article.aside:
        yield from _parts_of(article, title, Section(text=article.aside), {}, ASIDE, forms)


def _names_of(section: Section, page_names: set[str]) -> dict[str, str]:
    full, short = names_of_section(section.heading, section.anchor, page_names)
    qualified = analyse(qualified_name(section.heading, section.anchor)).all
    return {"names": " ".join(full), "short_names": " ".join(short), "extras": qualified}


def _parts_of(
    article: Article,
    title: str,
    section: Section,
    names: dict[str, str],
    weight: float,
    forms: set[str],
) -> Iterator[Passage]:
    """Only the first has the section's `names`. Their words are added to `forms`."""
    above = f"{analyse(title).all} {analyse(' '.join(section.headings[:-1])).all}"
    about = {"title": above, "headings": analyse(section.heading).all}
    full_size = min(article.size + LEAST_SIZE, PASSAGE // 2)
    for text in _cut(section.text):
        shown = Shown(article.url, article.link_to(section), title, section.heading, text)
        terms = analyse(text.replace("\n", " ") if article.is_wrapped else text)
        forms.update(terms.forms.split())
        extras = f"{terms.extras} {names.get('extras', '')}"
        fields = about | names | {"body": terms.sequence, "extras": extras}
        is_embedded = weight == 1 and text != section.heading
        # BM25 favours a scrap of a page, which seldom holds an answer.
        share = min(1.0, (len(text) + LEAST_SIZE) / full_size) ** 0.2
        yield Passage(
            fields, shown.pack(), share * weight, hash_of(shown.meaning) if is_embedded else 0
        )
        names = {}


def _cut(text: str) -> Iterator[str]:
    """In parts of about one size, at the end of a line or else of a sentence or word."""
    start, size = 0, len(text) // (len(text) // PASSAGE + 1)
    while len(text) - start > 1.5 * size > 0:
        ends = (text.find(end, start + size, start + size * 3 // 2) for end in ("\n", ". ", *"。 "))
        end = next((end + 1 for end in ends if end > 0), start + size)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
