import pytest

from crawler_project.frontier.actions import acts
from crawler_project.frontier.kinds import Kinds
from crawler_project.model import Link


def judged(path, anchor="", page="/wiki/Lava"):
    return acts(Link(f"http://h{path}", anchor), f"http://h{page}", [], Kinds({}, 6))


@pytest.mark.parametrize(
    ("path", "anchor"),
    [
        ("/logout", ""),
        ("/logout.html", ""),
        ("/users/sign_out", ""),
        ("/index.php?title=Special:UserLogout", ""),
        ("/x.php?do=logoff", ""),
        ("/bye", "Log out"),
        ("/u/9", "退出登录"),
        ("/wiki/Lava/edit", ""),
        ("/wiki/Lava?action=edit", ""),
        ("/delete/Lava", ""),
        ("/posts/5/delete", ""),
        ("/posts/my-first-post/edit", ""),
        ("/account/delete", ""),
        ("/posts/5/delete.html", ""),
        ("/cart/add/5.html", "Add to cart"),
        ("/exit.html", "Log out"),
        ("/index.php?a=quit", "安全退出"),
        ("/session/destroy", "Leave"),
        ("/cart/clear", ""),
        ("/deleteAccount", "Delete account"),
        ("/unsubscribe", "Unsubscribe"),
        ("/goodbye", "Delete my account"),
        ("/s?id=lava&do=unwatch", ""),
        ("/shop?add-to-cart=7", ""),
        ("/cart/add/7", "Add to cart"),
        ("/go?x=7", "加入購物車"),
        ("/m.php?op=3&n=5", "Unsubscribe from this list"),
        ("/p?_wpnonce=0a1b2c", ""),
        ("/p?sesskey=Zk29dLq0pX", ""),
    ],
)
def test_links_that_act(path, anchor):
    assert judged(path, anchor)


@pytest.mark.parametrize(
    ("path", "anchor"),
    [
        ("/docs/15/sql-delete.html", "DELETE"),
        ("/wiki/Watch", "Watch"),
        ("/wiki/Edit_distance", "edit distance"),
        ("/docs/commands/delete", "Delete"),
        ("/help/delete-my-account", "Delete my account"),
        ("/docs/15/delete.html", "DELETE"),
        ("/article?id=8", "Star Wars review"),
        ("/tags/delete", "delete"),
        ("/s?id=delete", "Delete"),
        ("/watch?v=a1b2c3", "A film"),
        ("/blog/2024/05/how-to-delete-a-branch", "How to delete a branch"),
        ("/blog/2024/05/remove-stains", "Remove stains"),
        ("/list?pageToken=Zk29dLq0pX", "Next"),
        ("/commit?id=9f8e7d6c5b4a", "Fix the parser"),
        ("/wiki/%E5%88%A0%E9%99%A4", "删除"),
    ],
)
def test_pages_about_such_words(path, anchor):
    assert judged(path, anchor) is None
