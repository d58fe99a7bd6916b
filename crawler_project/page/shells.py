"""Tells from a page's markup whether its scripts may bring content, and then whether they did."""

import re
from itertools import chain

from crawler_project.page.document import Document
from crawler_project.page.noise import without_noise
from crawler_project.page.pruning import strip_invisible
from crawler_project.urls.address import host_of

SHELL_TEXT = 200  # characters outside links and menus
NO_TEXT = 20
FEW_LINKS = 10
LIGHT_PAGE = 3000  # bytes of text; a longer page has empty boxes for many other reasons
GAIN = 20  # characters of new words

has_scripts = re.compile(rb"<(?i:script)\b(?![^<>]*json)").search
# Each pattern begins with "<" and goes from tag to tag, which is several times quicker than ".*?".
_UP_TO_ITS_END = rb"\b[^<]*+(?:<(?!/\1>)[^<]*+)*+"
_RUNNING_TEXT = re.compile(
    rb"<(?:((?i:a|script|style|template|noscript|nav|header|footer))%b(?=<)|"
    rb"[^<>]*+>(?P<text>[^<>]{40,}+))" % _UP_TO_ITS_END
)
_AROUND_THE_CONTENT = re.compile(rb"<(script|nav|header|footer|aside|pre)%b</\1>" % _UP_TO_ITS_END)
_NOT_SHOWN_AS_CONTENT = re.compile(
    rb"<(script|template|noscript|nav|header|footer)%b</\1>" % _UP_TO_ITS_END
)
_TAG_NAME = re.compile(rb"<([\w-]+)")
_INLINE_SCRIPT = re.compile(rb"<script\b[^<>]*>(.*?)</script>", re.DOTALL)
_EMPTY_BOX = re.compile(
    rb"<(?P<tag>div|section|main|article|[uo]l|table|tbody|[a-z]++-[a-z-]++|span|p|td|b|strong)"
    rb"(?P<about>\s[^<>]*+)?+>"
    rb"\s*+(?:<!--[^<>]*-->\s*+)?+</(?P=tag)>"
)
_CODE = (b"script", b"template", b"noscript")
_INLINE = (b"span", b"p", b"td", b"b", b"strong")
_NAME = re.compile(rb"""\s(id|class|data-[\w-]+)=["']?([^"'\s>]*)""")
_ORNAMENT = re.compile(
    rb"hidden|none|clear|overlay|backdrop|icon|spac|divid|separat|shadow|curtain|anchor|logo|progress"
)
_PLACEHOLDER = re.compile(
    r">\s*(?:[Ll]oading\b[^<>]{0,30}|(?:正在)?(?:加载|加載|載入)[^<>]{0,20})<".encode()
)
_WRITES = re.compile(
    rb"innerHTML|innerText|textContent|insertAdjacent|document\.write|fetch\(|XMLHttpRequest|\.ajax\(|"
    rb"\.getJSON\("
)
_LEAVES = re.compile(rb"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign|reload)\(")
_BUTTON_AFTER_A_LIST = re.compile(
    rb"</(?:[uo]l|table|article>\s*</div|a>\s*</div)>\s*(?:<(?:div|p)\b[^<>]*>\s*)?<button\b"
)
_HANDLES_ANCHORS = re.compile(rb"""location\.hash|hashchange|\.id\s*=\s*["'`]|<\w+[^<>]*\bid=""")
_BRINGS_ITS_DATA = re.compile(rb"""<script\b[^<>]*type=["']?application/json""")


def _has_text(body: bytes, enough: int) -> bool:
    """This needs no parser, and stops early, so that a static site pays next to nothing."""
    size, start = 0, _first_heading(body)  # from where text is found soonest
    for match in chain(_RUNNING_TEXT.finditer(body, start), _RUNNING_TEXT.finditer(body, 0, start)):
        size += len((match["text"] or b"").strip())
        if size >= enough:
            return True
    return False


def _first_heading(body: bytes) -> int:
    start = max(0, body.find(b"<h1"))
    is_in_code = any(
        body.rfind(b"<" + tag, 0, start) > body.rfind(b"</" + tag, 0, start) for tag in _CODE
    )
    return 0 if is_in_code else start


def _main_part(body: bytes) -> bytes:
    start, end = body.find(b"<main"), body.rfind(b"</main>")
    return body[start:end] if 0 <= start < end else b""


def _is_a_list_of_links(body: bytes) -> bool:
    """This too needs no parser. It counts only links that are surely in the main part."""
    content = _main_part(body) or _opening_of_role_main(body)
    return _NOT_SHOWN_AS_CONTENT.sub(b"", content).count(b"<a ") > FEW_LINKS


def _opening_of_role_main(body: bytes) -> bytes:
    """It runs to the first end tag of that element's name, which is its own at the latest."""
    role = body.find(b' role="main"')
    tag = _TAG_NAME.match(body, body.rfind(b"<", 0, role)) if role > 0 else None
    end = body.find(b"</" + tag[1], role) if tag else -1
    return body[role:end] if end > 0 else b""


def is_a_shell(document: Document) -> bool:
    """It has scripts, next to no text, and a place for more."""
    body = document.body
    if not has_scripts(body) or _has_text(body, 3 * SHELL_TEXT) or _is_a_list_of_links(body):
        return False
    tree = document.parse()
    strip_invisible(tree, "noscript", "nav", "header", "footer", "title")
    content = tree.css_first("main, [role=main]") or tree.body
    if (
        content is None
        or content.css_first("img, video, frame")
        or len(content.css("a")) > FEW_LINKS
    ):
        return False
    size = len(content.text(strip=True))
    if size < NO_TEXT and not document.refresh_targets():
        return True
    return size < SHELL_TEXT and bool(causes_in(body) or _LEAVES.search(body))


def may_make_anchors(document: Document) -> bool:
    """Its scripts build it, or find their own way to the place that a fragment names."""
    body = document.body
    if not has_scripts(body):
        return False
    if _BRINGS_ITS_DATA.search(body) or is_a_shell(document):
        return True
    if any(map(_HANDLES_ANCHORS.search, _INLINE_SCRIPT.findall(body))):
        return True
    boxes = (box for box in _EMPTY_BOX.finditer(body) if box["tag"] not in _INLINE)
    waits = any(b"id=" in (box["about"] or b"") and _name_of(box, is_light=True) for box in boxes)
    return waits and not _has_text(body, LIGHT_PAGE)


def causes_in(body: bytes) -> set[bytes]:
    """These name the places of a page that a script may fill."""
    is_light = not _has_text(body, LIGHT_PAGE)
    content = _AROUND_THE_CONTENT.sub(b"<br>", _main_part(body) or body)
    boxes = (_name_of(box, is_light=is_light) for box in _EMPTY_BOX.finditer(content))
    causes = set(filter(None, boxes))
    causes |= {
        sign.pattern for sign in (_PLACEHOLDER, _BUTTON_AFTER_A_LIST) if sign.search(content)
    }
    if is_light and any(map(_WRITES.search, _INLINE_SCRIPT.findall(body))):
        causes.add(_WRITES.pattern)
    return causes


def _name_of(box: re.Match[bytes], *, is_light: bool) -> bytes | None:
    tag, about = box["tag"], box["about"] or b""
    if _ORNAMENT.search(tag + about):
        return None
    names = dict(_NAME.findall(about))
    if tag in _INLINE and not (is_light and b"id" in names):  # in a long page it is an anchor
        return None
    if b"id" in names or tag not in (b"div", b"section") or (is_light and names):
        return re.sub(rb"\d+", b"", tag + names.get(b"id", names.get(b"class", b"")))
    return None


def has_gained(plain: Document, rendered: Document, *, was_a_shell: bool) -> bool:
    """Its scripts have brought links on its own site, or words to its main text."""
    from crawler_project.page.article import all_text, wording

    def own_links(document: Document) -> set[str]:
        return {link.url for link in document.links if host_of(link.url) == host_of(plain.url)}

    known = own_links(plain)
    # A script may only add a parameter of its own to the links that were there.
    if any(url.partition("?")[0] not in known for url in own_links(rendered) - known):
        return True
    before = set(all_text(plain).split())
    new = [word for word in without_noise(wording(rendered) or "").split() if word not in before]
    has_a_figure = any(character.isdigit() for word in new for character in word)
    was_waiting = was_a_shell or _PLACEHOLDER.search(plain.body)
    return has_a_figure or sum(map(len, new)) >= (1 if was_waiting else GAIN)
