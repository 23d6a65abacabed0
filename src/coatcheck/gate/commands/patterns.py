"""Spells values for the patterns of grep and the scripts of sed."""

import re
from collections.abc import Iterator

from coatcheck.gate.commands.spelling import (
    Speller,
    Spellers,
    backslashing,
    chained,
    for_holes,
    refusing,
)

# A dot matches itself, so it is left, and an address stays easy to read.
_SPECIAL = "\\[*^$"
_SPECIAL_IF_EXTENDED = _SPECIAL + "+?(){}|"
_UP_TO_DELIMITER = r"(?:\\.|(?!(?P=delimiter)).)*+"
_SED = re.compile(
    rf"""s(?P<delimiter>[^\w\s\\])(?P<pattern>{_UP_TO_DELIMITER})(?P=delimiter)?
      (?P<replacement>{_UP_TO_DELIMITER})(?P=delimiter)?(?P<flags>[^;\n}}]*+)
    | /(?P<address>(?:\\.|[^/])*+)/?
    | [aic](?P<text>(?:\\.|[^\n])*+)
    | (?P<other>[^\s\d;,$!{{}}dp])""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_FLAGS = re.compile(r"[gIi\d\s]*+")


def in_pattern(*, extended: bool, delimiter: str = "") -> Speller:
    special = _SPECIAL_IF_EXTENDED if extended else _SPECIAL
    return chained(refusing("\n"), backslashing(special + delimiter))


def sed_spellers(script: str, *, extended: bool) -> Spellers:
    spellers: Spellers = {}
    for match in _SED.finditer(script):
        for text, speller in _parts(match, extended):
            spellers |= for_holes(text, speller)
    return spellers


def edits_by_sed(script: str) -> list[tuple[str, str]]:
    """What each command seeks and what it writes. Nothing, if the script may also run
    a program or write to another file."""
    edits = []
    for match in _SED.finditer(script):
        if match["other"] or not _PLAIN_FLAGS.fullmatch(match["flags"] or ""):
            return []
        sought = match["pattern"] or match["address"] or ""
        edits.append((sought, match["replacement"] or match["text"] or ""))
    return edits


def _parts(match: re.Match[str], extended: bool) -> Iterator[tuple[str, Speller]]:
    if delimiter := match["delimiter"]:
        yield match["pattern"], in_pattern(extended=extended, delimiter=delimiter)
        yield match["replacement"], backslashing("\\&\n" + delimiter)
    elif match["address"]:
        yield match["address"], in_pattern(extended=extended, delimiter="/")
    elif match["text"]:
        yield match["text"], backslashing("\\\n")
    else:
        yield match[0], refusing(r"\W")
