import networkx
import pytest

from crawler_project.orders.ranking import pagerank


@pytest.mark.parametrize("seed", range(3))
def test_pagerank_agrees_with_networkx(seed):
    graph = networkx.gnm_random_graph(60, 120, seed, directed=True)
    ours = pagerank(((node, list(graph[node])) for node in graph if graph[node]), graph)
    assert ours == pytest.approx(networkx.pagerank(graph, tol=1e-10, max_iter=500), abs=1e-6)
