import asyncio
import json
import warnings
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.details import sentence
from crawler_project.download.handler import HttpHandler
from crawler_project.download.renderer import (
    STILL_QUEUED,
    Rendered,
    Renderer,
    RendererLostError,
    RenderError,
)
from crawler_project.errors import UsageError
from crawler_project.reasons import Reason
from crawler_project.run.attempt import Ended
from crawler_project.run.outcomes import Failed, Refused
from crawler_project.urls.address import normalise, without_route
from crawler_project.urls.passwords import hide_passwords

with warnings.catch_warnings(action="ignore"):
    from scrapy_splash import SplashMiddleware, SplashRequest

SLOTS = 8  # more would only wait in Splash, with their time running
_PASSED_ON = (b"User-Agent", b"Accept-Language", b"Authorization", b"Cookie")


class SplashRenderer(Renderer):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._where = hide_passwords(self.settings["SPLASH_URL"])
        if normalise(self._where) is None:
            raise UsageError(f"SPLASH_URL={self._where!r} is not an http or https URL.")
        self._splash = SplashMiddleware.from_crawler(crawler)
        self._http = HttpHandler.from_crawler(crawler)  # no middleware applies to Splash itself
        self._slots = asyncio.Semaphore(SLOTS)

    async def render(self, request: Request, plain: Response, *, is_a_shell: bool) -> Rendered:
        async with self._slots:
            answer = await self._ask(request)
        if "html" not in answer:
            raise RenderError(f"Splash: {answer.get('info') or answer['description']}")
        for entry in answer.get("history", [])[-1:]:
            last = normalise(entry["response"]["url"])
            if (
                last
                and last != without_route(request.url)
                and normalise(answer["url"]) != request.url
            ):
                return Rendered(moved_to=last)
        return Rendered(str(answer["html"]))

    async def _ask(self, request: Request) -> dict[str, Any]:
        arguments = {"html": 1, "history": 1, "images": 0, "url": request.url}
        ask = SplashRequest(
            request.url,
            endpoint="render.json",
            args=arguments | {"wait": self.wait, "timeout": self.timeout + self.wait},
            headers={name: request.headers[name] for name in _PASSED_ON if name in request.headers},
            meta={"download_timeout": self.timeout + self.wait + 5},
        )
        try:
            response = await self._http.download_request(
                self._splash.process_request(ask, self.crawler.spider)
            )
            answer = json.loads(response.body)
        except Ended as error:
            match error.outcome:
                case Failed(reason, detail) | Refused(reason, detail) if reason != Reason.TOO_LARGE:
                    cause = sentence(detail) if detail else reason
                    raise self._missing(f"does not answer ({cause})") from None
            raise
        except ValueError:
            answer = None
        is_splash = isinstance(answer, dict) and answer.keys() & {"html", "description"}
        if not is_splash or response.status in (400, 401, 404):
            raise self._missing(f"did not render ({response.status}: {response.body[:200]!r})")
        return dict(answer)

    def _missing(self, problem: str) -> RendererLostError:
        return RendererLostError(
            f"Splash at {self._where} {problem}. Start it, or set SPLASH_URL. {STILL_QUEUED}"
        )

    async def close(self) -> None:
        await self._http.close()
