"""The tables of an HTML or Markdown document, each with the prose around it.

Only text that a browser shows is taken: no script, comment, attribute or hidden element.
"""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml.etree import ParserError
from markdown_it import MarkdownIt

from .extract import Extract
from .figures import is_number
from .grid import MAX_COLUMNS, Unreadable, check_size, one_line

#: Of the prose on each side of a table, the nearest paragraphs that fit are kept.
MAX_PROSE_CHARACTERS = 1_000
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\r?\n.*?\n\1\s*\n", re.DOTALL)
_UNSHOWN = {
    *("head", "title", "script", "style", "template", "noscript", "iframe", "object", "svg"),
    *("select", "textarea", "button", "nav", "dialog", "del", "s", "strike", "pre"),
}
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|(?<![\w-])(?:opacity|font-size|(?:max-)?height)\s*:\s*0(?:\.0*)?(?:[a-z]+|%)?\s*(?:[;!]|$)"
    r"|(?<![\w-])color\s*:\s*transparent|(?:left|text-indent)\s*:\s*-[0-9]{4}",
    re.IGNORECASE,
)
_TAKES_NO_ROOM = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# A newline in the source is only a space, so a line's end needs a mark of its own.
_LINE_BREAK = "\ue000"
# Style sheets that a page only links to are not read, and these are what they commonly hide.
_HIDING_NAMES = {".hidden", ".hide", ".d-none", ".invisible", ".sr-only", ".visually-hidden"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "li", "blockquote", "section", "td", "th", "figcaption", "dd", *_HEADINGS}

Element = Any


def read_markdown(content: bytes) -> list[Extract | Unreadable]:
    """Each table of a Markdown document, or why it is skipped. Raises Unreadable."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("not UTF-8 text; save it as UTF-8") from None
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = markdown.render(_FRONT_MATTER.sub("", text))
    return read_html(page.encode())


def read_html(content: bytes) -> list[Extract | Unreadable]:
    """Each table of an HTML page, or why it is skipped. Raises Unreadable."""
    declares = re.search(rb"(?i)<meta[^>]+charset", content[:4096])
    parser = lxml.html.HTMLParser(
        encoding=None if declares else "utf-8", remove_comments=True, remove_pis=True
    )
    try:
        page = lxml.html.document_fromstring(content, parser)
    except ParserError:
        raise Unreadable("it is empty") from None
    _keep_shown(page)
    parts = list(_parts(page))
    tables: list[Extract | Unreadable] = []
    for at, part in enumerate(parts):
        if part.tag != "table":
            continue
        try:
            caption = [_text(element) for element in part.iterfind("caption")]
            before = (*_prose_before(parts, at), *filter(None, caption))
            tables.append(Extract(_cells(part), before=before, after=_prose_after(parts, at)))
        except Unreadable as reason:
            tables.append(reason)
    if not tables:
        raise Unreadable("it has no table")
    return tables


def _hiding_rules(page: Element) -> dict[str, str]:
    """For each class or id that ends the selector of a rule that hides, that rule's style."""
    rules = dict.fromkeys(_HIDING_NAMES, "display: none")
    for sheet in page.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, style = rule.rpartition("{")
            if _HIDING_STYLE.search(style.strip()):
                names = re.findall(r"([.#][\w-]+)\s*(?:,|$)", selectors.strip())
                rules |= dict.fromkeys(names, style.strip())
    return rules


def _style(element: Element, rules: dict[str, str]) -> str:
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    styles = [element.get("style", ""), *(rules[name] for name in names if name in rules)]
    is_folded = element.tag == "details" and element.get("open") is None
    if is_folded or element.tag in _UNSHOWN or element.get("hidden") is not None:
        styles.append("display: none")
    return ";".join(styles)


def _keep_shown(page: Element) -> None:
    rules = _hiding_rules(page)
    # Innermost first, so that an element is still in the page when its turn comes.
    for element in reversed(list(page.iterdescendants())):
        style = _style(element, rules)
        if not _HIDING_STYLE.search(style):
            _mark_up(element)
        elif element.tag in ("td", "th") and not _TAKES_NO_ROOM.search(style):
            # An invisible cell still keeps its neighbours in their columns.
            element.text = ""
            del element[:]
        else:
            element.drop_tree()


def _mark_up(element: Element) -> None:
    """Keep apart what only markup separates."""
    if element.tag == "sup":
        # Run into its figure, a footnote's mark would be another digit.
        mark = element.text_content().strip().strip("[]()")
        element.clear(keep_tail=True)
        element.text = f"[{mark}]" if re.fullmatch(r"[0-9]{1,2}|[a-z]", mark) else ""
    elif element.tag == "br" or element.tag in _BLOCKS:
        element.tail = _LINE_BREAK + (element.tail or "")


def _text(element: Element) -> str:
    lines = [" ".join(line.split()) for line in element.text_content().split(_LINE_BREAK)]
    return one_line("\n".join(filter(None, lines))).replace("\\|", "|")


def _parts(element: Element) -> Iterator[Element]:
    """The tables and the paragraphs, in order. A table that holds tables is only their frame."""
    for child in element:
        if child.tag == "table" and child.find(".//table") is None:
            yield child
        elif next(child.iterdescendants("table", *_BLOCKS), None) is not None:
            yield from _parts(child)
        elif child.tag in _BLOCKS and _text(child):
            yield child


def _prose_before(parts: list[Element], table: int) -> list[str]:
    """Back to the nearest heading. Between two tables, only the last paragraph is the second's."""
    texts: list[str] = []
    room = MAX_PROSE_CHARACTERS
    for at in range(table - 1, -1, -1):
        if parts[at].tag == "table":
            return texts[-1:]
        text = _text(parts[at])
        room -= len(text)
        if room < 0:
            break
        texts.insert(0, text)
        if parts[at].tag in _HEADINGS:
            break
    return texts


def _prose_after(parts: list[Element], table: int) -> tuple[str, ...]:
    """Up to the next heading, but for the paragraph that introduces the next table."""
    texts: list[str] = []
    room = MAX_PROSE_CHARACTERS
    for at in range(table + 1, len(parts)):
        if parts[at].tag == "table":
            return tuple(texts[:-1])
        text = _text(parts[at])
        room -= len(text)
        if room < 0 or parts[at].tag in _HEADINGS:
            break
        texts.append(text)
    return tuple(texts)


def _span(cell: Element, name: str, most: int) -> int:
    given = cell.get(name, "").strip()
    return min(max(int(given), 1), most) if re.fullmatch("[0-9]{1,9}", given) else 1


def _cells(table: Element) -> list[list[str]]:
    """A table's texts, with each cell that spans rows or columns laid over them."""
    rows = sorted(table.iter("tr"), key=lambda row: row.getparent().tag == "tfoot")
    grid: list[dict[int, str]] = [{} for _ in rows]
    width = 0
    for number, row in enumerate(rows):
        cells = row.xpath("td|th")
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            across = _span(cell, "colspan", MAX_COLUMNS)
            down = _span(cell, "rowspan", len(rows) - number)
            width = max(width, column + across)
            check_size(len(rows), width)
            texts = _spread(_text(cell), across, is_first=column == 0, is_heading=cell.tag == "th")
            for at, text in enumerate(texts, column):
                is_label = at == 0 or (
                    cell.tag == "td" and cell is not cells[-1] and _is_year(text)
                )
                lowered = _lower(text, down, is_label=is_label, is_heading=cell.tag == "th")
                for row_at, own in enumerate(lowered, number):
                    grid[row_at][at] = own
            column += across
    return [[row.get(at, "") for at in range(width)] for row in grid]


def _is_year(text: str) -> bool:
    return re.fullmatch("(?:19|20)[0-9]{2}", text) is not None


def _lower(text: str, down: int, *, is_label: bool, is_heading: bool) -> list[str]:
    """A label holds for each row that it spans. A figure may be theirs together, and says so."""
    if down == 1 or is_label or not is_number(text):
        return [text] * down
    first = text if is_heading else f"{text} (across {down} rows)"
    return [first, *[""] * (down - 1)]


def _spread(text: str, across: int, *, is_first: bool, is_heading: bool) -> list[str]:
    """A label keeps to the left and a figure to the right, and a heading covers all its columns."""
    empty = [""] * (across - 1)
    if is_first:
        return [text, *empty]
    if is_number(text) and not is_heading and not _is_year(text):
        return [*empty, text]
    return [text] * across
