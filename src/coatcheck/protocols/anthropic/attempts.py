"""Anthropic Messages after a stopped call."""

import copy
import json
from collections.abc import Iterator

from coatcheck.protocols.anthropic import schema
from coatcheck.protocols.attempts import Attempts, Turn
from coatcheck.protocols.wire import Json, objects_in, type_of
from coatcheck.text import is_json

# A signature holds only after the turns that it was made after. The client's history
# will lack those of a stopped attempt.
_SIGNED = ("thinking", "redacted_thinking")
_FIELD_OF_DELTA = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_STOP = {"stop_reason": "end_turn", "stop_sequence": None}


class MessageAttempts(Attempts):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._reply: Json | None = None
        self._blocks_sent = 0
        # Of the attempt that is being streamed, by its own indexes:
        self._blocks: dict[int, Json] = {}
        self._client_indexes: dict[int, int] = {}
        self._first_call: int | None = None

    def take(self, reply: Json) -> None:
        self._count_usage(reply)
        blocks = objects_in(reply.get("content"))
        self._note_id(reply)
        self._judge(blocks, reply.get("stop_reason"))
        if self.is_stopped:
            blocks = _before_calls(blocks)
        if self._reply is not None:
            unsigned = [block for block in blocks if type_of(block) not in _SIGNED]
            reply["content"] = self._reply["content"] + unsigned
        elif self.is_stopped:
            reply["content"] = blocks
        self._reply = reply

    def whole(self) -> Json:
        assert self._reply is not None
        if self.is_stopped:
            self._reply["content"].append({"type": "text", "text": self._reason})
            self._reply |= _STOP
        return self._reply

    def feed(self, event: Json) -> Iterator[Json]:
        match type_of(event):
            case "message_start":
                yield from self._start(event)
            case "content_block_start" | "content_block_delta" | "content_block_stop":
                yield from self._of_a_block(event)
            case "message_delta":
                self._count_usage(event)
                self._hold(event)
            case "message_stop":
                yield from self._stop(event)
            case _:
                yield event

    def end(self) -> Iterator[Json]:
        if not self.is_stopped:
            return
        index = self._blocks_sent
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": self._reason}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": _STOP, "usage": self._total_usage()}
        yield {"type": "message_stop"}

    def _start(self, event: Json) -> Iterator[Json]:
        message = event["message"]
        self._count_usage(message)
        self._note_id(message)
        if not self.retries:
            yield event

    def _of_a_block(self, event: Json) -> Iterator[Json]:
        index = event["index"]
        if type_of(event) == "content_block_start":
            self._blocks[index] = copy.deepcopy(event["content_block"])
        kind = type_of(self._blocks.get(index, {}))
        if kind == "tool_use" and self._first_call is None:
            self._first_call = index
        field = _FIELD_OF_DELTA.get(type_of(event.get("delta", {})))
        if field:
            self._outbound.gather(("attempt", index, field), event["delta"][field])
        elif kind == "compaction" and "delta" in event:
            self._blocks[index] |= event["delta"] | {"type": kind}
        if event.get("incomplete") and kind:
            self._blocks[index]["incomplete"] = True
        if self.retries and kind in _SIGNED:
            return
        if self._first_call is None or index < self._first_call:
            yield self._renumbered(event)
        elif not (kind == "tool_use" and field):
            self._hold(event)

    def _stop(self, event: Json) -> Iterator[Json]:
        held = self._release()
        arguments = {index: self._complete(index) for index in self._blocks}
        ends = [each for each in held if type_of(each) == "message_delta"]
        stop_reason = ends[-1].get("delta", {}).get("stop_reason") if ends else None
        self._judge(list(self._blocks.values()), stop_reason)
        if self.is_stopped:
            self._blocks.clear()
            self._client_indexes.clear()
            self._first_call = None
            return
        for each in held:
            index = each.get("index", -1)
            if type_of(each) == "content_block_stop" and arguments.get(index):
                delta = {"type": "input_json_delta", "partial_json": arguments[index]}
                whole = {"type": "content_block_delta", "index": index, "delta": delta}
                yield self._renumbered(whole)
            yield self._renumbered(each)
        yield event

    def _complete(self, index: int) -> str:
        """Fills a block from its deltas. Gives the arguments of a client's tool."""
        block = self._blocks[index]
        for field in _FIELD_OF_DELTA.values():
            if text := self._outbound.gathered(("attempt", index, field)):
                block[field] = (block.get(field) or "") + text
        arguments: str = block.pop("partial_json", "")
        if arguments:
            block["input"] = arguments
        return arguments if type_of(block) == "tool_use" else ""

    def _renumbered(self, event: Json) -> Json:
        if "index" not in event:
            return event
        if event["index"] not in self._client_indexes:
            self._client_indexes[event["index"]] = self._blocks_sent
            self._blocks_sent += 1
        return event | {"index": self._client_indexes[event["index"]]}

    def _judge(self, blocks: list[Json], stop_reason: object) -> None:
        calls = [block for block in blocks if type_of(block) == "tool_use"]
        is_cut_off = stop_reason == "max_tokens" or any(
            call.get("incomplete") for call in calls
        )
        refusals = self._outbound.refusals(calls, schema.BLOCK, cut_off=is_cut_off)
        results = self._results_for(refusals)
        if not results or is_cut_off:
            return
        dropped = blocks[len(_before_calls(blocks)) :]
        if any(type_of(block).endswith("_tool_use") for block in dropped):
            self._outbound.note_look_up()
        answer = {"role": "user", "content": list(map(_result, calls, results))}
        if self._is_stored:
            thread = {"type": "continue", "previous_message_id": self.last_id}
            changes: Json = {"thread": thread, "messages": [answer]}
        else:
            said = [_as_history(block) for block in blocks if block.get("text") != ""]
            turn = [{"role": "assistant", "content": said}, answer]
            changes = {"messages": [*self._request["messages"], *turn]}
        self._try_again(changes, {"tool_choice": {"type": "none"}})


def _before_calls(blocks: list[Json]) -> list[Json]:
    kinds = [*map(type_of, blocks), "tool_use"]
    return blocks[: kinds.index("tool_use")]


def _as_history(block: Json) -> Json:
    arguments = block.get("input")
    if isinstance(arguments, str):
        return block | {"input": json.loads(arguments) if is_json(arguments) else {}}
    return block


def _result(call: Json, text: str) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": call["id"],
        "content": text,
        "is_error": True,
    }
