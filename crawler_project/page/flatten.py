"""Markup to lines of text. Inline elements add no space, so a word in parts stays one word."""

import re

from selectolax.lexbor import LexborNode

_REST = r"""[^<>"]*+(?:"[^"]*+"[^<>"]*+)*+>"""
_BLOCK = re.compile(
    "</?(?:p|div|li|t[dhr]|d[dlt]|h[1-6r]|br|[ou]l|pre|table|section|article|aside|main|nav|form|"
    "address|blockquote|caption|details|summary|fig(?:ure|caption)|header|footer|center|fieldset|"
    f"legend|hgroup|option|select|textarea|dialog|body)(?![\\w-]){_REST}"
)
_TAG = re.compile(f"<!--.*?-->|<{_REST}", re.DOTALL)
_PRE = re.compile("<pre.*?</pre>", re.DOTALL)
_EXPONENT = re.compile(rf"(?<=\d)<sup\b{_REST}(?=[-−+]?\d)")
_ESCAPES = {"&nbsp;": " ", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_LINE_BREAK = "\u2029"


def text_of(node: LexborNode) -> str:
    """One line a block. It works on the serialised tree, where no Python runs for an element."""
    html = _PRE.sub(lambda code: code[0].replace("\n", _LINE_BREAK), node.html or "")
    text = _TAG.sub(
        "", _BLOCK.sub(_LINE_BREAK, _EXPONENT.sub("^", html) if "<sup" in html else html)
    )
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    lines = map(str.split, UNSEEN.sub("", text).split(_LINE_BREAK))
    return "\n".join(map(" ".join, filter(None, lines)))


def line_of(text: str) -> str:
    return " ".join(UNSEEN.sub("", text).split())
