"""PDF: lines from PDFium, paragraphs from their spacing, headings from their size."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped,import-not-found,unused-ignore]
from pypdfium2 import raw

from coatcheck.errors import InputError, TooLargeError
from coatcheck.formats.archives import ENCRYPTED
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block, Document, Metadata
from coatcheck.settings.knowledge import KnowledgeSettings

_MAX_PAGES = 5000
_PDFIUM = threading.Lock()  # it is not thread-safe
_LINE = re.compile(r"\S[^\r\n]*")
_BULLET = re.compile(r"[-•◦▪■□○●※①-⑳]|\d{1,2}[.)] ")
_PAGE_NUMBER = re.compile(
    r"^\W*\d+\W*$|\b\d+ ?(?:/|of) ?\d+\b|(?i:page|p\.|페이지) ?\d+|\d+ ?(?:쪽|페이지)|[|-] ?\d+$"
)
# Korean wraps anywhere. Unless a particle ends the line, its last word most likely goes on.
_WRAP_IN_A_WORD = re.compile(
    "(?<=[가-힣])(?<![을를은는이가의에로와과고며다및])\n(?=[가-힣])"
)
_FIXED_WIDTH = re.compile(rb"Courier|Consolas|Menlo|Mono(?!type)")


class _Line(NamedTuple):
    text: str
    page: int
    size: float
    left: float
    height: float  # of the baseline above the foot of the page
    is_fixed_width: bool


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    with _PDFIUM, closing(_opened(path)) as pdf:
        if len(pdf) > _MAX_PAGES:
            raise TooLargeError(f"Too large: over {_MAX_PAGES:,} pages. Split it.")
        pages, scanned, size = [], [], 0
        for number, page in enumerate(pdf, 1):
            pages.append(list(_lines(page.get_textpage(), number)))
            if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            page.close()
            if (
                size := size + sum(len(line.text) for line in pages[-1])
            ) > settings.max_file_mb * 1e6:
                raise TooLargeError(
                    "Too large: its text is over knowledge.max_file_mb. Split it."
                )
        properties = {
            name.lower(): clean(pdf.get_metadata_value(name))[:500]
            for name in ("Title", "Author")
        }
    if not any(pages):
        raise InputError("Scanned: no page has any text. Run OCR on it first.")
    metadata: Metadata = {name: value for name, value in properties.items() if value}
    listed = ", ".join(map(str, scanned[:20])) + ("…" if len(scanned) > 20 else "")
    unread = (
        f"Scanned pages were left out ({listed}); the rest was read. Run OCR on it."
        if scanned
        else ""
    )
    return Document(
        source,
        _blocks(pages),
        metadata,
        "\n".join(line.text for page in pages for line in page),
        unread,
    )


def _opened(path: Path) -> Any:
    try:
        return pypdfium2.PdfDocument(path.read_bytes())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(ENCRYPTED) from None
        raise


def _lines(page: Any, number: int) -> Iterator[_Line]:
    matrix, x, y, font = (
        raw.FS_MATRIX(),
        ctypes.c_double(),
        ctypes.c_double(),
        ctypes.create_string_buffer(128),
    )

    def style(index: int) -> tuple[float, bool]:
        font.value = b""
        raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
        raw.FPDFText_GetMatrix(page, index, matrix)
        size = (
            round(
                raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d),
                1,
            )
            or 1
        )
        return size, _FIXED_WIDTH.search(font.value) is not None

    for line in _LINE.finditer(page.get_text_range()):
        # Five letters speak for the line, which may start with a word in another font.
        letters = [
            at
            for at, letter in enumerate(line[0], line.start())
            if not letter.isspace()
        ]
        sample = [letters[quarter * (len(letters) - 1) // 4] for quarter in range(5)]
        indices = [raw.FPDFText_GetCharIndexFromTextIndex(page, at) for at in sample]
        sizes, fixed = zip(*map(style, indices), strict=True)
        raw.FPDFText_GetCharOrigin(page, indices[0], x, y)
        # U+FFFE marks a hyphen at the end of a line.
        yield _Line(
            line[0].rstrip().replace("\ufffe", "-"),
            number,
            sorted(sizes)[2],
            x.value,
            y.value,
            all(fixed),
        )


def _blocks(pages: list[list[_Line]]) -> list[Block]:
    running, sizes = _running_lines(pages), Counter[float]()
    lines = [line for page in pages for line in page if line not in running]
    for line in lines:
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size > body * 1.15), reverse=True)
    all_fixed = all(
        line.is_fixed_width for line in lines
    )  # a typewritten letter is not code
    blocks = [
        Block("text", clean(line.text), page=line.page, dropped="page header or footer")
        for line in running
    ]
    for group in _paragraphs(lines):
        first, text = group[0], _flowed(group)
        if first.is_fixed_width and not all_fixed:
            margin = min(line.left for line in group)
            code = (
                " " * min(round((line.left - margin) / (0.6 * line.size)), 200)
                + line.text
                for line in group
            )
            blocks.append(Block("code", "\n".join(code), page=first.page))
        elif first.size in larger and 1 < len(text) <= 120 and not text.endswith("."):
            blocks.append(
                Block(
                    "heading",
                    text.replace("\n", " "),
                    level=min(larger.index(first.size) + 1, 6),
                )
            )
        elif text:
            blocks.append(Block("text", text, page=first.page))
    return blocks


def _running_lines(pages: list[list[_Line]]) -> dict[_Line, None]:
    """Top and bottom lines that most pages share, page numbers aside. The first of each stays, if it has words."""

    def shape(line: _Line) -> tuple[str, int]:
        return _PAGE_NUMBER.sub("", line.text), round(line.height / 5)

    ordered = [sorted(page, key=lambda line: line.height) for page in pages]
    edges = sorted(
        (line for page in ordered for line in dict.fromkeys(page[:2] + page[-2:])),
        key=shape,
    )
    running: list[_Line] = []
    for (words, _), group in groupby(edges, shape):
        if len(same := list(group)) >= max(3, len(pages) * 0.4):
            running += same[1:] if words.strip() else same
    return dict.fromkeys(running)


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    steps = Counter(
        round(a.height - b.height) for a, b in pairwise(lines) if a.height > b.height
    )
    usual = max(steps, key=steps.__getitem__, default=0)
    group: list[_Line] = []
    for line in lines:
        last = group[-1] if group else line
        widest = max(1.6 * line.size, min(1.2 * usual, 2.2 * line.size))
        is_alike = (line.page, line.is_fixed_width) == (last.page, last.is_fixed_width)
        if not (
            is_alike
            and abs(line.size - last.size) < 0.6
            and -1 <= last.height - line.height <= widest
        ):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _flowed(lines: list[_Line]) -> str:
    """A full line runs on into the next; a short one, such as a row, ends where it ends."""
    full, parts = max(30, 0.7 * max(len(line.text) for line in lines)), []
    for line in lines:
        parts += [
            BREAK if _BULLET.match(line.text) else "",
            line.text,
            "\n" if len(line.text) >= full else BREAK,
        ]
    return clean(_WRAP_IN_A_WORD.sub("", "".join(parts)))
