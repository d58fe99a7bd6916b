"""Item pipelines. A page's file is in place before its row commits, and its line comes last."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler_project.run.component import Component


class PageFilePipeline(Component):
    """Writes each page's body under `pages/`."""

    def process_item(self, item: Any) -> Any:
        reading = self.session.reader.pending_for(ItemAdapter(item))
        if reading and not self.session.store.db.shared:
            with self.session.guarded():
                self.session.folder.write_page(reading.visit.record.file, reading.visit.body)
        return item


class JsonLinesPipeline(Component):
    """Commits each page to the store, and adds its line to pages.jsonl."""

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if reading := self.session.reader.pending_for(adapter):
            page = self.session.reader.save(reading, adapter)
            if page is None:
                raise DropItem("the page could not be stored", log_level="DEBUG")
            # A revisited page has a line already. The file is written anew when the run ends.
            if not (self.session.store.db.shared or reading.is_revisit):
                with self.session.guarded():
                    self.session.folder.append_line(page.metadata())
        return item
