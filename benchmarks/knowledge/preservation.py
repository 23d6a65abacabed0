"""Does the content survive? The truth comes from markdown-it, a parser that the product does not use."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from benchmarks.knowledge.peers import SIZE, SPLITTERS, markdown_in
from benchmarks.report import table
from coatcheck import Gate, Settings
from coatcheck.gate.tokens import TOKEN
from coatcheck.knowledge.prepare import prepare, prepare_unmasked

_PARSER = MarkdownIt("commonmark").enable("table")
_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---\n", re.DOTALL)
_SYNTAX = re.compile(
    r"^\s*(?::::|///|import .* from )|\{\{[<%]|\{/?\*|\{ ?#[\w-]+ ?\}|</?(?:Tabs|TabItem|Note|Intro)\b", re.M
)
_CODE = re.compile(r"(?ms)^\s*(`{3,}).*?^\s*\1|`[^`\n]+`")
_MEASURES = {
    "code blocks altered": "code",
    "code blocks cut that fit": "fitting",
    "rows without their header": "rows",
    "files with front matter in the text": "front",
    "files with site syntax in the text": "files",
    "paragraphs with words lost": "paragraphs",
}


def faults(markdown: str, chunks: list[str]) -> Iterator[tuple[str, bool]]:
    """Each thing checked, and whether it went wrong."""
    if front := _FRONT_MATTER.match(markdown):
        first_line = front[1].strip().split("\n")[0]
        yield "front", any(first_line in chunk for chunk in chunks)
        markdown = markdown[front.end() :]
    yield "files", any(_SYNTAX.search(_CODE.sub("", chunk)) for chunk in chunks)
    tokens = _PARSER.parse(markdown)
    yield from _code_faults(tokens, markdown.split("\n"), chunks)
    yield from _row_faults(tokens, chunks)
    yield from _paragraph_faults(tokens, "\n".join(chunks))


def _code_faults(tokens: list[Token], source: list[str], chunks: list[str]) -> Iterator[tuple[str, bool]]:
    lines = set("\n".join(chunks).split("\n"))
    squeezed = ["".join(chunk.split()) for chunk in chunks]
    for token in tokens:
        if token.type != "fence" or not token.content.strip():
            continue
        code = token.content.rstrip("\n")
        indent = re.match(r"[ >]*", source[token.map[0]])[0]
        fitting = [line for line in code.split("\n") if line.strip() and len(line) <= SIZE - 20]
        yield "code", not all(line in lines or indent + line in lines for line in fitting)
        if len(code) + len(token.info) + 8 <= SIZE:
            yield "fitting", not any("".join(code.split()) in chunk for chunk in squeezed)


def _row_faults(tokens: list[Token], chunks: list[str]) -> Iterator[tuple[str, bool]]:
    chunk_words = [set(_words(chunk)) for chunk in chunks]
    for header, *rows in _tables(tokens):
        for row in filter(any, rows):
            names = [name for name, cell in zip(header, row, strict=True) if cell]
            needed = set(_words(" ".join(names)))
            own = set(_words(" ".join(row)))
            holders = [each for each in chunk_words if own <= each] or [each for each in chunk_words if own & each]
            yield "rows", not any(needed <= each for each in holders)


def _tables(tokens: list[Token]) -> list[list[list[str]]]:
    tables = []
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append([])
        elif token.type in ("th_open", "td_open"):
            tables[-1][-1].append(_prose(following))
    return tables


def _paragraph_faults(tokens: list[Token], whole: str) -> Iterator[tuple[str, bool]]:
    words = set(_words(whole))
    for token, inline in pairwise(tokens):
        if token.type == "paragraph_open" and not _SYNTAX.search(inline.content):
            yield "paragraphs", not all(word in words or word in whole for word in _words(_prose(inline)))


def _prose(inline: Token) -> str:
    return " ".join(child.content for child in inline.children or () if child.type in ("text", "code_inline")).strip()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))


def show(data: Path, scratch: Path) -> None:
    folder = data / "devdocs/docs"
    columns = []
    for split in SPLITTERS.values():
        chunks = split(folder)
        counts = Counter(each for source, text in markdown_in(folder).items() for each in faults(text, chunks[source]))
        columns.append([f"{counts[key, True]:,}" for key in _MEASURES.values()])
    names = [f"{name} (of {counts[key, True] + counts[key, False]:,})" for name, key in _MEASURES.items()]
    table(["devdocs", *SPLITTERS], [list(row) for row in zip(names, *columns, strict=True)])
    _show_masked_code(folder, scratch)
    _show_site(data / "htmlsite/docs")


def _show_masked_code(folder: Path, scratch: Path) -> None:
    """With the gate on, each line of code must be a line of a source file, a token standing for anything."""
    prepared = prepare(folder, Gate(Settings(home=scratch / "masked")), jobs=None)
    sources = "\n".join(markdown_in(folder).values())
    known = {line.strip("> \t") for line in sources.split("\n")}
    code = [block.text for chunk in prepared.chunks for block in chunk.blocks if block.kind == "code"]
    lines = {line.strip("> \t") for block in code for line in block.split("\n")[1:-1]}
    altered = [line for line in lines - known if not all(part.strip('"') in sources for part in TOKEN.split(line))]
    with_tokens = sum(bool(TOKEN.search(chunk.text)) for chunk in prepared.chunks)
    table(
        ["devdocs, masked", "lines of code altered, tokens aside", "chunks with a token"],
        [["Coatcheck", f"{len(altered)} of {len(lines):,}", f"{with_tokens:,} of {len(prepared.chunks):,}"]],
    )


def _show_site(folder: Path) -> None:
    chunks = prepare_unmasked(folder).chunks
    kept = []
    for path in sorted(folder.rglob("*.html")):
        source = path.relative_to(folder).as_posix()
        own = [each for each in chunks if source in each.metadata.get("sources", [each.source])]
        seen = {tuple(_words(line)) for each in own for line in (*each.headings, *each.text.split("\n"))}
        kept += (tuple(_words(heading)) in seen for heading in _headings(path))
    menu = re.compile(r"FAQ \||Apache > HTTP Server|Available Languages|가능한 언어|Copyright \d+ The Apache")
    with_menu = sum(bool(menu.search(each.text)) for each in chunks)
    table(
        ["htmlsite", "chunks with a menu or footer", "headings kept"],
        [["Coatcheck", f"{with_menu} of {len(chunks)}", f"{sum(kept)} of {len(kept)}"]],
    )


def _headings(path: Path) -> Iterator[str]:
    data = path.read_bytes()
    encoding = re.search(rb"charset=([\w-]+)", data)[1].decode()
    for markup in re.findall(r"(?s)<h[1-6]\b.*?>(.*?)</h[1-6]>", data.decode(encoding, "replace")):
        yield html.unescape(re.sub(r"(?s)<.*?>", "", markup))
