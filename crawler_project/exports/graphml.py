import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from crawler_project.exports.source import Source, whole_file
from crawler_project.model import State
from crawler_project.orders.ranking import pagerank
from crawler_project.store import graph
from crawler_project.store.store import Store

_NODE_KEYS = {
    "url": "string",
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
    kept = f"coalesce(was, state) IN ({State.SAVED}, {State.PASSED}, {State.HELD})"
    urls: dict[int, str] = dict(store.db.run(f"SELECT id, url FROM urls WHERE {kept}"))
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
    within = ((page, [i for i in ids if i in urls]) for page, ids in graph.out_links(store.db))
    ranks = pagerank(((page, ids) for page, ids in within if page in urls), urls)
    rows = store.db.stream(
        "SELECT u.id, held, url, title, depth, u.score, relevance "
        "FROM urls u LEFT JOIN pages p ON p.id = u.id WHERE turn IS NOT NULL"
    )
    for id_, held, *values in rows:
        if id_ in urls:
            data = dict(zip(_NODE_KEYS, [*values, ranks[id_]], strict=True))
            data["saved"] = "true" if held == 0 else "false"
            yield f"<node id={quoteattr(urls[id_])}>{_data(data)}</node>"


def _edges(store: Store, urls: dict[int, str]) -> Iterator[str]:
    ends = graph.redirects(store.db)
    for row in store.pages.links():
        anchors = {ends.get(i, i): text for i, text in zip(row.targets, row.anchors, strict=False)}
        for target, anchor in anchors.items():
            if target in urls and row.page in urls and target != row.page:
                pair = f"source={quoteattr(urls[row.page])} target={quoteattr(urls[target])}"
                yield f"<edge {pair}>{_data({'anchor': anchor})}</edge>"


def _data(values: dict[str, object]) -> str:
    present = ((key, escape(str(value))) for key, value in values.items() if value is not None)
    return "".join(f'<data key="{key}">{text}</data>' for key, text in present)
