"""Turns what a body refers to into queued assets and probes. Call it inside a transaction."""

from dataclasses import dataclass

from crawler_project.frontier.linker import Linker
from crawler_project.model import Mention, Node, Role, State, Via, key_of
from crawler_project.page.references import Reference, Referrals
from crawler_project.page.slots import Use
from crawler_project.reasons import Reason
from crawler_project.store.store import Store
from crawler_project.urls.address import without_route

# These say that a URL is not to be crawled, which is no reason not to check it.
_ONLY_CHECKED = {Reason.SCOPE, Reason.DEPTH, Reason.ALLOW, Reason.IMAGE, Reason.NOFOLLOW}
_ONLY_CHECKED |= {Reason.OFF_TOPIC, Reason.NOT_A_PAGE, Reason.PATH_TOO_DEEP}


@dataclass
class Resources:
    _store: Store
    _linker: Linker
    saves_assets: bool = False
    checks: bool = False

    @property
    def are_wanted(self) -> bool:
        return self.saves_assets or self.checks

    def attach(self, source: Node, number: int, referrals: Referrals, *, private: bool) -> None:
        """This stores what the fetch of that number refers to, and queues it."""
        urls = {self._url_of(each) for each in referrals.references if each.url}
        self._store.urls.load([*urls, *map(without_route, urls)])
        targets: dict[tuple[str | None, Use], Node] = {}
        mentions = []
        for reference in referrals.references:
            url, address, anchor, use = reference
            if url and (url, use) not in targets:
                targets[url, use] = self._target_of(source, reference)
            target = targets[url, use].id if url else 0
            mentions.append(Mention(target, address, anchor, use == Use.ASSET))
        self._store.referrals.put(source.id, number, mentions, referrals.anchors)
        if private:
            self._store.hosts.trust({node.host for node in targets.values()} - {source.host})

    def _url_of(self, reference: Reference) -> str:
        return self._linker.storable(self._linker.untrack(reference.url or ""))

    def _target_of(self, source: Node, reference: Reference) -> Node:
        url, urls = self._url_of(reference), self._store.urls
        depth = source.depth + 1 if source.is_resource else 0
        if reference.use == Use.ASSET and self.saves_assets:
            return self._resource(url, Role.ASSET, depth, source.id, is_shown=True)
        page = urls.find(url) or urls.find(without_route(url))
        if reference.use in (Use.ASSET, Use.HINT) and (page is None or _is_only_checked(page)):
            return self._resource(url, Role.PROBE, depth, source.id, is_shown=True)
        if page is None:  # such as a <link> to a translation
            page, _ = self._linker.arrive(url, source.depth + 1, source.id, Via.LINK)
        return self.probe_for(page, source.id) or page

    def probe_for(self, page: Node, parent: int | None) -> Node | None:
        if self.checks and page.is_page and _is_only_checked(page):
            return self._resource(page.url, Role.PROBE, 0, parent, is_shown=bool(page.embedded))
        return None

    def _resource(
        self, url: str, role: Role, depth: int, parent: int | None, *, is_shown: bool
    ) -> Node:
        url = without_route(url)
        if role == Role.PROBE and self.saves_assets and self._is_an_asset(url):
            role = Role.ASSET
        node, _ = self._linker.arrive(url, depth, parent, Via.LINK, role)
        if is_shown and not node.embedded:
            node.embedded = 1
            self._store.urls.changed(node)
        return node

    def _is_an_asset(self, url: str) -> bool:
        return self._store.urls.find(key_of(url, Role.ASSET)) is not None

    def wake_those_of(self, source: Node) -> None:
        """A revisit has found it unchanged, so it refers to what it did before."""
        if self.are_wanted:
            for node in self._store.urls.by_ids(set(self._store.referrals.targets(source.id))):
                if node.is_dormant:
                    self._linker.admit(node)


def _is_only_checked(page: Node) -> bool:
    return page.state == State.REFUSED and page.reason in _ONLY_CHECKED
