"""Reads the rows of SQL: `INSERT`, and the dumps of PostgreSQL, MySQL and SQLite."""

import re
from collections.abc import Iterator

from coatcheck.cancellation import checkpoint
from coatcheck.detect.structure import lines
from coatcheck.detect.structure.cells import NAMES, Cell, Row, Span, row_of
from coatcheck.detect.structure.grid import Header

_TABLE = r"""(?P<table>[\w.`"\[\]]{1,200}+)\s{0,20}+"""
_STATEMENT = re.compile(
    r"(?P<verb>CREATE TABLE(?: IF NOT EXISTS)?|INTO|COPY)\s{1,20}+" + _TABLE,
    re.IGNORECASE,
)
_SOURCE = re.compile(r"\s*+(?:(?P<values>VALUES?)\s*+|FROM stdin;\r?\n)", re.IGNORECASE)
_NEXT_ROW = re.compile(r"\s*+,(?:\s|--[^\n]*+)*+(?=\()")
_LEXEME = re.compile(
    r"""'(?P<string>(?:[^'\\]|''|\\'(?![,)]\s*+(?:['\d(;]|NULL))|\\\\?)*+)'?"""
    r"""|"(?P<quoted>[^"]*+)"?|`(?P<ticked>[^`]*+)`?"""
    r"|(?P<word>[\w.+\-$?@]++)|(?P<sign>[(),;])"
)
_CONSTRAINTS = frozenset("primary foreign unique key index constraint check".split())
_QUOTES = '`"[]'


def cells_in(text: str) -> Iterator[Cell]:
    if not any(word in text for word in ("VALUE", "values", "Values", "stdin;")):
        return
    declared: dict[str, Header] = {}
    at = 0
    while statement := _STATEMENT.search(text, at):
        table = statement["table"].rpartition(".")[2].strip(_QUOTES).lower()
        names, at = _list_at(text, statement.end())
        if statement["verb"].upper().startswith("CREATE"):
            columns = [name for name in names.texts if name.lower() not in _CONSTRAINTS]
            declared[table] = Header(columns, table)
            continue
        source = _SOURCE.match(text, at)
        header = Header(names.texts, table) if names.texts else declared.get(table)
        if not (source and header and header.is_personal):
            continue
        yield from names.cells([NAMES] * len(names.texts))
        rows = _inserted if source["values"] else _copied
        for row, end in rows(text, source.end()):
            at = end
            yield from row.cells(header.columns_of(row))


def _inserted(text: str, at: int) -> Iterator[tuple[Row, int]]:
    while True:
        row, at = _list_at(text, at, are_values=True)
        yield row, at
        comma = _NEXT_ROW.match(text, at)
        if not comma:
            return
        at = comma.end()


def _copied(text: str, at: int) -> Iterator[tuple[Row, int]]:
    while at < len(text) and not text.startswith("\\.", at):
        checkpoint()
        end = lines.line_end(text, at)
        spans = []
        for value in text[at:end].rstrip("\r").split("\t"):
            is_null = value == "\\N"
            spans.append((at, at if is_null else at + len(value)))
            at += len(value) + 1
        at = end + 1
        yield row_of(text, spans), end


def _list_at(text: str, at: int, are_values: bool = False) -> tuple[Row, int]:
    """The items between the brackets that open here, and where those close.

    Of each item it keeps the first name, or for values the first literal.
    """
    spans: list[Span] = []
    if not text.startswith("(", at):
        return row_of(text, spans), at
    item: Span | None = None
    depth = 0
    for lexeme in _LEXEME.finditer(text, at):
        checkpoint()
        at = lexeme.end()
        sign = lexeme["sign"]
        if not sign and not (are_values and _is_a_name(lexeme)):
            item = item or lexeme.span(lexeme.lastgroup or 0)
        depth += (sign == "(") - (sign == ")")
        has_ended = depth == 0 or sign == ";"
        if has_ended or (sign == "," and depth == 1):
            spans.append(item or (at, at))
            item = None
        if has_ended:
            break
    if item:  # the text was cut short
        spans.append(item)
    return row_of(text, spans), at


def _is_a_name(lexeme: re.Match[str]) -> bool:
    """Such as `NULL`, a function or a parameter."""
    word = lexeme["word"]
    if not word:
        return False
    return not word[-1].isdigit() or word[0] not in "+-0123456789"
