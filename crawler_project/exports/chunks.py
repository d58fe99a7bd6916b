import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from crawler_project.exports.source import Source, whole_file
from crawler_project.page.article import Article
from crawler_project.page.parts import parts_of
from crawler_project.page.plain_text import json_line
from crawler_project.page.sections import Section

LENGTH = 2000  # characters


def export(source: Source, path: Path) -> int:
    count = 0
    with whole_file(path) as file:
        for page in source.pages():
            if article := source.article(page, markdown=True):
                lines = [json_line(chunk) for chunk in _chunks(article)]
                file.writelines(lines)
                if lines:
                    count += 1
    return count


def _chunks(article: Article) -> Iterator[dict[str, Any]]:
    seen: Counter[bytes] = Counter()
    signatures: list[str] = []
    for section, following in pairwise([*article.sections, Section()]):
        is_parent = following.headings[:-1] == section.headings and following.headings
        if is_parent and section.is_bare:
            continue  # the next one's `headings` says all that it does
        if section.is_bare and section.is_definition and following.is_definition:
            signatures.append(section.markdown)  # they share the explanation that follows
            continue
        parts = list(parts_of("\n\n".join([*signatures, section.markdown]), LENGTH))
        signatures = []
        is_bare = len(parts) > 1 and parts[0].lstrip("# ") == section.heading
        for text in parts[1:] if is_bare else parts:
            link = article.link_to(section)
            key = json_line([link, section.headings, text])
            seen[key] += 1
            yield {
                "id": hashlib.sha256(b"%s%d" % (key, seen[key])).hexdigest()[:32],
                "url": article.url,
                "link": link,
                "title": article.title,
                "headings": section.headings,
                "text": text,
            }
