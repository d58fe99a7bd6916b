from tests.support.product import run


def test_scrapys_own_commands_still_work(site):
    site.add_page("/", title="Fetched")
    assert "<title>Fetched</title>" in run("fetch", site.url, "-s", "DOWNLOAD_DELAY=0")
