"""Lets an offline copy's module scripts run. A browser refuses to load them from a local file.

One ordinary script holds them all, and maps each one's URL to its text.
"""

import json
import re
from base64 import b64encode
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser

from crawler_project.page.copying import set_text
from crawler_project.page.document import Document
from crawler_project.page.references import text_of
from crawler_project.page.slots import rewrite_imports

FILE = "modules.js"
# Such a module is an application that fetches its pages. With no server it would blank the page.
_FETCHES_MORE = re.compile(r"\bimport\s*\(").search
_LOADER = """document.currentScript.after(Object.assign(document.createElement("script"), {{
  type: "importmap", textContent: JSON.stringify({map})
}}));
"""


class Modules:
    def __init__(self, saved_script: Callable[[str], Document | None]) -> None:
        self._saved_script = saved_script
        self._waiting: list[str] = []
        self._seen: set[str] = set()

    def take_over(self, page: Document, tree: LexborHTMLParser) -> bool:
        """This turns a page's modules into imports by URL, and says whether it has any."""
        scripts = tree.css("script[type=module i]")
        for script in scripts:
            if "src" in script.attributes:
                text = f"import {json.dumps(self._named(page, script.attrs.get('src') or ''))};"
                del script.attrs["src"]
            else:
                text = rewrite_imports(script.text(), partial(self._named, page))
            set_text(script, text)
        return bool(scripts)

    def _named(self, importer: Document, href: str) -> str:
        url = importer.resolve(href)
        if url and url not in self._seen:
            self._seen.add(url)
            self._waiting.append(url)
        return url or href

    def loader(self) -> bytes | None:
        imports = {}
        while self._waiting:
            url = self._waiting.pop()
            module = self._saved_script(url)
            if module and not _FETCHES_MORE(text_of(module)):
                text = rewrite_imports(text_of(module), partial(self._named, module))
                data = b64encode(text.encode(errors="replace")).decode()
                imports[url] = f"data:text/javascript;charset=utf-8;base64,{data}"
        return _LOADER.format(map=json.dumps({"imports": imports})).encode() if self._seen else None
