"""Pages of the sample site, recorded with betamax, replayed into the parser.

To record them again, delete the cassette and run this test.
"""

from contextlib import closing, nullcontext
from pathlib import Path

import pytest
import requests
from betamax import Betamax

from crawler_project.config.sample import SampleSite
from crawler_project.page.article import read_article
from crawler_project.page.document import Document

CASSETTE = Path(__file__).with_name("cassettes") / "sample_site.json"
PORT = 8765
PATHS = ("/", "/zh/tw-volcano.html", "/code/collections.html", "/glossary.txt")


@pytest.fixture(scope="module")
def documents():
    session = requests.Session()
    session.trust_env = False
    site = nullcontext() if CASSETTE.exists() else closing(SampleSite(PORT))
    recorder = Betamax(session, cassette_library_dir=str(CASSETTE.parent))
    with site, recorder.use_cassette(CASSETTE.stem, record="once"):
        answers = {path: session.get(f"http://127.0.0.1:{PORT}{path}") for path in PATHS}
    return {
        path: Document(a.url, list(a.headers.items()), a.content) for path, a in answers.items()
    }


def test_links_and_anchors(documents):
    links = {link.url.partition(str(PORT))[2]: link.anchor for link in documents["/"].links}
    assert (len(links), links["/earth/volcanoes.html"]) == (7, "Volcanoes")


def test_titles_and_types(documents):
    assert [(d.title, d.media_type) for d in documents.values()][1::2] == [
        ("臺灣的火山與溫泉", "text/html"),
        ("", "text/plain"),
    ]


def test_main_text(documents):
    lines = read_article(documents["/code/collections.html"]).text.splitlines()
    assert lines[0] == "Lists and maps in Java"
    assert "ArrayList" in lines
