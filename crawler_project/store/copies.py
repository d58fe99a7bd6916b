"""Finds what a crawl has saved of an address: a page, or an asset."""

from functools import lru_cache

from crawler_project.model import Role, StoredPage, key_of
from crawler_project.page.slots import Use
from crawler_project.store.referrals import Asset
from crawler_project.store.store import Store
from crawler_project.urls.address import TrackingFilter, without_route

ADDRESSES_REMEMBERED = 20_000


class Copies:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._untrack = TrackingFilter(store.notes.tracking_parameters)
        self.find = lru_cache(ADDRESSES_REMEMBERED)(self._find)

    def _find(self, url: str, use: Use) -> StoredPage | Asset | None:
        """This follows redirects. A link prefers a page, and anything else an asset."""
        store, clean = self._store, self._untrack(url)
        roles = (Role.ASSET, Role.PAGE) if use == Use.ASSET else (Role.PAGE, Role.ASSET)
        for address in dict.fromkeys([clean, url, without_route(clean)]):
            for node in filter(None, (store.urls.find(key_of(address, role)) for role in roles)):
                end = store.urls.end_of(node)
                found = store.pages.get(end.id) if end.is_page else store.referrals.asset(end.id)
                if found:
                    return found
        return None
