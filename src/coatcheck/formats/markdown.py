"""Markdown and MDX."""

import html as entities
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyromark

from coatcheck.formats import front_matter, grid, html
from coatcheck.formats.cleaning import BREAK, clean, inline_code
from coatcheck.formats.document import Block, Document
from coatcheck.formats.site_syntax import is_mdx, without_site_syntax
from coatcheck.formats.text import decoded
from coatcheck.settings.knowledge import KnowledgeSettings

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
)
_INLINE = frozenset({"Emphasis", "Strong", "Link", "Image"})
_HEADING_ID = re.compile(r"\{:? ?[#.][\w-][^{}]{0,200}\}$")
_TAG_NAME = re.compile(r"</?([\w-]*)")
_ALT = re.compile(r"""\balt=(?:"([^"]*)"|'([^']*)')""")
_SILENT_TAGS = frozenset(
    "a abbr b big button center cite code del dfn em font i ins kbd label mark q s samp small source span strong sub "
    "sup tt u var video wbr".split()
)
_BREAKING_TAGS = frozenset(
    "br blockquote dd details div dl dt figure h1 h2 h3 h4 h5 h6 hr li ol p pre summary table tbody td th tr ul".split()
)
_DEEPEST_INDENT = 8


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    return parse(decoded(path.read_bytes(), settings.encoding), source)


def parse(text: str, source: str, given: Mapping[str, str] | None = None) -> Document:
    metadata, body = front_matter.split(text)
    metadata.update(given or {})
    mdx = is_mdx(source, body)
    blocks = _Builder(mdx).blocks_of(without_site_syntax(body, metadata, mdx=mdx))
    first = next((block for block in blocks if block.kind == "heading"), None)
    if isinstance(title := metadata.get("title"), str) and not (
        first and first.text.casefold() == title.casefold()
    ):
        blocks.insert(0, Block("heading", title, level=0))
    return Document(source, blocks, metadata, text)


class _Builder:
    def __init__(self, mdx: bool) -> None:
        self._mdx = mdx
        self._blocks: list[Block] = []
        self._parts: list[str] = []
        self._numbers: list[int | None] = []  # the next number of each open list
        self._marker = ""
        self._rows: list[list[str]] = []
        self._open_table: list[
            str
        ] = []  # an HTML table that goes on after a blank line

    def blocks_of(self, markdown: str) -> list[Block]:
        events: Iterator[Any] = iter(_PARSER.events(markdown))
        add = self._parts.append
        for event in events:
            if type(event) is str:
                add(" " if event == "SoftBreak" else BREAK)
                continue
            ((name, value),) = event.items()
            if name == "Text":
                add(value)
            elif name == "Start" or name == "End":
                tag, detail = (
                    (value, None) if type(value) is str else next(iter(value.items()))
                )
                if tag in _INLINE:
                    continue
                if name == "Start":
                    self._start(tag, detail, events)
                else:
                    self._end(tag, detail)
            elif name == "Code":
                add(inline_code(value))
            elif name == "InlineHtml":
                add(_inline_html(value))
            elif name == "FootnoteReference":
                add(f"[{value}]")
            elif name == "TaskListMarker":
                add("[x] " if value else "[ ] ")
        self._flush()
        return self._blocks + (
            html.fragment("".join(self._open_table)) if self._open_table else []
        )

    def _start(self, tag: str, detail: Any, events: Iterator[Any]) -> None:
        self._flush()
        if tag == "Item":
            number, indent = (
                self._numbers[-1],
                "  " * min(len(self._numbers) - 1, _DEEPEST_INDENT),
            )
            self._marker = f"{indent}- " if number is None else f"{indent}{number}. "
            self._numbers[-1] = None if number is None else number + 1
        elif tag == "List":
            self._numbers.append(detail)
        elif tag in ("TableHead", "TableRow"):
            self._rows.append([])
        elif tag == "CodeBlock":
            self._code(_content(events), detail)
        elif tag == "HtmlBlock":
            self._html(_content(events))
        elif tag == "FootnoteDefinition":
            self._marker = f"[{detail}] "

    def _end(self, tag: str, detail: Any) -> None:
        if tag == "TableCell":
            self._rows[-1].append(self._take().replace("\n", " "))
        elif tag == "Heading":
            if text := _HEADING_ID.sub("", self._take().replace("\n", " ")).strip():
                self._add(Block("heading", text, level=int(detail[1])))
        elif tag == "Table":
            self._blocks += grid.table(self._rows[0], self._rows[1:])
            self._rows = []
        else:
            self._flush()
            if tag == "List":
                self._numbers.pop()
            elif tag in ("Item", "FootnoteDefinition"):
                self._marker = ""

    def _code(self, code: str, kind: Any) -> None:
        info = "" if kind == "Indented" else kind["Fenced"]
        if (
            kind == "Indented" and self._mdx
        ):  # MDX has no indented code: these are a component's children
            self._blocks += _Builder(mdx=True).blocks_of(code)
        elif code.strip():
            language = re.search(r"^[\s{.]*([\w+#-]{1,30})", info)
            self._add(
                Block(
                    "code",
                    code.removesuffix("\n"),
                    language=language[1].lower() if language else "",
                )
            )

    def _html(self, markup: str) -> None:
        lower = markup.lower()
        if lower.count("<table") > lower.count("</table") or (
            self._open_table and "</table" not in lower
        ):
            self._open_table.append(markup)
        else:
            self._blocks += html.fragment("".join([*self._open_table, markup]))
            self._open_table.clear()

    def _take(self) -> str:
        text = clean("".join(self._parts), markdown=True)
        self._parts.clear()
        return text

    def _flush(self) -> None:
        if self._parts and (text := self._take()):
            self._add(Block("item" if self._marker else "text", self._marker + text))
            self._marker = " " * len(self._marker)

    def _add(self, block: Block) -> None:
        if self._open_table:
            tag = {"code": "pre", "heading": f"h{block.level}"}.get(block.kind, "p")
            self._open_table.append(f"<{tag}>{entities.escape(block.text)}</{tag}>")
        else:
            self._blocks.append(block)


def _content(events: Iterator[Any]) -> str:
    parts: list[str] = []
    while "End" not in (event := next(events)):
        parts += event.values()
    return "".join(parts)


def _inline_html(tag: str) -> str:
    """What only looks like a tag, as in `List<String>` or `<your-bucket>`, is prose."""
    name = match[1].lower() if (match := _TAG_NAME.match(tag)) else ""
    if not name or name in _SILENT_TAGS:
        return (
            tag if tag in ("<S>", "<U>", "<A>", "<B>", "<I>") else ""
        )  # type parameters
    if name == "img":
        return (
            entities.unescape(alt[1] or alt[2] or "")
            if (alt := _ALT.search(tag))
            else ""
        )
    return BREAK if name in _BREAKING_TAGS else tag
