"""Coverage-guided fuzzing of the code that reads outside input. It is not part of the suite.

pip install atheris
python -m tests.fuzz_parsers -max_total_time=300 -timeout=5
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["crawler_project"]):
    from crawler_project.config import seeds
    from crawler_project.errors import UsageError
    from crawler_project.frontier import pace, traps
    from crawler_project.frontier.admission import Admission
    from crawler_project.model import Node
    from crawler_project.page import compression, robots, sitemaps
    from crawler_project.page.article import read_article
    from crawler_project.page.document import Document
    from crawler_project.page.files.readers import UnreadableError
    from crawler_project.page.parts import parts_of
    from crawler_project.page.selectors import NO_SELECTORS
    from crawler_project.search import analysis, query, snippets
    from crawler_project.topic.observation import read_observation
    from crawler_project.urls.filenames import page_file
    from crawler_project.urls.scope import Scope

URL = "http://h/a/b?c=1"
EXAMPLES = [
    b'text/html\n<meta charset=gbk><base href=/x/><a href="?q=\xbb\xf0" rel=ugc>a</a>',
    b"\n<meta http-equiv=refresh content='0;url=/x'><nav><pre>1 May 2030</pre><img src=a>",
    b"x\nUser-agent: *\nDisallow: /*a$\nCrawl-delay: 1\nSitemap: http://h/s",
    b"x\n<urlset><url><loc>http://h/</loc><lastmod>2001-01-01</lastmod></url></urlset>",
    b'gzip, br\nurl,note\n"http://u:p@h:1/",x\nexample.org -word site:h "a b"',
]


def page(label, body):
    document = Document(URL, [("Content-Type", label), ("X-Robots-Tag", label)], body)
    assert isinstance(document.directives, set)
    f"{document.title}{document.canonical}".encode()
    guard, scope = traps.TrapGuard(2), Scope("domain")
    for link in document.links:
        node = Node(1, link.url)
        page_file(link.url, document.media_type).encode()
        Admission(scope).refusal(node)
        guard.observe(node, document, 1)
        guard.refusal(node)
    with suppress(UnreadableError):
        if content := read_article(document, markdown=True):
            snippets.snippet(content.text, set(analysis.analyse(content.text).all.split()[:5]))
            list(parts_of(content.markdown, 50))
        read_observation(1, document, NO_SELECTORS).pack()


def others(label, body):
    robots.Robots(body).allows(URL)
    sitemaps.read_sitemap(URL, body)
    pace.retry_after(label)
    with suppress(compression.CorruptError, compression.TooLargeError):
        compression.decompress(body, label, 10_000)
    text = body.decode(errors="replace")
    for read in query.parse_query, lambda _: seeds.seeds_from_file(body, "f"):
        with suppress(UsageError):
            read(text)
    with suppress(UsageError):
        seeds.seeds_from_text(text, "seed")


def one_input(data):
    label, _, body = data.partition(b"\n")
    page(label.decode("latin-1"), body)
    others(label.decode("latin-1"), body)


if __name__ == "__main__":
    corpus = tempfile.mkdtemp(prefix="dowser-fuzz-")
    for number, example in enumerate(EXAMPLES):
        Path(corpus, str(number)).write_bytes(example)
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/", corpus], one_input)
    atheris.Fuzz()
