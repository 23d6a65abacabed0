"""One answer on its way to the reader: checked, then restored, as it arrives."""

from collections.abc import Callable

from coatcheck.errors import BlockedError, TooLargeError
from coatcheck.gate.answer.door import OutputDoor
from coatcheck.gate.answer.restoring import RestoringStream
from coatcheck.gate.edits import moved
from coatcheck.text import MAX_CHARACTERS


class AnswerStream:
    """Show what `feed` returns for each piece, and then what `close` returns."""

    def __init__(
        self,
        door: OutputDoor,
        restoring: RestoringStream,
        on_close: Callable[[str], None],
        on_block: Callable[[], None],
    ) -> None:
        """`on_close` gets the checked answer, with its tokens."""
        self._door = door
        self._restoring = restoring
        self._on_close = on_close
        self._on_block = on_block
        self._length = 0

    @property
    def redacted(self) -> bool:
        return bool(self._door.edits)

    def feed(self, text: str) -> str:
        checked = self._checked(text, False)
        return checked and self._restoring.feed(checked)

    def hide_names(self, hides: bool) -> None:
        """Decides what was left open when the stream was made."""
        self._door.decide_on_names(hides)

    def close(self, text: str = "") -> str:
        rest = self._restoring.feed(self._checked(text, True), final=True)
        self._on_close(self._restoring.given())
        return rest

    def position(self, offset: int) -> int:
        """Where a place in the model's text lies in the reader's."""
        checked = moved(offset, self._door.edits)
        return max(moved(checked, (each.edit for each in self._restoring.opened)), 0)

    def _checked(self, text: str, final: bool) -> str:
        self._length += len(text)
        if self._length > MAX_CHARACTERS:
            raise TooLargeError(
                f"The answer is over the limit of {MAX_CHARACTERS:,} characters."
            )
        try:
            return self._door.feed(text, final=final)
        except BlockedError:
            self._on_block()
            raise
