"""Reads JSON and Python's `repr`: records, columns with rows, and lists by column."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect.structure import grid
from coatcheck.detect.structure.cells import NAMES, UNNAMED, Cell, Column, Row
from coatcheck.detect.structure.grid import Header
from coatcheck.detect.structure.judge import is_convincing
from coatcheck.detect.structure.names import (
    is_only_a_name,
    is_personal,
    kind_of,
    label_under,
)
from coatcheck.detect.structure.vocabulary import NAME_OF_A_THING, VALUE
from coatcheck.text import Node, containers_in, items_of, one_by_one, unescaped

# Keys whose value is the name of a column, or of the value beside it.
_NAMING = frozenset(
    """name field key label title header question column columnname column_name
    fieldname field_name attribute property type system id naam veld 항목""".split()
)
# Keys that only wrap a value, and leave it under the name outside.
_WRAPPING = frozenset("value values v s n $date number text formattedvalue".split())
_ONE_ROW = frozenset({"row", "values", "data", "record"})
_HEADER_DEPTH = 3  # as in `{"manifest": {"schema": {"columns": [...]}}}`
_LONGEST_HEADER = 1 << 16


class Leaf(NamedTuple):
    """A key, a string or a run of numbers."""

    node: Node
    column: Column
    is_beside_key: bool  # or else its name stands further away


class _Visit(NamedTuple):
    node: Node
    column: Column
    header: Header | None  # of any rows inside it


def cells_in(text: str) -> Iterator[Cell]:
    """Amid other text: the containers in which a name stands away from its value."""
    outermost = list(containers_in(text, is_json=False))
    walker = Walker(text)
    header = walker.header_among(outermost, "", 1)
    for container in outermost:
        if not any(map(walker.is_named_from_afar, walker.leaves(container, header))):
            continue
        for node, column, _ in walker.leaves(container, header):
            for value in one_by_one(text, [node]):
                if value.start < value.end:
                    yield Cell(value.start, value.end, column)


def unnamed_cells_in(text: str) -> Iterator[Cell]:
    """Amid other text: the strings of rows that have no header."""
    for container in containers_in(text, is_json=False):
        for node, column, _ in Walker(text).leaves(container):
            if node.kind == "string" and column.position is not None:
                yield Cell(node.start, node.end, column)


class Walker:
    """Names the values of one text."""

    def __init__(self, text: str) -> None:
        self._named: dict[
            int, Column
        ] = {}  # by a header or a neighbour; by their start
        self._text = text

    def leaves(self, container: Node, header: Header | None = None) -> Iterator[Leaf]:
        """In order. The `header` of its rows may stand outside the container."""
        path = [iter([_Visit(container, UNNAMED, header)])]
        while path:
            checkpoint()
            visit = next(path[-1], None)
            if visit is None:
                path.pop()
                continue
            node, column, _ = visit
            if node.key:
                yield Leaf(node.key, NAMES, False)
            if node.is_container:
                path.append(self._inside(visit))
            elif node.kind != "word":
                is_own = node.key is not None and column.name == self._read(node.key)
                yield Leaf(node, column, is_own)

    def leaves_of_all(self, documents: Iterator[Node]) -> Iterator[Leaf]:
        """JSON Lines may be a table: an array of names, and one for each row."""
        top = list(islice(documents, 2))
        header = None
        if [document.kind for document in top] == ["array", "array"]:
            header = self.header_among(top[:1], "", 0)
        for index, document in enumerate(chain(top, documents)):
            if header and index and document.kind == "array":
                self._name_the_rows([document], _Visit(document, UNNAMED, header))
            yield from self.leaves(document)
            self._named.clear()

    def is_named_from_afar(self, leaf: Leaf) -> bool:
        node, column, is_beside_key = leaf
        if node.start in self._named:
            return is_personal(column.label)
        if is_beside_key:
            return False
        return is_convincing(column.label, self._read(node).partition(",")[0])

    def _read(self, node: Node | None) -> str:
        if node is None or node.is_container:
            return ""
        raw = self._text[node.start : node.end]
        return unescaped(raw).text if "\\" in raw else raw

    def _inside(self, outer: _Visit) -> Iterator[_Visit]:
        items = items_of(self._text, outer.node)
        if outer.node.kind == "object" or (items and items[0].key):
            return self._in_object(outer, items)
        return self._in_array(outer, items)

    def _in_object(self, outer: _Visit, items: list[Node]) -> Iterator[_Visit]:
        names = [self._read(item.key) for item in cancellable(items)]
        siblings = set(map(kind_of, cancellable(names)))
        header = self.header_among(items, outer.column.name, _HEADER_DEPTH)
        if VALUE in siblings:
            self._name_the_value(items, names)
        for item, name in zip(items, names, strict=True):
            column = Column(name, label_under(name, outer.column.name, siblings))
            only_wraps = name.isdigit() or name.lower() in _WRAPPING
            if only_wraps and _is_telling(outer.column.label):
                column = outer.column
            yield _Visit(
                item, self._named.get(item.start, column), header or outer.header
            )

    def _in_array(self, outer: _Visit, items: list[Node]) -> Iterator[_Visit]:
        if any(item.is_container for item in items):
            self._name_the_rows(items, outer)
        elif outer.header and outer.column.name.lower() in _ONE_ROW:
            self._name_the_rows([outer.node], outer)
        is_a_row = outer.column.position is not None
        singly = self._named or (is_a_row and any(i.kind != "numbers" for i in items))
        for at, item in enumerate(one_by_one(self._text, items) if singly else items):
            column = outer.column
            if not is_personal(column.label) and (is_a_row or item.kind == "array"):
                column = column._replace(position=at)
            yield _Visit(item, self._named.get(item.start, column), outer.header)

    def _name_the_value(self, items: list[Node], names: list[str]) -> None:
        """As in `{"field": "Date of birth", "value": "1984-03-12"}`."""
        column = None
        for item, key in zip(cancellable(items), names, strict=True):
            if key.lower() in _NAMING and is_personal(
                kind_of(name := self._read(item))
            ):
                column = Column(name, label_under(name, "", ["EMAIL"]))
                self._named[item.start] = NAMES
        for item, key in zip(items, names, strict=True):
            if column and kind_of(key) == VALUE:
                self._named[item.start] = column

    def header_among(self, nodes: list[Node], parent: str, depth: int) -> Header | None:
        """A list of names, or of objects that each describe a column."""
        for node in cancellable(nodes):
            if not node.is_container or node.end - node.start > _LONGEST_HEADER:
                continue
            items = items_of(self._text, node)
            if node.kind == "array":
                header = self._as_header(items, parent)
            else:
                header = self.header_among(items, parent, depth - 1) if depth else None
            if header:
                return header
        return None

    def _as_header(self, items: list[Node], parent: str) -> Header | None:
        naming = []
        for item in items:
            name = self._name_in(item)
            if name is None:
                return None
            naming.append(name)
        header = Header.of(list(map(self._read, naming)), parent)
        if not (header and header.is_personal):
            return None
        for node, text in zip(naming, header.names, strict=True):
            if is_only_a_name(text) and len(naming) > 1:
                self._named.setdefault(node.start, NAMES)
        return header

    def _name_in(self, item: Node) -> Node | None:
        if item.kind == "string":
            return item
        if item.kind != "object":
            return None
        strings = [each for each in items_of(self._text, item) if each.kind == "string"]
        by_key = {self._read(each.key).lower(): each for each in strings}
        keys = ("name", "column_name", "columnname", "field", "label", "title", "key")
        return next((by_key[key] for key in keys if key in by_key), None)

    def _name_the_rows(self, items: list[Node], outer: _Visit) -> None:
        first = self._row(items[0]) or self._row(items[-1])
        if first is None:
            return
        header = outer.header
        if header and not header.has_width_of(first):
            if len(items) == len(header.columns):  # a list for each column
                self._named.update(zip(_starts(items), header.columns, strict=True))
                return
            if len(first.texts) > len(header.names):
                header = None
        rows = filter(None, map(self._row, items))
        for row, columns in grid.whole_table(rows, header, outer.column.name):
            for (start, _), column in zip(row.spans, columns, strict=False):
                if column is not UNNAMED:
                    self._named[start] = column

    def _row(self, node: Node) -> Row | None:
        """An array; or an object around one, as BigQuery and Athena write a row."""
        items = items_of(self._text, node)
        if node.kind == "object":
            arrays = [item for item in items if item.kind == "array"]
            if len(arrays) != 1 or len(items) > 2:
                return None
            items = items_of(self._text, arrays[0])
        if not items or items[0].key:
            return None
        values = list(map(self._unwrapped, one_by_one(self._text, items)))
        spans = [(value.start, value.end) for value in values]
        return Row(spans, list(map(self._read, values)))

    def _unwrapped(self, node: Node) -> Node:
        if node.kind != "object":
            return node
        items = items_of(self._text, node)
        if len(items) == 1:
            return items[0]
        values = (item for item in items if self._read(item.key).lower() in _WRAPPING)
        return next(values, node)


def _is_telling(label: str | None) -> bool:
    return is_personal(label) or label == NAME_OF_A_THING


def _starts(nodes: Sequence[Node]) -> list[int]:
    return [node.start for node in nodes]
