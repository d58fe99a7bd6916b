"""Which saved pages are old revisions, diffs, print versions or forms of another."""

from collections.abc import Iterable

from crawler_project.guards.kinds import Kinds
from crawler_project.guards.shapes import is_file
from crawler_project.store.store import Store
from crawler_project.urls.address import host_of, parts_of


def views_among(store: Store, pages: Iterable[tuple[str, str | None]]) -> set[str]:
    """Each page is given by its URL and its canonical URL."""
    canonical = dict(pages)
    names = {host.id: host.name for host in store.hosts.all()}
    kinds = {names[id_]: Kinds(state, 1) for id_, state in store.learning.states()}
    return {
        url
        for url, named in canonical.items()
        if not is_file(url) and named != url
        if named in canonical or _is_doubted(url, kinds.get(host_of(url)))
    }


def _is_doubted(url: str, kinds: Kinds | None) -> bool:
    if kinds is None:  # nothing has been learnt of its host
        return len(parts_of(url)[1]) > 1
    return kinds.is_view(kinds.shapes.traits(url))
