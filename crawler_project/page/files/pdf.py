"""Reads a PDF's text, a page at a time."""

import re
import unicodedata
from collections.abc import Iterator
from statistics import median
from typing import Any

import pypdfium2

from crawler_project.page.files.markup import Contents, tag

FULL_LINE = 0.8  # of a page's usual line; a shorter one ends a heading or a paragraph

# Some fonts name a character by the radical that looks the same. NFKC knows only one block.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
_RADICALS |= {
    ord(pair[0]): pair[1]
    for pair in """⺁厂 ⺄乙 ⺈刀 ⺊卜 ⺌小 ⺍小 ⺎兀 ⺐尢 ⺒巳 ⺓幺 ⺗心 ⺜日 ⺝月 ⺟母 ⺠民 ⺧牛
    ⺩王 ⺫目 ⺬示 ⺮竹 ⺶羊 ⺼肉 ⺽臼 ⻁虎 ⻄西 ⻅见 ⻆角 ⻉贝 ⻊足 ⻋车 ⻑長 ⻓长 ⻔门 ⻗雨 ⻘青
    ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 ⻡首 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿
    ⻯竜 ⻰龙 ⻱龜 ⻲亀 ⻳龟""".split()
}
_IS_CHINESE = re.compile("[\u3400-\u9fff，、]").fullmatch


def read(body: bytes) -> Contents:
    pdf = pypdfium2.PdfDocument(body)
    return pdf.get_metadata_value("Title"), _pages(pdf)


def _pages(pdf: Any) -> Iterator[str]:
    for number, page in enumerate(pdf, 1):
        text = page.get_textpage().get_text_bounded().strip()
        if text:
            yield tag("h2", f"Page {number}", f"page={number}") + tag("p", unwrapped(text))
        page.close()


def unwrapped(text: str) -> str:
    """A full line of Chinese ends anywhere, and most often inside a word."""
    lines = [line.strip() for line in text.translate(_RADICALS).splitlines()]
    full = FULL_LINE * median(map(len, lines))
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        runs_on = len(line) >= full and _IS_CHINESE(line[-1:]) and _IS_CHINESE(following[:1])
        parts.append(line if runs_on else f"{line}\n")
    return "".join(parts).rstrip()
