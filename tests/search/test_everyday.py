import pytest

from crawler_project import open_crawl
from tests.support.product import Crawl, run
from tests.support.site import Site, prose

PAGES = {
    "/walrus": "<h2 id=w>Assignment</h2><p>Write x := 5 to assign inside an expression.",
    "/colon": "<p>A colon: and an equals = sign. So is kwargs a name, and o a letter in python.",
    "/kwargs": "<p>Declare f(**kwargs) to take any keyword.",
    "/modulo": "<p>Write 7 % 2 for the remainder, with the modulo operator.",
    "/sale": "<p>What does an operator do? The operator gives 20% off salt and pepper.",
    "/shop": "<p>Cups & plates, --gift-wrap.",
    "/flag": "<p>Run python -O to drop assertions.",
    "/with": f"<h2 id=with>The with statement</h2><p>It closes what it opens. {prose(1)}",
    "/statement": "<p>A statement, another statement, and a third statement.",
    "/cafe": "<p>Read your e-mail on our Wi-Fi.",
    "/router": "<p>The router has wifi.",
    "/runtime": "<p>Install Node.js, then run pg_dump with a std::vector.",
    "/nodes": "<p>The nodes of a tree.",
    "/radio": "<p>The VHF40-B2 is a radio.",
    "/aerial": "<p>This aerial fits the VHF40B2.",
    "/filesystem": "<h2>文件系统</h2><p>文件系统管理磁盘上的数据。",
    "/archive": "<p>档案馆的档案由系统管理员保管，档案很多。",
    "/erase": "<h2>Files</h2><p>Erase a file that you no longer need.",
    "/print": "<h2>Files</h2><p>Paint a file that you no longer need.",
    "/long": "".join(f"<h2 id=s{n}>Part {n}</h2><p>Tephra falls. {prose(n)}" for n in range(6)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = Site()
    site.add_page("/", *reversed(PAGES))
    for path, text in PAGES.items():
        site.add_page(path, title="Manual", text=text)
    crawl = Crawl(tmp_path_factory.mktemp("everyday") / "out")(site)
    site.close()
    return crawl.out


@pytest.fixture(scope="module")
def search(folder):
    return open_crawl(folder).search


def paths(hits):
    return [hit.url[hit.url.rindex("/") :] for hit in hits]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        (":=", "/walrus"),
        ("%", "/modulo"),
        ("% operator", "/modulo"),
        ("what does % do", "/modulo"),
        ("**kwargs", "/kwargs"),
        ("python -O", "/flag"),
        ("with statement", "/with"),
        ("what does the with statement do", "/with"),
        ("檔案系統", "/filesystem"),
        ("档案馆", "/archive"),
        ("how do I wipe a file", "/erase"),
    ],
)
def test_the_first_hit(search, query, first):
    assert paths(search(query))[0] == first


@pytest.mark.parametrize("query", ["VHF40B2", "VHF40-B2", "vhf-40b2"])
def test_a_models_name_with_its_hyphen_or_without(search, query):
    hits = search(query)
    assert sorted(paths(hits)) == ["/aerial", "/radio"]
    assert all(hit.score > 1 and hit.marked_snippet.marks for hit in hits)


def test_a_sign_among_words_is_punctuation(search):
    (hit,) = search("salt & pepper")
    assert paths([hit]) == ["/sale"] and hit.score > 1


def test_what_follows_two_dashes_is_the_query(folder):
    assert "/shop" in run("search", folder, "--limit", 1, "--", "--gift-wrap")


@pytest.mark.parametrize("query", ["wifi", "Wi-Fi"])
def test_a_word_with_its_hyphen_or_without(search, query):
    hits = search(query)
    assert sorted(paths(hits)) == ["/cafe", "/router"]
    assert all(hit.marked_snippet.marks for hit in hits)


@pytest.mark.parametrize(
    ("query", "name"),
    [("NodeJS?", "node.js"), ("用pgdump", "pg_dump"), ("stdvector", "std::vector")],
)
def test_a_name_without_its_joint(folder, search, query, name):
    assert paths(search(query)) == paths(search(name))
    assert paths(search(query))[0] == "/runtime"
    assert f"Showing results for {name}." in run("search", folder, query)


def test_a_word_or_the_start_of_one_gets_no_joint(site, crawl):
    site.add_page("/", "/word", "/names")
    site.add_page("/word", text="<p>A notebook about configuration and the Straßenbahn.")
    site.add_page("/names", text="<p>Set note.book and con.fig, at en.bahn.")
    search = open_crawl(crawl(site).out).search
    assert paths(search("notebook")) == paths(search("config")) == ["/word"]
    assert paths(search("Straßenbahn")) == ["/word"]


def test_a_hyphen_that_changes_the_sense_still_decides_the_order(site, crawl):
    site.add_page("/", "/leave", "/stay")
    site.add_page("/leave", text=f"<p>The coach will resign. {prose(1)}")
    site.add_page("/stay", text=f"<p>The coach will re-sign. {prose(2)}")
    search = open_crawl(crawl(site).out).search
    assert paths(search("resign")) == ["/leave", "/stay"]
    assert paths(search("re-sign")) == ["/stay", "/leave"]


def test_a_word_whose_first_part_is_one_letter_can_be_excluded(search):
    assert paths(search("wifi -e-mail")) == ["/router"]


def test_a_hit_has_up_to_three_further_sections(search):
    (hit,) = search("tephra")
    more = hit.as_json()["more"]
    assert len({hit.link, *(each["link"] for each in more)}) == 4
    assert all("Tephra" in each["snippet"] and each["section"][:4] == "Part" for each in more)
    assert search("radio")[0].more == []


def test_a_site_may_follow_a_space(search):
    assert search("site: example.org radio") == []
    assert paths(search("site: 127.0.0.1 radio")) == ["/radio"]


def test_the_other_regions_phrase_goes_before_its_parts(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(6)))
    site.add_page("/0", text="<p>掛載檔案系統之前，先建立檔案系統。")
    for n in range(1, 6):
        site.add_page(f"/{n}", text=f"<p>套件系統的文件很多，第{n}份文件說明套件系統。")
    assert paths(open_crawl(crawl(site).out).search("文件系统"))[0] == "/0"


@pytest.mark.parametrize("word", ["缓存", "快取"])
def test_a_page_about_a_word_of_either_region_goes_before_one_that_mentions_it(site, crawl, word):
    site.add_page("/", "/about", "/mention", "/other")
    about = f"<p>{word}能加快速度。{word}有大小，{word}也会过期。{prose(1, 40)}"
    site.add_page("/about", title=f"如何使用{word}", text=about)
    site.add_page("/mention", text=f"<p>磁盘满了，可以先清空缓存。{prose(2, 40)}")
    site.add_page("/other", text=f"<p>快递员来取件。{prose(3, 40)}")
    assert paths(open_crawl(crawl(site).out).search("缓存")) == ["/about", "/mention"]


def test_the_querys_own_word_counts_though_the_other_regions_is_commoner(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(5)))
    site.add_page("/0", title="程式設計", text="<p>先寫程式，再測試程式。")
    for n in range(1, 5):
        site.add_page(f"/{n}", title=f"法律程序{n}", text=f"<p>第{n}个程序是诉讼程序。")
    assert paths(open_crawl(crawl(site).out).search("程式"))[0] == "/0"


def test_one_link_from_a_popular_page_makes_no_page_important(site, crawl):
    site.add_page("/", "/few", "/many")
    site.add_page("/few", "/lucky")
    site.add_page("/many", "/apt", *(f"/{n}" for n in range(30)))
    site.add_page("/lucky", "/few", text=f"Pumice floats. {prose(1, 45)}")
    site.add_page("/apt", "/few", text=f"Pumice floats. {prose(2, 35)}")
    for n in range(30):
        site.add_page(f"/{n}", "/few")
    assert paths(open_crawl(crawl(site).out).search("pumice")) == ["/apt", "/lucky"]


def test_a_menu_on_every_page_changes_no_score(new_site, tmp_path):
    scores = []
    for menu in "", "<nav>Home and away</nav>":
        site = new_site()
        site.add_page("/", "/short", "/long")
        site.add_page("/short", text=f"Pumice. {prose(1, 30)}</p>{menu}")
        site.add_page("/long", text=f"Pumice, pumice, pumice. {prose(2, 200)}</p>{menu}")
        found = open_crawl(Crawl(tmp_path / str(len(menu)))(site).out)
        scores.append([hit.score for hit in found.search("pumice")])
    assert scores[0] == scores[1]
    assert "away" in found.search("away")[0].snippet


@pytest.mark.parametrize(
    ("markup", "limit"),
    [("<div>" * 5100, "PAGE_MAX_NESTING"), ("<br>" * 610_000, "PAGE_MAX_TAGS")],
    ids=["nesting", "tags"],
)
def test_a_raised_limit_reaches_search_and_the_text(site, crawl, markup, limit):
    site.routes["/"] = f"<p>Start</p>{markup}<p>Pumice"
    found = open_crawl(crawl(site, **{limit: 1_000_000}).out)
    assert len(found.search("pumice")) == 1
    assert "Pumice" in next(found.pages()).markdown


def test_a_pasted_or_remembered_sentence_finds_its_own_page_first(site, crawl):
    site.add_page("/", "/quoted", "/about")
    sentence = "the river floods the valley every spring"
    site.add_page("/quoted", text=f"{prose(1, 120)} and {sentence}. {prose(2, 60)}")
    heading = "<h1>River floods in the valley</h1>"
    site.add_page("/about", text=f"{heading}<p>{prose(3, 30)}. It comes every spring.")
    search = open_crawl(crawl(site).out).search
    assert paths(search(sentence))[0] == "/quoted"
    assert paths(search("river floods valley every spring"))[0] == "/quoted"


def test_a_list_of_changes_goes_second_unless_it_is_asked_for_or_answers_best(site, crawl):
    kiln = "<h2 id=kiln>Kiln</h2><p>The kiln cools slowly overnight."
    site.add_page("/", "/notes", "/guide")
    site.add_page("/notes", title="Release notes", text=f"{kiln}<h2 id=g>Glaze</h2>Glaze drips.")
    site.add_page("/guide", title="Guide", text=f"{kiln}<h2 id=c>Clay</h2>Glaze covers clay.")
    search = open_crawl(crawl(site).out).search
    assert paths(search("how does the kiln cool overnight")) == ["/guide", "/notes"]
    assert paths(search("release notes about the kiln"))[0] == "/notes"
    assert paths(search("why does the glaze drip"))[0] == "/notes"


@pytest.mark.parametrize(
    ("query", "title", "answer", "mention"),
    [
        ("fire kiln", "Firing a kiln", "Fire the kiln slowly.", "There is a kiln to fire."),
        ("kiln", "Firing a kiln", "Fire the kiln slowly.", "There is a kiln to fire."),
        ("烧窑", "怎样烧窑", "烧窑要慢慢升温。", "这里也可以烧窑。"),
    ],
)
def test_a_page_with_one_backlink_is_not_buried_by_one_with_many(
    site, crawl, query, title, answer, mention
):
    others = [f"/other{n}" for n in range(20)]
    site.add_page("/", "/answer", "/popular", *others)
    for path in others:
        site.add_page(path, "/popular", text=prose(path))
    site.add_page("/answer", title=title, text=f"{answer} {prose(1)}")
    site.add_page("/popular", title="Studio", text=f"{mention} {prose(2)}")
    assert paths(open_crawl(crawl(site).out).search(query)) == ["/answer", "/popular"]
