"""The tool calls of one streamed choice, gathered until they are whole."""

from collections.abc import Hashable

from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.wire import Json

_ARGUMENTS_FIELD = {"function": "arguments", "custom": "input"}


class StreamedCalls:
    """A new id is a new call, since some servers give all calls one index, or none."""

    def __init__(self, channel: Hashable, outbound: Outbound) -> None:
        self._channel = channel
        self._outbound = outbound
        self._calls: list[Json] = []
        self._by_id: dict[str, int] = {}  # places in `_calls`
        self._by_index: dict[object, int] = {}
        self._is_legacy = False

    def take_from(self, delta: Json) -> None:
        for piece in delta.pop("tool_calls", None) or ():
            self._take(piece)
        if legacy := delta.pop("function_call", None):
            self._is_legacy = True
            self._take({"function": legacy})

    def assembled(self) -> Json:
        """The fields of a message that holds all the calls."""
        if not self._calls:
            return {}
        for place, call in enumerate(self._calls):
            kind = "custom" if "custom" in call else "function"
            arguments = self._outbound.gathered((self._channel, place))
            call.setdefault(kind, {})[_ARGUMENTS_FIELD[kind]] = arguments
            call["index"] = place
        if self._is_legacy:
            return {"function_call": self._calls[0]["function"]}
        return {"tool_calls": self._calls}

    def _take(self, piece: Json) -> None:
        place = self._place_of(piece)
        call = self._calls[place]
        for kind, field in _ARGUMENTS_FIELD.items():
            if inner := piece.pop(kind, None):
                arguments = inner.pop(field, None) or ""
                self._outbound.gather((self._channel, place), arguments)
                call.setdefault(kind, {}).update(_filled(inner))
        call.update(_filled(piece))

    def _place_of(self, piece: Json) -> int:
        index, call_id = piece.get("index"), piece.get("id")
        place = self._by_index.get(index)
        if place is not None and call_id not in (
            None,
            "",
            self._calls[place].get("id"),
        ):
            if call_id in self._by_id:
                place = self._by_id[call_id]
            elif _has_name(piece) and self._calls[place].get("id"):
                place = None  # without a name, it is a server that renumbers each piece
        if place is None:
            place = len(self._calls)
            self._calls.append({})
        self._by_index[index] = place
        if call_id:
            self._by_id[call_id] = place
        return place


def _has_name(piece: Json) -> bool:
    return any((piece.get(kind) or {}).get("name") for kind in _ARGUMENTS_FIELD)


def _filled(piece: Json) -> Json:
    return {key: value for key, value in piece.items() if value not in (None, "")}
