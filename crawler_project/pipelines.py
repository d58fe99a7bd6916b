"""Item pipelines. A page's file is in place before its row commits, and its line comes last."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler_project.run.backends import Backend
from crawler_project.run.health import Health
from crawler_project.run.outbox import Outbox
from crawler_project.run.parts import Component


class _Pipeline(Component):
    def __init__(self, outbox: Outbox, backend: Backend, health: Health) -> None:
        self._outbox, self._backend, self._health = outbox, backend, health


class PageFilePipeline(_Pipeline):
    """Writes each page's body under `pages/`."""

    def process_item(self, item: Any) -> Any:
        if outcome := self._outbox.find(ItemAdapter(item)):
            with self._health:
                self._backend.write_body(outcome)
        return item


class JsonLinesPipeline(_Pipeline):
    """Commits each page to the store, and adds its line to pages.jsonl."""

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if outcome := self._outbox.find(adapter):
            if not self._outbox.save(outcome, adapter):
                raise DropItem("the page could not be stored", log_level="DEBUG")
            with self._health:
                self._backend.list_page(outcome)
        return item
