from scrapy import Request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project.config.config import Config
from crawler_project.model import Fetch, Node, Role, State, key_of
from crawler_project.run.attempt import attempt_of, scrapy_headers
from crawler_project.run.backends import Backend
from crawler_project.run.health import Health
from crawler_project.run.parts import Component


class TwinMiddleware(Component):
    """An address may be both a page and an asset. The second of the two is not downloaded."""

    def __init__(self, config: Config, backend: Backend, health: Health) -> None:
        if not config.arguments.assets:
            raise NotConfigured
        self._store, self._body_of, self._health = backend.store, backend.body_of, health

    def process_request(self, request: Request) -> Response | None:
        attempt = attempt_of(request)
        if not attempt.lease or attempt.on_behalf_of:
            return None
        node, answer = attempt.lease.node, None
        if self._health.is_usable and not node.request:
            with self._health:
                answer = self._answer_of_its_twin(node)
        if answer is None:
            return None
        fetch, body = answer
        attempt.lease.private = fetch.is_private
        return Response(request.url, fetch.status, scrapy_headers(fetch.headers), body)

    def _answer_of_its_twin(self, node: Node) -> tuple[Fetch, bytes] | None:
        store = self._store
        twin = store.urls.find(key_of(node.url, Role.ASSET if node.is_page else Role.PAGE))
        # In a refresh, it is done only once it has been revisited.
        latest = store.fetches.latest(twin) if twin and twin.state == State.DONE else None
        if twin is None or twin.target or latest is None or latest.reason:
            return None
        return self._stored_answer(twin)

    def _stored_answer(self, twin: Node) -> tuple[Fetch, bytes] | None:
        store = self._store
        if twin.is_page:
            page = store.pages.get(twin.id)
            fetch, body = (page.fetch, self._body_of(page)) if page else (None, None)
        else:
            fetch = store.referrals.answer(twin.id)
            body = store.versions.body(twin.id, fetch.sha256) if fetch else None
        return None if fetch is None or body is None else (fetch, body)
