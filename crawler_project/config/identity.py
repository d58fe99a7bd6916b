"""What makes two commands the same crawl."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from crawler_project.errors import UsageError, disk_errors
from crawler_project.store.finding import is_a_crawl
from crawler_project.store.store import Store
from crawler_project.urls.address import host_of
from crawler_project.urls.filenames import short_hash, slug
from crawler_project.urls.scope import SCOPES

SAMPLE = "the sample site"
CHECK = "link-check"  # in place of the spider, so that a check and a crawl never share a folder
_OWNER = ".identity"  # a file in a default folder, with the name of the crawl that has it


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
    def _host(self) -> str:
        return "sample" if self.seed == SAMPLE else host_of(self.seed).removeprefix("www.")

    @property
    def site(self) -> str:
        labels = (slug(label, 40).replace("_", "-") for label in self._host.split("."))
        return ".".join(labels)[:60].strip(".")

    @property
    def name(self) -> str:
        """It is the same on every machine, and differs between any two crawls."""
        words = [slug(self._host, 40).replace("_", "-"), slug(self.spider, 20)]
        detail = slug(self.by or self.pattern or self.topic or "", 30).strip("_")
        if detail:
            words.append(detail)
        facts = asdict(self)
        if not self.example:
            del facts["example"]
        return "-".join([*words, short_hash(json.dumps(facts), 6)])

    def _may_take_over(self, store: Store) -> bool:
        """A folder in which nothing has succeeded goes to the command that has been corrected."""
        theirs = store.notes.identity
        is_another = theirs and any(
            theirs.get(k) != v for k, v in asdict(self).items() if k != "scope"
        )
        return bool(is_another and not store.shared and not store.queries.has_had_an_answer())

    def claim(self, store: Store, where: str, *, any_scheme: bool = False) -> None:
        """This makes an empty store this crawl's, and refuses another's. The scope may widen."""
        with store.edit():
            if self._may_take_over(store):
                store.start_over()
                store.note(identity={}, command=None)
            if not store.notes.identity:
                store.note(identity=asdict(self), uuid=uuid.uuid4().hex, fetched=0)
            theirs, ours = store.notes.identity, asdict(self)
        if any_scheme and theirs["seed"].partition("://")[2] == self.seed.partition("://")[2]:
            ours["seed"] = theirs["seed"]
        is_wider = SCOPES.index(self.scope) > SCOPES.index(theirs["scope"])
        if is_wider:
            theirs = theirs | {"scope": self.scope}
        _refuse_another(theirs, ours, where, "-a name=NAME" if store.shared else "-a out=FOLDER")
        if is_wider:
            store.note(identity=theirs)


def _refuse_another(theirs: dict[str, Any], ours: dict[str, Any], where: str, way_out: str) -> None:
    differences = [
        f"its {key} is {theirs.get(key) or 'not set'}, not {value or 'unset'}"
        for key, value in ours.items()
        if theirs.get(key) != value
    ]
    if differences:
        raise UsageError(
            f"{where} holds another crawl: {'; '.join(differences)}. "
            f"To go on with that one, use resume. Give this one a place of its own with {way_out}"
        )


def default_folder(output: Path, identity: Identity) -> Path:
    """It is named for the site. Another crawl of that site gets a number after the name."""
    if is_a_crawl(output / identity.name):
        return output / identity.name
    with disk_errors(output):
        output.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        folder = output / (identity.site if number == 1 else f"{identity.site}-{number}")
        with disk_errors(folder), suppress(FileExistsError):
            folder.mkdir()  # of two crawls that start at once, only one succeeds in this
            (folder / _OWNER).write_text(identity.name, "utf-8")
        with suppress(OSError):
            if (folder / _OWNER).read_bytes() == identity.name.encode():
                break
    return folder
