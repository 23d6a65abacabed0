"""Finds the strings and numbers of JSON where they stand, so that only they change.

It also reads what only looks like JSON: Python's `repr`, or a document that is cut off.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from coatcheck.cancellation import checkpoint
from coatcheck.text.limits import MAX_DEPTH

Kind = Literal["string", "numbers", "word", "object", "array"]

_DOUBLE = r'(?:[^"\\\n]++|\\.)*+'
_SINGLE = r"(?:[^'\\\n]++|\\.)*+"
_NUMBER = r"-?\d[\d.eE+\-]*+"
_FLAT = rf"""(?:[^\[\]{{}}()"']++|"{_DOUBLE}"|'{_SINGLE}')*+"""
_LEXEME = re.compile(
    rf"""(?:"(?P<double>{_DOUBLE})"?|'(?P<single>{_SINGLE})'?)(?P<colon>\s*+:)?
      | (?P<numbers>{_NUMBER}(?:\s*+,\s*+{_NUMBER}(?!:)){{0,1023}}+)(?P<index>:)?
      | (?P<flat>[\[{{(]{_FLAT}[\]}})])
      | (?P<opener>[\[{{(]) | (?P<closer>[\]}})])
      | (?P<word>-Infinity|[^\W\d][\w.]*+)
        (?:(?P<sign>\ ?[:=]) | \('?(?P<argument>\d[^()'"=\n]{{0,40}}+)'?\))?""",
    re.VERBOSE,
)
_ONE_NUMBER = re.compile(_NUMBER)
_OPENS_DATA = re.compile(r"""[\[{]\s*+(?:[\[{("']|\d+[:,])|\(\s*+\(""")


@dataclass(slots=True)
class Node:
    """A value. A string's quotes lie outside it, and a run of numbers is one node."""

    kind: Kind
    start: int
    end: int
    key: "Node | None" = None
    # Those of a container without others inside are read on demand, to spare memory.
    items: "list[Node] | None" = None

    @property
    def is_container(self) -> bool:
        return self.kind in ("object", "array")


def containers_in(text: str, *, is_json: bool) -> Iterator[Node]:
    """The outermost objects and arrays, in JSON or amid other text."""
    at = 0
    while opening := (_LEXEME if is_json else _OPENS_DATA).search(text, at):
        node = next(_nodes(text, opening.start(), len(text)))
        yield node
        at = node.end


def items_of(text: str, node: Node) -> list[Node]:
    if node.items is not None:
        return node.items
    if not node.is_container:
        return []
    return list(_nodes(text, node.start + 1, node.end - 1))


def one_by_one(text: str, items: list[Node]) -> Iterator[Node]:
    """The same items, with a node for each number."""
    for item in items:
        if item.kind != "numbers":
            yield item
            continue
        for number in _ONE_NUMBER.finditer(text, item.start, item.end):
            yield Node("numbers", *number.span(), item.key)


def _nodes(text: str, start: int, end: int) -> Iterator[Node]:
    """The outermost values of a stretch."""
    path: list[Node] = []
    key = None
    for lexeme in _LEXEME.finditer(text, start, end):
        checkpoint()
        role = lexeme.lastgroup
        if role in ("colon", "index", "sign"):
            key = _node(lexeme, None)
            continue
        if role != "closer":
            node = _node(lexeme, key)
            key = None
            if path and path[-1].items is not None:
                path[-1].items.append(node)
            if role == "opener":
                path.append(node)
        elif path:
            node = path.pop()
            node.end = lexeme.end()
        else:
            continue
        if not path:
            yield node
        elif len(path) > MAX_DEPTH + 1:
            end = lexeme.end()
            break
    for node in path:
        node.end = end
    yield from path[:1]


def _node(lexeme: re.Match[str], key: Node | None) -> Node:
    for group in ("double", "single", "argument"):
        if lexeme.start(group) >= 0:
            return Node("string", *lexeme.span(group), key)
    if lexeme.start("numbers") >= 0:
        return Node("numbers", *lexeme.span("numbers"), key)
    if lexeme.start("word") >= 0:
        return Node("word", *lexeme.span("word"), key)
    kind: Kind = "object" if lexeme.string[lexeme.start()] == "{" else "array"
    items: list[Node] | None = [] if lexeme.lastgroup == "opener" else None
    return Node(kind, *lexeme.span(), key, items)
