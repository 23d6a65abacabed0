"""One answer on its way to the reader: checked, then restored, as it arrives."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from coatcheck.detect import Finding
from coatcheck.errors import BlockedError, TooLargeError
from coatcheck.gate import links
from coatcheck.gate.json_cursor import JsonCursor
from coatcheck.gate.ledger import Ledger
from coatcheck.gate.links import Place
from coatcheck.gate.output import Checked, OutputDoor
from coatcheck.gate.restoring import Restorer
from coatcheck.gate.tokens import LONGEST
from coatcheck.store import Count
from coatcheck.text import MAX_CHARACTERS

LONGEST_HOLD = 2048
_CONTEXT = 320
_WORD_END = re.compile(r'.*[\s"]', re.DOTALL)
_OPENING = re.compile("[{<]")


class AnswerStream:
    """Give `feed` each piece and show what it returns; then show what `close` returns."""

    def __init__(
        self,
        door: OutputDoor,
        restorer: Restorer,
        ledger: Ledger,
        counts: Counter[Count],
        on_close: Callable[[str, list[Finding]], None],
        on_block: Callable[[], None],
    ) -> None:
        self._door, self._restorer, self._ledger, self._counts = (
            door,
            restorer,
            ledger,
            counts,
        )
        self._on_close, self._on_block = on_close, on_block
        self._held = self._before = ""
        self._cursor: JsonCursor | None = None
        self._shown: list[str] = []
        self._values: list[Finding] = []
        self._redactions: list[tuple[int, int]] = []
        self._restorations: list[tuple[int, int]] = []
        self._consumed = self._length = 0

    @property
    def redacted(self) -> bool:
        return bool(self._redactions)

    def feed(self, text: str) -> str:
        return self._pass(text, final=False)

    def close(self, text: str = "") -> str:
        rest = self._pass(text, final=True) + self._restore(len(self._held))
        self._on_close("".join(self._shown), self._values)
        return rest

    def position(self, offset: int) -> int:
        """Where a place in the model's text lies in the reader's."""
        for edits in (self._redactions, self._restorations):
            offset += sum(growth for end, growth in edits if end <= offset)
        return max(offset, 0)

    def _pass(self, text: str, *, final: bool) -> str:
        try:
            return "".join(map(self._take, self._door.feed(text, final=final)))
        except BlockedError:
            self._on_block()
            raise

    def _take(self, checked: Checked) -> str:
        """Holds back a word that may be a token, or a link with one, until it is complete."""
        self._redactions += checked.edits
        self._held += checked.text
        if self._length > MAX_CHARACTERS:
            raise TooLargeError(
                f"The answer is over the limit of {MAX_CHARACTERS:,} characters."
            )
        complete = _WORD_END.match(self._held)
        last_word = max(
            complete.end() if complete else 0,
            len(self._held) - LONGEST if len(self._held) > LONGEST_HOLD else 0,
        )
        opening = _OPENING.search(self._held, last_word)
        return self._restore(opening.start() if opening else len(self._held))

    def _restore(self, count: int) -> str:
        text, ahead, self._held = self._held[:count], self._held, self._held[count:]
        restored = self._restorer.restore(
            text, self._places(ahead, count), "answer", self._counts
        )
        if mangled := sum(1 for _ in self._restorer.mangled(text)):
            self._counts[Count("answer", "TOKEN", "mangled")] += mangled
        self._values += [
            value.at(value.start + self._length, value.end + self._length)
            for value in restored.values
        ]
        self._restorations += [
            (end + self._consumed, growth) for end, growth in restored.edits
        ]
        self._consumed, self._length = (
            self._consumed + count,
            self._length + len(restored.text),
        )
        self._shown.append(restored.text)
        self._remember(text)
        return restored.text

    def _places(self, ahead: str, count: int) -> Iterator[Place]:
        cursor = self._cursor = self._cursor or JsonCursor(self._door.is_json)
        at, lead = 0, len(self._before)
        for place in (
            links.places_in_prose(self._before + ahead, self._ledger.entries)
            if _OPENING.search(ahead)
            else ()
        ):
            start, end = place.start - lead, place.end - lead
            if start >= 0 and end <= count:
                cursor.advance(ahead[at:start])
                at = start
                yield Place(
                    place.token,
                    start,
                    end,
                    place.link,
                    int(cursor.active and cursor.in_string),
                )
        cursor.advance(ahead[at:count])

    def _remember(self, text: str) -> None:
        """Keeps enough of the past to know that a link is still open, however long it has been padded."""
        before = self._before + text
        start = links.open_link_start(before) if len(before) > 2 * _CONTEXT else 0
        before = before[-_CONTEXT:] if start is None else before[start:]
        self._before = (
            before[:_CONTEXT] + before[-LONGEST:].strip("()")
            if len(before) > links.LONGEST_LINK
            else before
        )
