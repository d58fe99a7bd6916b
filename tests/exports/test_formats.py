import csv
import gzip
import json
import subprocess

import networkx
import pytest
import yaml
from warcio.archiveiterator import ArchiveIterator

from crawler_project import DowserError, open_crawl
from tests.page.reading import rendered
from tests.support.documents import PNG, pdf
from tests.support.product import BIN, Crawl, run
from tests.support.site import Site, html

GUIDE = """<nav>Menu</nav><main><h1>火山</h1><p>See <a href="../paper#p2">the paper</a>,
<a href="javascript:x()">this</a> and &lt;script&gt;.</p>
<pre><code class="language-py">if a:\n    print("```")</code></pre>
<table><tr><th>Rock<th>Kind<tr><td>a|b<td>dark</table></main>"""
TITLE = '=HYPERLINK("x"): 火山 <&'


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    site = Site()
    site.add_page("/", ("/old", "Guide \x01"), "/paper", "/logo.png", "/missing")
    site.add_redirect("/old", "/docs/guide")
    page = gzip.compress(html(TITLE, text=GUIDE).encode("gbk"))
    site.add_file("/docs/guide", page, "text/html; charset=gbk", Content_Encoding="gzip", X_Own="é")
    site.add_file("/paper", pdf("Findings"), "application/pdf")
    site.add_file("/logo.png", PNG, "image/png")
    crawl = Crawl(tmp_path_factory.mktemp("exports") / "out")(site, images=True)
    site.close()
    crawl.origin = site.origin
    return crawl


def export(collection, kind, path):
    run("export", collection.out, "--format", kind, "--to", path)
    return path


def test_warc(collection, tmp_path):
    path = export(collection, "warc", tmp_path / "site.warc.gz")
    subprocess.run([BIN / "warcio", "check", path], check=True)
    with path.open("rb") as file:
        records = {
            r.rec_headers["WARC-Target-URI"]: (r, r.content_stream().read())
            for r in ArchiveIterator(file)
            if r.rec_type == "response"
        }
    for page in collection.lines:
        assert records[page["url"]][1] == (collection.out / page["file"]).read_bytes()
    guide = records[f"{collection.origin}/docs/guide"][0]
    assert (guide.rec_headers.protocol, guide.http_headers["X-Own"]) == ("WARC/1.1", "é")
    moved = records[f"{collection.origin}/old"][0].http_headers
    assert moved.get_statuscode().startswith("30")
    assert moved["Location"] == f"{collection.origin}/docs/guide"


def test_markdown(collection, tmp_path):
    files = {
        p.name.split("-")[0]: p for p in export(collection, "markdown", tmp_path).rglob("*.md")
    }
    assert set(files) == {"index", "guide", "paper"}
    text = files["guide"].read_text(encoding="utf-8")
    assert text.startswith(f'---\nurl: "{collection.origin}/docs/guide"\ntitle: "=HYPERLINK(\\"x')
    for part in (
        "# 火山",
        f"[the paper]({collection.origin}/paper#p2)",
        "| Rock | Kind |\n| --- | --- |\n| a\\|b | dark |",
        "this and \\<script>",
    ):
        assert part in text
    assert rendered(text).css_first("pre>.language-py").text() == 'if a:\n    print("```")\n'
    assert "Menu" not in text


def test_exporting_again_removes_only_its_own_files_of_pages_that_have_gone(site, crawl, tmp_path):
    site.add_page("/", "/stays", "/old/goes", "/edited")
    for path in "/stays", "/old/goes", "/edited":
        site.add_file(path, html("\uffff\x85: a", text=path).encode(), "text/html; charset=utf-8")
    folder = export(crawl(site), "markdown", tmp_path / "md")
    for file in folder.rglob("*.md"):
        assert set(yaml.safe_load(file.read_text().split("---\n")[1])) == {
            "url",
            "title",
            "fetched_at",
        }
    stays, edited = (next(folder.rglob(f"{name}*")) for name in ("stays", "edited"))
    edited.write_text(edited.read_text() + "My note")
    (folder / "copy.md").write_bytes(next(folder.rglob("goes*")).read_bytes())
    for path in "/old/goes", "/edited":
        del site.routes[path]
    export(crawl(site, refresh=True), "markdown", folder)
    assert not [*folder.rglob("goes*"), *folder.rglob("old")]
    assert stays.exists() and edited.exists() and (folder / "copy.md").exists()


def test_a_chunks_id_follows_its_place_and_text(site, crawl, tmp_path):
    def chunks(second, **arguments):
        text = f"<h1>Rocks</h1><h2 id=a>Basalt</h2><p>Dark.<h2 id=b>Pumice</h2><p>{second}"
        site.add_file("/", html("Guide", text=text).encode(), "text/html")
        path = export(crawl(site, **arguments), "chunks", tmp_path / "chunks.jsonl")
        return [json.loads(line) for line in path.read_text().splitlines()]

    before, after = chunks("Light."), chunks("It floats. " * 400, refresh=True)
    assert before[0] == after[0] | {
        "url": f"{site.origin}/",
        "link": f"{site.origin}/#a",
        "title": "Guide",
        "headings": ["Rocks", "Basalt"],
        "text": "## Basalt\n\nDark.",
    }
    assert len({chunk["id"] for chunk in before + after}) == len(before) + len(after) - 1
    assert len(after) > 3 and max(len(chunk["text"]) for chunk in after) <= 2000


def test_csv_can_hold_the_text(collection, tmp_path):
    run("export", collection.out, "--format", "csv", "--text", "--to", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert "Findings" in [row["text"] for row in csv.DictReader(file)]


def test_a_text_too_long_for_a_cell_is_cut_and_named(site, crawl, tmp_path):
    site.add_page("/", text=f"<p>{'Basalt is dark. ' * 3000}")
    said = run("export", crawl(site).out, "--text", "--to", tmp_path / "a.csv")
    assert f"Cut the text of {site.url} at 32,000 characters" in said
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [len(row["text"]) for row in csv.DictReader(file)] == [32_000]


def test_a_text_too_long_to_read_whole_is_named(site, crawl, tmp_path):
    site.add_page("/", "/long")
    site.add_file("/long", "Basalt is dark.\n" * 130_000, "text/plain")
    said = run("export", crawl(site).out, "--to", tmp_path / "a.jsonl")
    assert f"{site.origin}/long is longer than the 2,000,000" in said
    assert said.count("is longer") == 1


def test_a_copy_links_to_the_live_site_for_a_page_whose_file_is_lost(site, crawl, tmp_path):
    site.add_page("/", "/lost")
    site.add_page("/lost")
    (crawl.out / crawl(site).pages["/lost"]["file"]).unlink()
    assert "Left out" in run("export", crawl.out, "--format", "site", "--to", tmp_path / "copy")
    assert f'href="{site.origin}/lost"' in (tmp_path / "copy/index.html").read_text()


def test_csv(collection, tmp_path):
    data = export(collection, "csv", tmp_path / "pages.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(data.decode("utf-8-sig").splitlines()))
    assert len(rows) == 4
    assert f"'{TITLE}" in [row["title"] for row in rows]


def test_graphml(collection, tmp_path):
    graph = networkx.read_graphml(export(collection, "graphml", tmp_path / "links.graphml"))
    home, guide = f"{collection.origin}/", f"{collection.origin}/docs/guide"
    assert (len(graph), graph.nodes[guide]["title"], graph.nodes[guide]["score"]) == (4, TITLE, -1)
    assert graph.nodes[guide]["label"] == TITLE
    assert graph.edges[home, guide]["anchor"].strip() == "Guide"
    assert dict(graph.nodes(data="pagerank")) == pytest.approx(networkx.pagerank(graph), abs=1e-4)


def test_an_export_cannot_overwrite_the_crawl(collection):
    words = "export", collection.out, "--format", "csv", "--to", collection.out / "crawl.db"
    assert "part of the crawl" in run(*words, status=2)


def test_from_python(collection, tmp_path):
    crawl = open_crawl(str(collection.out))
    pages = {page.url.removeprefix(collection.origin): page for page in crawl.pages()}
    assert pages["/paper"].text == "Findings"
    assert [(s.heading, s.anchor) for s in pages["/paper"].sections] == [("Page 1", "page=1")]
    assert pages["/docs/guide"].markdown.startswith("# 火山")
    assert pages["/docs/guide"].metadata == collection.pages["/docs/guide"]
    assert (pages["/logo.png"].body, pages["/logo.png"].text) == (PNG, "")
    assert [hit.title for hit in crawl.search("火山")] == [TITLE]
    with pytest.raises(DowserError, match="not a crawl's folder"):
        open_crawl(tmp_path)
