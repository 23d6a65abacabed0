"""The values in a reading that a label gives away, wherever that label stands."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter

from coatcheck.detect.findings import Finding, merged
from coatcheck.detect.phrases import is_hangul
from coatcheck.detect.reading import Reading
from coatcheck.detect.structure import answers, columns, fields
from coatcheck.detect.structure.cells import Cell, Span
from coatcheck.detect.structure.judge import findings_in, is_empty
from coatcheck.detect.structure.names import is_only_a_name, kind_of
from coatcheck.detect.structure.questions import Asked
from coatcheck.detect.structure.vocabulary import IMPERSONAL, NAME_OF_A_THING

_BY_NAME = "the name of its field"
_PIECES_OF_A_MESSAGE = 8  # its role and its content, which may be a list of parts
_REST_OF_NAME = re.compile(r"""(?P<letters>\w{0,8}+)\\?["']?[:=]""")
_START = attrgetter("start")


class Fields:
    """What the headers, keys and questions in one reading say."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._inline = list(fields.cells_in(reading.text, reading.pieces.is_between))
        self._inline.sort(key=_START)

    def findings(self) -> Iterator[Finding]:
        reading = self._reading
        text = reading.text
        named = chain(reading.pieces.labelled(), self._inline)
        yield from findings_in(text, named, _BY_NAME)
        yield from answers.in_turns(text, reading.turns)
        yield from answers.in_transcript(text, reading.pieces.is_between)

    def rule_out(self, name: Finding) -> bool:
        """Whether a guessed name is a field's name, a product or a status."""
        if _is_in_a_field_name(self._reading.text, name):
            return True
        before = bisect_right(self._inline, name.start, key=_START)
        cells = self._inline[max(before - 1, 0) : before]
        cells.append(self._reading.pieces.cell_at(name.start))
        word = self._reading.text[name.start : name.end]
        is_one_word = " " not in word
        for start, end, column in cells:
            if column.label == NAME_OF_A_THING and start <= name.start < end:
                return True
            is_whole = (start, end) == (name.start, name.end)
            if column.label == IMPERSONAL and is_whole and is_one_word:
                return True
            if is_whole and is_empty(word) and not word.istitle():  # `NaN`, not `Nan`
                return True
        return False


def _is_in_a_field_name(text: str, guess: Finding) -> bool:
    """`주문일` has the form of a person's name, and so has `Klantnaam`."""
    start = guess.start
    if start and is_hangul(text[start - 1]):
        start -= 1
    rest = _REST_OF_NAME.match(text, guess.end)
    if rest and is_only_a_name(name := text[start : rest.end("letters")]):
        return kind_of(name) != "BELIEF"  # Faith may be the speaker in a chat
    return is_hangul(text[start]) and is_only_a_name(text[start : guess.end])


def has_labelled_values(reading: Reading) -> bool:
    """Whether a header or a key of the text gives a value away."""
    return any(findings_in(reading.text, reading.pieces.labelled(), _BY_NAME))


def by_question(reading: Reading, asked: Asked) -> Iterator[Finding]:
    """By what was `asked` before the text, which may be one message in JSON."""
    start, end = 0, len(reading.text)
    if reading.is_json:
        if len(reading.turns) != 1 or len(reading.pieces) > _PIECES_OF_A_MESSAGE:
            return iter(())
        _, start, end = reading.turns[0]
    return answers.in_reply(reading.text, start, end, asked)


def by_columns(reading: Reading, findings: Sequence[Finding]) -> Iterator[Finding]:
    """By the `findings` in the other cells of their columns."""
    text = reading.text
    pieces = reading.pieces
    unlabelled = [each for each in merged(findings) if each.reason != _BY_NAME]
    found = {finding.start: finding for finding in unlabelled}
    without_header: list[list[list[Span]]] = []
    cells: list[Iterator[Cell]] = []
    if pieces.has_rows_without_header or (len(pieces) > 1 and len(unlabelled) > 1):
        named, unnamed = pieces.open_columns()
        cells.append(columns.cells_of(text, named, found))
        without_header.append(unnamed)
    if columns.may_be_in_columns(text, unlabelled):
        without_header += columns.tables_without_header(text, pieces.is_between)
    for table in without_header:
        cells.append(columns.cells_of(text, table, found))
        cells.append(columns.cells_by_form(text, table, found))
    yield from findings_in(text, chain.from_iterable(cells), columns.REASON)
