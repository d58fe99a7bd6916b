"""Finds what changes by itself between two visits: an age, a counter, a timing and a token.

Each pattern needs its label, since a bare number may be a price, a date or a quantity.
"""

import re
import time
from functools import cache

MARK = "#"

_N = r"\d[\d,.]{0,15}[kKmM万萬]?\+?"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r)s?"
_SPAN = rf"(?:(?:(?:\d+ )?\d/\d(?: an)?|\d+|an?|one|a few)\s*{_UNIT}|\d+\s?(?:[smhdwy]|mo))"
_CHINESE_SPAN = (
    r"(?:\d{1,4}|[一二两兩三四五六七八九十半几幾]{1,3})\s*[个個]?\s*"
    r"(?:秒[钟鐘]?|分[钟鐘]?|小[时時]|天|[周週]|星期|月|年)"
)
_AGE = (
    r"(?<!at most )(?<!at least )(?<!more than )"  # which makes it a condition
    rf"\b(?:(?:about|over|almost|less than)\s+)?{_SPAN}(?:,?\s+(?:and\s+)?{_SPAN})?\s+ago\b",
    r"\b(?:just now|(?:a moment|moments) ago|yesterday(?! *(?:at )?\d))\b",
    # "3天前预约" and "5月前" are deadlines, so an age must stand by itself or say what was done.
    rf"(?<![\d年月])(?!\d+\s*月)(?:{_CHINESE_SPAN})+\s*前"
    r"(?=$|[\s·|)）]|[发發][布佈表]|更新|回[复覆]|[编編][辑輯])",
    r"[刚剛]{2}(?=$|[\s·|)）]|[发發][布佈表]|更新)",
)
_COUNTED = r"(?:views?|hits|reads)"
_CHINESE_COUNTED = (
    r"(?:[浏瀏][览覽]|[阅閱][读讀]|[点點][击擊閱]|[访訪][问問客]|查看|播放|[观觀]看|人[气氣])"
)
_MEASURE = "[本篇章页頁个個份条條遍部册冊集分小天]"  # as in "read 3 books"
_COUNTER = (
    rf"(?:^|(?<=[·|(•]))\s*{_N}\s+{_COUNTED}\s*(?=$|[·|)•])",
    rf"\b{_N}\s+(?:views|"
    r"(?:users?|visitors?|guests?|members?) online)\b(?!\s+(?:per|a|of|included)\b)",
    rf"(?:^|(?<=[·|(•.]))\s*(?:{_COUNTED}|total visit(?:or)?s)\s*[:：]\s*{_N}",
    rf"在[线線]人[数數]\s*[:：]?\s*{_N}",
    r"\b(?:you are (?:the )?visitor(?: number| no\.?)?\s*#?|page ?views"
    rf"\s*[:：]?|(?-i:Views)\s*[:：])\s*{_N}",
    rf"\b(?:viewed|read|accessed|visited)\s+{_N}\s+times?\b",
    rf"{_CHINESE_COUNTED}(?:量|次?[数數]|人[数數次])\s*[:：(（]?\s*{_N}",
    rf"{_CHINESE_COUNTED}\s*(?:[:：(（]\s*{_N}|{_N}\s*次?(?=$|[\s·|])(?!\s+{_MEASURE}))",
    rf"{_N}\s*(?:次|人次?)\s*{_CHINESE_COUNTED}(?=$|[\s·|)）])|第\s*{_N}\s*位[访訪][客问問]",
)
_DURATION = r"\d+(?:\.\d+\s*(?:m?s|sec(?:ond)?s?|milliseconds?|毫?秒)|\s*(?:ms|milliseconds?|毫秒))"
_TIMING = (
    rf"\b(?:generated|rendered|executed|processed|served|loaded|created)\s+in\s+{_DURATION}",
    r"\b(?:quer(?:y|ies)|page|search|request|execution|render(?:ing)?|load)"
    rf"\s+(?:took|time:?)\s*{_DURATION}",
    rf"\bresults?\s*(?:in|\()\s*{_DURATION}",
    r"(?:查[询詢]|[页頁]面|搜[索尋]|[执執]行|生成|[处處]理)(?:耗[时時]|用[时時]|[时時][间間])\s*[:：]?"
    rf"\s*{_DURATION}",
    r"\b(?:generated|rendered|served) (?:at|on) [\d:T /+Z.-]*\d:\d\d:\d\d|"
    r"(?:\b(?:current|server) time(?: is)?|[当當]前[时時][间間])"
    r"\s*[:：]?[\d:T /年月日-]*\d:\d\d(?::\d\d)?",
)
_TOKEN = (
    r"\b(?:(?:request|trace|ray|correlation) ?id|[cx]srf(?: token)?|nonce)"
    r"\s*[:：=]\s*(?=[\w-]*\d)[\w-]{8,}",
)
# JSON is compared with a "name": value on each line.
_IN_JSON = (
    r'(?<=")(?:(?:query|request|response|execution|render|processing|search)_?(?:time_?)?ms|took|'
    r"q(?:uery)?_?time|elapsed\w*|(?:page_?)?views|views?_?count|(?:request|trace)_?id|"
    r'_?[cx]srf\w*|nonce|(?:generated|served|rendered)_?at|server_?time)": [^{[\n]+$',
)


@cache
def _noise() -> re.Pattern[str]:
    """It is slow to compile, and a crawl of stored files never needs it."""
    kinds = [*_AGE, *_COUNTER, *_TIMING, *_TOKEN, *_IN_JSON]
    return re.compile("|".join(kinds), re.IGNORECASE | re.MULTILINE)


def without_noise(text: str) -> str:
    return _noise().sub(MARK, text)


_PIECE = re.compile(r"[A-Za-z0-9][A-Za-z0-9:._+/=-]*|\S")
_IS_A_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{8,}\.?").fullmatch
_IS_A_TIME = re.compile(r".*\d:\d\d:\d\d.*|\d+\.\d{6,}\.?|\d+(?:\.\d+)?ms\.?").fullmatch
_IS_A_TIMESTAMP = re.compile(r"(\d{10})(?:\d{3}){0,3}").fullmatch
DAY = 86_400  # seconds


def suspects(before: str, now: str) -> list[int]:
    """If the texts differ only in what looks like tokens and times, these are their places."""
    old, new = _PIECE.findall(before), _PIECE.findall(now)
    if len(old) != len(new):
        return []
    places = [place for place, piece in enumerate(new) if piece != old[place]]
    return places if all(_may_be_noise(old[at], new[at]) for at in places) else []


def _may_be_noise(old: str, new: str) -> bool:
    if _IS_A_TIME(old) and _IS_A_TIME(new):
        return True
    if _IS_A_TOKEN(old) and _IS_A_TOKEN(new):  # two numbers of a series have most in common
        return 2 * sum(a != b for a, b in zip(old, new, strict=False)) > min(len(old), len(new))
    stamp = _IS_A_TIMESTAMP(old) and _IS_A_TIMESTAMP(new)
    return bool(stamp and abs(int(stamp[1]) - time.time()) < DAY)
