"""What makes two commands the same crawl."""

import json
import uuid
from dataclasses import asdict, dataclass
from typing import Any

from crawler_project.errors import UsageError
from crawler_project.store.store import Store
from crawler_project.urls.filenames import short_hash, slug
from crawler_project.urls.scope import SCOPES

SAMPLE = "the sample site"
CHECK = "link-check"  # in place of the spider, so that a check and a crawl never share a folder


@dataclass(frozen=True)
class Identity:
    spider: str
    seed: str
    scope: str = "host"
    by: str | None = None
    pattern: str | None = None
    topic: str | None = None
    model: str | None = None
    example: str | None = None  # the first one, of a crawl that has no topic

    @property
    def name(self) -> str:
        site = "sample" if self.seed == SAMPLE else self.seed.split("/")[2].removeprefix("www.")
        words = [slug(site, 40).replace("_", "-"), slug(self.spider, 20)]
        detail = slug(self.by or self.pattern or self.topic or "", 30).strip("_")
        if detail:
            words.append(detail)
        facts = asdict(self)
        if not self.example:
            del facts["example"]
        return "-".join([*words, short_hash(json.dumps(facts), 6)])

    def claim(self, store: Store, where: str, *, any_scheme: bool = False) -> None:
        """This makes an empty store this crawl's, and refuses another's. The scope may widen."""
        with store.edit():
            if not store.notes.identity:
                store.note(identity=asdict(self), uuid=uuid.uuid4().hex, fetched=0)
            theirs, ours = store.notes.identity, asdict(self)
        if any_scheme and theirs["seed"].partition("://")[2] == self.seed.partition("://")[2]:
            ours["seed"] = theirs["seed"]
        is_wider = SCOPES.index(self.scope) > SCOPES.index(theirs["scope"])
        if is_wider:
            theirs = theirs | {"scope": self.scope}
        _refuse_another(theirs, ours, where)
        if is_wider:
            store.note(identity=theirs)


def _refuse_another(theirs: dict[str, Any], ours: dict[str, Any], where: str) -> None:
    differences = [
        f"its {key} is {theirs.get(key) or 'not set'}, not {value or 'unset'}"
        for key, value in ours.items()
        if theirs.get(key) != value
    ]
    if differences:
        raise UsageError(f"{where} holds another crawl: {'; '.join(differences)}.")
