"""Plain text."""

import json
import re
from pathlib import Path

from coatcheck.errors import InputError
from coatcheck.formats.cleaning import BREAK, clean
from coatcheck.formats.document import Block, Document
from coatcheck.settings.knowledge import KnowledgeSettings

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\f")


def decoded(data: bytes, legacy_encoding: str | None) -> str:
    """One folder often mixes UTF-8 with an older encoding, so the setting is for the files that are not Unicode."""
    for encoding in filter(None, (json.detect_encoding(data), legacy_encoding)):
        try:
            return as_text(data.decode(encoding))
        except UnicodeDecodeError:
            continue
    raise InputError(
        f"Not {(legacy_encoding or 'UTF-8').upper()} text. Pass --encoding cp949 for Korean (CP949, EUC-KR), "
        "or --encoding cp1252 for Western."
    )


def as_text(text: str) -> str:
    if text.count("\0") > 16 + len(text) // 10:
        raise InputError("Full of NUL bytes: it is binary, not text.")
    return (
        text.replace("\0", "")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
        .lstrip("\ufeff")
    )


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    text = decoded(path.read_bytes(), settings.encoding)
    paragraphs = (
        clean(paragraph.replace("\n", BREAK)) for paragraph in _BLANK_LINE.split(text)
    )
    return Document(
        source,
        [Block("text", paragraph) for paragraph in paragraphs if paragraph],
        original=text,
    )
