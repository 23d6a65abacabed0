"""Tells whether a text is JSON, as Python's decoder would, without building its values.

The decoder takes up to 25 times the text's size in memory, and cannot be cancelled.
"""

import re

from coatcheck.cancellation import checkpoint
from coatcheck.text.limits import MAX_DEPTH

_SPACE = r"[ \t\n\r]*+"
_PLAIN = r'[^"\\\x00-\x1f]*+'
_STRING = rf'"{_PLAIN}(?:\\(?:["\\/bfnrt]|u[0-9A-Fa-f]{{4}}){_PLAIN})*+"'
_NUMBER = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+\-]?[0-9]++)?"
_SCALAR = rf"(?:{_STRING}|{_NUMBER}|true|false|null|NaN|-?Infinity)"
_KEY = rf"{_STRING}{_SPACE}:{_SPACE}"


def _items(key: str) -> re.Pattern[str]:
    """A run of items, up to the end of a scalar or the bracket that opens a value."""
    scalar_item = f"{key}{_SCALAR}{_SPACE},{_SPACE}"
    return re.compile(
        rf"{_SPACE}(?:{scalar_item}){{0,1024}}+{key}(?:{_SCALAR}|(?P<opener>[\[{{]))"
    )


_OPENS = re.compile(r"[\s\ufeff]*+(?P<opener>[\[{])")
_ITEMS = {"]": _items(""), "}": _items(_KEY)}
_CLOSER_OF = {"[": "]", "{": "}"}
_DELIMITER = re.compile(rf"{_SPACE}([,\]}}])")
_BLANK = re.compile(r"\s*+")


def may_be_json(text: str) -> bool:
    """Whether the text starts as an object or an array does."""
    return _OPENS.match(text) is not None


def is_json(text: str) -> bool:
    """Whether the text is one or more objects or arrays, none nested too deep."""
    at = 0
    while opening := _OPENS.match(text, at):
        end = _end_of_container(text, opening)
        if end is None:
            return False
        at = end
    return at > 0 and _BLANK.fullmatch(text, at) is not None


def _end_of_container(text: str, opening: re.Match[str]) -> int | None:
    closers = [_CLOSER_OF[opening["opener"]]]
    at = opening.end()
    last = "opener"
    # One level more than the limit, for a value that is wrapped in its key.
    while 0 < len(closers) <= MAX_DEPTH + 1:
        checkpoint()
        items = None
        if last != "value":
            items = _ITEMS[closers[-1]].match(text, at)
        if items:
            at = items.end()
            last = "value"
            if opener := items["opener"]:
                closers.append(_CLOSER_OF[opener])
                last = "opener"
            continue
        delimiter = _DELIMITER.match(text, at)
        if not delimiter or last == "comma":
            return None
        at = delimiter.end()
        if delimiter[1] == "," and last == "value":
            last = "comma"
        elif delimiter[1] == closers.pop():
            last = "value"
        else:
            return None
    if closers:
        return None
    return at
