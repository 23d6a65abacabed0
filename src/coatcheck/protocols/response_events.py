"""The Responses event stream, in which deltas, `.done` events and snapshots must all agree."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count

from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.walker import type_of
from coatcheck.protocols.wire import Json

_PLACE = ("item_id", "output_index", "content_index", "summary_index", "command_index")
# Arguments for the client's own tools, by the field of the `.done` event that holds them whole.
_ARGUMENTS = {
    "response.function_call_arguments": "arguments",
    "response.custom_tool_call_input": "input",
    "response.shell_call_command": "command",
}


class ResponseEvents:
    def __init__(
        self, outbound: Outbound, open_snapshot: Callable[[Json], None]
    ) -> None:
        self._outbound, self._open_snapshot = outbound, open_snapshot
        self._numbers = count()
        self._tools: dict[object, str] = {}
        self._open: dict[
            Hashable, Json
        ] = {}  # the last delta of each text that has not ended
        self._annotations: list[Json] = []

    def numbered(self, event: Json) -> Json:
        return event | {"sequence_number": next(self._numbers)}

    def translate(self, event: Json) -> Iterator[Json]:
        return map(self.numbered, self._translated(event))

    def _translated(self, event: Json) -> Iterator[Json]:
        family, _, step = type_of(event).rpartition(".")
        place = {key: event[key] for key in _PLACE if key in event}
        channel = family, *place.values()
        if step == "delta" and family != "response.audio":
            yield from self._delta(event, family, channel)
        elif family == "response.output_text.annotation":
            self._annotations.append(
                event
            )  # its offsets are known when its text has ended
        elif family in _ARGUMENTS:
            yield from self._arguments(event, family, place)
        elif isinstance(event.get("response"), dict):
            yield from self._rests(
                list(self._open) if step in ("completed", "incomplete") else ()
            )
            self._open_snapshot(event["response"])
            yield event
        else:
            if step == "done":
                yield from self._rests(
                    [
                        each
                        for each, delta in self._open.items()
                        if place.items() <= delta.items()
                    ]
                )
            if isinstance(item := event.get("item"), dict):
                self._tools[event.get("output_index")] = str(
                    item.get("name") or type_of(item).removesuffix("_call")
                )
            if type_of(event) not in ("error", "response.audio.delta"):
                self._outbound.open(event)
            yield event

    def _delta(self, event: Json, family: str, channel: Hashable) -> Iterator[Json]:
        if family in _ARGUMENTS:
            return
        if "logprobs" in event:
            event[
                "logprobs"
            ] = []  # they spell text that has not been checked yet; the `.done` event has them all
        delta = event["delta"]
        pieces = delta if isinstance(delta, dict) else {"": delta}
        shown = {
            key: self._outbound.feed((channel, key), piece)
            for key, piece in pieces.items()
            if piece
        }
        if shown:
            self._open[channel] = event | {
                "delta": dict.fromkeys(
                    [*self._open.get(channel, {}).get("delta", ()), *shown]
                )
            }
        if any(shown.values()):
            yield event | {"delta": shown.get("", shown)}

    def _rests(self, channels: Sequence[Hashable]) -> Iterator[Json]:
        for channel in channels:
            last = self._open.pop(channel)
            texts = {
                key: text
                for key in last["delta"]
                if (text := self._outbound.close((channel, key)))
            }
            rest = {key: text.shown[-1] for key, text in texts.items()}
            if any(rest.values()):
                yield last | {"delta": rest.get("", rest)}
            held, self._annotations = self._annotations, []
            for event in held:
                if "" in texts and all(
                    event.get(key) == last.get(key) for key in _PLACE
                ):
                    self._outbound.open(event)
                    self._outbound.align(
                        {"annotations": [event["annotation"]]}, texts[""]
                    )
                    yield event
                else:
                    self._annotations.append(event)

    def _arguments(self, event: Json, family: str, place: Json) -> Iterator[Json]:
        """The deltas were swallowed; one delta with the whole restored text stands in for them."""
        key, is_done = _ARGUMENTS[family], type_of(event).endswith(".done")
        tool = self._tools.get(event.get("output_index")) or str(event.get("name"))
        event[key] = self._outbound.arguments(tool, event[key]) if is_done else ""
        if is_done:
            yield {"type": f"{family}.delta", **place, "delta": event[key]}
        yield event
