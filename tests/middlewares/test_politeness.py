"""robots.txt, delays, back-off and timeouts, as the server sees them."""

import gzip
import ssl
import time
from itertools import islice

import pytest
import trustme

from tests.support.product import ROOT, finish, free_port, wait_for
from tests.support.site import Reply, html


def test_nothing_disallowed_is_requested_even_as_a_seed_or_a_target(site, crawl):
    site.add_robots("Disallow: /closed")
    site.routes["/robots.txt"].delay = 0.3
    site.add_page("/", "/closed/link", "/hop", "/open")
    site.add_redirect("/hop", "/closed/target")
    site.add_page("/open")
    seeds = " ".join([site.url, *(f"{site.origin}/closed/{n}" for n in range(8))])
    crawl(seeds, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    assert sorted(visit.path for visit in site.visits) == ["/", "/hop", "/open", "/robots.txt"]
    assert crawl.status["refused_by_reason"] == {"robots": 10}
    assert "Dowser/" in site.visits[0].headers["User-Agent"]
    crawl(seeds, ROBOTSTXT_OBEY=False)
    assert "/closed/target" in site.asked


def test_the_delay_holds_for_robots_redirects_and_retries(site, crawl):
    site.add_page("/", "/hop", "/flaky")
    site.add_redirect("/hop", "/end")
    site.add_page("/end")
    site.routes["/flaky"] = [Reply(status=500), html("flaky")]
    crawl(site, DOWNLOAD_DELAY=0.25, CONCURRENT_REQUESTS_PER_DOMAIN=8)
    assert len(site.visits) == 6
    assert min(site.gaps) >= 0.25


def test_crawl_delay_is_obeyed_and_outlasts_a_kill(site, crawl):
    site.add_robots("Crawl-delay: 2.5")
    site.add_tree(3)
    process = crawl.start(site)
    wait_for(lambda: site.asked)
    process.kill()
    process.communicate()
    process = crawl.start(site)
    wait_for(lambda: len(site.visits) == 3)
    process.kill()
    process.communicate()
    assert min(site.gaps) >= 2.5


def test_crawl_delay_holds_for_the_urls_that_waited_for_robots_txt(new_site, crawl):
    """With many hosts, the scheduler is asked while an answer is still among the middlewares."""
    sites = [new_site() for _ in range(16)]
    for n, site in enumerate(sites):
        site.add_robots("Crawl-delay: 1")
        site.routes["/robots.txt"].delay = 0.05 + 0.002 * n
        site.add_tree(2)
    crawl(" ".join(f"{site.url} {site.url}1" for site in sites), CONCURRENT_REQUESTS=64)
    assert [len(site.asked) for site in sites] == [2] * 16
    assert min(gap for site in sites for gap in site.gaps) >= 1


def test_retry_after_holds_the_whole_host(site, crawl):
    site.add_page("/", "/busy", "/other")
    site.routes["/busy"] = [Reply(status=429, headers={"Retry-After": "2"}), html("busy")]
    site.add_page("/other")
    crawl(site, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert site.gaps[2] >= 2
    assert set(crawl.pages) == {"/", "/busy", "/other"}


@pytest.mark.parametrize("path", ["/1", "/robots.txt"])
def test_a_long_retry_after_leaves_the_host_alone_even_in_the_next_run(new_site, crawl, path):
    site, other = new_site(), new_site()
    site.add_tree(5)
    other.add_tree(5)
    site.routes[path] = Reply(status=429, headers={"Retry-After": "3600"})
    for _ in range(2):
        crawl(f"{site.url} {other.url}", CONCURRENT_REQUESTS_PER_DOMAIN=1)
        assert [visit.path for visit in site.visits][-1:] == [path]
        assert len(site.visits) == (3 if path == "/1" else 1)
        assert "left alone until" in crawl.output
    assert crawl.status["hosts"][site.host]["queued"] == (4 if path == "/1" else 1)
    assert (len(other.asked), crawl.status["failed"], crawl.status["refused"]) == (5, 0, 0)


def test_a_handler_of_the_users_own_keeps_the_delay_and_is_retried(site, crawl):
    site.add_tree(3)
    site.routes["/1"] = [Reply(headers={"Content-Length": "99"}, chunks=[b"cut"]), html("whole")]
    site.add_file(
        "/2", gzip.compress(html("packed").encode()), "text/html", Content_Encoding="gzip"
    )
    handlers = {"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}
    crawl(site, DOWNLOAD_DELAY=0.25, DOWNLOAD_HANDLERS=handlers)
    assert {line["title"] for line in crawl.lines} == {"/", "whole", "packed"}
    assert min(site.gaps) >= 0.25


def test_silence_times_out_with_growing_patience_and_a_trickle_does_not(site, crawl):
    def trickle():
        for _ in range(8):
            time.sleep(0.15)
            yield b"more "

    site.add_page("/", "/silent", "/late", "/trickle")
    site.add_page("/silent", delay=60)
    site.add_page("/late", delay=1.1)
    site.routes["/trickle"] = lambda _: Reply(chunks=trickle())
    crawl(site, DOWNLOAD_IDLE_TIMEOUT=0.5, CONCURRENT_REQUESTS_PER_DOMAIN=4)
    assert [site.asked.count(path) for path in ("/silent", "/late", "/trickle")] == [3, 3, 1]
    assert set(crawl.pages) == {"/", "/late", "/trickle"}
    assert crawl.status["failed_by_reason"] == {"timeout": 1}
    site.add_page("/silent")
    assert "/silent" in crawl(site).pages


def test_a_slow_or_waiting_host_holds_up_no_other(new_site, crawl):
    slow, waiting, quick = new_site(), new_site(), new_site()
    slow.add_tree(50, fan_out=49, delay=60)
    slow.routes["/"].delay = 0
    waiting.add_robots("Crawl-delay: 100")
    quick.add_tree(60)
    seeds = f"{slow.url} {waiting.url} {quick.url}"
    process = crawl.start(seeds, CONCURRENT_REQUESTS=4, DOWNLOAD_IDLE_TIMEOUT=100)
    wait_for(lambda: len(quick.asked) == 60)
    process.terminate()
    assert "Interrupted" in finish(process, 130)
    assert (len(slow.asked), waiting.asked) == (3, [])


def test_nofollow_pages_are_saved_and_their_links_wait_for_another(site, crawl):
    site.add_page("/", "/meta", "/header", "/plain")
    site.add_page("/meta", "/a", "/shared", head='<meta name="robots" content="none">')
    site.add_page("/header", "/b", headers={"X-Robots-Tag": "dowser: nofollow"})
    site.add_page("/plain", "/shared", delay=0.2)
    site.add_page("/shared")
    crawl(site)
    assert set(crawl.pages) == set(site.routes)
    assert crawl.status["refused_by_reason"] == {"nofollow": 2}
    assert crawl.pages["/shared"]["parent"].endswith("/plain")


def test_an_unreachable_robots_txt_closes_the_site_until_the_next_run(site, crawl):
    site.routes["/robots.txt"] = Reply(status=500)
    site.add_page("/")
    assert "robots.txt" in crawl(site, status=1).output
    assert not site.asked
    del site.routes["/robots.txt"]
    assert set(crawl(site).pages) == {"/"}


def test_a_dropped_network_leaves_the_queue_queued(new_site, crawl):
    site = new_site()
    paths = site.add_tree(150, fan_out=149, delay=0.02)
    process = crawl.start(site)
    wait_for(lambda: len(site.asked) > 20)
    site.close()
    assert "stopped answering" in finish(process, 1)
    assert crawl.status["failed"] == 0
    new_site(port=site.server_port).add_tree(150, fan_out=149)
    assert set(crawl(site).pages) == set(paths)


def test_a_dead_outside_host_is_left_alone(site, crawl):
    dead = f"127.0.0.1:{free_port()}"
    site.add_page("/", *(f"http://{dead}/{n}" for n in range(30)), f"https://{site.host}/secure")
    crawl(site, scope="any")
    assert crawl.status["hosts"][dead]["queued"] == 30
    assert f"Not answering: {dead}" in crawl.output
    assert crawl.why(f"https://{site.host}/secure")["reason"] == "tls"


def test_tls_is_verified(new_site, crawl, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = new_site(tls=context)
    site.add_page("/")
    assert "tls" in crawl(site, status=1).output
    assert not site.visits
    crawl(site, env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
    assert set(crawl.pages) == {"/"}


def test_an_older_servers_ciphers_and_a_python_with_no_certificates(new_site, crawl, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(context)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("AES128-SHA")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    (tmp_path / "certifi.py").write_text(f"def where(): return {str(tmp_path / 'ca.pem')!r}")
    (site := new_site(tls=context)).add_page("/")
    none = {"SSL_CERT_FILE": str(tmp_path / "none"), "SSL_CERT_DIR": str(tmp_path / "none")}
    assert set(crawl(site, env=none | {"PYTHONPATH": f"{tmp_path}:{ROOT}"}).pages) == {"/"}


def test_a_long_wait_is_told(site, crawl):
    site.routes["/"] = Reply(status=429, headers={"Retry-After": "300"})
    with crawl.start(site, env={}, PROGRESS_INTERVAL=0.1) as process:
        is_told = any("must wait 5 minutes" in line for line in islice(process.stdout, 200))
        process.kill()
    assert is_told
