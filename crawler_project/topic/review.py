"""What the user is shown in order to mark pages, and what the marks have changed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.messages import _
from crawler_project.model import BodyReader, StoredPage
from crawler_project.page.article import readable
from crawler_project.store.store import Store
from crawler_project.topic.marks import kept_document
from crawler_project.topic.observation import terms
from crawler_project.topic.rating import Rating
from crawler_project.topic.wording import Wording

PASSAGE, SHORT_LINE, LINES_READ = 400, 40, 300  # characters, characters and lines


@dataclass
class Review:
    store: Store
    body_of: BodyReader

    def __post_init__(self) -> None:
        if self.store.notes.order_name != "topic":
            raise UsageError(
                _("Marks are for a crawl with a topic or examples, and this has none.")
            )

    @cached_property
    def rating(self) -> Rating:
        return Rating(self.store, self.body_of)

    def pages(self, ids: list[int]) -> list[StoredPage]:
        return list(filter(None, map(self.store.pages.latest, ids)))

    def doubtful(self, count: int) -> list[StoredPage]:
        return self.pages(self.rating.doubtful(count))

    def passage(self, page: StoredPage) -> str:
        """This is its first paragraph among those that have most of the topic."""
        document = kept_document(self.store, self.body_of, page.id)
        content = readable(document) if document else None
        lines = content.text.splitlines()[:LINES_READ] if content else []
        lines = [line for line in lines if len(line) > SHORT_LINE] or [" ".join(lines)]
        wording = Wording(self.store.notes.identity.get("topic") or "")
        best = max(lines, key=lambda line: wording.share(terms(line[:PASSAGE])))
        return best[:PASSAGE] + "…" * (len(best) > PASSAGE)

    def effect(self) -> tuple[list[int], list[int]]:
        """This gives the unmarked pages that the marks have brought in, and those taken out."""
        rating, bar = self.rating, self.store.notes.min_relevance
        before, now = rating.relevance(with_marks=False), rating.relevance()
        others = [id_ for id_ in now if id_ not in rating.marks]
        gained = [id_ for id_ in others if before[id_] < bar <= now[id_]]
        return gained, [id_ for id_ in others if now[id_] < bar <= before[id_]]


def as_json(page: StoredPage) -> dict[str, Any]:
    title, saved = page.reading.title, page.is_listed
    return {"url": page.url, "title": title, "relevance": page.relevance, "saved": saved}
