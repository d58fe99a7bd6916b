"""scrapy-splash 0.11 wants two things that Scrapy has since removed. Import it through here."""

import warnings

import scrapy.utils.url
from scrapy.core.downloader import Downloader
from w3lib.url import canonicalize_url

vars(scrapy.utils.url).setdefault("canonicalize_url", canonicalize_url)
if not hasattr(Downloader, "_get_slot_key"):
    Downloader._get_slot_key = lambda self, request, _: self.get_slot_key(request)  # type: ignore[attr-defined]

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from scrapy_splash import SplashMiddleware, SplashRequest

__all__ = ["SplashMiddleware", "SplashRequest"]
