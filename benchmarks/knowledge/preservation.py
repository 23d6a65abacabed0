"""Does the content survive? The truth comes from markdown-it, a parser that the product does not use."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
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
    front = _FRONT_MATTER.match(markdown)
    tokens, whole = _PARSER.parse(markdown[front.end() if front else 0 :]), "\n".join(chunks)
    words, lines = set(_words(whole)), set(whole.split("\n"))
    if front:
        yield "front", front[1].strip().split("\n")[0] in whole
    yield "files", any(_SYNTAX.search(_CODE.sub("", chunk)) for chunk in chunks)
    squeezed, row, header = ["".join(chunk.split()) for chunk in chunks], [], None
    chunk_words = [set(_words(chunk)) for chunk in chunks]
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        if token.type == "fence" and token.content.strip():
            code = token.content.rstrip("\n")
            indent = re.match(r"[ >]*", markdown.split("\n")[token.map[0] + (front[0].count("\n") if front else 0)])[0]
            kept = (
                line in lines or indent + line in lines or len(line) > SIZE - 20
                for line in code.split("\n")
                if line.strip()
            )
            yield "code", not all(kept)
            if len(code) + len(token.info) + 8 <= SIZE:
                yield "fitting", not any("".join(code.split()) in chunk for chunk in squeezed)
        elif token.type == "inline" and before.type in ("th_open", "td_open"):
            row.append(_prose(token))
        elif token.type == "tr_close":
            if header is not None and any(row):
                needed = set(_words(" ".join(name for name, cell in zip(header, row, strict=True) if cell)))
                own = set(_words(" ".join(row)))
                holders = [each for each in chunk_words if own <= each] or [each for each in chunk_words if own & each]
                yield "rows", not any(needed <= each for each in holders)
            header, row = row if header is None else header, []
        elif token.type == "table_close":
            header = None
        elif token.type == "inline" and before.type == "paragraph_open" and not _SYNTAX.search(token.content):
            yield "paragraphs", not all(word in words or word in whole for word in _words(_prose(token)))


def _prose(inline: Token) -> str:
    return " ".join(child.content for child in inline.children or () if child.type in ("text", "code_inline")).strip()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))


def show(data: Path, scratch: Path) -> None:
    folder, columns = data / "devdocs/docs", []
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
    chunks, kept = prepare_unmasked(folder).chunks, []
    for path in sorted(folder.rglob("*.html")):
        data, source = path.read_bytes(), path.relative_to(folder).as_posix()
        page = data.decode(re.search(rb"charset=([\w-]+)", data)[1].decode(), "replace")
        own = [each for each in chunks if source in each.metadata.get("sources", [each.source])]
        seen = {tuple(_words(line)) for each in own for line in (*each.headings, *each.text.split("\n"))}
        for heading in re.findall(r"(?s)<h[1-6]\b.*?>(.*?)</h[1-6]>", page):
            kept.append(tuple(_words(html.unescape(re.sub("<.*?>", "", heading, flags=re.DOTALL)))) in seen)
    menu = re.compile(r"FAQ \||Apache > HTTP Server|Available Languages|가능한 언어|Copyright \d+ The Apache")
    with_menu = sum(bool(menu.search(each.text)) for each in chunks)
    table(
        ["htmlsite", "chunks with a menu or footer", "headings kept"],
        [["Coatcheck", f"{with_menu} of {len(chunks)}", f"{sum(kept)} of {len(kept)}"]],
    )
