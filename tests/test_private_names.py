"""Dowser uses a few private names, for want of a public way. Each must still mean something."""

import inspect

import aiohttp
import pytest
from aiohttp.client_proto import ResponseHandler
from scrapy.commands import runspider
from scrapy.core.downloader import Downloader
from scrapy.core.engine import ExecutionEngine
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy_splash import SplashMiddleware


@pytest.mark.parametrize(
    ("owner", "use"),
    [
        (ExecutionEngine, "self._slot.nextcall.schedule()"),
        (Downloader, "self._enqueue_request"),
        (HttpProxyMiddleware, 'meta["_scheme_proxy"]'),
        (runspider.Command, "self._create_crawler("),
        (SplashMiddleware, "._get_slot_key("),
        (aiohttp.TCPConnector, "self._factory"),
        (aiohttp.ClientSession, "self._retry_connection"),
        (ResponseHandler, "self._payload"),
        (ResponseHandler, "self._reschedule_timeout()"),
    ],
)
def test_the_library_still_uses_it(owner, use):
    assert use in inspect.getsource(owner)
