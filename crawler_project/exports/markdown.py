import re
from pathlib import Path
from typing import Any

from markdownify import MarkdownConverter

from crawler_project.content.document import Document
from crawler_project.content.plain_text import json_line
from crawler_project.content.text import UnreadableError, content_of, main_content
from crawler_project.errors import UsageError
from crawler_project.exports.source import Source
from crawler_project.urls.filenames import path_for

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]+)")


def export(source: Source, path: Path) -> int:
    if path.exists() and not path.is_dir():
        raise UsageError(f"--to {path} is a file, and markdown is a folder of files.")
    path.mkdir(parents=True, exist_ok=True)
    count = 0
    for page, body in source.bodies():
        try:
            text = to_markdown(Document(page.url, page.record.headers, body))
        except UnreadableError as error:
            source.skipped.append(f"{page.url}: {error}")
            continue
        if text is not None:
            about = {
                "url": page.url,
                "title": page.record.title,
                "fetched_at": page.record.fetched_at,
            }
            # A JSON string is a YAML string too, whatever it holds.
            front = b"".join(
                key.encode() + b": " + json_line(value) for key, value in about.items()
            )
            target = path / f"{path_for(page.url)}.md"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(b"---\n" + front + b"---\n\n" + text.encode() + b"\n")
            count += 1
    return count


def to_markdown(document: Document) -> str | None:
    """None for a document with no text, such as an image."""
    if document.is_html:
        try:
            return _convert(document)
        except RecursionError:
            pass  # nested too deeply for the converter, so its text will do
    content = content_of(document)
    return None if content is None else _as_text(content.text)


def _convert(document: Document) -> str:
    root = main_content(document.parse())
    for selector, name in ("a[href]", "href"), ("img[src]", "src"):
        for node in root.css(selector):
            reference = node.attrs.get(name) or ""
            fragment = "".join(reference.strip().partition("#")[1:])
            if url := document.resolve(reference):
                node.attrs[name] = re.sub(r"[()<>\s]", _escaped, url + fragment)
            else:
                del node.attrs[name]
    converter = _Converter(heading_style="ATX", bullets="-", table_infer_header=True)
    return converter.convert(root.inner_html or "").strip()


def _escaped(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def _as_text(text: str) -> str:
    """What was text in the page must not become HTML or a link in the Markdown."""
    return re.sub(r"<(?=[A-Za-z/!?])|`|\](?=[(:])", r"\\\g<0>", text)


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        plain = super().escape(text.replace("\\", "\\\\"), parent_tags)  # type: ignore[misc]
        return _as_text(plain)

    def convert_pre(self, el: Any, text: str, parent_tags: Any) -> str:
        code = el.get_text().strip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", code))])
        around = [el, *el.find_all("code", limit=1), *list(el.parents)[:2]]
        named = _LANGUAGE.search(" ".join(name for tag in around for name in tag.get("class", ())))
        language = named[1] if named and named[1] not in ("default", "none") else ""
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code else ""

    def convert_td(self, el: Any, text: str, parent_tags: Any) -> str:
        return str(super().convert_td(el, text.replace("|", "\\|"), parent_tags))  # type: ignore[misc]

    convert_th = convert_td
