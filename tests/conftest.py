import shutil
from contextlib import ExitStack, closing

import pytest
from hypothesis import settings

from crawler_project.store.folder import Folder
from tests.support.forked import kill_all
from tests.support.product import ENV, Crawl, missing
from tests.support.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_crawl_outlives_its_test():
    yield
    kill_all()


@pytest.fixture(autouse=True)
def become_a_new_user(tmp_path_factory, monkeypatch):
    """Each test is run by a user with no private records. Calling this changes the user again."""

    def become():
        state = str(tmp_path_factory.mktemp("state"))
        monkeypatch.setenv("XDG_STATE_HOME", state)
        monkeypatch.setitem(ENV, "XDG_STATE_HOME", state)

    become()
    return become


@pytest.fixture
def new_site():
    sites = []

    def make(*arguments, **options):
        sites.append(Site(*arguments, **options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def crawl(tmp_path):
    return Crawl(tmp_path / "out")


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    server = Postgres()
    yield server
    server.close()


@pytest.fixture(params=["sqlite", "postgres"])
def open_store(request, tmp_path):
    """Each call opens the same crawl anew."""
    from crawler_project.store.postgres.store import SharedStore

    url = request.param == "postgres" and request.getfixturevalue("postgres").new_database()
    with ExitStack() as opened:

        def open_store():
            if url:
                return opened.enter_context(closing(SharedStore(url, "test")))
            with closing(Folder(tmp_path / "out")) as folder:
                return opened.enter_context(closing(folder.open()))

        yield open_store


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or missing("Chromium is not on PATH")
