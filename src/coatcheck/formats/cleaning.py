"""Characters and spaces in prose. Code blocks never come here."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Noncharacters stand in for what cleaning must leave alone.
BREAK = "\ufdd0"
_CODE_SPACE = "\ufdd1"
_CODE_STAR = "\ufdd2"

_UNWANTED = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # a terminal's colours
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad"
    "\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff]"
)
_BREAKS = re.compile(f" ?{BREAK}[ {BREAK}]*")
# CommonMark does not close emphasis between punctuation and a letter: **(필수)**입니다
_UNPARSED_STRONG = re.compile(
    r"\*\*(?=[^\s*/])([^*\n]{1,200})(?<=[^\s/])\*\*|^\*\* ([^*\n]{1,200}) \*\*"
)
_LIKE_MARKUP = re.compile(r"<[A-Za-z/!]|\{[{%/*#]|\*|\]\(|:::|  ")
_HANGUL = re.compile("[가-힣]")
_JOIN = re.compile("(?<=[A-Za-z])(?=[가-힣])|(?<=[가-힣])(?=[A-Za-z])")
_ABBREVIATIONS = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[MD]r\.)(?<!\bMs\.)"
_INITIAL_OR_NUMBER = r"(?<!\b[A-Z\d]\.)(?<!^\d\d\.)"
_SENTENCE_END = re.compile(
    rf"""[.!?。](?:{_ABBREVIATIONS}{_INITIAL_OR_NUMBER}["'”’)]?\s++(?![a-z])"""
    r"|(?<=[다요까][.!?])\s*)"  # Korean may go on without a space
)


def clean(text: str, *, markdown: bool = False) -> str:
    """The text in NFC, without control characters and with its spaces folded.

    Only BREAK makes a new line. `markdown` also takes out stars that a parser left.
    """
    if not text.isprintable():
        text = _UNWANTED.sub("", text)
    text = " ".join(text.split())
    if markdown and "**" in text:
        text = _UNPARSED_STRONG.sub(r"\1\2", text)
    if text.isascii():
        return text
    if BREAK in text:
        text = _BREAKS.sub("\n", text).strip()
    text = unicodedata.normalize("NFC", text)
    return text.replace(_CODE_SPACE, " ").replace(_CODE_STAR, "*")


def inline_code(code: str) -> str:
    """Inline code in a form that `clean` leaves whole.

    It gets backticks only if it would pass for markup without them.
    """
    if not _LIKE_MARKUP.search(code):
        return code
    if "`" not in code:
        code = f"`{code.strip()}`"
    return code.replace("  ", _CODE_SPACE * 2).replace("*", _CODE_STAR)


def spaced(text: str) -> str:
    """`Docker컨테이너` becomes `Docker 컨테이너`, for embeddings."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    if not _HANGUL.search(text):
        return text
    return _JOIN.sub(" ", text)


def embed_text(headings: Sequence[str], text: str) -> str:
    """The heading path and the text, as an embedding model should get them."""
    if headings:
        text = f"{' > '.join(headings)}\n\n{text}"
    return spaced(text)


def sentences(text: str) -> list[str]:
    """The text cut after each sentence. Joined, the pieces are the text again."""
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]
