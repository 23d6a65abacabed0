"""The Responses event stream, in which deltas, `.done` events and snapshots agree."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from coatcheck.protocols.outbound import Outbound, Text, align
from coatcheck.protocols.responses import schema
from coatcheck.protocols.responses.tools import note_tools
from coatcheck.protocols.wire import Json, type_of

_PLACE = ("item_id", "output_index", "content_index", "summary_index", "command_index")
# The events of a call's arguments, and the field of `.done` that has them whole.
ARGUMENT_EVENTS = {
    "response.function_call_arguments": "arguments",
    "response.custom_tool_call_input": "input",
    "response.shell_call_command": "command",
}
_WHOLE_DELTA = ""  # in place of a field's name, where the delta is a string

Opener = Callable[[Json], None]


class _OpenText(NamedTuple):
    last_delta: Json
    fields: dict[str, None]  # of the delta, in order


class ResponseEvents:
    def __init__(self, outbound: Outbound) -> None:
        self._outbound = outbound
        self._numbers = count()
        self._tools: dict[object, str] = {}  # by output index
        self._texts: dict[Hashable, _OpenText] = {}
        self._annotations: list[Json] = []  # their offsets wait for their text's end

    def numbered(self, event: Json) -> Json:
        return event | {"sequence_number": next(self._numbers)}

    def translate(self, event: Json, open_snapshot: Opener) -> Iterator[Json]:
        return map(self.numbered, self._translated(event, open_snapshot))

    def _translated(self, event: Json, open_snapshot: Opener) -> Iterator[Json]:
        family, _, step = type_of(event).rpartition(".")
        if family in ARGUMENT_EVENTS:
            yield from self._arguments(event, family, step)
        elif type_of(event) in ("error", "response.audio.delta"):
            yield event
        elif step == "delta":
            yield from self._delta(event, family)
        elif family == "response.output_text.annotation":
            self._annotations.append(event)
        elif isinstance(event.get("response"), dict):
            if step in ("completed", "incomplete"):
                yield from self._rests(list(self._texts))
            open_snapshot(event["response"])
            yield event
        else:
            yield from self._other(event, step)

    def _other(self, event: Json, step: str) -> Iterator[Json]:
        item = event.get("item")
        is_cut_off = False
        if isinstance(item, dict):
            tool = item.get("name") or type_of(item).removesuffix("_call")
            self._tools[event.get("output_index")] = str(tool)
            note_tools(self._outbound, None, [item])
            is_cut_off = item.get("status") == "incomplete"
        if step == "done":
            place = _place_of(event).items()
            texts = self._texts.items()
            yield from self._rests(
                [channel for channel, text in texts if place <= text.last_delta.items()]
            )
        self._outbound.open(event, schema.EVENT, cut_off=is_cut_off)
        yield event

    def _delta(self, event: Json, family: str) -> Iterator[Json]:
        if "logprobs" in event:
            event["logprobs"] = []  # they spell unchecked text; `.done` has them all
        channel = family, *_place_of(event).values()
        delta = event["delta"]
        pieces = delta if isinstance(delta, dict) else {_WHOLE_DELTA: delta}
        shown = {
            field: self._outbound.feed((channel, field), piece)
            for field, piece in pieces.items()
            if piece
        }
        if shown:
            earlier = self._texts[channel].fields if channel in self._texts else {}
            self._texts[channel] = _OpenText(event, earlier | dict.fromkeys(shown))
        yield from _with_delta(event, shown)

    def _rests(self, channels: Sequence[Hashable]) -> Iterator[Json]:
        """Ends these texts, and gives what they held back."""
        for channel in channels:
            last_delta, fields = self._texts.pop(channel)
            closed = {field: self._outbound.close((channel, field)) for field in fields}
            rests = {field: text.rest for field, text in closed.items() if text}
            yield from _with_delta(last_delta, rests)
            if text := closed.get(_WHOLE_DELTA):
                yield from self._annotations_of(last_delta, text)

    def _annotations_of(self, last_delta: Json, text: Text) -> Iterator[Json]:
        place = _place_of(last_delta)
        own = [event for event in self._annotations if _place_of(event) == place]
        self._annotations = [
            each for each in self._annotations if _place_of(each) != place
        ]
        for event in own:
            self._outbound.open(event, schema.EVENT)
            align({"annotations": [event["annotation"]]}, text)
            yield event

    def _arguments(self, event: Json, family: str, step: str) -> Iterator[Json]:
        """The deltas are swallowed, and one with the whole text stands in for them."""
        field = ARGUMENT_EVENTS[family]
        if step == "done":
            tool = self._tools.get(event.get("output_index")) or str(event.get("name"))
            arguments = self._outbound.arguments(tool, event[field])
            yield {"type": f"{family}.delta", **_place_of(event), "delta": arguments}
            yield event | {field: arguments}
        elif step != "delta":
            yield event | {field: ""}


def _place_of(event: Json) -> Json:
    return {key: event[key] for key in _PLACE if key in event}


def _with_delta(event: Json, shown: dict[str, str]) -> Iterator[Json]:
    if any(shown.values()):
        yield event | {"delta": shown.get(_WHOLE_DELTA, shown)}
