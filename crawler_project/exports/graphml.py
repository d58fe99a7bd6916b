import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from crawler_project.exports.source import Source, whole_file
from crawler_project.model import Node, Result, StoredPage
from crawler_project.orders.ranking import pagerank
from crawler_project.store.store import Store

_NODE_KEYS = {
    "url": "string",
    "label": "string",
    "title": "string",
    "depth": "int",
    "score": "double",
    "relevance": "double",
    "pagerank": "double",
}
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def export(source: Source, path: Path) -> int:
    """The nodes are today's pages, and those that a focused crawl passed through."""
    store = source.store
    urls = {node.id: node.url for node in store.urls.fetched()}
    with whole_file(path) as file:
        for part in _header(), _nodes(store, urls), _edges(store, urls), ["</graph></graphml>"]:
            file.writelines(f"{_NOT_XML.sub('', line)}\n".encode() for line in part)
    return len(urls)


def _header() -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for name, kind in _NODE_KEYS.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>'
    yield '<key id="saved" for="node" attr.name="saved" attr.type="boolean"/>'
    yield '<key id="anchor" for="edge" attr.name="anchor" attr.type="string"/>'
    yield '<graph edgedefault="directed">'


def _nodes(store: Store, urls: dict[int, str]) -> Iterator[str]:
    within = ((page, [i for i in ids if i in urls]) for page, ids in store.links.graph())
    ranks = pagerank(((page, ids) for page, ids in within if page in urls), urls)
    for node in store.urls.fetched():
        if node.id in urls:
            page = store.pages.latest(node.id) if node.result == Result.PAGE else None
            data = _data(_about(node, page, ranks[node.id]))
            yield f"<node id={quoteattr(node.url)}>{data}</node>"


def _about(node: Node, page: StoredPage | None, rank: float) -> dict[str, object]:
    title = page.reading.title if page else None
    return {
        "url": node.url,
        "label": title or node.url,
        "title": title,
        "depth": node.depth,
        "score": node.score,
        "relevance": page.relevance if page else None,
        "pagerank": rank,
        "saved": "true" if page and page.is_listed else "false",
    }


def _edges(store: Store, urls: dict[int, str]) -> Iterator[str]:
    ends = store.links.redirects()
    for row in store.links.all():
        anchors = {ends.get(i, i): text for i, text in zip(row.targets, row.anchors, strict=False)}
        for target, anchor in anchors.items():
            if target in urls and row.page in urls and target != row.page:
                pair = f"source={quoteattr(urls[row.page])} target={quoteattr(urls[target])}"
                yield f"<edge {pair}>{_data({'anchor': anchor})}</edge>"


def _data(values: dict[str, object]) -> str:
    present = ((key, escape(str(value))) for key, value in values.items() if value is not None)
    return "".join(f'<data key="{key}">{text}</data>' for key, text in present)
