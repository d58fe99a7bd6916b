"""Learns which kinds of address bring content on one host, and which are views of it.

A page is fruitful if it brings new text, or new links to a fruitful kind. One that is not counts
against its kind only with a sign that it is a view, so a site of very short pages loses nothing.
"""

from dataclasses import astuple, dataclass
from typing import Any

from crawler_project.guards.shapes import Shapes

ENOUGH_CONTENT = 3  # fruitful pages on the host, before any kind is judged against them
LARGE = 10
WORTHWHILE, RICH = 0.3, 0.6
BACKLOG = 4  # a mere chain of pages, as a list's, is left to the trap guards
SAMPLED = (6, 19, 56, 171, 511)  # these of a closed kind's URLs are fetched, and each 511th
MAX_KINDS = 4000
BARREN, SUSPECT = -0.9, -0.3


@dataclass(slots=True)
class Kind:
    found: int = 0
    suspect: int = 0  # of those, found by a link that looks like a view's
    tried: int = 0
    fruitful: int = 0
    worth: float = 0.0  # of its latest pages, from 0 to 1
    streak: int = 0  # barren views since the last fruitful page
    refused: int = 0
    smallest: int = 1 << 30  # the phrases of its shortest page, which are about its template's

    @property
    def is_suspect(self) -> bool:
        return 2 * self.suspect > self.found

    @property
    def is_fruitful(self) -> bool:
        """The first page of any kind has its template's words to offer."""
        return self.fruitful > self.is_suspect and self.worth >= WORTHWHILE


_UNKNOWN = Kind()


class Kinds:
    def __init__(self, state: dict[str, Any], patience: int) -> None:
        self.shapes, self._patience = Shapes(state.get("places", {})), patience
        self._kinds = {name: Kind(*row) for name, row in state.get("kinds", {}).items()}
        self.content: int = state.get("content", 0)
        self.files: int = state.get("files", 0)  # of those pages, the ones that come from a disk
        self.indexable: bool = state.get("indexable", False)  # some of that content is

    def state(self) -> dict[str, Any]:
        kinds = {name: astuple(kind) for name, kind in self._kinds.items()}
        counts = {"content": self.content, "files": self.files, "indexable": self.indexable}
        return {"places": self.shapes.places, "kinds": kinds} | counts

    def __getitem__(self, name: str) -> Kind:
        return self._kinds.get(name, _UNKNOWN)

    def _own(self, traits: list[str]) -> list[Kind]:
        if len(self._kinds) > MAX_KINDS:
            most = sorted(self._kinds.items(), key=lambda pair: -pair[1].found - 20 * pair[1].tried)
            self._kinds = dict(most[: MAX_KINDS // 2])
        return [self._kinds.get(name) or self._kinds.setdefault(name, Kind()) for name in traits]

    def found(self, traits: list[str], *, suspect: bool) -> None:
        for kind in self._own(traits):
            kind.found += 1
            kind.suspect += suspect

    def tried(self, traits: list[str], worth: float, *, is_view: bool) -> None:
        fruitful = worth >= WORTHWHILE
        for kind in self._own(traits):
            kind.tried += 1
            kind.worth = round(kind.worth + (worth - kind.worth) / min(kind.tried, 5), 3)
            kind.fruitful += fruitful
            kind.streak = 0 if fruitful else kind.streak + is_view

    def shape(self, traits: list[str]) -> Kind:
        """A shape changes as more URLs turn up. Until then, its outline stood for it."""
        outline, shape = self._own(traits[-2:])
        if not shape.found:
            shape.found, shape.suspect = outline.found, outline.suspect
        return shape

    def closed(self, traits: list[str]) -> str | None:
        """The closed kind that the URL is of. A suspect one is judged by all that it resembles."""
        shape, outline = self.shape(traits), self[traits[-2]]
        if self.content < ENOUGH_CONTENT or outline.found - outline.tried < BACKLOG:
            return None
        if self.is_spent(traits[-1]):
            return traits[-1]
        if shape.is_suspect and not shape.is_fruitful and all(self[t].tried for t in traits[:-2]):
            return next(filter(self.is_spent, traits[:-2]), None)
        return None

    def is_view(self, traits: list[str]) -> bool:
        """By its links, or because it adds parameters to another kind's address."""
        plain = traits[-1].partition("?")[0]
        is_variant = plain != traits[-1] and "*" in plain and self[plain].found > 0
        return self.shape(traits).is_suspect or is_variant

    def is_spent(self, name: str) -> bool:
        kind = self[name]
        return kind.streak >= self._patience * min(max(kind.fruitful, 1), 5)

    def is_sampled(self, name: str) -> bool:
        (kind := self[name]).refused += 1
        return kind.refused in SAMPLED or kind.refused % SAMPLED[-1] == 0

    def promise(self, traits: list[str]) -> float:
        """0 for a kind with nothing against it, and down to about BARREN."""
        shape = self.shape(traits)
        # The plainest address of a text is its own, so each parameter counts against it.
        parameters = min(traits[-1].count("="), 5)
        doubts = parameters + 30 * shape.is_suspect
        if shape.is_fruitful:
            return -(doubts + 8 * (shape.worth < RICH)) / 100
        # Filters combine without end, so they are judged by their parts, once each has been tried.
        is_mix = parameters > 1 and not shape.tried
        parts = [self[trait] for trait in traits[:-2]] * (shape.is_suspect or is_mix)
        kinds = [*parts * all(part.tried for part in parts), shape]
        if self.content >= ENOUGH_CONTENT and any(
            kind.tried >= 2 and kind.worth < WORTHWHILE for kind in kinds
        ):
            return BARREN - parameters / 100
        # A menu's few pages can wait. A large kind is worth a look at once.
        is_large = self[traits[-2]].found >= LARGE if "=" in traits[-1] else shape.found >= LARGE
        folders = [
            self[trait] for trait in traits[:-2] if trait.endswith("/…") and self[trait].tried
        ]
        is_near_content = bool(folders) and folders[-1].worth >= RICH
        return -(doubts + (10 - is_near_content) * (not is_large)) / 100
