from tests.support.product import run


def test_compare_replays_offline_and_says_when_the_graph_is_partial(site, crawl, tmp_path):
    site.add_page("/", *(f"/{n}" for n in range(30)))
    for n in range(30):
        site.add_page(f"/{n}", "/25")
    assert "partial" in run("compare", crawl(site, max_pages=10).out)
    crawl(site)
    site.close()
    output = run("compare", crawl.out, "--plot", tmp_path / "plot.png")
    rows = {line[:16].strip(): line[16:].split() for line in output.splitlines()}
    assert "partial" not in output
    assert rows["bfs"] == rows["big-sites"]
    assert float(rows["backlinks"][2][:-1]) > 3 * float(rows["bfs"][2][:-1])
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
