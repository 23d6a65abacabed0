"""Characters and spaces in prose. Code blocks never come here."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Noncharacters stand in for what cleaning must leave alone.
BREAK, _CODE_SPACE, _CODE_STAR = "\ufdd0", "\ufdd1", "\ufdd2"

_UNWANTED = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # a terminal's colours
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff]"
)
_BREAKS = re.compile(f" ?{BREAK}[ {BREAK}]*")
# CommonMark does not close emphasis between punctuation and a letter: **필수(required)**입니다
_UNPARSED_STRONG = re.compile(
    r"\*\*(?=[^\s*/])([^*\n]{1,200})(?<=[^\s/])\*\*|^\*\* ([^*\n]{1,200}) \*\*"
)
_LIKE_MARKUP = re.compile(r"<[A-Za-z/!]|\{[{%/*#]|\*|\]\(|:::|  ")
_HANGUL = re.compile("[가-힣]")
_JOIN = re.compile("(?<=[A-Za-z])(?=[가-힣])|(?<=[가-힣])(?=[A-Za-z])")
_SENTENCE_END = re.compile(
    r"""[.!?。](?:(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[MD]r\.)(?<!\bMs\.)(?<!\b[A-Z\d]\.)(?<!^\d\d\.)"""
    r"""["'”’)]?\s++(?![a-z])|(?<=[다요까][.!?])\s*)"""
)


def clean(text: str, *, markdown: bool = False) -> str:
    if not text.isprintable():
        text = _UNWANTED.sub("", text)
    text = " ".join(text.split())
    if markdown and "**" in text:
        text = _UNPARSED_STRONG.sub(r"\1\2", text)
    if text.isascii():
        return text
    if BREAK in text:
        text = _BREAKS.sub("\n", text).strip()
    return (
        unicodedata.normalize("NFC", text)
        .replace(_CODE_SPACE, " ")
        .replace(_CODE_STAR, "*")
    )


def inline_code(code: str) -> str:
    """Proof against `clean`. Backticks stay only where the code would pass for markup without them."""
    if not _LIKE_MARKUP.search(code):
        return code
    code = code if "`" in code else f"`{code.strip()}`"
    return code.replace("  ", _CODE_SPACE * 2).replace("*", _CODE_STAR)


def spaced(text: str) -> str:
    """`Docker컨테이너` becomes `Docker 컨테이너`, for embeddings."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    return _JOIN.sub(" ", text) if _HANGUL.search(text) else text


def embed_text(headings: Sequence[str], text: str) -> str:
    return spaced(f"{' > '.join(headings)}\n\n{text}" if headings else text)


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]
