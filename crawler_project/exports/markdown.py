import json
import re
from pathlib import Path

from crawler_project.exports.ledger import export_folder
from crawler_project.exports.source import Source
from crawler_project.model import StoredPage
from crawler_project.urls.filenames import path_for

_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def export(source: Source, path: Path) -> int:
    count = 0
    with export_folder(source, path, "markdown") as folder:
        for page in source.pages():
            name = f"{path_for(page.url)}.md"
            folder.keep(name)
            content = _content(source, page)
            if content is not None:
                count += folder.write(name, content, page.url)
    return count


def _content(source: Source, page: StoredPage) -> bytes | None:
    article = source.article(page, markdown=True)
    if article is None:
        return None
    title = page.reading.title or article.title
    front = _front_matter(url=page.url, title=title, fetched_at=page.fetch.fetched_at)
    return f"{front}\n{article.markdown}\n".encode(errors="replace")


def _front_matter(**about: str) -> str:
    """A JSON string is a YAML string too, once a few more characters are escaped."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in about.items())
    return _NOT_YAML.sub(lambda odd: f"\\u{ord(odd[0]):04x}", f"---\n{''.join(lines)}---\n")
