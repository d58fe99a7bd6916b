"""Rates all of a crawl's kept pages from what its store has. It fetches nothing."""

from collections.abc import Iterable

from crawler_project.model import BodyReader
from crawler_project.page import media
from crawler_project.store.ratings import KeptPage
from crawler_project.store.store import Store
from crawler_project.topic.marks import kept_document
from crawler_project.topic.observation import read_observation
from crawler_project.topic.profile import Profile
from crawler_project.topic.relevance import Model


class Rating:
    def __init__(self, store: Store, body_of: BodyReader) -> None:
        self._store, self._body_of = store, body_of
        self.pages = {page.id: page for page in store.ratings.kept()}
        self.marks = {id_: mark for id_, mark in store.ratings.marks().items() if id_ in self.pages}
        self._new_profiles: dict[int, Profile] = {}
        # An image goes by the page that shows it, and a view has nothing of its own.
        rated = [p for p in self.pages.values() if media.has_text(p.content_type) and not p.is_view]
        self._ids = [page.id for page in rated]
        self._places = {id_: place for place, id_ in enumerate(self._ids)}
        self._model = self._model_of(rated) if rated else None

    def _model_of(self, pages: list[KeptPage]) -> Model:
        links = {row.page: row.targets for row in self._store.links.all()}
        # The learner has gone by the examples all along, so they have nothing more to teach.
        examples = set(filter(self.marks.get, self._store.notes.examples.values()))
        return Model(
            [1.0 if page.id in examples else page.estimate for page in pages],
            [self._profile_of(page) for page in pages],
            [[page.id, *links.get(page.id, ())] for page in pages],
            has_a_model=self._store.notes.identity.get("model") != "words",
        )

    def _profile_of(self, page: KeptPage) -> Profile:
        if page.profile:
            return Profile.unpack(page.profile)
        document = kept_document(self._store, self._body_of, page.id)
        made = Profile([], [])
        if document:
            made = Profile.of(read_observation(page.id, document, self._store.selectors))
        self._new_profiles[page.id] = made
        return made

    def _by_place(self, marks: dict[int, bool]) -> dict[int, bool]:
        return {self._places[id_]: mark for id_, mark in marks.items() if id_ in self._places}

    def relevance(self, *, with_marks: bool = True) -> dict[int, float]:
        marks = self.marks if with_marks else {}
        rated: Iterable[float] = (
            self._model.relevance(self._by_place(marks)).round(3) if self._model else []
        )
        values = {page.id: page.estimate * (not page.is_view) for page in self.pages.values()}
        values.update(zip(self._ids, map(float, rated), strict=True))
        return values | {id_: float(mark) for id_, mark in marks.items()}

    def doubtful(self, count: int) -> list[int]:
        model = self._model
        places = model.most_instructive(self._by_place(self.marks), count) if model else []
        return [self._ids[place] for place in places]

    def belongs(self, id_: int, relevance: float) -> bool:
        """This says whether a page is to be saved. A mark is final, whatever the bar."""
        return self.marks.get(id_, relevance >= self._store.notes.min_relevance)

    def save(self, relevance: dict[int, float]) -> None:
        store = self._store
        changed = {i: value for i, value in relevance.items() if value != self.pages[i].relevance}
        with store.edit():
            for id_, profile in self._new_profiles.items():
                store.ratings.put_profile(id_, self.pages[id_].estimate, profile.pack())
            store.pages.rate(changed)
            if any(self.pages[id_].is_listed for id_ in changed):
                store.note(listing=None)
