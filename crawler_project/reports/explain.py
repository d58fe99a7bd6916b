"""All that a crawl knows about one URL."""

import heapq
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import unquote

from crawler_project.details import sentence
from crawler_project.messages import _
from crawler_project.model import LinkRole, Node, Result, Role, State, StoredPage, key_of
from crawler_project.orders import Order, load_order, order_paths
from crawler_project.orders.base import ExplainedScores
from crawler_project.reasons import GUESSES, Reason, describe
from crawler_project.reports.topic_words import in_plain_words
from crawler_project.store.queries import Standing
from crawler_project.store.store import Store
from crawler_project.urls.address import normalise
from crawler_project.urls.passwords import hide_passwords
from crawler_project.urls.scope import narrowest_scope
from crawler_project.urls.seeds import parse_seed

BACKLINKS_SHOWN = 50
NEAR_MATCHES = 5
WORD_BONUS = 0.2  # in likeness, for a URL that has the last word of the one that was typed
_WORDS = {Standing.IRRELEVANT: "not relevant"}


def explain_url(store: Store, text: str, first_backlink: int = 0) -> dict[str, Any]:
    node = find_url(store, text)
    if node is None:
        shown = hide_passwords(text)
        return {"url": shown, "state": "never seen", "near_matches": _near_matches(store, shown)}
    standing, reason = store.queries.standing(node)
    page = store.pages.latest(node.id) if node.result == Result.PAGE else None
    problem = store.hosts.by_ids([node.host])[0].problem
    count, backlinks = _backlinks(store, node, first_backlink)
    return {
        "url": node.url,
        "in_words": in_plain_words(store, standing, page),
        "state": "undecided"
        if _is_undecided(store, page)
        else _WORDS.get(standing, standing.value),
        "reason": reason,
        "meaning": describe(reason or "")[0] or None,
        "detail": _detail(store, node, page),
        "lifted_by": _remedy(store, node, reason),
        "skipped": standing == Standing.REFUSED and reason in GUESSES,
        "host_problem": problem and sentence(problem),
        "redirects_to": store.urls.url_of(node.target),
        **_about(page),
        "versions": store.versions.count(node.id),
        "depth": node.depth,
        "path": store.queries.path_from(node)[::-1],
        "score": node.score,
        "score_parts": {}
        if standing == Standing.REFUSED or node.is_resource
        else _score_parts(store, node),
        "backlink_count": count,
        "backlinks": backlinks,
    }


def _remedy(store: Store, node: Node, reason: str | None) -> str | None:
    """This is the smallest step that lets the URL in."""
    if reason == Reason.SCOPE:
        seeds = [seed.url for seed in store.urls.seeds()]
        return f"-a scope={narrowest_scope(seeds, node.url)}"
    if reason == Reason.DEPTH:
        return f"-a max_depth={node.depth}"
    return describe(reason or "")[1] or None


def _about(page: StoredPage | None) -> dict[str, Any]:
    if page is None:
        return dict.fromkeys(["title", "file", "relevance"])
    file = page.file if page.is_listed else None
    return {"title": page.reading.title, "file": file, "relevance": page.relevance}


def _is_undecided(store: Store, page: StoredPage | None) -> bool:
    if page is None or page.is_listed or store.notes.order_name != "topic":
        return False
    is_high_enough = (page.relevance or 0) >= store.notes.min_relevance
    return is_high_enough and page.id not in store.ratings.marks()


def _detail(store: Store, node: Node, page: StoredPage | None) -> str | None:
    if node.detail:
        return sentence(node.detail)
    fetch = store.fetches.latest(node) if node.result else None
    if fetch and fetch.reason and node.has_links:
        return _("the last revisit failed: {reason}", reason=fetch.reason)
    if page:
        return _remark_on(page)
    return sentence(fetch.detail) if fetch and fetch.detail else None


def _remark_on(page: StoredPage) -> str | None:
    if page.reading.is_login_page:
        return _("it asks for a login")
    if page.is_view and not page.is_listed:
        return _("a view of the page that links to it, with nothing of its own")
    return None


def _readings_of(text: str, first_seed: str | None) -> list[str]:
    """It may be typed without a scheme, or as a path on the seed's site."""
    forms = [text] if "#" in text and text.isascii() else []
    seed = parse_seed(text)
    if seed:
        forms.append(seed.url)
    if seed and seed.guessed:
        forms.append(seed.url.replace("https", "http", 1))
    on_the_site = first_seed and normalise(text, first_seed)
    return [*forms, on_the_site] if on_the_site else forms


def find_url(store: Store, text: str) -> Node | None:
    first_seed = next((seed.url for seed in store.urls.seeds()), None)
    for url in _readings_of(text, first_seed):
        nodes = list(filter(None, (store.urls.find(key_of(url, role)) for role in Role)))
        if nodes:  # what is no page to be crawled may still have been fetched as an asset
            resources = [node for node in nodes if node.is_resource]
            return resources[0] if resources and nodes[0].state == State.REFUSED else nodes[0]
    return None


def _score_parts(store: Store, node: Node) -> dict[str, float]:
    order = _stored_order(store)
    parts: dict[str, float] = order.explain(node) if order else {_("its order's score"): node.score}
    priority = store.notes.depth_priority
    if order and priority:
        parts[_("depth × DEPTH_PRIORITY")] = -priority * node.depth
    return parts


def _backlinks(store: Store, node: Node, first: int) -> tuple[int, list[dict[str, Any]]]:
    """Links to a URL that redirects here count too."""
    from crawler_project.reports.backlinks import Backlinks

    links = Backlinks(store).of([node.id]).get(node.id, [])
    shown = links[first : first + BACKLINKS_SHOWN]
    ids = {node.id, *store.links.leading_here().get(node.id, ())}
    pages = store.urls.load([link["url"] for link in shown])
    unendorsed = {
        row.page
        for row in store.links.of({pages[link["url"]].id for link in shown if link["url"] in pages})
        for target, role in zip(row.targets, row.roles, strict=True)
        if target in ids and role == LinkRole.UNENDORSED
    }
    urls = set(store.queries.addresses(unendorsed).values())
    return len(links), [{**link, "nofollow": link["url"] in urls} for link in shown]


def _near_matches(store: Store, text: str) -> list[str]:
    seed = parse_seed(text)
    url = seed.url if seed else text.encode(errors="replace").decode()
    word = url.rstrip("/").rpartition("/")[2].partition(".")[0][:100]
    candidates = store.queries.near(url, word)
    matcher = SequenceMatcher(b=unquote(url).lower()[-120:], autojunk=False)

    def likeness(candidate: str) -> float:
        matcher.set_seq1(unquote(candidate).lower()[-120:])
        return matcher.ratio() + (WORD_BONUS if word.lower() in candidate.lower() else 0)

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
