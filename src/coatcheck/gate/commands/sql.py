"""Spells values for SQL."""

import re
from functools import partial

from coatcheck.gate.commands.spelling import (
    HOLE,
    HOLES,
    Speller,
    Spellers,
    Spelling,
    chained,
    for_holes,
    in_line_comment,
    nested,
    refusing,
    replacing,
    unchanged,
)

# In these dialects, a backslash escapes in every string.
BACKSLASH_DIALECT = re.compile(r"mysql|mariadb|snowflake|clickhouse|bigquery", re.I)

_LEADING = r"(?:\s++|--[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/|\()*+"
_FIRST_WORD = re.compile(
    rf"""{_LEADING}(?:select|insert|update|delete|with|create|alter|drop|replace|merge
    |begin|pragma|explain|values|grant|call|set|do|copy|use|start|attach)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_STATEMENT = re.compile(
    rf"""{_LEADING}(?:(?:BEGIN(?:\ TRANSACTION)?;|EXPLAIN)\s++)?
    (?P<verb>SELECT\s++(?:['"*]|\w++\(|[^;]{{1,2000}}?\sFROM\s)
      |(?:INSERT|REPLACE)\s++(?:OR\s++\w++\s++|IGNORE\s++)?INTO\s
      |UPDATE\s++\S++\s++(?:\w++\s++)??SET\s|DELETE\s++FROM\s
      |WITH\s++(?:RECURSIVE\s++)?\w++\s*+(?:\([^()]*+\)\s*+)?AS\s*+\(
      |(?:CREATE|ALTER|DROP)\s++(?:TEMP\w*+\s++)?(?:TABLE|VIEW|USER|ROLE|INDEX)\s)""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGN_OF_SQL = re.compile(r"""[=*]|(?:like|in|values|select)\s*+\(?['"]""", re.I)

_LEXEME = r"""(?sx)
    (?P<comment>--[^\n]*+)
  | (?P<block>/\*(?:[^*]|\*(?!/))*+)
  | (?<![\w$])(?P<tag>\$\w{0,63}\$)(?P<body>.*?)(?:(?P=tag)|\Z)
  | (?P<escaping>%s)
  | (?P<quote>['"`])(?:(?!(?P=quote)).)*+.?
  | (?P<bare>[%s](?:\ [%s])*+)"""
_STANDARD = re.compile(_LEXEME % (r"(?<!\w)[Ee]'(?:[^'\\]|\\.|'')*+'?", HOLES, HOLES))
_WITH_BACKSLASHES = re.compile(
    _LEXEME % (r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?""", HOLES, HOLES)
)
_BEFORE_A_NAME = re.compile(
    r"(?:[\w.]|\b(?:user|role|table|from|to|owner|schema|database|into|join)\s)\Z", re.I
)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_NAME = re.compile(r"\w+")
_DEEPEST = 4


def starts_as_sql(text: str) -> bool:
    """Enough for a text that goes to a database."""
    return _FIRST_WORD.match(text) is not None


def is_sql(text: str) -> bool:
    """For a text that could be anything, such as "Select Noor from the list"."""
    statement = _STATEMENT.match(text)
    if statement is None:
        return False
    return statement["verb"][:4].isupper() or _SIGN_OF_SQL.search(text) is not None


def is_a_condition(text: str) -> bool:
    """For a text that may be what follows WHERE."""
    return _SIGN_OF_SQL.search(text) is not None


def sql_spellers(text: str, *, backslashes: bool = False, depth: int = 0) -> Spellers:
    spellers: Spellers = {}
    for match in (_WITH_BACKSLASHES if backslashes else _STANDARD).finditer(text):
        if match["bare"]:
            before = text[max(match.start() - 10, 0) : match.start()]
            spellers |= _outside_quotes(match["bare"], before, backslashes)
        elif match["tag"]:
            spellers |= _between_dollars(match["body"], match["tag"], depth)
        elif HOLE.search(match[0]):
            spellers |= for_holes(match[0], _inside(match))
    return spellers


def _inside(match: re.Match[str]) -> Speller:
    if match["comment"]:
        return in_line_comment
    if match["block"]:
        return refusing(r"\*/|/\*|\A/|\*\Z")
    if match["escaping"]:
        return _in_quotes(match[0].lstrip("Ee")[0], backslashes=True)
    return _in_quotes(match["quote"], backslashes=False)


def _in_quotes(quote: str, *, backslashes: bool) -> Speller:
    doubled = quote + "\\" if backslashes else quote
    return replacing({each: each * 2 for each in doubled})


def _between_dollars(body: str, tag: str, depth: int) -> Spellers:
    """PostgreSQL's `$$` holds a plain string, or the statements of a function."""
    outer = for_holes(body, refusing(rf"{re.escape(tag)}|\A\$|\$\Z"))
    if depth < _DEEPEST and starts_as_sql(body):
        return nested(sql_spellers(body, depth=depth + 1), outer)
    return outer


def _outside_quotes(run: str, before: str, backslashes: bool) -> Spellers:
    """Tokens with a space between them, as the parts of a name, make one string."""
    escape = _in_quotes("'", backslashes=backslashes)
    holes = run.split(" ")
    if len(holes) == 1:
        may_be_a_name = _BEFORE_A_NAME.search(before) is not None
        return {run: chained(escape, partial(_as_literal, may_be_a_name))}
    ends: Spellers = dict.fromkeys(holes, unchanged)
    ends[holes[0]] = lambda spelling: spelling._replace(before="'")
    ends[holes[-1]] = lambda spelling: spelling._replace(after="'")
    return nested(for_holes(run, escape), ends)


def _as_literal(may_be_a_name: bool, spelling: Spelling) -> Spelling:
    plain = _NAME if may_be_a_name else _NUMBER
    return spelling if plain.fullmatch(spelling.text) else spelling.inside("'")
