import shutil

import pytest
from hypothesis import settings

from tests.support.forked import kill_all
from tests.support.product import Crawl, missing
from tests.support.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_crawl_outlives_its_test():
    yield
    kill_all()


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


@pytest.fixture(scope="session")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None) or missing("Chromium is not on PATH")
