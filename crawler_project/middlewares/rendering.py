import logging
from functools import cached_property

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.config.config import Config
from crawler_project.details import Detail
from crawler_project.download.renderer import Rendered, Renderer, RendererLostError, RenderError
from crawler_project.download.renderers import load_renderer
from crawler_project.download.sampling import Sampler
from crawler_project.frontier.leases import Lease
from crawler_project.model import PriorityClass, Via
from crawler_project.page import media, shells
from crawler_project.page.document import Document
from crawler_project.page.routes import without_anchor
from crawler_project.page.selectors import NO_SELECTORS
from crawler_project.reasons import NoBrowser, Reason
from crawler_project.run.attempt import Ended, attempt_of, header_list
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, PutBack, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.run.reading import current_page, document_before, needs_scripts
from crawler_project.run.unrendered import render_again
from crawler_project.store.store import Store
from crawler_project.urls.address import without_route

logger = logging.getLogger(__name__)

RESTARTS = 2  # of a browser that dies, before `auto` goes on without it
MAX_HOSTS = 10_000
_UTF8 = "text/html; charset=utf-8"


class RenderMiddleware(Component):
    """Runs a page's JavaScript.

    The page is fetched plainly first, so status, redirects and every rule work as they always do.
    Only HTML that answered 2xx goes on to the renderer.
    """

    def __init__(self, crawler: Crawler, config: Config, store: Store, health: Health) -> None:
        self._crawler, self._store, self._health = crawler, store, health
        self._mode, self._obstacle = config.render, config.no_browser
        self._samplers: LRUCache[int, Sampler] = LRUCache(MAX_HOSTS)
        if self._mode == "splash":  # a wrong SPLASH_URL is named at once
            _ = self._renderer

    @cached_property
    def _renderer(self) -> Renderer:
        renderer = load_renderer(self._mode).from_crawler(self._crawler)
        self._crawler.signals.connect(renderer.close, signals.spider_closed)
        return renderer

    async def process_request(self, request: Request) -> Response | None:
        attempt = attempt_of(request)
        lease = None if attempt.on_behalf_of else attempt.lease
        if lease and self._obstacle and _is_a_linked_route(lease):
            raise Ended(Refused(Reason.NEEDS_BROWSER))
        if lease is None or attempt.unrendered is None:
            return None
        lease.contacted = True  # Splash fetches the page again, now that its host may be asked
        return await self._render_always(request, attempt.unrendered, lease)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        lease, was_rendered, attempt.unrendered = (
            attempt.lease,
            attempt.unrendered is not None,
            None,
        )
        if (
            was_rendered
            or not lease
            or attempt.on_behalf_of
            or not _may_be_rendered(lease, response)
        ):
            return response
        if self._mode == "splash":
            attempt.unrendered = response
            return request
        if self._mode == "browser":
            return await self._render_always(request, response, lease)
        if shells.has_scripts(response.body):
            return await self._render_if_needed(request, response, lease)
        if "#" in lease.node.url:  # with no script, it is only an anchor
            raise Ended(Redirected(without_route(lease.node.url), 302))
        return response

    async def _render_always(self, request: Request, plain: Response, lease: Lease) -> Response:
        is_a_shell = shells.is_a_shell(_document(plain, lease))
        try:
            rendered = await self._renderer.render(request, plain, is_a_shell=is_a_shell)
        except RendererLostError as error:
            self._health.report(error)
            raise Ended(PutBack()) from None
        except RenderError as error:
            raise Ended(Failed(Reason.RENDER, Detail.TEXT.of(text=str(error)))) from None
        return _as_the_answer(request, plain, lease, rendered)

    async def _render_if_needed(self, request: Request, plain: Response, lease: Lease) -> Response:
        node, is_a_shell = lease.node, shells.is_a_shell(_document(plain, lease))
        if self._obstacle:
            return _left_plain(
                plain, lease, f"no browser ({self._obstacle})", is_a_shell=is_a_shell
            )
        sampler = self._sampler_of(node.host)
        if not (
            _must_be_rendered(lease) or sampler.expects_a_gain(node.url, is_a_shell=is_a_shell)
        ):
            causes = shells.causes_in(plain.body)
            if not (causes or is_a_shell):
                return plain
            async with sampler.turn:
                if not sampler.expects_a_gain(node.url, is_a_shell=is_a_shell):
                    if not sampler.takes_a_sample(node.url, node.id, causes):
                        return plain
                    return await self._try(request, plain, lease, is_a_shell, is_a_sample=True)
        return await self._try(request, plain, lease, is_a_shell, is_a_sample=False)

    def _sampler_of(self, host: int) -> Sampler:
        if host not in self._samplers:
            self._samplers[host] = Sampler()
        return self._samplers[host]

    async def _try(
        self,
        request: Request,
        plain: Response,
        lease: Lease,
        is_a_shell: bool,
        *,
        is_a_sample: bool,
    ) -> Response:
        """This keeps the page as it was sent, unless its scripts bring more."""
        try:
            rendered = await self._render_or_give_up(request, plain, is_a_shell)
        except RendererLostError as error:
            return _left_plain(plain, lease, str(error), is_a_shell=is_a_shell)
        except RenderError as error:
            if is_a_shell and not _document(plain, lease).links:
                raise Ended(Failed(Reason.RENDER, Detail.TEXT.of(text=str(error)))) from None
            self._learn(lease, has_gained=False, was_a_sample=is_a_sample)
            return _left_plain(plain, lease, str(error), is_a_shell=is_a_shell)
        if rendered.moved_to:
            return _as_the_answer(request, plain, lease, rendered) if is_a_shell else plain
        after = Document(
            lease.node.url, [("Content-Type", _UTF8)], rendered.html.encode(errors="replace")
        )
        has_gained = shells.has_gained(_document(plain, lease), after, was_a_shell=is_a_shell)
        self._learn(lease, has_gained=has_gained, was_a_sample=is_a_sample)
        if has_gained:
            return _as_the_answer(request, plain, lease, rendered)
        if rendered.cut_by == Reason.NEEDS_BROWSER:
            return _left_plain(plain, lease, "its data did not come", is_a_shell=True)
        return plain

    async def _render_or_give_up(
        self, request: Request, plain: Response, is_a_shell: bool
    ) -> Rendered:
        while not self._obstacle:
            try:
                return await self._renderer.render(request, plain, is_a_shell=is_a_shell)
            except RendererLostError as error:
                if error.cause is not NoBrowser.BROKEN or self._renderer.deaths > RESTARTS:
                    self._go_on_without_it(error)
        raise RendererLostError(f"no browser ({self._obstacle})")

    def _go_on_without_it(self, error: RendererLostError) -> None:
        if error.cause is NoBrowser.BROKEN and not self._obstacle:
            logger.warning("%s", str(error).partition(". Its URLs")[0])
        self._obstacle = error.cause
        with self._health:
            self._store.note(no_browser=error.cause.value)

    def _learn(self, lease: Lease, *, has_gained: bool, was_a_sample: bool) -> None:
        sampler = self._sampler_of(lease.node.host)
        passed = sampler.learn(lease.node.url, has_gained=has_gained, was_a_sample=was_a_sample)
        if passed and self._health.is_usable:
            with self._health:
                render_again(self._store, passed)


def _document(response: Response, lease: Lease) -> Document:
    return Document(lease.node.url, header_list(response), response.body)


def _may_be_rendered(lease: Lease, response: Response) -> bool:
    label = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    is_a_page = lease.node.is_page and 200 <= response.status < 300
    return is_a_page and media.media_type(label, response.body) in media.HTML


def _is_a_linked_route(lease: Lease) -> bool:
    node = lease.node
    return (
        "#" in node.url and node.via != Via.SEED and node.priority_class != PriorityClass.REDIRECT
    )


def _must_be_rendered(lease: Lease) -> bool:
    return "#" in lease.node.url or needs_scripts(lease)


def _left_plain(plain: Response, lease: Lease, cause: str, *, is_a_shell: bool) -> Response:
    """A page that was rendered is not replaced by its shell."""
    current = current_page(lease)
    if current and current.page.fetch.rendered:
        raise Ended(Failed(Reason.RENDER, Detail.TEXT.of(text=cause)))
    if is_a_shell or _must_be_rendered(lease):
        lease.cut_by = Reason.NEEDS_BROWSER
    return plain


def _as_the_answer(request: Request, plain: Response, lease: Lease, rendered: Rendered) -> Response:
    if rendered.moved_to:
        raise Ended(Redirected(rendered.moved_to, 302))
    response = plain.replace(body=rendered.html.encode(errors="replace"))
    response.headers[b"Content-Type"] = _UTF8
    if rendered.cut_by == Reason.BROKE_OFF and _adds_nothing(response, lease):
        raise Ended(Failed(Reason.RENDER, Detail.TEXT.of(text=Reason.BROKE_OFF.meaning)))
    url = lease.node.url
    page = without_anchor(url, _document(response, lease).tree) if "#" in url else url
    if page != url:
        raise Ended(Redirected(page, 302))
    attempt_of(request).is_rendered = True
    lease.cut_by = rendered.cut_by
    lease.is_noise = _is_only_newly_rendered(plain, lease)
    return response


def _adds_nothing(part: Response, lease: Lease) -> bool:
    """There is a whole copy, and this part has no news. What failed may be a mere counter."""
    current, before = current_page(lease), document_before(lease)
    if current is None or before is None or not current.page.fetch.rendered:
        return False
    if current.page.reading.cut_by in (Reason.BROKE_OFF, Reason.NEEDS_BROWSER):
        return False
    # As for a shell, a single new word counts.
    return not shells.has_gained(before, _document(part, lease), was_a_shell=True)


def _is_only_newly_rendered(plain: Response, lease: Lease) -> bool:
    """The site sends what it did, so what its scripts now add is no change of the site's."""
    current, before = current_page(lease), document_before(lease)
    if current is None or before is None or current.page.fetch.rendered:
        return False
    from crawler_project.page.comparing import reads_the_same  # a first crawl needs none of it

    return reads_the_same(before, _document(plain, lease), NO_SELECTORS)
