"""Every verb and reader of the store on both databases, and two writers at once on PostgreSQL."""

import inspect
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from crawler_project.errors import StoreLostError
from crawler_project.model import (
    Anchors,
    Fetch,
    Link,
    Mention,
    PriorityClass,
    Reading,
    Result,
    Role,
    State,
    StoredPage,
    Via,
)
from crawler_project.page.slots import Use
from crawler_project.store import requeueing, turns
from crawler_project.store.changes import Changes
from crawler_project.store.copies import Copies
from crawler_project.store.fetches import Fetches
from crawler_project.store.hosts import Hosts
from crawler_project.store.inbox import Amendment, Credit, Inbox
from crawler_project.store.learning import Learning
from crawler_project.store.links import Links
from crawler_project.store.observations import Observations
from crawler_project.store.pages import Pages
from crawler_project.store.postgres import connection
from crawler_project.store.postgres.store import Report, SharedStore
from crawler_project.store.queries import Queries, Standing
from crawler_project.store.ratings import Ratings
from crawler_project.store.referrals import Referrals
from crawler_project.store.store import Store
from crawler_project.store.urls import Urls
from crawler_project.store.versions import Versions
from tests.support.product import wait_for

shared_only = pytest.mark.parametrize("open_store", ["postgres"], indirect=True)


def url(name):
    """`a1` is page 1 of host a."""
    return f"http://{name[0]}/{name[1:]}"


def name(node):
    return node and node.url[7:].replace("/", "")


def queue(store, *names, via=Via.LINK, parent=None):
    with store.edit():
        known = store.urls.reserve([url(name) for name in names])
        for new in (url(name) for name in names if url(name) not in known):
            store.urls.move(store.urls.add(new, 1 if parent else 0, parent, via), State.QUEUED)
        return [known[url(name)] for name in names]


def take(store, name, budget=None, in_flight=0):
    with store.edit():
        return store.take(store.urls.find(url(name)), budget, in_flight)


def work(store, budget=None, spare=9):
    """From here on it is a worker with its share of the hosts, if the store is shared."""
    if store.shared:
        store.join("worker")
        store.beat(Report(budget=budget, spare=spare))
    return store


def record(store, name, body=b"body", links=(), *, is_listed=True, was=None, **likeness):
    """It gives a page. `was` is the body of the one before."""
    with store.edit():
        node = store.urls.find(url(name))
        if links:
            ids = [store.urls.find(url(link)).id for link in links]
            store.links.put(node.id, ids, [Link(url(link), link) for link in links], True)
        fetch = Fetch(status=200, sha256=body.decode(), bytes=len(body))
        page = StoredPage(node.id, node.url, 0, None, fetch, Reading("山"), name, 0.5, 0.25)
        page.is_listed = is_listed
        turns.record_page(
            store, node, page, body, before(store, node, was), turns.Likeness(**likeness)
        )
    return node


def before(store, node, body):
    previous = store.previous(node)
    if previous:
        previous.body = body
    return previous


def fail(store, name, reason, was=None):
    with store.edit():
        node = store.urls.find(url(name))
        previous = before(store, node, was)
        turns.record_no_page(
            store, node, Result.FAILED, Fetch(reason=reason), previous, counted=True
        )
    return node


def refuse(store, name, reason, detail=None):
    with store.edit():
        turns.refuse(store, node := store.urls.find(url(name)), reason, detail, counted=True)
    return node


def stay(store, name, reason=None):
    with store.edit():
        node = store.urls.find(url(name))
        turns.record_page_stays(
            store, node, Fetch(reason=reason), store.previous(node), counted=True
        )


def test_this_suite_calls_all_that_the_store_offers():
    parts = Store, Urls, Hosts, Fetches, Versions, Pages, Links, Queries, Changes, Observations
    parts += Learning, Referrals, Ratings, Inbox, SharedStore, turns, requeueing
    offered = {n for part in parts for n, f in vars(part).items() if inspect.isfunction(f)}
    within = {"reload", "close", "forget", "trim", "flush", "activate", "update_all", "request_of"}
    within |= {"parent_of", "opened", "insert", "add_failures", "rank_revisits", "forgive", "tally"}
    within |= {"keep_body", "keep_newest", "drop_unused_bodies", "replace", "clear", "among"}
    within |= {
        "dataclass",
        "unpack",
        "timestamp",
        "value_in",
        "begin_refresh",
        "end_refresh",
        "revisit_for_free",
    }
    called = set(re.findall(r"\.(\w+)\(", Path(__file__).read_text()))
    assert {name for name in offered - within - called if name[0] != "_"} == set()


def test_add_and_find(open_store):
    store = open_store()
    (seed,) = queue(store, "a0", via=Via.SEED)
    child, other = queue(store, "a1", "b1", parent=seed.id)
    store = open_store()
    assert [name(node) for node in store.urls.seeds()] == ["a0"]
    assert seed.host == child.host != other.host
    assert (store.urls.url_of(child.id), store.urls.find(url("a9"))) == (url("a1"), None)
    assert sorted(map(name, store.urls.by_ids([seed.id, other.id]))) == ["a0", "b1"]
    assert store.urls.has_queued() and url("a1") in store.urls.load([url("a1")])
    assert sorted(store.urls.queued()) == [seed.id, child.id, other.id]
    assert store.hosts.queue_lengths(store.hosts.with_work()) == {seed.host: 2, other.host: 1}
    assert store.queries.path_from(child) == [url("a1"), url("a0")]
    assert store.queries.near(url("a2"), "1") == {url("a0"), url("a1"), url("b1")}
    assert store.queries.unexplored() == 3


def test_the_next_url_goes_by_priority_then_score_then_age(open_store):
    host = queue(store := open_store(), "a0", "a1", "a2", "a3", "b0")[0].host
    with store.edit():
        scored, boosted = store.urls.find(url("a2")), store.urls.find(url("a3"))
        scored.score, boosted.priority = 5, 1
        store.urls.rescored(scored)
        store.urls.changed(boosted)
    order = []
    work(store).urls.look_ahead([host])
    while node := store.urls.next_for(host):
        order.append(name(node))
        take(store, name(node))
    assert order == ["a3", "a2", "a0", "a1"]


def test_take_keeps_the_budget_and_put_back_frees_it(open_store):
    (seed,) = queue(store := open_store(), "a0")
    queue(store, "a1", "a2", parent=seed.id)
    with store.edit():
        store.urls.attach(store.urls.find(url("a1")), b"request", False)
    record(store, "a0")
    work(store, budget=2)
    assert take(store, "a1", 2) == (1, url("a0"), None, b"request", None)
    assert take(store, "a2", 2, in_flight=1) is None
    with store.edit():
        store.urls.put_back([seed.host])
    assert store.urls.next_for(seed.host).priority_class == PriorityClass.INTERRUPTED
    assert take(store, "a2", 2)


def test_pages_links_and_standings(open_store):
    queue(store := open_store(), "a0", "a1", "a2", "a3", "a4")
    first = record(store, "a0", links=["a1", "a2", "a3"])
    rejected = record(store, "a1", b"kept", is_listed=False)
    refused = refuse(store, "a2", "robots")
    with store.edit():
        moved, end = store.urls.find(url("a3")), store.urls.find(url("a4"))
        turns.record_no_page(
            store, moved, Result.REDIRECTED, Fetch(status=301), None, counted=False
        )
        moved.target = end.id
    store = open_store()
    assert [page.reading.title for page in store.pages.saved()] == ["山"]
    assert (store.pages.count(), store.pages.size()) == (1, 4)
    assert store.pages.newest(5) == [(first.id, "a0", 4)]
    assert (store.pages.rejected_files(), store.queries.unkept()) == (["a1"], 0)
    assert [name(node) for node in store.urls.fetched()] == ["a0", "a1"]
    assert [name(node) for node in store.urls.unfetched(0, 9)] == ["a2", "a4"]
    assert [name(node) for node in store.urls.unfetched(0, 9, "robots")] == ["a2"]
    assert [row.anchors for row in store.links.of([first.id])] == [["a1", "a2", "a3"]]
    found = [Copies(store).find(url, Use.LINK) for url in (first.url, moved.url, "http://none/")]
    assert [page and page.id for page in found] == [first.id, None, None]
    assert (store.urls.end_of(moved).id, store.fetches.latest(moved).status) == (end.id, 301)
    assert store.links.leading_here() == {end.id: [moved.id]}
    assert store.links.packed()[0] == [row.page for row in store.links.all()]
    assert store.queries.addresses([end.id]) == {end.id: end.url}
    rows = list(store.queries.urls(list(Standing)))
    assert [row.standing for row in rows] == "saved irrelevant refused redirected queued".split()
    assert (rows[3].target, store.queries.count(list(Standing), host="a")) == (end.url, 5)
    assert store.queries.standing(refused) == ("refused", "robots")
    assert {row[1:] for row in store.queries.counts()} == {(r.standing, r.reason, 1) for r in rows}
    assert store.links.redirects() == {moved.id: end.id}
    assert store.links.redirects_by_end() == {end.id: [(moved.url, end.url, 301)]}
    graph = [(page, sorted(ids)) for page, ids in store.links.graph()]
    assert graph == [(first.id, [rejected.id, end.id])]
    assert store.links.pages_linking_to([refused.id]) == [first.id]
    assert store.pages.cut_by(["too-nested", "too-many-links", "too-much-markup"]) == []


def test_a_rejected_page_is_kept_rated_saved_and_withdrawn(open_store):
    queue(store := open_store(), "a0", "a1")
    saved, rejected = record(store, "a0"), record(store, "a1", b"kept", is_listed=False)
    assert store.pages.open_to_rating([saved.id, rejected.id]) == {rejected.id: 0.25}
    with store.edit():
        store.pages.rate({rejected.id: 0.75, saved.id: 0.375})
    assert store.pages.rejected_from(0.5) == [rejected.id]
    assert store.pages.saved_below(0.5) == [saved.id]
    (page,) = store.pages.best_rejected(9)
    assert store.versions.body(page.id, "kept") == b"kept"
    page.is_listed = True
    with store.edit():
        turns.list_page(store, page)
        turns.withdraw_page(store, store.pages.get(saved.id), b"body")
    assert [page.id for page in store.pages.saved()] == [rejected.id]
    assert store.versions.body(saved.id, "body") == b"body"
    assert (store.versions.body(rejected.id, "kept") is not None) == store.shared


def test_a_page_that_a_pipeline_drops_leaves_no_body(open_store):
    _, new = queue(store := open_store(), "a0", "a1")
    rejected = record(store, "a0", is_listed=False)
    with store.edit():
        turns.drop_rejected_page(store, store.urls.find(rejected.url))
        turns.record_dropped_page(store, store.urls.find(new.url), Fetch(status=200))
    assert (store.pages.latest(rejected.id), store.versions.body(rejected.id, "body")) == (
        None,
        None,
    )
    assert {store.queries.standing(node) for node in (new, rejected)} == {("irrelevant", "dropped")}


def test_every_version_is_kept_until_a_limit_is_set(open_store):
    (node,) = queue(store := open_store(), "a0")

    def kept():
        hashes = [version.fetch.sha256 for version in store.versions.of(node.id)]
        return hashes, [h for h in ("1", "2", "2b", "3") if store.versions.body(node.id, h)]

    record(store, "a0", b"1")
    record(store, "a0", b"2", was=b"1")
    record(store, "a0", b"2b", was=b"2", is_same_version=True)
    record(store, "a0", b"3", was=b"2b")
    fail(store, "a0", "http-404", was=b"3")
    assert kept() == (["1", "2b", "3"], ["1", "2b", "3"])
    assert (store.pages.get(node.id), store.urls.find(node.url).fetches) == (None, 5)
    assert store.versions.pages_with_more_than(2) == [node.id]
    with store.edit():
        store.note(keep_versions=2)
        turns.trim_versions(store, store.pages.latest(node.id))
    assert (kept(), store.versions.count(node.id)) == ((["2b", "3"], ["2b", "3"]), 2)


def test_readmit_gives_back_the_place_in_the_budget(open_store):
    queue(store := open_store(), "a0", "a1")
    fail(store, "a0", "timeout")
    node = fail(store, "a1", "http-404")
    with store.edit():
        store.hosts.pace(node.host, 60, "down")
        store.hosts.trust([node.host])
    assert store.hosts.all()[0][2:] == (pytest.approx(60, abs=10), "down", True)
    assert (store.hosts.is_trusted("a"), store.hosts.is_trusted("b")) == (True, False)
    with store.edit():
        requeueing.readmit(store, ["timeout"], 600)
    assert (store.notes.fetched, name(store.urls.next_for(node.host))) == (1, "a0")
    assert [host.problem for host in store.hosts.by_ids([node.host])] == [None]


def test_a_secret_request_is_erased_by_its_outcome_and_is_not_repeated(open_store):
    queue(store := open_store(), "a1", "a2")
    with store.edit():
        store.urls.reserve([url("a1 form")])
        form = store.urls.add(url("a1 form"), 0, None, Via.LINK, Role.REQUEST)
        store.urls.attach(form, b"password", True)
        store.urls.attach(plain := store.urls.find(url("a1")), b"request", False)
    assert fail(store, "a1 form", "timeout").url == plain.url
    with store.edit():
        requeueing.readmit(store, ["timeout"], 0)
        requeueing.begin_round(store, {})
        store.urls.erase_request(store.urls.find(plain.url))
    assert (store.queries.standing(form), len(store.urls.queued())) == (("failed", "timeout"), 2)
    assert take(work(store), "a1").request is None


def test_refused_urls_reopen_and_those_put_off_are_lifted(open_store):
    (seed,) = queue(store := open_store(), "a0")
    queue(store, "a1", "a2", "a3", parent=seed.id)
    record(store, "a0", links=["a1", "a2"])
    refuse(store, "a1", "kind", "a/*")
    link = Link(url("a2"), "a2")
    assert store.links.leading_to(store.urls.find(url("a2")))[:2] == (url("a0"), link)
    assert store.queries.skipped() == [("kind", "a/*", 1, url("a1"))]
    assert [name(node) for node in store.urls.with_reasons(["kind"])] == ["a1"]
    with store.edit():
        store.urls.reopen(seed.host, "kind", "a/*")
        store.urls.find(url("a1")).priority = -0.5
    assert [name(node) for node in store.urls.best_of(seed.host, 9)] == ["a2", "a3", "a1"]
    with store.edit():
        assert store.urls.lift(seed.host) == 1
        store.urls.set_trail(store.urls.find(url("a2")), "/*")
    assert open_store().urls.find(url("a2")).trail == "/*"
    assert name(store.urls.next_for(seed.host)) == "a1"


def test_pages_are_grouped_by_their_title(open_store):
    nodes = queue(store := open_store(), "a0", "a1")
    for page in "a0", "a1":
        record(store, page)
    assert store.pages.ids() == [node.id for node in nodes]
    assert list(store.pages.sharing_a_title()) == [store.pages.ids()]


def test_what_is_learnt_is_kept_until_the_crawl_starts_over(open_store):
    queue(store := open_store(), "a0")
    keys = [2**64 - n for n in range(1, 3000)]
    for state, part in ({"n": 1}, keys[:5]), ({"n": 2}, keys[5:]):
        with store.edit():
            store.learning.put(1, state, part)
    state, stored = open_store().learning.of([1, 2])[1]
    assert (state, sorted(stored)) == ({"n": 2}, sorted(keys))
    with store.edit():
        store.start_over()
    assert (store.learning.of([1]), store.urls.queued()) == ({}, [])


def test_asking_again_keeps_each_page_and_frees_the_budget(open_store):
    nodes = queue(store := open_store(), *(names := ["a0", "a1", "a2", "a3", "a4"]))
    for page in names:
        record(store, page)
    assert store.pages.samples(nodes[0].host) == [url("a4"), url("a2"), url("a0")]
    with store.edit():
        requeueing.ask_again(store)
    assert (store.pages.count(), len(store.urls.queued()), store.notes.fetched) == (5, 5, 0)


def test_fetch_again(open_store):
    queue(store := open_store(), "a0")
    record(store, "a0")
    with store.edit():
        turns.fetch_again(store, node := store.urls.find(url("a0")))
    assert (store.pages.get(node.id), store.notes.fetched, store.urls.queued()) == (
        None,
        0,
        [node.id],
    )


def test_a_round_has_its_own_budget_and_tally_and_leaves_the_rest_as_it_was(open_store):
    nodes = queue(store := open_store(), *(names := ["a0", "a1", "a2", "a3", "a4"]), "a5")
    for page in names:
        record(store, page)
    with store.edit():
        requeueing.begin_round(store, {nodes[3].id: 0.5})
        (found := store.urls.find(url("a5"))).is_new = 1
        store.urls.changed(found)
    assert name(store.urls.next_for(nodes[0].host)) == "a3"
    assert take(work(store, budget=1), "a3", 1).previous.page.fetch.sha256 == "body"
    record(store, "a3", b"new text", was=b"body")
    stay(store, "a0")
    stay(store, "a1", "timeout")
    fail(store, "a2", "http-404", was=b"body")
    record(store, "a5")
    with store.edit():
        requeueing.end_round(store)
    store, once = open_store(), dict.fromkeys(["new", "changed", "unchanged", "gone", "failed"], 1)
    assert store.notes.refresh == {"running": False, "fetched": 5, "skipped": 1} | once
    assert [row.change for row in store.changes.of_refresh(1)] == ["gone", "changed", "new"]
    (refresh,) = store.changes.refreshes()
    assert (refresh.reached, len([*store.changes.since("")])) == (4, 3)
    assert store.changes.counts() == {nodes[3].id: 1}
    visits = {each.id: each for each in store.fetches.visits()}
    assert (visits[nodes[1].id].failures, visits[nodes[0].id].failures) == (1, 0)
    assert refresh.report["oldest_copy"] == visits[nodes[1].id].checked
    assert not store.urls.has_queued_from(PriorityClass.NEW, [nodes[0].host])
    assert [row.reason for row in store.queries.urls(["saved"], "revisit")] == ["timeout"]
    assert (store.urls.find(url("a4")).state, store.notes.budget_used) == (State.DONE, 6)


def test_notes_observations_and_a_renamed_host(open_store):
    queue(store := open_store(), "a0")
    store.note(stopped="budget", order={"pages": 2})
    with store.edit():
        store.count("new_links", 3)
        store.urls.rename_host("a", "b")
        for observation in b"1", b"2", b"3":
            store.add_observation(observation)
    notes = (store := open_store()).notes
    assert (notes.stopped, notes.order, notes.new_links) == ("budget", {"pages": 2}, 3)
    assert (
        store.observations.after(0, 2) == store.observations.after(1, 9) == [(2, b"2"), (3, b"3")]
    )
    assert ([host.name for host in store.hosts.all()], name(store.urls.find(url("b0")))) == (
        ["b"],
        "b0",
    )


def test_a_failed_edit_leaves_no_trace(open_store):
    queue(store := open_store(), "a0")
    with pytest.raises(ZeroDivisionError), store.edit():
        queue(store, "a1")
        record(store, "a0")
        raise ZeroDivisionError
    queue(store, "a2")
    for view in store, open_store():
        assert ([name(node) for node in view.urls.unfetched(0, 9)], view.notes.fetched) == (
            ["a0", "a2"],
            0,
        )


def at_once(stores, work):
    barrier = Barrier(2)

    def run(number):
        barrier.wait()
        return work(stores[number], number)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, range(2)))


def workers(open_store, *hosts, size=1):
    """One for each host."""
    stores = [open_store() for _ in hosts]
    queue(stores[0], *(f"{host}{n}" for host in hosts for n in range(size)))
    for host, store in zip(hosts, stores, strict=True):
        store.join(host)
    for store in stores:
        store.beat(Report())
        store.beat(Report(hosts=1))
    return stores


@shared_only
def test_two_workers_that_add_the_same_urls_get_the_same_rows(open_store):
    def add(store, _):
        return [node.id for n in range(1, 30) for node in queue(store, f"a{n}", f"b{n}", f"c{n}")]

    first, second = at_once(workers(open_store, "a", "b"), add)
    assert first == second and len(set(first)) == len(first)


@shared_only
def test_a_change_to_another_workers_url_goes_by_its_inbox(open_store):
    first, second = workers(open_store, "a", "b")
    (new,) = queue(first, "b1")
    assert (first.urls.is_own(new.host), second.urls.is_own(new.host)) == (False, True)
    with first.edit():
        first.inbox.credit(new.host, credit := Credit(1, 2, new.id, "山", 0))
        first.inbox.amend(new.host, amendment := Amendment(new.id, 0, None, 1.5, {}))
        first.inbox.wake(new.host)
    assert (first.urls.by_ids([new.id])[0].reason, first.beat(Report()).messages) == ("pending", {})
    messages = second.beat(Report()).messages
    assert messages == second.inbox.all()
    assert [message.amendments[0].changes.get("state") for message in messages.values()] == [
        0,
        None,
    ]
    assert list(messages.values())[1] == ([amendment], [credit])
    assert first.has_work(within_budget=False)
    with second.edit():
        second.inbox.remove(messages)
    assert not first.has_work(within_budget=False)


@shared_only
def test_two_workers_share_one_exact_budget(open_store):
    def crawl(store, number):
        done = 0
        while store.notes.fetched < 35:
            store.beat(Report(hosts=1, spare=4, budget=35))
            while take(store, page := f"{'ab'[number]}{done}", 35):
                record(store, page)
                done += 1
        return done

    assert sum(at_once(workers(open_store, "a", "b", size=40), crawl)) == 35
    assert open_store().notes.fetched == 35


@shared_only
def test_two_writers_begin_one_round(open_store):
    queue(store := open_store(), "a0")
    record(store, "a0")

    def begin(store, _):
        with store.edit():
            requeueing.begin_round(store, {1: 0.5})

    at_once([open_store(), open_store()], begin)
    node = open_store().urls.find(url("a0"))
    assert (node.is_revisit, node.priority) == (True, 0.5)


@shared_only
def test_a_released_host_is_claimed_only_if_it_has_work(open_store):
    first, second = workers(open_store, "a", "b")
    for waiting in True, False:
        with first.edit():
            first.release(hosts := [*first.urls.own_hosts], waiting=waiting)
        assert first.beat(Report()).claimed == hosts * waiting
    queue(second, "a9")
    assert first.beat(Report()).claimed == hosts


@shared_only
def test_a_worker_frozen_in_a_transaction_loses_all_that_it_holds(open_store, monkeypatch):
    first, second = workers(open_store, "a", "b")
    (host,) = first.urls.own_hosts
    take(first, "a0")
    first.beat(Report(pages=7, hosts=1))
    assert second.workers() == [("a", 7, 1), ("b", 0, 1)] and first.has_lease()
    with pytest.raises(StoreLostError), first.edit():
        record(first, "a0")
        first.urls.queued()  # a read after a write, which leaves the transaction open
        monkeypatch.setattr(connection, "LEASE", 0)
        assert wait_for(lambda: second.beat(Report()).claimed) == [host]
    assert (first.has_lease(), name(second.urls.next_for(host))) == (False, "a0")
    monkeypatch.undo()
    first.reconnect()
    with pytest.raises(StoreLostError, match="silent for too long"):
        record(first, "a0")
    first.join("again")
    second.hurry()
    second.leave()
    assert [worker[0] for worker in first.workers()] == ["again"]


def test_what_pages_refer_to_and_their_assets(open_store):
    store = open_store()
    (page,) = queue(store, "a1", via=Via.SEED)
    (lost,) = queue(store, "a2", parent=page.id)
    record(store, "a1", links=["a2"])
    fail(store, "a2", "http-404")
    assert store.referrals.unread_pages() == [page.id]
    with store.edit():
        key = f"{url('b1')} asset"
        store.urls.reserve([key])
        sheet = store.urls.add(key, 0, page.id, Via.LINK, Role.ASSET)
        store.urls.move(sheet, State.QUEUED)
        mention = Mention(sheet.id, url("b1") + "?utm_a=山", "\ud800", True)
        store.referrals.put(page.id, 1, [mention], Anchors(["top"]))
    assert (store.queries.has_work_left(), store.queries.pages_waiting()) == (True, 0)
    for body in b"old", b"newer":
        with store.edit():
            fetch = Fetch(status=200, sha256=body.decode(), bytes=len(body))
            turns.record_resource(store, store.urls.find(key), fetch, body)
            store.referrals.put(sheet.id, fetch.number, [], None)
    referrals = store.referrals
    assert [store.versions.body(sheet.id, sha) for sha in ("old", "newer")] == [None, b"newer"]
    assert referrals.assets() == [referrals.asset(sheet.id)] == [(sheet.id, url("b1"), fetch)]
    assert (referrals.answer(sheet.id), referrals.asset_totals()) == (fetch, (1, 5))
    assert list(referrals.mentions([page.id])) == [(page.id, [mention])]
    assert (referrals.targets(page.id), referrals.live_pages("")) == ((sheet.id,), [page.id])
    assert [referrals.anchors(id_) for id_ in (page.id, sheet.id)] == [(["top"], True), None]
    assert sorted(referrals.packed()[0]) == [page.id, sheet.id]
    assert store.queries.starting_points() == [(page.id, page.url, "")]
    assert (store.queries.latest_fetch(), store.queries.has_had_an_answer()) == (
        fetch.fetched_at,
        True,
    )
    assert store.queries.crawled_hosts() == {page.host}
    assert store.queries.failures_found_by_links() == {lost.id}
    assert list(store.links.mentions([page.id])) == [(page.id, [Mention(lost.id, "", "a2")])]
    with store.edit():
        referrals.forget_pages()
        assert store.urls.update_all("SET hops = 1 WHERE id IN ?", store.urls.among_ids([lost.id]))
    assert referrals.unread_pages() == [page.id]


def test_profiles_and_marks(open_store):
    first, second = queue(store := open_store(), "a0", "a1")
    record(store, "a0")
    record(store, "a1", is_listed=False)
    ratings = store.ratings
    with store.edit():
        ratings.put_profile(first.id, 0.25, b"words")
        ratings.put_profile(second.id, 0.25, b"others")
        ratings.mark({first.id: True, second.id: False})
        ratings.mark({first.id: None})
        ratings.estimate({first.id: 0.75, second.id: 0.75})
    assert ratings.marks() == {second.id: False}
    assert [(page.estimate, page.profile) for page in ratings.kept()] == [
        (0.75, b"words"),
        (0.25, b"others"),
    ]
    assert (ratings.profile(first.id), store.pages.rejected_from(0)) == (b"words", [])
    with store.edit():
        ratings.pass_on(second.id, first.id)
    assert ratings.marks() == {first.id: False}
