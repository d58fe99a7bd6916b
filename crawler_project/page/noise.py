"""Finds what changes by itself between two visits: an age, a counter and a page's own timing.

Each pattern needs its label, since a bare number may be a price, a date or a quantity.
"""

import re

MARK = "#"

_N = r"\d[\d,.]{0,15}[kKmM万萬]?\+?"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r)s?"
_SPAN = rf"(?:(?:\d+|an?|one|a few)\s*{_UNIT}|\d+\s?(?:[smhdwy]|mo))"
_CHINESE_SPAN = (
    r"(?:\d{1,4}|[一二两兩三四五六七八九十半几幾]{1,3})\s*[个個]?\s*"
    r"(?:秒[钟鐘]?|分[钟鐘]?|小[时時]|天|[周週]|星期|月|年)"
)
_AGE = (
    rf"\b(?:(?:about|over|almost|less than)\s+)?{_SPAN}(?:,?\s+(?:and\s+)?{_SPAN})?\s+ago\b",
    r"\b(?:just now|moments ago)\b",
    # "3天前预约" and "5月前" are deadlines, so an age must stand by itself or say what was done.
    rf"(?<![\d年月])(?!\d+\s*月)(?:{_CHINESE_SPAN})+\s*前"
    r""
    r"(?=$|[\s·|)）]|[发發][布佈表]|更新|回[复覆]|[编編][辑輯])",
    r"[刚剛]{2}(?=$|[\s·|)）]|[发發][布佈表]|更新)",
)
_COUNTED = r"(?:(?:page ?)?views?|hits|visits|visitors?|reads)"
_CHINESE_COUNTED = (
    r"(?:[浏瀏][览覽]|[阅閱][读讀]|[点點][击擊閱]|[访訪][问問客]|查看|人[气氣]|在[线線])"
)
_COUNTER = (
    rf"(?:^|(?<=[·|(•]))\s*{_N}\s+{_COUNTED}\s*(?=$|[·|)•])",
    rf"\b{_N}\s+(?:(?:page ?)?views|"
    r"(?:users?|visitors?|guests?|members?) online)\b(?!\s+(?:per|a|of|included)\b)",
    rf"(?:^|(?<=[·|(•.]))\s*(?:total )?(?:{_COUNTED}|online)\s*[:：]\s*{_N}",
    r"\b(?:you are (?:the )?visitor(?: number| no\.?)?\s*#?|page ?views"
    rf"\s*[:：]?|views\s*[:：])\s*{_N}",
    rf"\b(?:viewed|read|accessed|visited)\s+{_N}\s+times?\b",
    rf"{_CHINESE_COUNTED}(?:量|次?[数數]|人[数數次])\s*[:：(（]?\s*{_N}",
    rf"{_CHINESE_COUNTED}\s*(?:[:：(（]\s*{_N}|{_N}\s*次?(?=$|[\s·|]))",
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
_NOISE = re.compile("|".join([*_AGE, *_COUNTER, *_TIMING]), re.IGNORECASE | re.MULTILINE)


def without_noise(text: str) -> str:
    return _NOISE.sub(MARK, text)
