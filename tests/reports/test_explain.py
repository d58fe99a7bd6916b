import json

from tests.support.product import run


def test_why(site, crawl):
    site.add_robots("Disallow: /closed")
    site.add_page("/", ("/guide", "The guide"), "/closed")
    site.add_page("/guide", ("/old", "Installing"))
    site.add_redirect("/old", "/install")
    site.add_page("/install")
    crawl(site, "ranked", by="opic")
    found = json.loads(run("why", crawl.out, f"{site.host}/install#part", "--json"))
    assert found["path"] == [site.origin + path for path in ("/", "/guide", "/install")]
    assert [link["anchor"] for link in found["backlinks"]] == ["Installing"]
    assert found["score_parts"] == {"cash": 0.5}
    assert "disallowed by robots.txt" in run("why", crawl.out, "/closed")
    unseen = run("why", crawl.out, f"{site.origin}/gide").splitlines()
    assert "never seen" in unseen[0]
    assert unseen[2].strip() == f"{site.origin}/guide"
