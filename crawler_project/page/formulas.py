"""Writes MathML on one line. Its text alone would make a half read as 12."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.page.flatten import line_of

# For each element, its parts in order.
_FORMS = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
}
_JOINTS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_AROUND = {"mtable": "[{}]", "mfenced": "({})"}
_SIMPLE = re.compile(r"[\d.]+|[^\W\d_]+|.|\([^()]*\)|")
_UNSEEN = re.compile("[\u2061-\u2064]")  # operators, such as the times in 2x


def write_formulas(root: LexborNode) -> None:
    for formula in reversed(root.css("math")):
        for node in formula.css("annotation,annotation-xml,mphantom"):
            node.remove(recursive=False)
        lines: dict[int, str] = {}
        for node in reversed(formula.css("*")):  # parts first, and with no recursion
            parts = [lines.pop(child.mem_id, "") for child in node.iter()]
            lines[node.mem_id] = _line(node, parts) if parts else node.text().strip()
        gap = " " if formula.attrs.get("display") == "block" else ""
        formula.replace_with(gap + line_of(_UNSEEN.sub(" ", lines[formula.mem_id])) + gap)


def _line(node: LexborNode, parts: list[str]) -> str:
    tag = node.tag or ""
    if tag == "msqrt":
        return f"√{as_one(''.join(parts))} "
    form = _FORMS.get(tag)
    if form and form.count("{}") == len(parts):
        line = form.format(*map(as_one, parts))
        return f" {line} " if tag == "mfrac" else f"{line} "  # or 1½ would read as 11/2
    return _AROUND.get(tag, "{}").format(_JOINTS.get(tag, "").join(parts))


def as_one(part: str) -> str:
    return part.strip() if _SIMPLE.fullmatch(part.strip()) else f"({part.strip()})"
