from pathlib import Path

from crawler_project.exports.source import Source, whole_file
from crawler_project.page.metadata import Metadata, read_metadata
from crawler_project.page.plain_text import json_line
from crawler_project.store.documents import find_copies


def export(source: Source, path: Path) -> int:
    copies, count = find_copies(source.store, source.folder.whole_body, source.selectors), 0
    with whole_file(path) as file:
        for page in source.pages():
            document, own = source.document(page), source.metadata(page)
            article = source.article(page, markdown=True)
            line = {
                "text": article and article.text,
                "markdown": article and article.markdown,
                **vars(read_metadata(document) if document else Metadata()),
                "duplicate_of": copies.get(page.id),
            }
            if "text" in own:  # a spider's
                line["main_text"] = line.pop("text")
            own["title"] = own["title"] or (article.title if article else "")
            others = {name: value for name, value in line.items() if name not in own}
            file.write(json_line(own | others))
            count += 1
    return count
