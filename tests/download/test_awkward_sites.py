"""Sites that every browser reads, and sites that would exhaust a crawler."""

import gzip
import itertools
import time
import zlib

import brotli

from tests.support.site import HTML, Reply, html


def test_urls_go_out_as_a_browser_sends_them(site, crawl):
    targets = ["/a%2Fb", "/caf%E9", "/x?b=2&a=1", "/x?a=1&b=2", "/bare?", "/p|q?r=[1]", "//twice"]
    site.add_page("/", *targets[:-1], f"{site.origin}//twice", "file:///etc/passwd", "ftp://h/")
    for target in targets:
        site.add_page(target)
    crawl(site)
    assert {path.replace("%7C", "|") for path in site.asked} == {"/", *targets}


def test_redirects(site, crawl):
    def gate(visit):
        if "Cookie" in visit.headers:
            return html("inside")
        return Reply(status=302, headers={"Location": "/door"})

    site.add_page("/", "/ring", "/gated", "/sorted?b=1&a=2", "/0", "/nowhere", "/file", "/raw")
    site.add_redirect("/ring", "/ring2")
    site.add_redirect("/ring2", "/ring")
    site.routes["/gated"] = gate
    site.routes["/door"] = Reply(status=302, headers={"Location": "/gated", "Set-Cookie": "a=1"})
    site.add_redirect("/sorted?b=1&a=2", "?a=2&b=1", 301)
    site.add_page("/sorted?a=2&b=1")
    for n in range(30):
        site.add_redirect(f"/{n}", f"/{n + 1}")
    site.routes["/nowhere"] = Reply(status=302, headers={})
    site.add_redirect("/file", "file:///etc/passwd")
    site.add_redirect("/raw", "/山".encode().decode("latin-1"))
    site.add_page("/%E5%B1%B1")
    crawl(site)
    assert set(crawl.pages) == {"/", "/gated", "/sorted?a=2&b=1", "/%E5%B1%B1"}
    expected = {"bad-redirect": 2, "redirect-loop": 1, "too-many-redirects": 1}
    assert crawl.status["failed_by_reason"] == expected


def test_encodings_are_undone_and_a_part_is_never_saved(site, crawl):
    page = html("whole").encode()
    bodies = {
        "/gzip": ("gzip", gzip.compress(page)),
        "/raw-deflate": ("deflate", zlib.compress(page)[2:-4]),
        "/two": ("gzip, br", brotli.compress(gzip.compress(page))),
        "/not-really": ("gzip", page),
        "/nonsense": ("UTF-8", page),
        "/half": ("gzip", gzip.compress(page)[:100]),
    }
    site.add_page("/", *bodies, "/cut", "/unfinished")
    for path, (encoding, body) in bodies.items():
        site.add_file(path, body, "text/html", Content_Encoding=encoding)
    site.routes["/cut"] = Reply(headers=HTML | {"Content-Length": "9999"}, chunks=[page])
    site.add_file("/unfinished", b"<title>Odd</title><meta", "text/html")
    crawl(site)
    whole = {path for path, line in crawl.pages.items() if line["bytes"] == len(page)}
    assert whole == set(bodies) - {"/half"}
    assert crawl.pages["/unfinished"]["title"] == "Odd"
    assert crawl.status["failed_by_reason"] == {"bad-encoding": 1, "cut-short": 1}


def test_what_is_past_a_limit_is_named_and_the_crawl_goes_on(site, crawl):
    def drip():
        while True:
            time.sleep(0.1)
            yield b"."

    site.add_robots("Disallow: /closed\n" + "# filler\n" * 200_000 + "Disallow: /")
    limited = ["/declared", "/endless", "/bomb", "/drip", "/" + "x" * 5000, "/a" * 50]
    site.add_page("/", *limited, "/nested", "/many", "/closed", "/fine")
    site.add_file("/declared", bytes(5_000_000), "application/zip")
    site.routes["/endless"] = Reply(chunks=itertools.repeat(bytes(65536)))
    site.add_file("/bomb", gzip.compress(bytes(50_000_000)), "text/html", Content_Encoding="gzip")
    site.routes["/drip"] = Reply(chunks=drip())
    site.add_page("/nested", text="<div>" * 200_000)
    site.add_page("/many", *(f"http://elsewhere.test/{n}" for n in range(150)))
    site.add_page("/fine")
    crawl(site, DOWNLOAD_MAXSIZE=4_000_000, DOWNLOAD_TIMEOUT=2, PAGE_MAX_LINKS=100)
    assert set(crawl.pages) == {"/", "/nested", "/many", "/fine"}
    assert crawl.status["read_in_part"] == {"too-nested": 1, "too-many-links": 1}
    once = dict.fromkeys(["too-slow", "url-too-long", "path-too-deep", "robots"], 1)
    assert crawl.status["refused_by_reason"] == {"scope": 100, "too-large": 3} | once
    assert crawl.why("/bomb")["lifted_by"] == "-s DOWNLOAD_MAXSIZE=1000000000"


def test_an_endless_crawl_delay_is_refused_by_name(site, crawl):
    site.add_robots("Crawl-delay: 1000000000")
    assert "CRAWL_DELAY_MAX" in crawl(site, status=1).output
    assert not site.asked


def test_a_pattern_that_backtracks_times_out(site, crawl):
    site.add_page("/", "/slow", "/fine", text="aa")
    site.add_page("/slow", text="a" * 60 + "!")
    site.add_page("/fine", text="aaa")
    crawl(site, "focused", pattern=r"(?m)^(a|aa)+$", PATTERN_TIMEOUT=0.2)
    assert "timed out" in crawl.output
    assert set(crawl.pages) == {"/", "/fine"}


def test_answers_that_a_browser_accepts(site, crawl):
    page = html("whole").encode()
    length, chunks = b"Content-Length: %d" % len(page), b"%x\r\n%b\r\n0\r\n\r\n" % (len(page), page)
    ok, chunked = b"HTTP/1.1 200 OK", b"Transfer-Encoding: chunked"
    answers = [
        (ok, length, length, b"", page),
        (ok, length + b", %d" % len(page), b"", page),
        (ok, b"Content-Length: soon", b"", page),
        (ok, length, b"", page + b"<!-- more than it said -->"),
        (ok, b"Content-Length: 3", chunked, chunked, b"", chunks + b"junk"),
        (ok, b"Transfer-Encoding: identity", length, b"", page),
        (
            ok,
            b"No colon",
            b"Bad Name: 1",
            b"X-Odd : a\0b",
            b"X-Folded: a",
            b" b",
            length,
            b"",
            page,
        ),
        (b"\r\nhttp/1.0  200", b"", page),
        (b"HTTP/1.1 200 \xc7a va\nContent-Type: text/html\n\n" + page,),
        (b"HTTP/1.1 103 Early Hints", b"", ok, length, b"", page),
        (ok, *(b"X-%d: 1" % n for n in range(150)), b"", page),
        (ok, b"X-Long: " + b"x" * 250_000, b"", page),
        (ok, length, b"Content-Length: 3", b"", page),  # which no browser accepts
    ]
    site.add_page("/", *(f"/{n}" for n in range(len(answers))))
    for n, lines in enumerate(answers):
        site.routes[f"/{n}"] = Reply(raw=b"\r\n".join(lines))
    whole = {path for path, line in crawl(site).pages.items() if line["bytes"] == len(page)}
    assert whole == {f"/{n}" for n in range(len(answers) - 1)}
    assert crawl.status["failed_by_reason"] == {"connection": 1}
