"""HWPX, read from its XML: syhwp drops its merged cells' places and skips a damaged section in silence."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from coatcheck.formats import grid
from coatcheck.formats.archives import check_archive
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block, Document
from coatcheck.formats.hangul import document_of, paragraph
from coatcheck.settings.knowledge import KnowledgeSettings

_SECTION = re.compile(r"Contents/section(\d{1,6})\.xml")
_OUTLINE_STYLE = re.compile(r"(?:개요|Outline) ([1-6])")
_LONGEST_HEADING = 80  # outline styles are used for numbered paragraphs too


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    check_archive(path, settings)
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        header = (
            archive.read("Contents/header.xml")
            if "Contents/header.xml" in names
            else b"<none/>"
        )
        levels = {
            style.get("id", ""): int(outline[1])
            for style in fromstring(header).iterfind(".//{*}style")
            if (outline := _OUTLINE_STYLE.fullmatch(style.get("name", "")))
        }
        sections = sorted(
            filter(None, map(_SECTION.fullmatch, names)), key=lambda name: int(name[1])
        )
        blocks = [
            block
            for name in sections
            for block in _blocks(fromstring(archive.read(name[0])), levels)
        ]
    return document_of(source, blocks)


def _blocks(parent: Element, levels: dict[str, int]) -> Iterator[Block]:
    for element in parent:
        if element.tag.endswith("}tbl"):
            yield from _table(element)
            continue
        if element.tag.endswith("}p") and (
            text := clean("".join(map(_text, element.iterfind("{*}run/*"))))
        ):
            level = (
                levels.get(element.get("styleIDRef", ""))
                if len(text) <= _LONGEST_HEADING
                else None
            )
            yield (
                Block("heading", text.replace("\n", " "), level=level)
                if level
                else paragraph(text)
            )
        yield from _blocks(
            element, levels
        )  # tables, text boxes and notes hang in a paragraph's runs


def _text(element: Element) -> str:
    if element.tag.endswith("}equation"):
        return f" {element.findtext('{*}script', '')} "
    if not element.tag.endswith("}t"):
        return ""
    return (element.text or "") + "".join(
        _gap(mark) + "".join(mark.itertext()) + (mark.tail or "") for mark in element
    )


def _gap(mark: Element) -> str:
    return (
        BREAK
        if mark.tag.endswith("}lineBreak")
        else " "
        if mark.tag.endswith(("}tab", "Space"))
        else ""
    )


def _table(table: Element) -> Iterator[Block]:
    for caption in table.iterfind("{*}caption"):
        yield from _blocks(caption, {})
    cells = []
    for number, row in enumerate(table.iterfind("{*}tr")):
        for column, cell in enumerate(row.iterfind("{*}tc")):
            given = {
                name: value for child in cell for name, value in child.attrib.items()
            }
            top, left = (
                max(int(given.get("rowAddr", number)), 0),
                max(int(given.get("colAddr", column)), 0),
            )
            height, width = (
                max(int(given.get(name, 1)), 1) for name in ("rowSpan", "colSpan")
            )
            cells.append(
                grid.Cell(
                    top,
                    left,
                    " ".join(map(grid.as_line, _blocks(cell, {}))),
                    height,
                    width,
                )
            )
    yield from grid.from_cells(cells)
