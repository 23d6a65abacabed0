"""Responses after a stopped call."""

import copy
import secrets
from collections.abc import Iterator

from coatcheck.protocols.attempts import Attempts, Turn
from coatcheck.protocols.responses import schema
from coatcheck.protocols.responses.events import ARGUMENT_EVENTS
from coatcheck.protocols.responses.tools import note_tools
from coatcheck.protocols.wire import Json, objects_in, type_of

_CALLS = frozenset(
    """function_call custom_tool_call shell_call local_shell_call apply_patch_call
    computer_call""".split()
)
_ENDS = ("response.completed", "response.incomplete")
_BEGINNINGS = ("response.created", "response.queued", "response.in_progress")


class ResponseAttempts(Attempts):
    """The provider wants each reasoning item back with the item that followed it. So
    the reasoning that led to a stopped call is dropped with the call, and is held in a
    stream until it has words to show or another item begins."""

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._reply: Json | None = None
        self._items_sent = 0
        # Of the attempt that is being streamed, by its own indexes:
        self._items: list[Json] = []
        self._client_indexes: dict[int, int] = {}
        self._first_held: int | None = None
        self._holds_a_call = False

    def take(self, reply: Json) -> None:
        self._take(reply, objects_in(reply.get("output")))

    def whole(self) -> Json:
        assert self._reply is not None
        if self.is_stopped:
            self._reply["output"].append(_message(self._reason))
        return self._reply

    def feed(self, event: Json) -> Iterator[Json]:
        if "response" in event:
            self._note_response(event["response"])
        if type_of(event) in _ENDS:
            yield from self._stop(event)
        elif "output_index" in event:
            yield from self._of_an_item(event)
        elif not (self.retries and type_of(event) in _BEGINNINGS):
            yield event

    def end(self) -> Iterator[Json]:
        if self.is_stopped:
            reply = self.whole()
            yield from _events_of(reply["output"][-1], self._items_sent)
            is_cut_off = reply.get("status") == "incomplete"
            yield {"type": _ENDS[is_cut_off], "response": reply}

    def _note_response(self, response: Json) -> None:
        """If it is fetched later, only the response itself tells its tools."""
        self._note_id(response)
        if response.get("tools") and "tools" not in self._request:
            self._outbound.declare(response)

    def _of_an_item(self, event: Json) -> Iterator[Json]:
        index = event["output_index"]
        item = event.get("item") or {}
        family, _, step = type_of(event).rpartition(".")
        if type_of(item) == "shell_call":  # it may be the provider's own
            note_tools(self._outbound, None, [item])
        if item and step == "done":
            self._items.append(copy.deepcopy(item))
        is_a_call = self._is_a_call(item) or self._are_arguments(family)
        self._holds_a_call |= is_a_call
        must_wait = is_a_call or (type_of(item) == "reasoning" and step == "added")
        if must_wait and self._first_held is None:
            self._first_held = index
        if self._first_held is None or index < self._first_held:
            yield self._renumbered(event)
        elif not (self._holds_a_call or type_of(item) == "reasoning"):
            self._first_held = None
            yield from map(self._renumbered, [*self._release(), event])
        elif not (family in ARGUMENT_EVENTS and step == "delta"):  # `.done` has it all
            self._hold(event)

    def _stop(self, event: Json) -> Iterator[Json]:
        reply = event["response"]
        held = self._release()
        self._take(reply, objects_in(reply.get("output")) or self._items.copy())
        if self.retries:
            reply["id"] = self.first_id  # OpenAI's SDK fails if a stream's id changes
        if not self.is_stopped:
            yield from map(self._renumbered, held)
            yield event
        self._items.clear()
        self._client_indexes.clear()
        self._first_held = None
        self._holds_a_call = False

    def _renumbered(self, event: Json) -> Json:
        index = event["output_index"]
        if index not in self._client_indexes:
            self._client_indexes[index] = self._items_sent
            self._items_sent += 1
        if not self.retries:
            return event
        return event | {"output_index": self._client_indexes[index]}

    def _take(self, reply: Json, items: list[Json]) -> None:
        self._count_usage(reply)
        self._note_response(reply)
        note_tools(self._outbound, reply.get("tools"), items)
        calls = list(filter(self._is_a_call, items))
        is_cut_off = reply.get("status") == "incomplete"
        refusals = self._outbound.refusals(calls, schema.ITEM, cut_off=is_cut_off)
        results = self._results_for(refusals)
        if results and not is_cut_off:
            changes = {"input": self._input_after(items, calls, results)}
            self._try_again(changes, {"tool_choice": "none"})
        if self.is_stopped:
            items = self._before_calls(items)
        if self._reply is not None:
            reply["output"] = self._reply["output"] + items
        elif self.is_stopped:
            reply["output"] = items
        self._reply = reply

    def _input_after(
        self, items: list[Json], calls: list[Json], results: list[str]
    ) -> list[Json]:
        outputs = list(map(_output, calls, results))
        if self._request.get("conversation"):  # it has all the rest by now
            return outputs
        given = self._request.get("input") or []
        if isinstance(given, str):
            given = [{"role": "user", "content": given}]
        said = [item for item in items if type_of(item) != "computer_call"]
        if not self._is_stored and any(map(_is_unrepeatable, said)):
            said = [_without_id(item) for item in said if type_of(item) != "reasoning"]
        return [*given, *said, *outputs]

    def _before_calls(self, items: list[Json]) -> list[Json]:
        kept = []
        for item in items:
            if self._is_a_call(item):
                break
            kept.append(item)
        while kept and type_of(kept[-1]) == "reasoning":
            kept.pop()
        return kept

    def _is_a_call(self, item: Json) -> bool:
        kind = type_of(item)
        is_hosted = kind.removesuffix("_call") in self._outbound.tools_of_provider
        return kind in _CALLS and not is_hosted

    def _are_arguments(self, family: str) -> bool:
        is_hosted = "shell" in family and "shell" in self._outbound.tools_of_provider
        return family in ARGUMENT_EVENTS and not is_hosted


def _is_unrepeatable(item: Json) -> bool:
    """Reasoning that was neither stored nor given in a form that can be sent back."""
    return type_of(item) == "reasoning" and not item.get("encrypted_content")


def _without_id(item: Json) -> Json:
    return {key: value for key, value in item.items() if key != "id"}


def _output(call: Json, text: str) -> Json:
    kind = type_of(call)
    output = {"type": f"{kind}_output", "call_id": call.get("call_id"), "output": text}
    match kind:
        case "shell_call":
            outcome = {"type": "exit", "exit_code": 1}
            output["output"] = [{"stdout": "", "stderr": text, "outcome": outcome}]
        case "local_shell_call":
            output["id"] = call.get("call_id")
        case "apply_patch_call":
            output["status"] = "failed"
        case "computer_call":  # its output could only be a screenshot
            return {"role": "user", "content": text}
    return output


def _message(text: str) -> Json:
    return {
        "id": f"msg_{secrets.token_hex(16)}",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def _events_of(message: Json, index: int) -> Iterator[Json]:
    (part,) = message["content"]
    begun = message | {"status": "in_progress", "content": []}
    place = {"item_id": message["id"], "output_index": index, "content_index": 0}
    steps = [
        ("output_item.added", {"output_index": index, "item": begun}),
        ("content_part.added", place | {"part": part | {"text": ""}}),
        ("output_text.delta", place | {"delta": part["text"], "logprobs": []}),
        ("output_text.done", place | {"text": part["text"], "logprobs": []}),
        ("content_part.done", place | {"part": part}),
        ("output_item.done", {"output_index": index, "item": message}),
    ]
    for name, fields in steps:
        yield {"type": f"response.{name}"} | copy.deepcopy(fields)
