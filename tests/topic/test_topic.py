import random
from contextlib import closing
from types import SimpleNamespace

import pytest

from crawler_project.store import turns
from crawler_project.store.folder import Folder
from crawler_project.topic import memory
from crawler_project.topic.observation import Observation, terms
from crawler_project.topic.order import Topic
from tests.support.product import run, wait_for
from tests.support.site import prose

THEMES = {
    "volcanoes": "lava magma crater eruption ash basalt caldera vent",
    "cooking": "oven flour butter recipe simmer garlic dough pan",
    "football": "goal striker league referee penalty stadium coach match",
    "music": "guitar melody chord album rhythm singer concert piano",
}


CHINESE_THEMES = {
    "火山": "岩漿 噴發 熔岩 地熱 硫磺 板塊 地震 溫泉",
    "烹饪": "麵粉 食譜 烤箱 大蒜 醬油 清蒸 爆炒 廚房",
    "足球": "前鋒 聯賽 裁判 球場 教練 進球 門將 比賽",
    "音乐": "吉他 旋律 和弦 專輯 節奏 歌手 鋼琴 樂團",
}


def add_themes(site, themes, size=30):
    """Opaque addresses. The first theme lies behind another, and one page in 4 never names it."""
    rng, names = random.Random(5), list(themes)
    page = lambda theme, n: f"/p{1000 + (n * len(names) + theme) * 7}"  # noqa: E731
    site.add_page("/", *(page(theme, 0) for theme in range(1, len(names))))
    for theme, name in enumerate(names):
        for n in range(size):
            words = rng.choices(themes[name].split(), k=25) + prose(page(theme, n), 20).split()
            words += [name] * 3 * (n % 4 != 3)
            rng.shuffle(words)
            own = [
                (page(theme, m % size), rng.choice(themes[name].split())) for m in (n + 1, n + 7)
            ]
            other = [page(rng.randrange(1, len(names)), rng.randrange(size))]
            other += [(page(0, 0), names[0])] * (n == 0)
            site.add_page(page(theme, n), *own, *other, title=words[0], text=" ".join(words))
    return {page(0, n) for n in range(size)}


@pytest.mark.parametrize("themes", [THEMES, CHINESE_THEMES], ids=["english", "chinese"])
def test_a_topic_is_found_behind_other_pages_and_other_topics_are_not_saved(site, crawl, themes):
    wanted, topic = add_themes(site, themes), next(iter(themes))
    crawl(site, "focused", topic=topic, max_pages=12)
    crawl(site, "focused", topic=topic, max_pages=45)  # what it learnt is kept
    assert len(site.asked) == len(set(site.asked)) == 45
    assert set(crawl.pages) == wanted
    assert all(0.5 <= page["relevance"] <= 1 for page in crawl.pages.values())
    why = crawl.why(site.asked[20])
    assert len(why["score_parts"]) > 3
    assert sum(why["score_parts"].values()) == pytest.approx(why["score"])


def test_a_held_page_is_saved_whenever_a_tick_comes(site, crawl):
    site.add_page("/", "/a", "/b")
    site.add_page("/a", title="Volcanoes")
    site.add_page("/b")
    crawl(site, "focused", topic="volcanoes", EXTENSIONS={"tests.support.plugins.Restless": 0})
    assert set(crawl.pages) == {"/a"}


def test_a_page_judged_too_early_is_saved_later_even_after_a_kill(site, crawl):
    add_themes(site, THEMES)
    site.add_page("/early", "/p1000", text=THEMES["volcanoes"] * 4)
    site.routes["/p1056"].delay = 60
    process = crawl.start(f"{site.origin}/early", "focused", topic="volcanoes", max_pages=30)
    wait_for(lambda: "/p1056" in site.asked)
    process.kill()
    process.communicate()
    site.routes["/p1056"].delay = 0
    crawl(f"{site.origin}/early", "focused", topic="volcanoes", max_pages=30)
    assert "/early" in crawl.pages
    assert site.asked.count("/early") == 1


def test_the_learners_memory_is_bounded():
    def observation(n):
        links = [(10_000 + 5 * n + i, f"http://h/{n}/{i}", "", -1) for i in range(5)]
        return Observation(n, f"http://h/{n}", "", "", terms(prose(n)), {}, links).pack()

    observations = [(n, observation(n)) for n in range(2 * memory.MAX_PAGES)]
    learner = Topic({}, "lava", None)
    learner.revise(
        SimpleNamespace(observations=lambda *_: observations, reweigh=lambda _: [], marks=dict)
    )
    assert len(learner._memory.pages) <= memory.MAX_PAGES + 1
    assert len(learner._memory.targets) == 6 * len(learner._memory.pages)


@pytest.mark.parametrize(
    ("model", "themes", "topic"),
    [
        ("embeddings", THEMES, "volcanoes"),
        ("multilingual", THEMES, "火山"),
        ("multilingual", CHINESE_THEMES, "volcanoes"),
    ],
)
def test_a_model_finds_a_topic_by_its_meaning(site, crawl, model, themes, topic):
    wanted = add_themes(site, themes)
    crawl(site, "focused", topic=topic, model=model, max_pages=45)
    assert len(set(crawl.pages) & wanted) >= 27
    assert len(set(crawl.pages) - wanted) <= 2


@pytest.mark.parametrize(
    ("topic", "used"), [("網路安全", "网络的安全"), ("软件包管理", "套件管理")]
)
def test_the_other_regions_words_name_the_topic(site, crawl, topic, used):
    site.add_page("/", "/a", "/b")
    site.add_page("/a", title=used, text=f"这里介绍{used}。" * 5)
    site.add_page("/b", title="打印", text="这里介绍打印机。" * 5)
    assert set(crawl(site, "focused", topic=topic).pages) == {"/a"}


def test_the_search_starts_at_hubs(site, crawl):
    site.add_page("/", *((f"/{n}", prose(n, 1)) for n in range(40)), ("/x", "Categories"))
    for n in range(40):
        site.add_page(f"/{n}", text=prose(n))
    site.add_page("/x", ("/y", "Volcanoes"))
    site.add_page("/y", title="Volcanoes", text="A volcano erupts. " * 5)
    assert "/y" in crawl(site, "focused", topic="volcanoes", max_pages=3).pages


def test_when_nothing_is_found_it_shows_the_nearest_pages_and_the_sites_own_words(site, crawl):
    site.add_page("/", ("/a", "Sourdough bread"), ("/b", "Rye bread"), ("/c", "Vulcanos"))
    site.add_page("/a", text=prose(1))
    site.add_page("/b", title="Rye", text=f"{prose(2, 900)} as hot as a volcano")
    site.add_page("/c", text=prose(3))
    assert not crawl(site, "focused", topic="volcanos").pages
    near = crawl.status["near_misses"]
    assert near["pages"][0]["url"] == f"{site.origin}/b"
    assert near["words"][:2] == ["vulcanos", "bread"]
    assert f"{site.origin}/b  Rye" in crawl.output and "vulcanos, bread" in crawl.output


@pytest.mark.parametrize("topic", [None, "volcanoes"])
def test_examples_go_first_and_show_what_is_wanted(site, crawl, topic):
    wanted = add_themes(site, THEMES)
    site.add_redirect("/moved", "/p1084")  # a page that never names the topic
    examples = f"{site.origin}/moved,{site.origin}/p1196 {site.origin}/gone"
    crawl(site, "focused", topic=topic, examples=examples, max_pages=10)
    assert set(site.asked[:4]) == {"/moved", "/p1084", "/p1196", "/gone"}
    assert "/gone cannot be used: http-404" in crawl.output
    run("resume", crawl.out, "--max-pages", 45)
    assert set(crawl.pages) == wanted
    assert crawl.pages["/p1084"]["relevance"] == 1


def test_examples_that_all_fail_are_no_topic(site, crawl):
    site.add_tree(5)
    crawl(site, "focused", examples=f"{site.origin}/gone", status=1)
    assert "No example can be used" in crawl.output


def test_min_relevance_saves_and_withdraws_pages_with_no_new_fetch(site, crawl):
    add_themes(site, THEMES)
    before = crawl(site, "focused", topic="volcanoes", max_pages=45).pages
    rated = {path: crawl.why(path)["relevance"] for path in site.asked}
    middle = sorted(page["relevance"] for page in before.values())[15]
    for bar in middle, 0, 0.5:
        run("resume", crawl.out, "--min-relevance", bar)
        assert set(crawl.pages) == {path for path in rated if rated[path] >= bar}
        assert len([*(crawl.out / "pages").rglob("*.html")]) == len(crawl.pages)
        verdicts = {crawl.why(path)["state"] for path in rated if rated[path] < bar}
        assert verdicts <= {"not relevant"}
    assert (crawl.pages, len(site.asked)) == (before, 45)


def test_every_page_is_kept_however_many_are_rejected(site, crawl):
    paths = site.add_tree(1100, fan_out=30)
    assert not crawl(site, "focused", topic="volcanoes", max_pages=1100).pages
    asked = len(site.visits)
    run("resume", crawl.out, "--min-relevance", 0)
    assert (set(crawl.pages), len(site.visits)) == (set(paths), asked)


def test_a_lower_min_relevance_tells_of_pages_that_were_not_kept(site, crawl):
    site.add_page("/", "/a")
    site.add_page("/a", text=prose(1))
    crawl(site, "focused", topic="volcanoes")
    with closing(folder := Folder(crawl.out)), closing(folder.open()) as store, store.edit():
        turns.drop_rejected_page(store, node := store.urls.find(f"{site.origin}/a"))
        node.reason = None  # as an earlier release left it
    assert "were not kept: 1." in run("resume", crawl.out, "--min-relevance", 0)
    run("refresh", crawl.out)
    assert set(crawl.pages) == {"/", "/a"}


def test_why_does_not_call_a_held_page_irrelevant_that_may_be_saved(site, crawl):
    site.add_page("/", "/slow", title="Volcanoes", text=f"{prose(1, 200)} volcano")
    site.add_page("/slow", delay=60)
    process = crawl.start(site, "focused", topic="volcanoes")
    wait_for(lambda: "/slow" in site.asked)
    process.kill()
    why = crawl.why("/")
    assert (why["state"], why["relevance"] >= 0.5) == ("undecided", True)


def test_a_page_that_was_judged_not_relevant_is_saved_once_it_is_an_example(site, crawl):
    add_themes(site, THEMES)
    crawl(site, "focused", topic="volcanoes", max_pages=45)
    held = next(path for path in site.asked[1:] if path not in crawl.pages)
    run("resume", crawl.out, "--examples", site.origin + held)
    assert (crawl.pages[held]["relevance"], len(site.asked)) == (1, 45)


@pytest.mark.parametrize(
    ("focus", "selector"),
    [
        ({"topic": "volcanoes"}, {"select": ".story"}),
        ({"topic": "volcanoes"}, {"ignore": ".blurb"}),
        ({"pattern": "volcanoes"}, {"select": ".story"}),
        ({"pattern": "volcanoes"}, {"ignore": ".blurb"}),
    ],
)
def test_a_page_is_judged_by_the_users_selectors(site, crawl, focus, selector):
    blurb = f"<div class=blurb><p>{'Read our book about volcanoes. ' * 20}</div>"
    stories = {f"/{name}": f"{name} {words}. " * 8 for name, words in THEMES.items()}
    site.add_page("/", *stories)
    for path, story in stories.items():
        site.add_page(path, title="Story", text=f"{blurb}<div class=story><p>{story}</div>")
    crawl(site, "focused", **focus, **selector)
    assert set(crawl.pages) - {"/"} == {"/volcanoes"}


def test_a_selector_that_matches_only_on_rejected_pages_is_not_called_idle(site, crawl):
    site.add_page("/", "/advert", text="volcanoes")
    site.add_page("/advert", text="<p>Shoes</p><div class=ad>volcanoes</div>")
    crawl(site, "focused", pattern="volcanoes", ignore=".ad")
    assert set(crawl.pages) == {"/"} and "matches on no" not in crawl.output


def test_a_pattern_is_sought_in_the_whole_of_a_page_that_select_does_not_match(site, crawl):
    site.add_page("/", "/note")
    site.add_page("/note", text="<p>A short note.</p><footer>Filed under volcanoes</footer>")
    crawl(site, "focused", pattern="volcanoes", select=".story")
    assert "/note" in crawl.pages
