import random
from types import SimpleNamespace

import pytest

from crawler_project.orders.topic import memory
from crawler_project.orders.topic.lesson import Lesson, terms
from crawler_project.orders.topic.order import Topic
from tests.support.product import missing, wait_for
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
    # The pages that link to the topic by its name are a close call, and no others are.
    gateways = {path for path, reply in site.routes.items() if f">{topic}</a>" in reply.body}
    assert wanted <= set(crawl.pages) <= wanted | gateways
    assert all(0.5 <= page["relevance"] <= 1 for page in crawl.pages.values())
    why = crawl.why(site.asked[20])
    assert len(why["score_parts"]) > 3
    assert sum(why["score_parts"].values()) == pytest.approx(why["score"])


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
    def lesson(n):
        links = [(10_000 + 5 * n + i, f"http://h/{n}/{i}", "", -1) for i in range(5)]
        return Lesson(n, f"http://h/{n}", "", "", terms(prose(n)), {}, links).pack()

    lessons = [(n, lesson(n)) for n in range(2 * memory.MAX_PAGES)]
    learner = Topic({}, "lava", None)
    learner.revise(SimpleNamespace(lessons=lambda *_: lessons, reweigh=lambda _: []))
    assert len(learner._memory.pages) <= memory.MAX_PAGES + 1
    assert len(learner._memory.targets) == 6 * len(learner._memory.pages)


def test_embeddings(site, crawl):
    from huggingface_hub import try_to_load_from_cache

    from crawler_project.embeddings.encoder import ONNX
    from crawler_project.settings import EMBEDDINGS_MODEL

    if not isinstance(try_to_load_from_cache(EMBEDDINGS_MODEL, ONNX), str):
        missing("the embeddings model has not been downloaded")
    wanted = add_themes(site, THEMES)
    crawl(site, "focused", topic="volcanoes", model="embeddings", max_pages=45)
    assert len(set(crawl.pages) & wanted) >= 27
    assert len(set(crawl.pages) - wanted) <= 2
