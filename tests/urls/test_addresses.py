import re

from hypothesis import given
from hypothesis import strategies as st

from crawler_project.urls.address import TrackingFilter, host_of, normalise
from crawler_project.urls.filenames import page_file
from crawler_project.urls.passwords import hide_passwords

PAGE = "http://h/a/b?q=1"


PIECES = st.sampled_from([*"/\\.?#%&=:@ \taA山", "..", "%2e", "%2F", "con", "http://", "x" * 300])


HREFS = st.lists(PIECES | st.text(max_size=2), max_size=12).map("".join)


def test_passwords_are_hidden():
    assert hide_passwords("at http://ann:p@ss@h/x") == "at http://ann:***@h/x"
    assert hide_passwords("postgresql://h/d?password=x&a=1") == "postgresql://h/d?password=***&a=1"


@given(HREFS)
def test_a_normalised_url_is_plain_and_stays_put(href):
    if url := normalise(href, PAGE):
        assert re.fullmatch(r"https?://[!-~]+", url)
        assert "#" not in url
        assert "@" not in host_of(url)
        assert normalise(url) == url
        untrack = TrackingFilter(["utm_*", "a"])
        assert untrack(untrack(url)) == untrack(url)


@given(st.lists(HREFS, max_size=8))
def test_file_names_are_distinct_and_valid_on_windows(hrefs):
    urls = {url for href in hrefs for h in (href, href.upper()) if (url := normalise(h, PAGE))}
    names = [page_file(url, "text/html") for url in urls]
    assert len({name.casefold() for name in names}) == len(urls)
    for name in names:
        assert len(name.encode()) < 200
        assert not re.search(r'[<>:"\\|?*\x00-\x1f]|//|[. ]/|/\.', name)
        assert not any(re.fullmatch(r"(?i)(con|nul|aux)(\..*)?", p) for p in name.split("/"))


def test_file_names_are_readable():
    name = page_file("https://example.org/Guide/%E7%81%AB%E5%B1%B1.php?page=2", "text/html")
    assert re.fullmatch(r"pages/example\.org/guide/火山_page_2-\w{14}\.html", name)
