import hashlib
import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from crawler_project.errors import UsageError
from crawler_project.exports.source import Source, whole_file
from crawler_project.model import StoredPage
from crawler_project.store.files import without_length_limit
from crawler_project.urls.filenames import path_for

LEDGER = ".dowser-export.json"  # for each crawl, the files that it wrote here and their hashes
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def export(source: Source, path: Path) -> int:
    if path.exists() and not path.is_dir():
        raise UsageError(f"--to {path} is a file, and markdown is a folder of files.")
    path.mkdir(parents=True, exist_ok=True)
    ledger = _read_ledger(path)
    files = ledger.setdefault(source.store.notes.uuid or "", {})
    gone, count = dict(files), 0
    try:
        for page in source.pages():
            name = f"{path_for(page.url)}.md"
            gone.pop(name, None)
            content = _content(source, page)
            if content is None:
                continue
            file = without_length_limit(path / name)
            if _is_edited(file, {_hash(content), *(each.get(name) for each in ledger.values())}):
                source.skipped[page.url] = f"{path / name} has been edited, and stays as it is"
                continue
            with whole_file(file) as stream:
                stream.write(content)
            files[name] = _hash(content)
            count += 1
        for name in gone:
            _remove(path, name, files.pop(name))
    finally:
        with whole_file(path / LEDGER) as stream:
            stream.write(json.dumps(ledger).encode())
    return count


def _content(source: Source, page: StoredPage) -> bytes | None:
    article = source.article(page, markdown=True)
    if article is None:
        return None
    title = page.reading.title or article.title
    front = _front_matter(url=page.url, title=title, fetched_at=page.fetch.fetched_at)
    return f"{front}\n{article.markdown}\n".encode(errors="replace")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_edited(file: Path, written: Collection[str | None]) -> bool:
    return file.exists() and _hash(file.read_bytes()) not in written


def _front_matter(**about: str) -> str:
    """A JSON string is a YAML string too, once a few more characters are escaped."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in about.items())
    return _NOT_YAML.sub(lambda odd: f"\\u{ord(odd[0]):04x}", f"---\n{''.join(lines)}---\n")


def _read_ledger(path: Path) -> dict[str, dict[str, str]]:
    """Without one, nothing is removed or replaced."""
    try:
        return {
            crawl: dict(files) for crawl, files in json.loads((path / LEDGER).read_bytes()).items()
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _remove(folder: Path, name: str, sha256: str) -> None:
    """Only if it is still as it was written, and with the folders that this leaves empty."""
    file = folder / name
    with suppress(OSError):
        is_inside = file.resolve().is_relative_to(folder.resolve())
        if is_inside and _hash(file.read_bytes()) == sha256:
            file.unlink()
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
