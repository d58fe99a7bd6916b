"""All that a crawl knows about one URL."""

import heapq
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import unquote

from crawler_project.messages import _
from crawler_project.model import SITEMAP_MARK, LinkKind, Node, State
from crawler_project.orders import Order, load_order, order_paths
from crawler_project.orders.base import ExplainedScores
from crawler_project.reasons import describe
from crawler_project.store.store import Store
from crawler_project.urls.address import normalise
from crawler_project.urls.passwords import hide_passwords
from crawler_project.urls.seeds import parse_seed

BACKLINKS_SHOWN, NEAR_MATCHES = 50, 5
_STATES = {State.ACTIVE: "queued", State.PASSED: "not relevant", State.HELD: "not relevant"}


def explain_url(store: Store, text: str, first_backlink: int = 0) -> dict[str, Any]:
    node = _find(store, text)
    if node is None:
        shown = hide_passwords(text)
        return {"url": shown, "state": "never seen", "near_matches": _near_matches(store, shown)}
    state = State(node.standing)
    meaning, remedy = describe(node.reason or "")
    page = store.pages.get(node.id, held=state == State.HELD)
    verdict, detail = _STATES.get(state, state.name.lower()), node.detail
    if page and state == State.HELD:
        bar = store.notes.min_relevance
        if (page.record.relevance or 0) >= bar:
            verdict, detail = "undecided", _("it is held, and is rated again when the crawl ends")
        else:
            detail = _("its relevance is below min_relevance, which is {bar}", bar=bar)
    count, backlinks = _backlinks(store, node, first_backlink)
    return {
        "url": node.address,
        "state": verdict,
        "reason": node.reason,
        "meaning": meaning or None,
        "detail": detail,
        "lifted_by": remedy or None,
        "host_problem": store.hosts.by_ids([node.host])[0].problem,
        "redirects_to": node.target and store.urls.by_ids([node.target])[0].address,
        "title": page and page.record.title,
        "file": page.record.file if page and state == State.SAVED else None,
        "relevance": page and page.record.relevance,
        "depth": node.depth,
        "path": [url.partition("#")[0] for url in reversed(store.queries.path_from(node))],
        "score": node.score,
        "score_parts": {} if state == State.REFUSED else _score_parts(store, node),
        "backlink_count": count,
        "backlinks": backlinks,
    }


def _find(store: Store, text: str) -> Node | None:
    """It may be typed without a scheme, or as a path on the seed's site."""
    seed, first = parse_seed(text), next((seed.url for seed in store.urls.seeds()), None)
    forms = [seed.url, seed.url.replace("https", "http", seed.guessed)] if seed else []
    forms += filter(None, [first and normalise(text, first)])
    candidates = (store.urls.find(url + mark) for url in forms for mark in ("", SITEMAP_MARK))
    return next(filter(None, candidates), None)


def _score_parts(store: Store, node: Node) -> dict[str, float]:
    order = _stored_order(store)
    parts: dict[str, float] = order.explain(node) if order else {_("its order's score"): node.score}
    if order and (priority := store.notes.depth_priority):
        parts[_("depth × DEPTH_PRIORITY")] = -priority * node.depth
    return parts


def _backlinks(store: Store, node: Node, first: int) -> tuple[int, list[dict[str, Any]]]:
    """Links to a URL that redirects here count too."""
    ids = {node.id, *store.links.leading_here().get(node.id, ())}
    pages, shown = store.links.pages_linking_to(ids), []
    for row in store.links.of(pages[first : first + BACKLINKS_SHOWN]):
        position = next(i for i, target in enumerate(row.targets) if target in ids)
        url = store.urls.url_of(row.page)
        nofollow = row.kinds[position] == LinkKind.UNENDORSED
        shown.append({"url": url, "anchor": row.anchors[position], "nofollow": nofollow})
    return len(pages), shown


def _near_matches(store: Store, text: str) -> list[str]:
    seed = parse_seed(text)
    url = seed.url if seed else text.encode(errors="replace").decode()
    word = url.rstrip("/").rpartition("/")[2].partition(".")[0][:100]
    candidates = [found for found in store.queries.near(url, word) if "#" not in found]
    matcher = SequenceMatcher(b=unquote(url).lower()[-120:], autojunk=False)

    def likeness(candidate: str) -> float:
        matcher.set_seq1(unquote(candidate).lower()[-120:])
        return matcher.ratio() + 0.2 * (word.lower() in candidate.lower())

    return heapq.nlargest(NEAR_MATCHES, sorted(candidates), key=likeness)


def _stored_order(store: Store) -> Order | None:
    """The crawl's order, with the settings that it last ran with.

    None for a user's own, since opening a crawl must not run code that the crawl names.
    """
    name = store.notes.order_name or ""
    settings: dict[str, Any] = store.notes.order_settings | {"ORDERS": {}}
    if name == "topic":
        return ExplainedScores(settings)
    return load_order(name, settings) if name in order_paths(settings) else None
