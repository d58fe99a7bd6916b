"""Writes an equation of Word or PowerPoint on one line."""

from typing import Any

from crawler_project.page.files.markup import attribute, name_of
from crawler_project.page.formulas import as_one

_FORMS = {
    "f": " {num}/{den} ",
    "sSup": "{e}^{sup} ",
    "sSub": "{e}_{sub} ",
    "sSubSup": "{e}_{sub}^{sup} ",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim} ",
    "limUpp": "{e}^{lim} ",
    "func": "{fName} {e}",
}
_PARTS = ("e", "num", "den", "sup", "sub", "lim", "fName", "deg")
_JOINTS = {"m": "; ", "eqArr": "; ", "mr": ", "}


def equation_text(element: Any) -> str:
    return " ".join(_text(element).split())


def _text(element: Any) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    if name == "d":
        terms = ", ".join(map(_text, element.iterchildren("{*}e")))
        return _sign(element, "begChr", "(") + terms + _sign(element, "endChr", ")")
    if name in (*_FORMS, "rad", "nary"):
        return _construct(name, element)
    return _JOINTS.get(name, "").join(filter(None, map(_text, element)))


def _construct(name: str, element: Any) -> str:
    parts = dict.fromkeys(_PARTS, "") | {name_of(part): as_one(_text(part)) for part in element}
    if name == "rad":
        return f"{parts['e']}^(1/{parts['deg']}) " if parts["deg"] else f"√{parts['e']} "
    if name == "nary":
        limits = (sign + parts[part] for sign, part in (("_", "sub"), ("^", "sup")) if parts[part])
        return f"{_sign(element, 'chr', '∫')}{''.join(limits)} {parts['e']}"
    return _FORMS[name].format_map(parts)


def _sign(element: Any, name: str, default: str) -> str:
    given = attribute(element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}"), "val")
    return default if given is None else given
