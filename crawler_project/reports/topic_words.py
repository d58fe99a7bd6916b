"""Says in plain words why a topic crawl kept a page, dropped it or has not fetched it."""

from crawler_project.messages import _
from crawler_project.model import StoredPage
from crawler_project.store.queries import Standing
from crawler_project.store.store import Store


def in_plain_words(store: Store, standing: Standing, page: StoredPage | None) -> list[str]:
    if store.notes.order_name != "topic":
        return []
    topic = store.notes.identity.get("topic")
    said: list[str] = [
        _("The topic is “{topic}”.", topic=topic)
        if topic
        else _("The topic is that of the examples.")
    ]
    if page:
        return said + _of_a_page(store, page)
    if standing == Standing.QUEUED:
        said.append(
            _("This page has not been fetched yet, since other links looked more promising.")
        )
        said.append(_("A larger budget may reach it, and resume --examples fetches it at once."))
    return said


def _of_a_page(store: Store, page: StoredPage) -> list[str]:
    mark = store.ratings.marks().get(page.id)
    if mark is not None:
        return [
            _("This page is kept because you marked it as on topic, or gave it as an example.")
            if mark
            else _("This page was dropped because you marked it as off topic."),
            _("mark --forget takes that back."),
        ]
    relevance, bar = page.relevance or 0, store.notes.min_relevance
    figures = {"chance": f"{relevance:.0%}", "bar": f"{bar:.0%}"}
    if page.is_listed:
        return [
            _(
                "This page is kept: it is {chance} likely to be on topic, and {bar} is enough.",
                **figures,
            ),
            _("If that is wrong, mark it with --irrelevant, and pages like it will sink too."),
        ]
    if relevance >= bar:
        return [
            _(
                "This page is {chance} likely to be on topic so far, and is not settled yet.",
                **figures,
            )
        ]
    return [
        _(
            "This page was dropped: it is {chance} likely to be on topic, and needs {bar}.",
            **figures,
        ),
        _("To keep it, mark it with --relevant, or lower --min-relevance. Neither needs a fetch."),
    ]
