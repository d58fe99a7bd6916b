"""Watches what pages bring, and has the last word on each URL before it is fetched."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from crawler_project.details import Detail
from crawler_project.guards.actions import sign_of_action
from crawler_project.guards.kinds import LARGE, SUSPECT, WORTHWHILE, Kind, Kinds
from crawler_project.guards.novelty import Novelty, NoveltyMeter, Phrases, Recent, phrases_in
from crawler_project.guards.shapes import (
    FEW_VIEWS,
    echoes,
    is_file,
    is_nameless,
    is_revision,
    without_tokens,
)
from crawler_project.guards.traps import TrapGuard
from crawler_project.model import Link, LinkRole, Node, PriorityClass, State, Via, header
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.quick_text import text_nodes
from crawler_project.reasons import Reason
from crawler_project.store import turns
from crawler_project.store.store import Store
from crawler_project.urls.address import host_of

NEW_PHRASES = (4, 8, 25)  # that make a page fruitful, with no, one or more signs of a view
NEW_SHARE = (0, 0.15, 0.33)  # and their share of its phrases
MOSTLY = 0.6  # a page with this share of new phrases outweighs its second sign
PASSED_ON = 0.7  # of a kind's worth, to a page that has new links to it
COPIED = 50  # phrases beyond its template, all seen before, make a page a copy
NAMELESS = 0.08  # the doubt about an address that has only a hash
SHORT = 0.45  # the worth of a page with only a few words of its own, and no sign of a view
SWEEP = 200  # URLs whose kinds are judged at once
EXPLORE_EVERY = 64  # pages, one of which goes to a kind that is put off but not suspect
SAVE_EVERY = 1.0  # seconds


@dataclass
class _Site:
    kinds: Kinds
    traps: TrapGuard
    pages: int = 0
    phrases: list[int] = field(default_factory=list)  # not yet stored
    samples: set[int] = field(default_factory=set)  # URLs let through from closed kinds
    put_off: dict[str, int] = field(default_factory=dict)  # shapes, and when each may next rise


class Guard:
    """Call it inside the store's transaction."""

    def __init__(
        self,
        store: Store,
        patience: int,
        *,
        tolerance: float,
        is_logged_in: Callable[[str], bool],
    ) -> None:
        self._store, self._patience = store, patience
        self._tolerance, self._is_logged_in = tolerance, is_logged_in
        self._meter, self._phrases, self._fetched = NoveltyMeter(), Phrases(), Recent(200_000)
        self._sites: dict[int, _Site] = {}
        self._unsaved: set[int] = set()
        self._saved_at = time.monotonic()

    def load(self, hosts: list[int]) -> None:
        learnt = self._store.learning.of(hosts)
        for host in hosts:
            state, phrases = learnt.get(host, ({}, ()))
            traps = TrapGuard(state, self._patience, self._meter, self._fetched)
            self._sites[host] = _Site(Kinds(state, max(3, self._patience // 10)), traps)
            self._phrases.add(phrases)
            for url in self._store.urls.fetched_at(host) if traps.has_idle_parameter else ():
                traps.remember(url)

    def forget(self, host: int) -> None:
        self._sites.pop(host, None)

    def save(self) -> None:
        for host in self._unsaved & self._sites.keys():
            site = self._sites[host]
            self._store.learning.put(host, site.kinds.state() | site.traps.state(), site.phrases)
            site.phrases = []
        self._unsaved, self._saved_at = set(), time.monotonic()

    def _site(self, host: int) -> _Site:
        if host not in self._sites:
            self.load([host])
        return self._sites[host]

    def lets_go(self, node: Node) -> bool:
        """False if it has refused the URL, or put it behind others."""
        if not _is_judged(node):
            return True
        site, refusal = self._site(node.host), None
        if self._is_logged_in(node.url) and (sign := self._action(node)):
            refusal = Reason.ACTION, sign
        elif self._patience and not node.is_revisit:
            refusal = site.traps.refusal(node)
            if not refusal and self._sift(node, site):
                self._store.urls.flush()
                for other in self._store.urls.best_of(node.host, SWEEP):
                    if not other.is_revisit and _is_judged(other):
                        self._sift(other, site)
                return False
        if refusal:
            turns.refuse(self._store, node, *refusal, counted=False)
        return not refusal

    def _action(self, node: Node) -> str | None:
        page, link, others = self._store.links.leading_to(node)
        return sign_of_action(link or Link(node.url), page, others)

    def _sift(self, node: Node, site: _Site) -> bool:
        """Says whether its kind has taken it off the head of the queue."""
        if not _is_sifted(node, site):
            return False
        traits = site.kinds.shapes.traits(node.url)
        if (closed := site.kinds.closed(traits)) and not self._may_be_a_session(node, site, traits):
            if not site.kinds.is_sampled(closed):
                turns.refuse(self._store, node, Reason.KIND, _named(node, closed), counted=False)
                return True
            site.samples.add(node.id)
        return self._put_off(node, site, traits)

    def sort_in(self, arrivals: Iterable[Node]) -> None:
        """Puts URLs off at once. Finding each at the head of a shared queue takes round trips."""
        for node in arrivals:
            site = self._sites.get(node.host)
            is_waiting = (
                node.state == State.QUEUED and not node.is_revisit and node.goes_by_its_score
            )
            if site and site.put_off and is_waiting and _is_judged(node) and _is_sifted(node, site):
                self._put_off(node, site, site.kinds.shapes.traits(node.url))

    def _put_off(self, node: Node, site: _Site, traits: list[str]) -> bool:
        promise = site.kinds.promise(traits) - NAMELESS * is_nameless(node.url, traits[-1])
        if promise > SUSPECT and 2 * site.kinds.files > site.kinds.content:
            return False  # among files, a menu leads to the main pages
        if promise < -self._tolerance and not node.priority_class and 0 >= node.priority > promise:
            node.priority = promise
            site.put_off.setdefault(traits[-1], 0)
            self._store.urls.changed(node)
            return True
        return False

    def _may_be_a_session(self, node: Node, site: _Site, traits: list[str]) -> bool:
        """Where each link has a fresh id, a kind's copies say nothing of a page not yet seen."""
        bare = without_tokens(node.url)
        is_new = bare != node.url and hash(bare) not in self._fetched
        return is_new and 2 * site.kinds[traits[-2]].fruitful > site.kinds.content

    def observe(self, node: Node, page: Document | None, new: list[Link]) -> tuple[Via, bool]:
        """Learns from a page and its new links, or from a URL that gave none.

        Says what its links count as, and whether it is a view that brought nothing.
        """
        if node.is_revisit or not node.is_page:
            return Via.LINK, False
        site = self._site(node.host)
        novelty = Novelty.NEW
        if self._patience and page and page.is_html:
            novelty = site.traps.observe(node, page, len(new))
        is_new = novelty is Novelty.NEW
        home = node.url[: node.url.index("/", 8) + 1]
        links = [link for link in new if link.url.startswith(home) and not is_file(link.url)]
        is_view = False
        if is_file(node.url) and not links:
            site.kinds.content += bool(page) and is_new
            site.kinds.files += bool(page) and is_new
        else:
            is_view = self._learn(node, page, links, site, novelty) and bool(self._patience)
        site.pages += 1
        self._fetched.add([hash(without_tokens(node.url))] * (not is_file(node.url)))
        if site.put_off and site.pages % EXPLORE_EVERY == 0:
            site.samples.update(self._store.urls.lift(node.host, SUSPECT, 1))
        self._unsaved.add(node.host)
        if time.monotonic() > self._saved_at + SAVE_EVERY:
            self.save()
        return Via.LINK if is_new and not is_view else Via.STALE, is_view

    def _learn(
        self, node: Node, page: Document | None, links: list[Link], site: _Site, novelty: Novelty
    ) -> bool:
        kinds = site.kinds
        traits = (
            kinds.shapes.learn([node.url])[0]
            if node.via == Via.SEED
            else kinds.shapes.traits(node.url)
        )
        is_static = is_file(node.url) or (page is not None and _is_from_a_disk(page))
        signs, worth, before = 0, 1.0, kinds.promise(traits)
        if not is_static:
            is_repeat = novelty is Novelty.NOTHING and "?" in node.url
            signs = _signs(node, page, kinds, traits) or int(is_repeat)
            signs, worth = self._weigh(page, signs, kinds.shape(traits), site)
        has_text = worth > 0
        if page and page.is_html and novelty is Novelty.NEW and not signs:
            worth = max(worth, SHORT)
        found = kinds.shapes.learn([link.url for link in links])
        shaped = [(link.url, of) for link, of in zip(links, found, strict=True)]
        doubts = [
            echo or link.role == LinkRole.UNENDORSED or is_revision(link.url)
            for link, echo in zip(links, echoes(node.url, traits[-1], shaped), strict=True)
        ]
        leads = Counter((of[-1], doubt) for of, doubt in zip(found, doubts, strict=True))
        worths = (_worth_of(kinds[shape], doubt, count) for (shape, doubt), count in leads.items())
        worth = max(worth, PASSED_ON * max(worths, default=0.0))
        is_view = bool(signs) and worth < WORTHWHILE
        for of, doubt in zip(found, doubts, strict=True):
            kinds.found(of, suspect=doubt or is_view)
        closed = [name for name in traits if kinds.is_spent(name)]
        kinds.tried(traits, worth, is_view=is_view)
        if has_text and page:
            kinds.content += 1
            kinds.files += is_static
            kinds.indexable |= "noindex" not in page.directives
        for name in closed if worth >= WORTHWHILE else ():
            self._store.urls.reopen(node.host, Reason.KIND, _named(node, name))
        tried = kinds[traits[-1]].tried
        if kinds.promise(traits) > before and tried > site.put_off.get(traits[-1], tried):
            site.put_off[traits[-1]] = 2 * tried - 1
            self._store.urls.lift(node.host, -1.0, 1 << 30)
        return is_view

    def _weigh(
        self, page: Document | None, signs: int, kind: Kind, site: _Site
    ) -> tuple[int, float]:
        """The signs of a view, with that of a copy added, and the worth of its new text."""
        if page is None or not media.is_text(page.media_type):
            return signs, float(bool(page and media.has_text(page.media_type) and not signs))
        phrases = phrases_in(text_nodes(page) if page.is_html else page.source())
        site.phrases += (new := self._phrases.add(phrases))
        kind.smallest = min(kind.smallest, len(phrases))
        signs = min(2, signs + (len(phrases) - kind.smallest > COPIED + 10 * len(new)))
        doubt = min(signs, 1) if len(new) >= MOSTLY * len(phrases) else signs
        if len(new) < max(NEW_PHRASES[doubt], NEW_SHARE[doubt] * len(phrases)):
            return signs, 0.0
        return signs, min(1.0, WORTHWHILE + 0.1 + len(new) / 300)


def _named(node: Node, kind: str) -> str:
    return Detail.ADDRESS.of(address=host_of(node.url) + (kind if kind[0] == "/" else f"/…{kind}"))


def _is_judged(node: Node) -> bool:
    return node.is_page and node.via != Via.SEED and not node.request


def _is_sifted(node: Node, site: _Site) -> bool:
    return not (
        is_file(node.url)
        or node.id in site.samples
        or node.priority_class == PriorityClass.REDIRECT
    )


def _is_from_a_disk(page: Document) -> bool:
    changed, now = (header(page.headers, name) for name in ("last-modified", "date"))
    is_dated = changed is not None and now is not None and changed[:-7] != now[:-7]
    return is_dated and "?" not in page.url and header(page.headers, "etag") is not None


def _signs(node: Node, page: Document | None, kinds: Kinds, traits: list[str]) -> int:
    """That it is a view of something else. None is enough, if it brings enough that is new."""
    signs = int(kinds.is_view(traits) or is_revision(node.url))
    if page:
        signs += "noindex" in page.directives and kinds.indexable
        signs += page.canonical not in (None, page.url)
    return signs


def _worth_of(kind: Kind, is_doubted: bool, links: int) -> float:
    """Of a page's new links to a kind. One that has yet to be tried may be worth anything."""
    if (is_doubted or kind.is_suspect) and (links <= FEW_VIEWS or not kind.tried):
        return 0.0
    return (
        kind.worth * kind.is_fruitful
        if kind.tried
        else float(links > FEW_VIEWS or kind.found < LARGE)
    )
