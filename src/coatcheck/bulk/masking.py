"""What `mask` does to chunks and names."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from coatcheck.bulk.cells import (
    Cell,
    as_array,
    cells_of,
    from_array,
    placed_in_array,
    with_cells,
)
from coatcheck.bulk.chunks import Chunk
from coatcheck.bulk.names import LONGEST_NAME, size_of, without_extension
from coatcheck.bulk.scanners import Scanner
from coatcheck.bulk.search import Search
from coatcheck.bulk.verbatim import is_signed_number, note_originals
from coatcheck.bulk.writing import ANY_ACCESS
from coatcheck.detect import Analysis, Finding, KnownValues
from coatcheck.gate import FILE, Gate, Scope, Segment, redacted


class Masking:
    """Masks in a scope, or redacts without one.

    Workers only scan. Tokens are issued here, in order, so that the number of cores
    never changes the result.
    """

    access = ANY_ACCESS

    def __init__(self, gate: Gate, scope: Scope | None, scanner: Scanner) -> None:
        self._scope = scope
        self._search = Search(gate, scanner)
        if scope:
            scope.mapping.refresh()
            self._search.include(scope.mapping.known_values(KnownValues()))

    def study(self, chunks: Iterable[Chunk], names: Iterable[str]) -> Iterator[Chunk]:
        for chunk in self._search.study(chunks):
            self._reserve_codes_in(chunk.text)
            yield chunk
        for name in names:
            self._search.study_name(name)
            self._reserve_codes_in(name)

    def text(self, chunk: Chunk) -> str:
        findings = self._search.in_chunk(chunk)
        if chunk.delimiter:
            return self._table(chunk.text, chunk.delimiter, findings)
        return self._masked(chunk.text, findings)

    def name(self, name: str) -> str:
        findings = self._search.in_name(name)
        if not findings:
            return name
        stem = without_extension(name)
        extension = name[len(stem) :]
        masked = self._masked(stem, findings) + extension
        if size_of(masked) <= LONGEST_NAME:
            return masked
        whole = Finding(0, len(stem), FILE, 1.0, "too long a name with its tokens")
        return self._masked(stem, [whole]) + extension

    def _reserve_codes_in(self, text: str) -> None:
        if self._scope:
            self._scope.mapping.reserve_codes_in(text)

    def _table(self, text: str, delimiter: str, findings: list[Finding]) -> str:
        cells = cells_of(text, delimiter)
        placed = placed_in_array(_with_signs(findings, cells), text, cells)
        masked = from_array(self._masked(as_array(cells), placed))
        if self._scope:
            note_originals(self._scope, cells, masked)
        spellings = map(Cell.spelling, cells, masked)
        return with_cells(text, cells, list(spellings))

    def _masked(self, text: str, findings: list[Finding]) -> str:
        if self._scope is None:
            return redacted(text, self._search.hidden(findings))
        segment = Segment(text, analysis=Analysis(findings, []))
        (masked,) = self._scope.mask_segments([segment])
        return masked.text


def _with_signs(findings: list[Finding], cells: list[Cell]) -> list[Finding]:
    """A number's sign is hidden with it. Before a token, it would start a formula."""
    widened = findings.copy()
    for cell in cells:
        if is_signed_number(cell.value):
            first = bisect_left(findings, cell.start, key=lambda each: each.start)
            if first < len(findings) and findings[first].start < cell.end:
                widened[first] = findings[first].at(cell.start, findings[first].end)
    return widened
