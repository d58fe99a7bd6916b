"""Choosing the next URL, without Scrapy, on both databases and with a clock that the test moves."""

import random
from functools import partial

import networkx
import pytest

from crawler_project import settings
from crawler_project.frontier.admission import Admission
from crawler_project.frontier.budget import Limits
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.pace import Pace
from crawler_project.frontier.resources import Resources
from crawler_project.frontier.scoring import Scorer
from crawler_project.guards.guard import Guard, Policy
from crawler_project.model import Fetch, Link, LinkRole, Reading, StoredPage
from crawler_project.orders import load_order
from crawler_project.reports.status import read_status
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Fetched, PutBack
from crawler_project.run.recorder import Recorder
from crawler_project.urls.address import TrackingFilter
from crawler_project.urls.scope import Scope
from crawler_project.urls.seeds import Seed

ORDERS = ["bfs", "dfs", "importance", "backlinks", "pagerank", "opic", "big-sites"]


def url(name):
    """`a1` is page 1 of host a."""
    return f"http://{name[0]}/{name[1:]}"


class Run:
    def __init__(self, open_store, order="bfs", seeds="a0", max_pages=None, delay=0):
        self.now, self.store = 0.0, (store := open_store())
        scorer = Scorer(store, load_order(order, vars(settings)), order == "bfs")
        linker = Linker(store, scorer, Admission(Scope("any")), TrackingFilter([]))
        (intake := Intake(store, linker)).add_seeds([Seed(url(name)) for name in seeds.split()])
        limits = Limits(max_pages, 16, lambda host: Pace(delay, 4))
        self.frontier = Frontier(
            store,
            scorer,
            limits,
            Guard(store, Policy()),
            lambda: self.now,
        )
        others = None, None, Health(), Resources(store, linker)
        self.record = Recorder(store, self.frontier, linker, intake, *others).record
        self.frontier.adopt_all()

    def lease(self):
        if self.store.shared:  # as a worker's heartbeat does
            self.frontier.adopt(self.store.hosts.with_work() - self.frontier.hosts.keys())
        return self.frontier.lease()

    def complete(self, lease, *links):
        node = lease.node
        links = [Link(url(link)) if isinstance(link, str) else link for link in links]
        page = StoredPage(node.id, node.url, node.depth, None, Fetch(), Reading(), node.url)
        assert self.record(lease, Fetched(page, b"", links))

    def step(self, *links):
        self.complete(lease := self.lease(), *links)
        return name_of(lease)


def name_of(lease):
    return lease.node.url[7:].replace("/", "")


@pytest.fixture
def start(open_store):
    """Each call is a new run of the same crawl."""
    return partial(Run, open_store)


def test_a_lease_holds_its_place_in_the_budget_until_it_is_given_back(start):
    run = start(seeds="a0 a1 a2", max_pages=2)
    first, second = run.lease(), run.lease()
    assert run.lease() is None
    run.record(first, PutBack())
    run.complete(second)
    assert run.step() == "a0"
    assert run.lease() is None
    assert not run.frontier.pending()


def test_a_waiting_host_gives_way_to_a_ready_one(start):
    run = start(seeds="a0 a1 b0", delay=1)
    first = run.lease()
    assert name_of(run.lease()) == "b0"
    run.now = 5
    assert run.lease() is None  # the delay begins only when the request has left
    run.frontier.sent(first)
    run.now = 5.9
    assert run.lease() is None
    assert run.frontier.next_alarm() == pytest.approx(0.15)
    run.now = 6.1
    assert name_of(run.lease()) == "a1"


def test_a_pause_while_sending_does_not_shorten_an_adaptive_delay(start):
    run = start(seeds="a0 a1", delay=0.1)
    first = run.lease()
    first.host.pace.adapts = True
    run.frontier.start_sending(first)
    run.now = 0.9  # the server has had the request all this time
    run.frontier.sent(first)
    run.now = 1
    run.frontier.received(first)
    run.complete(first)
    run.now = 5.9
    assert run.lease() is None
    run.now = 6.1
    assert name_of(run.lease()) == "a1"


def test_a_parked_lease_waits_its_time_and_then_goes_first(start):
    run = start(seeds="a0 a1 a2")
    run.frontier.park(parked := run.lease(), "retry", wait=2)
    assert run.step() == "a1"
    run.now = 2
    assert run.lease() is parked


def test_a_failed_transaction_leaves_no_trace(start):
    run = start()
    lease = run.lease()
    with pytest.raises(ZeroDivisionError), run.store.edit():
        run.complete(lease, "a1")
        raise ZeroDivisionError
    again = start()
    assert read_status(again.store)["saved"] == 0
    assert again.step() == "a0"
    assert again.lease() is None


def test_scores_survive_a_restart_and_what_was_in_flight_goes_first(start):
    run = start("backlinks")
    run.step("a1", "a2", "a3", "a4")
    slow, quick = run.lease(), run.lease()
    run.complete(quick, "a4")
    again = start("backlinks")
    assert [again.step() for _ in range(3)] == [name_of(slow), "a4", "a3"]


def test_backlinks_counts_only_reliable_votes(start):
    run = start("backlinks", seeds="a0 a1 a2 a3 a4")
    leases = [run.lease() for _ in range(4)]
    for lease in leases:
        run.complete(lease, "b0", "a9", Link(url("a8"), role=LinkRole.UNENDORSED))
    scores = [run.store.urls.find(url(name)).score for name in ("a9", "b0", "a8")]
    assert scores == [4, settings.BACKLINKS_PER_HOST, 0]


def test_big_sites_takes_the_host_with_the_longest_queue(start):
    run = start("big-sites")
    run.step("b0", "c0", "c1", "c2", "d0", "d1")
    assert [run.step() for _ in range(4)] == ["c0", "c1", "d0", "b0"]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("seed", range(2))
def test_any_timing_and_any_restarts_fetch_each_page_once(start, order, seed):
    rng, graph = random.Random(seed), networkx.gnm_random_graph(40, 110, seed, directed=True)
    distances = networkx.single_source_shortest_path_length(graph, 0)
    names = {n: f"{'a' if order == 'bfs' else 'abc'[n % 3]}{n}" for n in graph}
    budget = [len(distances), 17][seed]
    run, flying, done = start(order, max_pages=budget), [], []
    while run.frontier.pending():
        while lease := run.lease():
            flying.append(lease)
        assert len(done) + len(flying) <= budget
        lease = flying.pop(rng.randrange(len(flying)))
        done.append(page := int(name_of(lease)[1:]))
        run.complete(lease, *(names[n] for n in graph[page]))
        if order == "opic":  # cash is conserved
            cash = sum(node.weight for node in run.store.urls.by_ids(range(100)))
            assert cash + run.store.notes.order["spent"] == pytest.approx(1)
        if order == "bfs":
            assert lease.node.depth == distances[page]
        if rng.random() < 0.1 or not flying:
            run, flying = start(order, max_pages=budget), []
    assert len(done) == len(set(done)) == budget
    assert len(list(run.store.pages.saved())) == budget


def test_a_delay_that_is_learnt_after_a_host_was_dropped_holds_when_it_comes_back(start):
    run = start(seeds="a0 a1 a2")
    host = run.lease().host
    run.frontier.drop(host)
    host.pace.delay = 3
    run.frontier.adopt_all()
    run.now = 1
    assert run.lease() and run.lease() is None
