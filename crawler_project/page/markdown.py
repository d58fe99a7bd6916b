"""Markdown that renders as the page reads. mdka writes it, from a tree that is tidied first."""

import re
from math import prod

import mdka
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page.document import Document
from crawler_project.page.flatten import UNSEEN, line_of, text_of
from crawler_project.page.sections import MARK
from crawler_project.page.slots import LAZY

MAX_REPEATED = 2_000_000  # characters, in the places that a page's cells span

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]+)")
_SOURCES = (*LAZY, "src", "srcset")
_STRUCTURE = "table,h1,h2,h3,h4,h5,h6"
_CONTAINERS = "ul,ol,li,blockquote,a,pre,b,strong,i,em,code,h1,h2,h3,h4,h5,h6"
_UNSAFE_IN_URL = re.compile(r"[()<>\s\\\"'`|\[\]]|&(?=#?\w+;)")
_SPACE = "\ufdd2"  # one that mdka does not trim
_STRESS, _BLANK = "(?:b|strong|i|em|s|del|strike)", r"(?:\s|&nbsp;)"
_MENDS = [
    (re.compile(r"<(/?)(?:tt|kbd|samp)\b"), r"<\1code"),
    # Two code spans side by side would read as one with backticks in it. Two words stay two.
    (re.compile(r"</code>(?<=\w</code>)(?=<code[^<>]*>\w)"), "</code> "),
    (re.compile("</code><code[^<>]*>"), ""),
    # Stars with a space on their inner side are only stars.
    (re.compile(rf"(<{_STRESS}(?: [^<>]*)?>)({_BLANK}+)"), r"\2\1"),
    (re.compile(rf"(?<!\s)(?<!&nbsp;)({_BLANK}++)(</{_STRESS}>)"), r"\2\1"),
]


def to_markdown(
    document: Document, tree: LexborHTMLParser, root: LexborNode, *, links: bool
) -> str:
    """This changes the tree."""
    for node in root.css("video,audio,object,embed,canvas,input,source,map"):
        node.remove(recursive=False)
    _open_layout(tree, root)
    for node in root.css("pre"):
        _tidy_code(tree, node)
    if links:
        _resolve_links(document, root)
    else:
        _drop_links(root)
    _tidy_inline(root)
    html = root.inner_html or ""
    for pattern, replacement in _MENDS:
        html = pattern.sub(replacement, html)
    markdown: str = mdka.html_to_markdown(html)
    return UNSEEN.sub("", markdown).replace(_SPACE, " ")


def _tidy_inline(root: LexborNode) -> None:
    for node in root.css("s,del,strike"):
        _simplify_struck(node)
    for node in root.css("b,strong,i,em,s,del,strike"):
        if not _can_be_stressed(node):
            node.unwrap(delete_empty=True)
    for node in root.css("[id],[style],[title]"):
        for name in {"id", "style", "title"} & node.attributes.keys():
            del node.attrs[name]
    for node in root.css("span,font,small,big,abbr,cite,var,u"):
        node.unwrap(delete_empty=True)


def _open_layout(tree: LexborHTMLParser, root: LexborNode) -> None:
    """What only lays out the page gives way to its blocks, and so does what holds a section."""
    opened = root.css("details,summary,[role=tab],center,noscript,fieldset,legend,hgroup")
    for table in root.css("table"):
        if _is_layout(table):
            opened += _parts_of(table)
        else:
            _tidy_table(tree, table)
    _drop_huge_spans(root)
    opened += [node for node in root.css(_CONTAINERS) if MARK in node.text()]
    for node in {node.mem_id: node for node in opened if node.mem_id != root.mem_id}.values():
        node.insert_before(tree.create_node("p"))
        node.insert_after(tree.create_node("p"))
        node.unwrap(delete_empty=True)


def _is_layout(table: LexborNode) -> bool:
    if len(table.css(_STRUCTURE)) > 1 or table.attrs.get("role") == "presentation":
        return True
    return len(table.css("td,th")) < 2 or bool(table.css_first("pre")) or MARK in table.text()


def _parts_of(table: LexborNode) -> list[LexborNode]:
    """The innermost come first."""
    rows = [row for part in table.iter() for row in part.iter() if row.tag == "tr"]
    return [*(cell for row in rows for cell in row.iter()), *rows, *table.iter(), table]


def _drop_huge_spans(root: LexborNode) -> None:
    """Each place repeats the cell, so a few tags could ask for any amount of text."""
    room = MAX_REPEATED
    for cell in root.css("[colspan],[rowspan]"):
        spans = {
            name: cell.attrs[name] or "" for name in ("colspan", "rowspan") if name in cell.attrs
        }
        places = prod(int(span[:9]) for span in spans.values() if span.isdecimal())
        cost = places * (len(cell.html or "") + 1)
        if cost <= room and len(spans.get("colspan", "")) <= 2:
            room -= cost
            continue
        for name in spans:
            del cell.attrs[name]


def _tidy_table(tree: LexborHTMLParser, table: LexborNode) -> None:
    """A Markdown table has no caption, and its only heading cells are its whole first row."""
    for caption in table.css("caption"):
        table.insert_before(_recast(tree, caption, "p"))
        caption.remove(recursive=False)
    for number, row in enumerate(table.css("tr")):
        _tidy_row(tree, row, is_first=number == 0)
    for code in table.css(":is(li,p):not(:last-child)>code,code:has(+br)"):
        if not code.next or code.next.tag == "br":
            code.insert_after(_SPACE)  # simple readers take a tag that touches a backtick for code
    for head in table.css("thead"):
        head.unwrap(delete_empty=True)


def _recast(tree: LexborHTMLParser, node: LexborNode, tag: str) -> LexborNode:
    new = tree.create_node(tag)
    for name in {"colspan", "rowspan"} & node.attributes.keys():
        new.attrs[name] = node.attrs[name]
    for child in node.iter(include_text=True):
        new.insert_child(child)
    return new


def _tidy_row(tree: LexborHTMLParser, row: LexborNode, *, is_first: bool) -> None:
    cells = list(row.iter())
    are_heads = all(cell.tag == "th" or not cell.text().strip() for cell in cells)
    is_in_the_head = row.parent is not None and row.parent.tag == "thead"
    wanted = "th" if is_first and (are_heads or is_in_the_head) else "td"
    for cell in cells:
        if cell.tag != wanted:
            cell.replace_with(_recast(tree, cell, wanted))


def _tidy_code(tree: LexborHTMLParser, pre: LexborNode) -> None:
    language = _language_of(pre)
    _end_lines(pre)
    code = tree.create_node("code")
    code.insert_child(pre.text().strip("\n"))
    if language:
        code.attrs["class"] = f"language-{language}"
    for child in list(pre.iter(include_text=True)):
        child.remove(recursive=False)
    pre.insert_child(code)


def _language_of(pre: LexborNode) -> str | None:
    around = [pre, pre.css_first("code"), pre.parent, pre.parent and pre.parent.parent]
    named = _LANGUAGE.search(" ".join(node.attrs.get("class") or "" for node in around if node))
    return named[1] if named and named[1] not in ("default", "none") else None


def _end_lines(pre: LexborNode) -> None:
    """This puts a newline wherever an element breaks the line."""
    for node in pre.css("div>br:last-child"):
        if node.next is None:  # the end of its line breaks it already
            node.remove(recursive=False)
    has_newlines = "\n" in pre.text().strip()
    for node in pre.css("br,div,p,li" if has_newlines else "br,div,p,li,.line,.code-line"):
        follows = node.next.text() if node.next and node.next.is_text_node else ""
        if node.tag == "br" or not (node.text().endswith("\n") or follows.startswith("\n")):
            node.insert_after("\n")


def _drop_links(root: LexborNode) -> None:
    for node in root.css("img"):
        node.replace_with(line_of(node.attrs.get("alt") or ""))
    for node in root.css("a"):
        node.unwrap(delete_empty=True)


def _simplify_struck(node: LexborNode) -> None:
    """Stress may be lost, but an old price that is no longer struck out reads as today's."""
    if _can_be_stressed(node) or MARK in node.text():
        return
    text = line_of(text_of(node))
    for child in list(node.iter(include_text=True)):
        child.remove(recursive=False)
    node.insert_child(text)
    node.insert_before(" ")
    node.insert_after(" ")


def _resolve_links(document: Document, root: LexborNode) -> None:
    for node in root.css("img"):
        if url := image_address(document, node):
            node.attrs["src"], node.attrs["alt"] = (
                _escaped(url),
                line_of(node.attrs.get("alt") or ""),
            )
        else:
            node.remove(recursive=False)
    for node in root.css("a"):
        reference = (node.attrs.get("href") or "").strip()
        url, fragment = document.resolve(reference), reference.partition("#")[2]
        if not (reference and url) or not (line_of(node.text()) or node.css_first("img")):
            node.unwrap(delete_empty=True)
        else:
            node.attrs["href"] = _escaped(
                f"{url}#{fragment}" if fragment and "#" not in url else url
            )


def image_address(document: Document, image: LexborNode) -> str | None:
    """A lazy image's `src` is only a placeholder."""
    given = ((image.attrs.get(name) or "").split() for name in _SOURCES)
    return next(filter(None, (document.resolve(words[0]) for words in given if words)), None)


def _escaped(url: str) -> str:
    return _UNSAFE_IN_URL.sub(lambda match: "".join(f"%{b:02X}" for b in match[0].encode()), url)


def _can_be_stressed(node: LexborNode) -> bool:
    """Markdown's stars do not work between a letter and punctuation, nor around blocks."""
    text = node.text()
    if not text.strip() or len(node.css("*")) > 1:
        return False
    before, after = (other.text() if other else "" for other in (node.prev, node.next))
    ends = (text[0], before[-1:]), (text[-1], after[:1])
    return all(inner.isalnum() or inner.isspace() or not outer.strip() for inner, outer in ends)
