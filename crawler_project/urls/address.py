"""URLs as a browser reads them (the WHATWG URL standard), less anchor and credentials."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import translate
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

import can_ada

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_HOST = 254  # no name in the DNS is longer
MAX_PARAMETERS = 30  # that are looked at
_IMAGE = re.compile(r"\.(?:a?png|avif|bmp|gif|ico|jpe?g|svgz?|tiff?|webp)$", re.IGNORECASE)
_PARTING = re.compile("[&;]")


def normalise(text: str, base: str | None = None, codec: str = "utf-8") -> str | None:
    """The http or https URL that `text` means on a page at `base`, if it means one."""
    if not text.isascii() and "?" in text and not codec.startswith("utf"):
        text = _encode_query(text, codec)
    try:
        url = can_ada.parse(text) if base is None else _parsed(base) + text
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        return None
    href: str = url.href
    if not href.startswith(("http://", "https://")):
        return None
    if len(href) > MAX_HOST and len(url.hostname) > MAX_HOST:
        return None
    if "@" in href:
        url.username = url.password = ""
        href = url.href
    page, _, fragment = href.partition("#")
    return f"{page}#{fragment.partition('#')[0]}" if fragment and is_a_route(fragment) else page


def is_a_route(fragment: str) -> bool:
    """An application shows a page of its own for it. `#/` and `#!/` are its front page."""
    return fragment[:1] in ("/", "!") and bool(fragment.partition("#")[0].strip("!/"))


def without_route(url: str) -> str:
    return url.partition("#")[0]


@lru_cache(maxsize=8)
def _parsed(base: str) -> can_ada.URL:
    return can_ada.parse(base)


def _encode_query(text: str, codec: str) -> str:
    """A link's query is sent in its page's charset, though its path is sent in UTF-8."""

    def escape(match: re.Match[str]) -> str:
        try:
            data = match[0].encode(codec)
        except UnicodeError:
            return f"%26%23{ord(match[0])}%3B"
        return "".join(chr(b) if b > 0x27 and b < 0x7F else f"%{b:02X}" for b in data)

    path, mark, query = text.partition("#")[0].partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]", escape, query)


def host_of(url: str) -> str:
    """Host and port of a normalised URL. Scope and politeness go by this."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def referrer_for(url: str, page: str) -> str | None:
    """This is what a browser's default policy, strict-origin-when-cross-origin, sends."""
    if origin_of(url) == origin_of(page):
        return page.partition("#")[0]
    if page.startswith("https") and not url.startswith("https"):
        return None
    return f"{origin_of(page)}/"


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host[1 : host.index("]")] if host[0] == "[" else host.partition(":")[0]


def is_within(url: str, domains: Iterable[str]) -> bool:
    """Its host is one of these, or lies below one. A domain may name a port."""
    endings = tuple(f".{domain.lower()}" for domain in domains)
    return f".{hostname_of(url)}".endswith(endings) or f".{host_of(url)}".endswith(endings)


def path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def is_image_address(url: str) -> bool:
    return bool(_IMAGE.search(path_of(url)[-6:]))


def is_a_masked_email(url: str | None) -> bool:
    """Cloudflare writes this in place of a mailto: link, and its script puts that back."""
    return url is not None and without_route(url).endswith("/cdn-cgi/l/email-protection")


@lru_cache(maxsize=64)  # several guards ask about one URL
def parts_of(url: str) -> tuple[Sequence[str], Mapping[str, str]]:
    """This gives its path's segments and its parameters, decoded."""
    path, _, query = url[url.index("/", 8) + 1 :].partition("?")
    pairs = (pair.partition("=") for pair in _PARTING.split(query)[:MAX_PARAMETERS] if pair)
    parameters = {unquote(name)[:40]: unquote(value.replace("+", " ")) for name, _, value in pairs}
    return unquote(path).removesuffix("/").split("/"), parameters


@lru_cache(maxsize=4096)
def domain_of(hostname: str) -> str:
    """The registered domain by the Public Suffix List. An IP address is its own."""
    if ":" in hostname or hostname.rpartition(".")[2].isdigit():
        return hostname
    found = _suffix_list()(hostname).top_domain_under_public_suffix
    return found or ".".join(hostname.split(".")[-2:])


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # With no URLs to update from, it uses its bundled list and sends no request.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class TrackingFilter:
    """Removes the query parameters whose names match shell-style patterns."""

    def __init__(self, names: Iterable[str]) -> None:
        patterns = [translate(name) for name in names if name]
        self._matches = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE).match

    def __call__(self, url: str) -> str:
        if "?" not in url:
            return url
        url, *mark = url.partition("#")
        path, _, query = url.partition("?")
        pairs = query.split("&")
        kept = [pair for pair in pairs if not self._matches(pair.partition("=")[0])]
        if len(kept) == len(pairs):
            return url + "".join(mark)
        return (f"{path}?{'&'.join(kept)}" if kept else path) + "".join(mark)


def is_store_url(text: str) -> bool:
    return text.startswith(("postgres://", "postgresql://"))
