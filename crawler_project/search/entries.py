"""What the index holds for a saved page, and for each of its sections."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawler_project.messages import _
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
    problem: str | None = None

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
        return Entry(source.page.id, problem=str(error))
    article = article or Article(source.page.url)
    if not (article.text or article.furniture or article.title or source.anchors):
        return Entry(source.page.id, problem=_("it has no text"))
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
    weight = LIST_OF_LINKS if article.link_share > 0.6 else 1.0
    page_names, title_terms = names_in_title(title), analyse(title).all
    aside, full_size = Section(text=article.aside), min(len(article.text) + 20, PASSAGE // 2)
    opened = set[tuple[str, ...]]()
    sections = article.sections or [Section()]
    for section in [*sections, aside] if aside.text else sections:
        link, is_main = article.link_to(section), section is not aside and weight == 1
        context = f"{title_terms} {analyse(' '.join(section.headings[:-1])).all}"
        about = {"title": context, "headings": analyse(section.heading).all}
        full, short = names_of_section(section.heading, section.anchor, page_names)
        qualified = qualified_name(section.heading, section.anchor)
        named = {"names": " ".join(full), "short_names": " ".join(short)}
        place = (*section.headings, section.anchor)
        if place in opened or not is_main:
            named = {}
        opened.add(place)
        for text in _cut(section.text):
            shown = Shown(article.url, link, title, section.heading, text)
            terms = analyse(text.replace("\n", " ") if article.is_wrapped else text)
            forms.update(terms.forms.split())
            extras = (
                f"{terms.extras} {analyse(qualified).all}" if named and qualified else terms.extras
            )
            fields = {"body": terms.sequence, "extras": extras, **about, **named}
            key = hash_of(shown.meaning) if is_main and text != section.heading else 0
            # BM25 favours a scrap of a page, which seldom holds an answer.
            share = min(1.0, (len(text) + 20) / full_size) ** 0.2
            yield Passage(
                fields, shown.pack(), share * (ASIDE if section is aside else weight), key
            )
            named = {}


def _cut(text: str) -> Iterator[str]:
    """In parts of about one size, at the end of a line or else of a sentence or word."""
    start, size = 0, len(text) // (len(text) // PASSAGE + 1)
    while len(text) - start > 1.5 * size > 0:
        ends = (text.find(end, start + size, start + size * 3 // 2) for end in ("\n", ". ", *"。 "))
        end = next((end + 1 for end in ends if end > 0), start + size)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
