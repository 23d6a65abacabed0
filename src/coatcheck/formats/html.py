"""HTML pages, and the HTML inside Markdown or made from DOCX."""

import re
from itertools import accumulate
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from coatcheck.errors import InputError
from coatcheck.formats import grid
from coatcheck.formats.cleaning import BREAK, clean, inline_code
from coatcheck.formats.document import Block, Document, Kind, Metadata
from coatcheck.formats.text import decoded
from coatcheck.settings.knowledge import KnowledgeSettings

_UNSEEN = frozenset(
    "-comment head script style template noscript svg iframe canvas select".split()
)
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hr legend main nav p section summary tbody td tfoot th thead tr".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_MENU_ROLES = frozenset({"navigation", "contentinfo", "search"})
_MENU_NAMES = frozenset(
    "nav navbar navigation breadcrumb breadcrumbs footer site-footer page-footer".split()
)
_ANCHOR_SIGNS = frozenset({"¶", "#", "§", "🔗"})
_LINK = "\ufdd3"
_LINK_BAR = re.compile(
    rf"(?:[^{_LINK}.]{{0,30}}:)?\s?{_LINK}(?:\s?[|>»›·•]\s?{_LINK})+(?:\s?[|>»›·•][^.]{{0,40}})?"
)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-([\w+#]+)")
_META_NAMES = re.compile(
    r"description|keywords|author|date|category|version|(?:og|article|dc|dcterms)[:.][\w:]{1,30}"
)
_CONTAINER = re.compile(
    r"<(/?)(?:div|ul|ol|dl|blockquote|section|article|table|span|font|b|i|em|strong)[\s>]",
    re.I,
)
_DEEPEST = 2000


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    data = path.read_bytes()
    _refuse_deep(data.decode("latin-1"))
    try:
        text = decoded(data, None)
    except InputError:  # the page may name its own encoding
        text = decoded(
            LexborHTMLParser(data, encoding=True).raw_html, settings.encoding
        )
    page = LexborHTMLParser(text)
    blocks, metadata = _Walker(is_page=True).blocks_of(page.body), _head(page)
    if isinstance(title := metadata.get("title"), str) and not any(
        block.level == 1 for block in blocks
    ):
        blocks.insert(0, Block("heading", title, level=0))
    return Document(source, blocks, metadata, text)


def fragment(html: str) -> list[Block]:
    _refuse_deep(html)
    return _Walker(is_page=False).blocks_of(LexborHTMLParser(f"<body>{html}").body)


def _refuse_deep(html: str) -> None:
    """The parser's time grows with the square of the depth."""
    if html.count("<") > _DEEPEST:
        depths = accumulate(
            -1 if closing else 1 for closing in _CONTAINER.findall(html)
        )
        if max(depths, default=0) > _DEEPEST:
            raise RecursionError


def _head(page: LexborHTMLParser) -> Metadata:
    title, canonical = (
        page.css_first("head title"),
        page.css_first("link[rel=canonical]"),
    )
    found = {
        "title": title.text() if title else "",
        "lang": page.root.attributes.get("lang") if page.root else "",
        "url": canonical.attributes.get("href") if canonical else "",
    }
    for meta in page.css("meta[content]")[:100]:
        name = (
            meta.attributes.get("name") or meta.attributes.get("property") or ""
        ).lower()
        if _META_NAMES.fullmatch(name):
            found[name] = meta.attributes["content"]
    return {
        name: clean(value)
        for name, value in found.items()
        if value and value.strip() and len(value) < 2000
    }


def _span(node: LexborNode, name: str) -> int:
    given = (node.attributes.get(name) or "").strip()
    return min(int(given) or 1000, 1000) if given.isdecimal() and len(given) < 9 else 1


class _Walker:
    def __init__(self, *, is_page: bool) -> None:
        self._is_page = is_page
        self._blocks: list[Block] = []
        self._parts: list[str] = []
        self._links: list[
            tuple[int, int, bool]
        ] = []  # stretches of parts, and whether they lead within the page
        self._marker, self._depth, self._in_menu = "", 0, False

    def blocks_of(self, node: LexborNode | None) -> list[Block]:
        if node is not None:
            self._children(node)
        self._flush()
        return self._blocks

    def _children(self, parent: LexborNode) -> None:
        node = parent.first_child
        while node is not None:
            tag = node.tag or ""
            if tag == "-text":
                self._parts.append(node.text_content or "")
            elif tag not in _UNSEEN:
                self._element(node, tag)
            node = node.next

    def _element(self, node: LexborNode, tag: str) -> None:
        if (
            self._is_page
            and not self._in_menu
            and (tag in _BLOCKS or tag in ("ul", "ol"))
            and _is_menu(node, tag)
        ):
            self._menu(node, tag)
        elif tag in _BLOCKS:
            self._flush()
            self._children(node)
            self._flush()
        elif tag == "a":
            self._link(node)
        elif tag in ("code", "kbd", "samp", "tt") and not node.css_first("br, pre"):
            self._parts.append(inline_code(re.sub(r"\n\s*", " ", node.text())))
        elif tag == "code" and not node.css_first(
            "pre"
        ):  # older pages write a code block this way
            self._code(node, lines_by_br=True)
        elif tag == "br":
            self._parts.append(BREAK)
        elif tag == "img":
            alt = node.attributes.get("alt") or ""
            self._parts.append(
                f" {alt} " if not self._is_page or " " in alt.strip() else ""
            )  # one word names an icon
        elif tag in _HEADINGS:
            self._flush()
            if text := self._line(node):
                self._add(Block("heading", text, level=_HEADINGS[tag]))
        elif tag in ("ul", "ol"):
            self._list(node, tag)
        elif tag == "pre":
            self._code(node)
        elif tag == "table":
            self._table(node)
        else:
            self._children(node)

    def _menu(self, node: LexborNode, tag: str) -> None:
        self._flush()
        self._in_menu = True
        self._element(node, tag)
        self._in_menu = False

    def _link(self, node: LexborNode) -> None:
        target, parts, start = (
            node.attributes.get("href"),
            self._parts,
            len(self._parts),
        )
        if target and "#" in target and node.text().strip() in _ANCHOR_SIGNS:
            return
        self._children(node)
        if target and parts is self._parts and start < len(parts):
            self._links.append((start, len(parts), target.startswith("#")))

    def _list(self, node: LexborNode, tag: str) -> None:
        self._flush()
        start = node.attributes.get("start") or ""
        number = int(start) if start.isdecimal() and len(start) < 9 else 1
        self._depth += 1
        for child in node.iter(include_text=True):
            if child.tag == "li":
                self._flush()
                self._marker = "  " * (self._depth - 1) + (
                    f"{number}. " if tag == "ol" else "- "
                )
                self._children(child)
                self._flush()
                self._marker, number = "", number + 1
            elif child.tag == "-text":
                self._parts.append(child.text_content or "")
            elif child.tag not in _UNSEEN:
                self._element(child, child.tag or "")
        self._flush()
        self._depth -= 1

    def _code(self, node: LexborNode, *, lines_by_br: bool = False) -> None:
        self._flush()
        for line_break in node.css("br"):
            line_break.replace_with(BREAK)
        code = node.text()
        if lines_by_br:
            code = BREAK.join(
                re.sub("[ \t\n]+", " ", line).strip(" ") for line in code.split(BREAK)
            )
        holders = (
            node.css_first("code"),
            node,
            node.parent,
            node.parent.parent if node.parent else None,
        )
        language = _LANGUAGE.search(
            " ".join(each.attributes.get("class") or "" for each in holders if each)
        )
        if (code := code.replace(BREAK, "\n").removesuffix("\n")).strip():
            self._add(Block("code", code, language=language[1] if language else ""))

    def _table(self, node: LexborNode) -> None:
        self._flush()
        rows = [row for part in node.iter() for row in part.iter() if row.tag == "tr"]
        cell_nodes = [
            [cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows
        ]
        has_header = any(cell.tag == "th" for row in cell_nodes for cell in row)
        if not has_header and (
            node.css_first("h1, h2, h3, td table")
            or node.attributes.get("role") == "presentation"
        ):
            self._children(node)  # it only lays the page out
            return
        for caption in (child for child in node.iter() if child.tag == "caption"):
            self._element(caption, "caption")
        cells, code, taken_until = [], [], dict[int, int]()
        for number, (row, row_cells) in enumerate(zip(rows, cell_nodes, strict=True)):
            column, in_head = 0, row.parent is not None and row.parent.tag == "thead"
            for cell in row_cells:
                while taken_until.get(column, 0) > number:
                    column += 1
                inner = _Walker(is_page=False).blocks_of(cell)
                code += [
                    block
                    for block in inner
                    if block.kind == "code" and "\n" in block.text
                ]
                text = " ".join(
                    grid.as_line(block)
                    for block in inner
                    if block.kind != "code" or "\n" not in block.text
                )
                height, width = _span(cell, "rowspan"), _span(cell, "colspan")
                cells.append(
                    grid.Cell(
                        number, column, text, height, width, in_head or cell.tag == "th"
                    )
                )
                taken_until.update(
                    dict.fromkeys(range(column, column + width), number + height)
                )
                column += width
                if column * (number + 1) > grid.MAX_SLOTS:
                    raise grid.too_large()
        for block in (*grid.from_cells(cells), *code):
            self._add(block)

    def _line(self, node: LexborNode) -> str:
        return " ".join(map(grid.as_line, _Walker(is_page=False).blocks_of(node)))

    def _flush(self) -> None:
        if not self._parts:
            return
        parts, links, self._parts, self._links = self._parts, self._links, [], []
        if not (text := clean("".join(parts), markdown=not self._is_page)):
            return
        is_link = is_menu = False
        if self._is_page and links:
            for start, end, _ in links:
                parts[start:end] = [_LINK, *[""] * (end - start - 1)]
            shape = clean("".join(parts))
            is_link = not shape.strip(f"{_LINK} \n")
            is_menu = (
                is_link and all(within for *_, within in links)
            ) or _LINK_BAR.fullmatch(shape) is not None
        kind: Kind = "item" if self._marker else "text"
        self._add(
            Block(
                kind,
                self._marker + text,
                is_link=is_link,
                dropped="menu" if is_menu else "",
            )
        )
        self._marker = " " * len(self._marker)

    def _add(self, block: Block) -> None:
        self._blocks.append(block._replace(dropped="menu") if self._in_menu else block)


def _is_menu(node: LexborNode, tag: str) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('id')} {attributes.get('class')}".lower().split()
    if not (
        tag in ("nav", "footer")
        or attributes.get("role") in _MENU_ROLES
        or _MENU_NAMES.intersection(names)
    ):
        return False
    parent = node.parent if tag == "footer" else None
    while parent is not None:  # an article's own footer holds its notes
        if parent.tag in ("article", "blockquote", "figure"):
            return False
        parent = parent.parent
    return node.css_first("main, article, h1") is None
