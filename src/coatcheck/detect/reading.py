"""A text as the detector reads it.

It is folded, and JSON and tables become `key: value` lines, so that keys are context.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from coatcheck.cancellation import cancellable
from coatcheck.detect import field_names
from coatcheck.detect.field_values import by_key
from coatcheck.detect.findings import Finding
from coatcheck.detect.pieces import PROSE, Pieces, Role, shared_role
from coatcheck.errors import TooLargeError
from coatcheck.text import (
    MAX_CHARACTERS,
    Leaf,
    Record,
    Table,
    folded,
    json_leaves,
    lowered,
    tables_in,
    whole_table,
)

_LONGEST_KEY = 48
_IDENTIFIER = re.compile(r"[a-z_$][\w\-$.]*|[A-Z][a-z]*+[A-Z_]\w*", re.ASCII)


class Reading:
    """`text` is what the detector reads; `place` leads back to the source."""

    def __init__(self, source: str, delimiter: str | None = None) -> None:
        self._pieces = Pieces()
        if delimiter:
            _add_prose(self._pieces, source, whole_table(source, delimiter))
        elif leaves := json_leaves(source, join_numbers=True):
            _JsonWriter(self._pieces).add(leaves)
        if not self._pieces:
            _add_prose(self._pieces, source, tables_in(source, field_names.label_of))
        self.text = self._pieces.finish()
        self._is_source = len(self._pieces) == 1 and self.text == source

    @cached_property
    def lower(self) -> str:
        """The text in lower case, with the same offsets."""
        return lowered(self.text)

    def keyed(self) -> Iterator[Finding]:
        """The values that the names of their fields give away."""
        for label, start, end in self._pieces.labelled():
            if label != field_names.NAME_OF_A_THING:
                yield from by_key(label, self.text, start, end)

    def label_at(self, place: int) -> str | None:
        """The label that its name gives to the field at this place."""
        return self._pieces.label_at(place)

    def place(
        self, findings: Iterable[Finding], *, in_identifiers: bool = True
    ) -> Iterator[Finding]:
        """The same findings, with the source's offsets.

        One that crosses a field's edge is cut there, so that the structure survives.
        Without `in_identifiers`, those in a JSON key such as `first_name` are dropped.
        """
        if self._is_source:
            yield from findings
            return
        for finding in findings:
            yield from self._pieces.place(finding, in_identifiers)


def read(text: str, delimiter: str | None = None) -> Reading:
    """With a `delimiter`, the text is a table whose first row is its header."""
    if len(text) > MAX_CHARACTERS:
        raise TooLargeError(
            f"The text is over the limit of {MAX_CHARACTERS:,} characters. "
            "Send it in parts."
        )
    return Reading(text, delimiter)


def _prefix(key: str) -> str:
    return f"{folded(key[:_LONGEST_KEY])}: "


def _add_prose(pieces: Pieces, source: str, tables: Iterable[Table]) -> None:
    at = 0
    for table in tables:
        pieces.add(source[at : table.start], ((at, None),), PROSE)
        _add_table(pieces, source, table)
        at = table.end
    pieces.add(source[at:], ((at, None),), PROSE)


def _add_table(pieces: Pieces, source: str, table: Table) -> None:
    columns = _columns(table.headers)
    column = 0
    for (start, end), ends_row in table.cells(source):
        if start < end:
            prefix, role = "", PROSE
            if column < len(table.headers):
                prefix, role = columns[table.headers[column]]
            pieces.write(prefix)
            pieces.add(source[start:end], ((start, None),), role)
            pieces.write("\n")
        column += 1
        if ends_row:
            pieces.write("\n")
            column = 0


def _columns(headers: list[str]) -> dict[str, tuple[str, Role]]:
    """For each header, what is written before its cells, and their role."""
    siblings = field_names.labels_of(headers)
    columns = {}
    for header in cancellable(headers):
        if header not in columns:
            label = field_names.label_of_column(header, siblings)
            columns[header] = _prefix(header), shared_role(label)
    return columns


class _Undecided(NamedTuple):
    """Pieces under a key such as `name`, whose label depends on the keys beside it."""

    record: Record
    pieces: "array[int]"


class _JsonWriter:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._undecided: list[_Undecided] = []

    def add(self, leaves: Iterable[Leaf]) -> None:
        after_key = False
        for leaf in leaves:
            if leaf.scalar.kind == "key":
                self._add_key(leaf)
            else:
                self._add_value(leaf, after_key)
            after_key = leaf.scalar.kind == "key"
        self._decide()

    def _add_key(self, leaf: Leaf) -> None:
        if self._pieces:
            self._pieces.write("\n")
        is_identifier = _IDENTIFIER.fullmatch(leaf.text) is not None
        role = shared_role(None, leaf.depth, False, is_identifier)
        self._pieces.add(leaf.text, leaf.origin, role)

    def _add_value(self, leaf: Leaf, after_key: bool) -> None:
        pieces = self._pieces
        scalar = leaf.scalar
        first = len(pieces)
        new_line = "\n"
        if scalar.in_array and scalar.key:
            new_line += _prefix(scalar.key)
        if after_key:
            pieces.write(": ")
        elif first:
            pieces.write(new_line)
        else:
            pieces.write(new_line[1:])

        label = field_names.label_under(scalar.key, scalar.record.name)
        is_number = scalar.kind == "number"
        role = shared_role(label, leaf.depth, is_number, False)
        if is_number:
            pieces.add_numbers(leaf.text, leaf.origin, role, new_line)
        else:
            pieces.add(leaf.text, leaf.origin, role)
        if label == field_names.NAME_OF_SOMETHING:
            self._postpone(scalar.record, range(first, len(pieces)))

    def _postpone(self, record: Record, pieces: range) -> None:
        self._decide()
        if not self._undecided or self._undecided[-1].record is not record:
            self._undecided.append(_Undecided(record, array("I")))
        self._undecided[-1].pieces.extend(pieces)

    def _decide(self) -> None:
        """Labels the undecided pieces of the records whose keys are all known."""
        while self._undecided and self._undecided[-1].record.is_closed:
            record, pieces = self._undecided.pop()
            siblings = field_names.labels_of(record.keys)
            label = field_names.label_of_name(record.name, siblings)
            for index in cancellable(pieces):
                self._pieces.set_label(index, label)
