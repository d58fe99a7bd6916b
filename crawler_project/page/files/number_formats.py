"""Applies a cell's number format, by section 18.8.31 of ECMA-376. No maintained library does."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

DIGITS = 15  # that Excel keeps

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|上午/下午|aaaa?|'
    r"e[+-]0+|y+|m+|d+|h+|s+|[#0?][#0?,]*|.",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS |= {"=": operator.eq, "<>": operator.ne}
_FRACTION = re.compile(r"[#0?]/(\d+|[#0?]+)")
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}  # as the reader's are
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, code: str | None) -> str:
    sections = _sections(_LOCAL_DATES.get(code or "", code or "General"))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0]).strip()
    if not isinstance(value, int | float):
        return "".join(str(value) if t == "@" else _literal(t) for t in _for_text(sections))
    number = Decimal(f"{value:.{DIGITS}g}")
    tokens, has_its_sign = _section_for(number, sections)
    text = _number(abs(number), tokens).strip()
    is_negative = number < 0 and not has_its_sign and any(digit in text for digit in "123456789")
    return f"-{text}" if is_negative else text


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _for_text(sections: list[list[str]]) -> list[str]:
    return sections[-1] if "@" in sections[-1] else ["@"]


def _section_for(number: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """This also says whether the section is the one for negative numbers."""
    conditions = [_CONDITION.search("".join(section)) for section in sections]
    if any(conditions):
        for section, test in zip(sections, conditions, strict=True):
            if test is None or _TESTS[test[1]](number, Decimal(test[2])):
                return section, False
        return ["General"], False
    if number < 0 and len(sections) > 1:
        return sections[1], True
    return sections[2] if number == 0 and len(sections) > 2 else sections[0], False


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and then its language
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")


def _is_digits(token: str) -> bool:
    return token[0] in "#0?"


def _number(number: Decimal, tokens: list[str]) -> str:
    places = [place for place, token in enumerate(tokens) if _is_digits(token)]
    if not places:
        plain = f"{number.normalize():f}" if abs(number.adjusted()) <= DIGITS else str(number)
        return "".join(plain if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    if "/" in tokens and (fraction := _FRACTION.search("".join(tokens))):
        return _fraction(number, fraction[1], has_a_whole=tokens.index("/") > places[0] + 1)
    number = number.scaleb(2 * tokens.count("%"))
    last = tokens[places[-1]]
    number = number.scaleb(-3 * (len(last) - len(last.rstrip(","))))  # in thousands
    number, tokens = _with_its_exponent(number, tokens)
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = "".join(filter(_is_digits, tokens[point:])).replace(",", "")
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(decimals)))
    whole, _, fraction_digits = f"{rounded:f}".partition(".")
    fraction_digits = fraction_digits.rstrip("0").ljust(decimals.rfind("0") + 1, "0")
    after = "".join(_literal(token) for token in tokens[point + 1 :] if not _is_digits(token))
    return (
        _whole(whole, tokens[:point]) + (f".{fraction_digits}" if fraction_digits else "") + after
    )


def _with_its_exponent(number: Decimal, tokens: list[str]) -> tuple[Decimal, list[str]]:
    for place, token in enumerate(tokens):
        if token[:2].upper() in ("E+", "E-"):
            exponent = number.adjusted() if number else 0
            written = f'"E{exponent:+0{len(token) - 1}}"'
            return number.scaleb(-exponent), [*tokens[:place], written, *tokens[place + 1 :]]
    return number, tokens


def _whole(digits: str, tokens: list[str]) -> str:
    """The digits fill their places from the right, as in a telephone number."""
    pattern = "".join(filter(_is_digits, tokens)).rstrip(",")
    digits = digits.lstrip("0").zfill(len(pattern.replace(",", "").lstrip("#?")))
    if "," in pattern and digits:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    first = next((place for place, token in enumerate(tokens) if _is_digits(token)), None)
    parts = []
    for place, token in reversed(list(enumerate(tokens))):
        if _is_digits(token):
            cut = 0 if place == first else max(0, len(digits) - len(token))
            parts.append(digits[cut:])
            digits = digits[:cut]
        else:
            parts.append(_literal(token))
    return "".join(reversed(parts)) + digits


def _fraction(number: Decimal, denominator: str, *, has_a_whole: bool) -> str:
    whole = int(number) if has_a_whole else 0
    if denominator.isdigit() and int(denominator):
        above, below = round((number - whole) * int(denominator)), int(denominator)
    else:
        nearest = Fraction(number - whole).limit_denominator(10 ** len(denominator) - 1)
        above, below = nearest.as_integer_ratio()
    if above % below == 0:
        return str(whole + above // below)
    return f"{whole or ''} {above}/{below}"


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    moment, lowered = _as_datetime(value), [token.lower() for token in tokens]
    seconds = int(value.total_seconds()) if isinstance(value, timedelta) else 0
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p", "上午/下午"} & {*lowered} else moment.hour
    texts = {"[h]": seconds // 3600, "[m]": seconds // 60, "[s]": seconds, "h": hour}
    texts |= {"[hh]": seconds // 3600, "[mm]": seconds // 60, "[ss]": seconds}
    texts |= {"m": moment.month, "d": moment.day, "s": moment.second, "yyyy": moment.year}
    codes = {"yy": "%y", "mm": "%m", "mmm": "%b", "mmmm": "%B", "dd": "%d", "ddd": "%a"}
    codes |= {"dddd": "%A", "ss": "%S", "am/pm": "%p", "a/p": "%p"}
    parts = {key: str(number) for key, number in texts.items()} | {"hh": f"{hour:02}"}
    weekday = "一二三四五六日"[moment.weekday()]
    parts |= {"aaa": weekday, "aaaa": f"星期{weekday}"}
    parts |= {
        "上午/下午": "上午" if moment.hour < 12 else "下午",
        "0": str(moment.microsecond // 10**5),
    }
    parts |= {key: moment.strftime(code) for key, code in codes.items()}
    return "".join(
        f"{moment.minute:0{len(token)}}"
        if _is_minutes(lowered, place)
        else parts.get(lowered[place], _literal(token))
        for place, token in enumerate(tokens)
    )


def _as_datetime(value: date | time | timedelta) -> datetime:
    if isinstance(value, timedelta):
        return datetime(2000, 1, 1) + value % timedelta(days=1)
    if isinstance(value, time):
        return datetime.combine(date(2000, 1, 1), value)
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def _is_minutes(tokens: list[str], place: int) -> bool:
    """An m is the month, unless it follows hours or comes before seconds."""
    if tokens[place] not in ("m", "mm"):
        return False
    before, after = (
        [token.strip("[")[0] for token in side if re.fullmatch(r"\[?[ymdhs]+\]?", token)]
        for side in (tokens[:place], tokens[place + 1 :])
    )
    return before[-1:] == ["h"] or after[:1] == ["s"]
