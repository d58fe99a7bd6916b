"""Readable file names that are distinct and valid on every common file system."""

import hashlib
import mimetypes
import re
import unicodedata
from functools import cache, lru_cache
from urllib.parse import unquote

MAX_FOLDERS = 6
FOLDERS_BYTES, STEM_BYTES, HOST_BYTES = 70, 50, 40  # in all, well under Windows' 260 characters

PAGE_NAME = re.compile(r"[^/\\:]+-[0-9a-f]{14}\.[^/\\:]+")

_UNSAFE = re.compile(r"[^\w-]+")
_EXTENSION = re.compile(r"\.\w{1,5}$")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)", re.IGNORECASE)
_EXTENSIONS = {
    "text/html": ".html",
    "application/xhtml+xml": ".xhtml",
    "application/xml": ".xml",
    "application/rss+xml": ".xml",
    "application/atom+xml": ".xml",
    "application/gzip": ".gz",
    "application/epub+zip": ".epub",
    "text/javascript": ".js",
    "application/javascript": ".js",
    "application/x-javascript": ".js",
    "text/markdown": ".md",
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/vnd.oasis.opendocument.presentation": ".odp",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "image/webp": ".webp",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
}


def page_file(url: str, media_type: str) -> str:
    return f"pages/{path_for(url)}{extension_for(media_type)}"


def path_for(url: str) -> str:
    """`host/folders/name-hash`. The hash tells apart URLs that the readable part does not."""
    _, _, host, rest = url.split("/", 3)
    path, _, query = rest.partition("?")
    parents, _, name = path.rpartition("/")
    stem = _EXTENSION.sub("", unquote(name)) or "index"
    stem = slug(f"{stem}_{unquote(query)}" if query else stem, STEM_BYTES)
    return f"{_folder(host, parents)}/{stem}-{short_hash(url)}"


@lru_cache(maxsize=1024)
def _folder(host: str, parents: str) -> str:
    name = ".".join(slug(label, HOST_BYTES) for label in host.split("."))
    folders, room = [name[:HOST_BYTES].rstrip(".")], FOLDERS_BYTES
    for parent in parents.split("/")[:MAX_FOLDERS] if parents else ():
        # A folder has no dot and a file always has one, so the two never clash.
        if room >= 8:
            folders.append(slug(unquote(parent), min(room, 32)))
            room -= len(folders[-1].encode())
    return "/".join(folders)


def slug(text: str, size: int) -> str:
    safe = _UNSAFE.sub("_", unicodedata.normalize("NFKC", text[: 4 * size]).lower())
    safe = safe.encode()[:size].decode(errors="ignore").strip("_-") or "_"
    return f"{safe}_" if is_a_device(safe) else safe


def is_a_device(name: str) -> bool:
    """Windows keeps these names for itself, with any extension."""
    return bool(_DEVICE.match(name))


def short_hash(text: str, length: int = 14) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def extension_for(media_type: str) -> str:
    known = _EXTENSIONS.get(media_type) or _standard_types().guess_extension(media_type)
    return known or (".txt" if media_type.startswith("text/") else ".bin")


@cache
def _standard_types() -> mimetypes.MimeTypes:
    return mimetypes.MimeTypes()  # Python's own table, so names are the same on every machine
