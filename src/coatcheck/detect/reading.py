"""A text as the detector reads it. JSON and tables become `key: value` lines, so keys are context."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from coatcheck.detect import field_names
from coatcheck.detect.findings import Finding
from coatcheck.text import (
    Leaf,
    Origin,
    Table,
    fold,
    json_leaves,
    lowered,
    tables_in,
    trace,
    whole_table,
)

_LONGEST_KEY = 48
_IDENTIFIER = re.compile(r"[a-z_$][\w\-$.]*|[A-Z][a-z]*+[A-Z_]\w*", re.ASCII)


@dataclass(slots=True)
class Piece:
    """A stretch of the reading that came from one stretch of the source."""

    start: int
    end: int
    origin: Origin
    label: str | None = None
    json_depth: int = 0
    is_number: bool = False
    is_identifier: bool = False


class Reading:
    def __init__(self, source: str, delimiter: str | None = None) -> None:
        """With a `delimiter`, the source is a table whose first row is its header."""
        self._parts: list[str] = []
        self._length = 0
        self.pieces: list[Piece] = []
        if delimiter:
            self._add_prose(source, whole_table(source, delimiter))
        elif leaves := json_leaves(source):
            self._add_json(leaves)
        else:
            self._add_prose(source, tables_in(source, field_names.label_of))
        self.text = "".join(self._parts)
        self._parts.clear()

    @cached_property
    def lower(self) -> str:
        return lowered(self.text)

    def keyed(self) -> Iterator[Finding]:
        for piece in self.pieces:
            if piece.label and piece.label != field_names.NAME_OF_A_THING:
                yield from field_names.by_key(
                    piece.label, self.text, piece.start, piece.end
                )

    def label_at(self, place: int) -> str | None:
        index = bisect_right(self.pieces, place, key=lambda piece: piece.end)
        return self.pieces[index].label if index < len(self.pieces) else None

    def place(
        self, findings: Iterable[Finding], *, in_identifiers: bool = True
    ) -> Iterator[Finding]:
        """The same findings in the source. One that crosses a field's edge is cut there, so structure survives."""
        for finding in findings:
            index = bisect_right(
                self.pieces, finding.start, key=lambda piece: piece.end
            )
            while (
                index < len(self.pieces)
                and (piece := self.pieces[index]).start < finding.end
            ):
                index += 1
                start, end = (
                    max(finding.start, piece.start),
                    min(finding.end, piece.end),
                )
                if piece.is_number:
                    start, end = piece.start, piece.end
                is_overhang = piece.is_identifier and (
                    not in_identifiers or start > finding.start
                )
                if start < end and not is_overhang:
                    span = trace(start - piece.start, end - piece.start, piece.origin)
                    yield Finding(
                        *span,
                        finding.label,
                        finding.score,
                        finding.reason,
                        piece.json_depth,
                        piece.is_number,
                    )

    def _write(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)

    def _add(self, text: str, origin: Origin) -> Piece:
        folded = fold(text)
        piece = Piece(
            self._length,
            self._length + len(folded.text),
            ((0, folded), *origin) if folded.moved else origin,
        )
        self.pieces.append(piece)
        self._write(folded.text)
        return piece

    def _add_prose(self, source: str, found: Iterable[Table]) -> None:
        at = 0
        for table in found:
            self._add(source[at : table.start], ((at, None),))
            siblings = set(map(field_names.label_of, table.headers))
            labels = [
                field_names.label_in_record(header, "", siblings)
                for header in table.headers
            ]
            prefixes = [
                f"{fold(header[:_LONGEST_KEY]).text}: " for header in table.headers
            ]
            for row in table.rows:
                for column, (start, end) in enumerate(row):
                    if start < end:
                        self._write(prefixes[column] if column < len(prefixes) else "")
                        self._add(source[start:end], ((start, None),)).label = (
                            labels[column] if column < len(labels) else None
                        )
                        self._write("\n")
                self._write("\n")
            at = table.end
        self._add(source[at:], ((at, None),))

    def _add_json(self, leaves: list[Leaf]) -> None:
        siblings: dict[int, set[str | None]] = {}
        after_key = False
        for text, origin, depth, scalar in leaves:
            follows_key, after_key = (
                after_key and scalar.kind != "key",
                scalar.kind == "key",
            )
            if self._parts:
                self._write(": " if follows_key else "\n")
            if scalar.in_array and scalar.key and not follows_key:
                self._write(f"{fold(scalar.key[:_LONGEST_KEY]).text}: ")
            piece = self._add(text, origin)
            piece.json_depth, piece.is_number = depth, scalar.kind == "number"
            if scalar.kind == "key":
                piece.is_identifier = _IDENTIFIER.fullmatch(text) is not None
            else:
                record = scalar.record
                if id(record) not in siblings:
                    siblings[id(record)] = set(map(field_names.label_of, record.keys))
                piece.label = field_names.label_in_record(
                    scalar.key, record.name, siblings[id(record)]
                )
