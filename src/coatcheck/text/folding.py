"""The copy of a text that detection reads: NFKC, invisible characters out, escapes read."""

import html
import json
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from coatcheck.text.offsets import Rewritten

_MARKS = "\u0300-\u036f\u1160-\u11ff"  # accents, and the vowels and finals of decomposed Hangul
_PLAIN = "\t\n\r -~가-힣À-ıㄱ-ㅣ"
_TAIL = "%[89ABab][0-9A-Fa-f]"
_FOLDABLE = re.compile(
    rf"""(?=[%&\\]|[^{_PLAIN}])(?:
        %(?:25){{0,2}}[0-7][0-9A-Fa-f] | %[CDcd][0-9A-Fa-f]{_TAIL} | %[Ee][0-9A-Fa-f](?:{_TAIL}){{2}}
      | &(?:amp;)?(?:\#[0-9]{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}}|[A-Za-z]{{2,8}});
      | \\u[dD][89abAB][0-9A-Fa-f]{{2}}\\u[dD][c-fC-F][0-9A-Fa-f]{{2}} | \\{{1,2}}u[0-9A-Fa-f]{{4}} | \\[nrt]
      | \x1b\[[0-9;]{{0,24}}m
      | [^{_PLAIN}][{_MARKS}]{{0,8}})""",
    re.VERBOSE,
)
_FOLDABLE_WITH_ACCENTS = re.compile(
    rf"[A-Za-z][\u0300-\u036f]{{1,8}} | {_FOLDABLE.pattern}", re.VERBOSE
)
_LOOSE_ACCENT = re.compile("[\u0300-\u036f]")
_SUSPECT = re.compile(r"[^\t\n\r -$'-\[\]-~가-힣À-ıㄱ-ㅣ]")
_WINDOWS_PATH = re.compile(r"(?:\b[A-Za-z]:|\\Users|\\\\\w+)(?:\\[^\s\"']*)?$")
_SAME_SIGN = str.maketrans("‐‑‒–−’ʼ\u2028\u2029\x0b\x0c\x85", "-----''\n\n\n\n\n")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u034f" + "".join(
    map(chr, range(0xFE00, 0xFE10))
)


def fold(text: str) -> Rewritten:
    if not _SUSPECT.search(text):
        return Rewritten(text)
    return Rewritten(
        text,
        _FOLDABLE_WITH_ACCENTS if _LOOSE_ACCENT.search(text) else _FOLDABLE,
        _folded_match,
    )


def folded(text: str) -> str:
    """For when no offsets are needed."""
    return fold(text).text if _SUSPECT.search(text) else text


def lowered(text: str) -> str:
    """Lower case with every offset kept."""
    return text.replace("İ", "I").lower()


def normalised(value: str) -> str:
    """One form for all spellings of a value: case, spacing and separators do not count."""
    lower = lowered(folded(value))
    return lower.strip() if "@" in lower else re.sub(r"[\W_]+", "", lower) or lower


def _folded_match(match: re.Match[str]) -> str:
    found = match[0]
    if found in (r"\n", r"\r", r"\t") and _in_windows_path(match.string, match.start()):
        return found
    return _folded(found)


def _in_windows_path(text: str, at: int) -> bool:
    before = text[max(at - 120, 0) : at].rpartition(" ")[2]
    return before.endswith("\\") or (
        (":" in before or "\\" in before) and _WINDOWS_PATH.search(before) is not None
    )


@lru_cache(maxsize=1 << 14)
def _folded(found: str) -> str:
    if found.startswith("\x1b["):  # a terminal's colour code
        return ""
    if found[0] == "%":
        found = unquote(re.sub("^%(?:25)+(?=..)", "%", found))
    elif found[0] == "&":
        found = html.unescape(html.unescape(found))
    elif found[0] == "\\":
        found = json.loads('"\\' + found.lstrip("\\") + '"')
    found = unicodedata.normalize("NFKC", found.translate(_SAME_SIGN))
    return "".join(map(_visible, found))


def _visible(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Cs":
        return "\ufffd"
    invisible = character in _BLANK_LETTERS or (
        category in ("Cf", "Cc") and character not in "\t\n\r"
    )
    return "" if invisible else character
