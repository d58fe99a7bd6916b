import re
import sys
from argparse import ArgumentParser, Namespace
from itertools import pairwise
from typing import TYPE_CHECKING

from crawler_project.commands.base import SearchCommand
from crawler_project.errors import UsageError
from crawler_project.page.plain_text import terminal_text
from crawler_project.store.finding import crawls_in
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import encodable, plural, print_json, say, shows_styles

if TYPE_CHECKING:
    from crawler_project.search.engine import Hit
    from crawler_project.search.snippets import Marked


class Command(SearchCommand):
    usage = "OUT QUERY [--model NAME] [--limit N] [--page N] [--json]"
    summary = "Search a crawl, in Chinese or English"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "query", metavar="QUERY", nargs="*", help='words, "a phrase", -word and site:host'
        )
        parse = parser.parse_known_args
        parser.parse_known_args = lambda args: parse(_shielded(args))  # type: ignore[method-assign, assignment]
        parser.add_argument(
            "--limit", "-n", type=int, default=10, metavar="N", help="hits to show (10)"
        )
        parser.add_argument("--page", type=int, default=1, metavar="N", help="which of them (1)")
        parser.add_argument("--json", action="store_true", help="print one hit a line, as JSON")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        opts.query += [word for word in args if not word.startswith("-")]
        super().process_options([word for word in args if word.startswith("-")], opts)

    def execute(self, options: Namespace) -> None:
        from crawler_project.search.engine import check_paging
        from crawler_project.search.query import parse_query

        if not crawls_in(options.out):
            Folder(options.out).read().close()  # which says what is wrong with the folder
        query = _query_from([word.strip() for word in options.query])
        parse_query(query)  # a bad request is refused before any indexing
        check_paging(options.limit, options.page)
        engine = self.open_engine(options)
        results = engine.search(query, options.limit, options.page)
        for note in results.notes:
            say(note, sys.stderr if options.json else sys.stdout)
        if options.json:
            for hit in results.hits:
                print_json(hit.as_json())
            return
        for rank, hit in enumerate(results.hits, 1 + (options.page - 1) * options.limit):
            _show_hit(rank, hit, names_its_crawl=len(engine.crawls) > 1)
        shown = f"; {len(results.hits)} shown" if results.total > len(results.hits) else ""
        if results.total and not results.hits:
            shown = f", so the last --page is {-(-results.total // options.limit)}"
        say(f"{plural(results.total, 'page')} found{shown}.")


def _query_from(words: list[str]) -> str:
    for flag, value in pairwise(words):
        if re.fullmatch("-[a-z]", flag) and value.isdigit():
            raise UsageError(f"There is no flag {flag}. To search for it, quote the whole query.")
    return " ".join(words)


def _shielded(words: list[str]) -> list[str]:
    """A space keeps -sqlite in the query, which would otherwise be read as -s qlite.

    All that follows -- is the query's.
    """
    end = words.index("--") if "--" in words else len(words)
    before = [word if _is_a_flag(word) else _as_text(word) for word in words[:end]]
    return [*before, *map(_as_text, words[end + 1 :])]


def _is_a_flag(word: str) -> bool:
    return word in ("-s", "-n", "-h") or bool(re.match(r"--|-n\d+$|-s\w+=", word))


def _as_text(word: str) -> str:
    return f" {word}" if word.startswith("-") else word


def _show_hit(rank: int, hit: "Hit", *, names_its_crawl: bool) -> None:
    _show(f"{rank:>2}. ", hit.marked_title)
    place = [hit.crawl] if names_its_crawl else []
    if hit.section not in hit.title:
        place.append(hit.section)
    if place:
        say(f"    {' › '.join(place)}")
    say(f"    {hit.link}")
    _show("    ", hit.marked_snippet)
    for passage in hit.more:
        say(f"      › {passage.section or hit.title}  {passage.link}")
    say("")


def _show(lead: str, marked: "Marked") -> None:
    if shows_styles():
        parts = ((terminal_text(text), is_match) for text, is_match in marked.parts())
        line = "".join(f"\x1b[1m{text}\x1b[0m" if bold else text for text, bold in parts)
        print(encodable(lead + line, sys.stdout))
    else:
        say(lead + marked.text)
