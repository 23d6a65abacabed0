"""Spells values for the strings of Python, JavaScript, JSON and PowerShell."""

import re

from coatcheck.gate.commands.spelling import (
    HOLE,
    HOLES,
    Speller,
    Spellers,
    Spelling,
    backslashing,
    chained,
    for_holes,
    in_line_comment,
    nested,
    refusing,
    replacing,
)
from coatcheck.gate.commands.sql import is_sql, sql_spellers

_CODE = re.compile(
    rf"""(?P<comment>(?<!\S)(?:\#|//\ (?![\d(]))[^\n]*+)
    | (?P<prefix>(?<!\w)[rbfRBF]{{1,2}})?(?P<quote>'''|\"\"\"|['"`])
      (?P<body>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)?
    | [{HOLES}]""",
    re.VERBOSE | re.DOTALL,
)
_POWERSHELL = re.compile(
    rf"""(?<!\S)\#[^\n]*+|'[^']*+'?|"(?:[^"`]|`.)*+"?|`.|[{HOLES}]""", re.DOTALL
)
_ESCAPED_QUOTE = re.compile(r"""\\(['"])""")
_PLAIN_WORD = re.compile(r"[\w.:/\\\-][\w.:/\\@\-]*+")
_CONTROLS = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# PowerShell takes typographic quotes for plain ones.
_SINGLE_QUOTES = "'\u2018\u2019\u201a\u201b"
_SPECIAL_IN_DOUBLE_QUOTES = '"`$\u201c\u201d\u201e'

_in_single_quotes = replacing({each: each * 2 for each in _SINGLE_QUOTES})
_in_double_quotes = replacing({each: "`" + each for each in _SPECIAL_IN_DOUBLE_QUOTES})


def code_spellers(text: str, *, interpolates: bool = False) -> Spellers:
    """Perl, PHP and Ruby read variables between double quotes: they `interpolate`."""
    spellers: Spellers = {}
    for match in _CODE.finditer(text):
        if not HOLE.search(match[0]):
            continue
        if match["comment"]:
            spellers |= for_holes(match[0], in_line_comment)
        elif match["quote"]:
            speller = in_string(match["quote"][0], match["prefix"] or "", interpolates)
            content = _ESCAPED_QUOTE.sub(r"\1", match["body"])
            spellers |= _with_sql(content, speller)
        else:
            spellers[match[0]] = refusing(r"[^\w .,:@+\-]")
    return spellers


def powershell_spellers(text: str) -> Spellers:
    spellers: Spellers = {}
    for lexeme in filter(HOLE.search, _POWERSHELL.findall(text)):
        if lexeme[0] == "#":
            spellers |= for_holes(lexeme, in_line_comment)
        elif lexeme[0] == "'":
            spellers |= _with_sql(lexeme[1:], _in_single_quotes)
        elif lexeme[0] == '"':
            spellers |= _with_sql(lexeme[1:], _in_double_quotes)
        else:
            spellers |= for_holes(lexeme, _as_powershell_word)
    return spellers


def _with_sql(content: str, speller: Speller) -> Spellers:
    inner = sql_spellers(content) if is_sql(content) else {}
    return nested(inner, for_holes(content, speller))


def in_string(quote: str, prefix: str = "", interpolates: bool = False) -> Speller:
    special = "\\" + quote
    if quote == "`":
        special += "$"
    elif quote == '"' and interpolates:
        special += "$@#"
    speller = chained(backslashing(special), replacing(_CONTROLS))
    if "r" in prefix.lower():
        speller = refusing(rf"[{quote}\n]|\\\Z")
    if "f" in prefix.lower():
        return chained(speller, replacing({"{": "{{", "}": "}}"}))
    return speller


def _as_powershell_word(spelling: Spelling) -> Spelling:
    if _PLAIN_WORD.fullmatch(spelling.text):
        return spelling
    return _in_single_quotes(spelling).inside("'")
