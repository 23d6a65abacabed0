"""A text put together from pieces of a source, each of which knows its way back."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from io import StringIO
from typing import NamedTuple

from coatcheck.cancellation import cancellable, checkpoint
from coatcheck.detect.findings import Finding
from coatcheck.detect.structure.cells import UNNAMED, Cell, Column, Span
from coatcheck.errors import TooLargeError
from coatcheck.text import MAX_READ_CHARACTERS, Origin, fold, trace


class Role(NamedTuple):
    """What a piece is in its source."""

    json_depth: int = 0
    is_number: bool = False
    is_identifier: bool = False  # a JSON key that a program chose


shared_role = cache(Role)  # millions of pieces have a handful of roles


class Pieces:
    """Kept in columns, since an object for each would take 100 times the source."""

    def __init__(self) -> None:
        self.has_rows_without_header = False
        self._text = StringIO()
        self._length = 0
        self._starts = array("I")
        self._ends = array("I")
        self._offsets = array("I")  # added before the origin is followed
        self._origins: list[Origin] = []
        self._roles: list[Role] = []
        self._columns: list[Column] = []

    def __len__(self) -> int:
        return len(self._starts)

    @property
    def length(self) -> int:
        """Of the text so far."""
        return self._length

    def write(self, text: str) -> None:
        """Adds text that belongs to no piece, such as a separator."""
        self._length += len(text)
        if self._length > MAX_READ_CHARACTERS:
            raise TooLargeError(
                "With each key or header written before each of its values, the text "
                f"is over the limit of {MAX_READ_CHARACTERS:,} characters. "
                "Send it in parts."
            )
        self._text.write(text)

    def add(
        self, text: str, origin: Origin, role: Role, column: Column = UNNAMED
    ) -> None:
        """Adds the folded form of a text, which `origin` leads back from."""
        folded = fold(text)
        if folded.moved:
            origin = ((0, folded), *origin)
        offset, origin = self._split(origin)
        self._starts.append(self._length)
        self.write(folded.text)
        self._ends.append(self._length)
        self._offsets.append(offset)
        self._origins.append(origin)
        self._roles.append(role)
        self._columns.append(column)
        self.has_rows_without_header |= column.position is not None

    def add_numbers(
        self, run: str, origin: Origin, role: Role, column: Column, between: str
    ) -> None:
        """Adds a piece for each of the numbers in `run`, which commas set apart."""
        offset, origin = self._split(origin)
        start = self._length
        numbers = []
        for spaced in run.split(","):
            number = spaced.strip()
            numbers.append(number)
            self._starts.append(start)
            self._ends.append(start + len(number))
            self._offsets.append(offset + spaced.index(number))
            start += len(number) + len(between)
            offset += len(spaced) + 1
        self.write(between.join(numbers))
        self._origins += [origin] * len(numbers)
        self._roles += [role] * len(numbers)
        self._columns += [column] * len(numbers)

    def finish(self) -> str:
        """The whole text. Nothing can be added afterwards."""
        with self._text:
            return self._text.getvalue()

    def labelled(self) -> Iterator[Cell]:
        """The pieces whose columns have a label."""
        for index, column in enumerate(cancellable(self._columns)):
            if column.label:
                yield Cell(self._starts[index], self._ends[index], column)

    def open_columns(self) -> list[list[list[Span]]]:
        """The cells under unknown names, and those of rows without a header."""
        named, unnamed = defaultdict(list), defaultdict(list)
        for index, column in enumerate(cancellable(self._columns)):
            span = self._starts[index], self._ends[index]
            if column.position is not None:
                unnamed[column.name, column.position].append(span)
            elif column.name and column.label is None:
                named[column.name].append(span)
        return [list(named.values()), list(unnamed.values())]

    def cell_at(self, place: int) -> Cell:
        """The piece at this place, or the next one."""
        index = min(bisect_right(self._ends, place), len(self._ends) - 1)
        return Cell(self._starts[index], self._ends[index], self._columns[index])

    def is_in_one(self, finding: Finding) -> bool:
        """Whether the finding crosses no piece's edge."""
        return finding.end <= self.cell_at(finding.start).end

    def is_between(self, place: int) -> bool:
        """Whether this place lies in no piece."""
        index = bisect_right(self._ends, place)
        return index == len(self._ends) or place < self._starts[index]

    def place(self, finding: Finding, in_identifiers: bool) -> Iterator[Finding]:
        """The part of a finding that lies in each piece, with the source's offsets."""
        for index in range(bisect_right(self._ends, finding.start), len(self._ends)):
            checkpoint()
            first = self._starts[index]
            if first >= finding.end:
                return
            role = self._roles[index]
            if role.is_identifier and (not in_identifiers or first > finding.start):
                continue
            start, end = first, self._ends[index]
            if not role.is_number:  # a number is hidden whole, so that JSON stays valid
                start = max(start, finding.start)
                end = min(end, finding.end)
            if start < end:
                yield self._traced(finding, index, start, end)

    def _traced(self, finding: Finding, index: int, start: int, end: int) -> Finding:
        shift = self._offsets[index] - self._starts[index]
        start, end = trace(start + shift, end + shift, self._origins[index])
        role = self._roles[index]
        return Finding(
            start,
            end,
            finding.label,
            finding.score,
            finding.reason,
            role.json_depth,
            role.is_number,
        )

    def _split(self, origin: Origin) -> tuple[int, Origin]:
        """Takes off a first step that only shifts, so neighbours can share the rest."""
        offset, rewritten = origin[0]
        if rewritten:
            return 0, origin
        rest = origin[1:]
        if self._origins and self._origins[-1] == rest:
            return offset, self._origins[-1]
        return offset, rest
