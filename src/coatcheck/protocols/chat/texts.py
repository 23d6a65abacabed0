"""The texts of one streamed choice, whether a delta has them as strings or in lists."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from coatcheck.protocols.outbound import Outbound, Text
from coatcheck.protocols.wire import Json, type_of

_TEXT_FIELDS = ("text", "content", "thinking", "reasoning", "summary", "transcript")
_NAMING_FIELDS = ("type", "index", "id", "format")
_Step = tuple[Any, Any]  # a holder and a key


class Piece(NamedTuple):
    text: str
    path: tuple[_Step, ...]  # from the delta down to the string

    @property
    def field(self) -> str:
        return str(self.path[0][1])

    @property
    def channel(self) -> Hashable:
        """Equal for the pieces of one text. A string and a `text` part are the same."""
        parts = (holder for holder, _ in self.path[1:] if isinstance(holder, dict))
        kinds = [(type_of(part), str(part.get("index"))) for part in parts]
        return self.field, *(kind for kind in kinds if kind[0] != "text")

    def append(self, text: str) -> None:
        holder, key = self.path[-1]
        holder[key] += text

    def alone_with(self, text: str) -> Json:
        """A delta that has nothing but this text, in the piece's place."""
        value: Any = text
        for holder, key in reversed(self.path[1:]):
            if isinstance(holder, list):
                value = [value]
            else:
                naming = {
                    name: holder[name] for name in _NAMING_FIELDS if name in holder
                }
                value = naming | {key: value}
        return {self.field: value}


def take_pieces(delta: Json) -> list[Piece]:
    """Takes the streamed text out of a delta, and leaves empty strings."""
    fields = (key for key in delta if key not in ("role", "thought_signature"))
    pieces = [piece for key in fields for piece in _pieces(((delta, key),))]
    for piece in pieces:
        holder, key = piece.path[-1]
        holder[key] = ""
    return pieces


def _pieces(path: tuple[_Step, ...]) -> Iterator[Piece]:
    holder, key = path[-1]
    value = holder[key]
    if isinstance(value, str) and value:
        yield Piece(value, path)
    elif isinstance(value, list):
        for index, part in enumerate(value):
            if isinstance(part, dict):
                yield from _pieces((*path, (value, index)))
    elif isinstance(value, dict) and not value.get("signature"):
        for field in _TEXT_FIELDS:
            if field in value:
                yield from _pieces((*path, (value, field)))


class StreamedTexts:
    """Each field has one open text. It ends when another begins in that field."""

    def __init__(self, choice_index: int, outbound: Outbound) -> None:
        self.content: Text | None = None  # once it is closed
        self._choice_index = choice_index
        self._outbound = outbound
        self._last: dict[str, Piece] = {}
        self._unsent: set[str] = set()  # fields whose last piece can still be added to

    def feed(self, pieces: list[Piece]) -> list[Json]:
        """Puts the text that may be shown into the pieces' places. Gives the deltas
        that must go out before theirs."""
        self._unsent.clear()
        earlier = []
        for piece in pieces:
            last = self._last.get(piece.field)
            if last and last.channel != piece.channel:
                earlier += self._close(last)
            channel = self._choice_index, piece.channel
            piece.append(self._outbound.feed(channel, piece.text))
            self._last[piece.field] = piece
            self._unsent.add(piece.field)
        return earlier

    def close(self) -> list[Json]:
        return [delta for piece in self._last.values() for delta in self._close(piece)]

    def _close(self, last: Piece) -> list[Json]:
        text = self._outbound.close((self._choice_index, last.channel))
        if last.channel == ("content",):
            self.content = text
        if not (text and text.rest):
            return []
        if last.field in self._unsent:
            last.append(text.rest)
            return []
        return [last.alone_with(text.rest)]
