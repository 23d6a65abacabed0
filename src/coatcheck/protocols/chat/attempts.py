"""Chat Completions after a stopped call."""

import copy
from collections.abc import Iterator
from typing import Any

from coatcheck.protocols.attempts import Attempts, Turn
from coatcheck.protocols.chat import schema
from coatcheck.protocols.chat.calls import StreamedCalls
from coatcheck.protocols.wire import Json, objects_in

# A signature holds only after the turns that it was made after. The client's history
# will lack those of a stopped attempt.
_SIGNED = ("reasoning_details", "thinking_blocks")
_TEXTS = ("content", "reasoning_content")
_BREAK = "\n\n"


class ChatAttempts(Attempts):
    """Only a reply with one choice is tried again."""

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._reply: Json | None = None
        self._streamed: dict[int, _StreamedMessage] = {}  # by choice, until it ends
        self._has_spoken = False  # in an earlier attempt

    def take(self, reply: Json) -> None:
        self._count_usage(reply)
        for choice in objects_in(reply.get("choices")):
            message = choice.get("message") or {}
            if self._judge(message, choice.get("finish_reason")):
                choice["message"] = _without(message, schema.CALLS)
                choice["finish_reason"] = "stop"
                if not self.is_stopped:
                    _add_text(choice["message"], self._reason)
            if self._reply is not None:
                earlier = self._reply["choices"][0]["message"]
                choice["message"] = _joined(earlier, choice["message"])
        self._reply = reply

    def whole(self) -> Json:
        assert self._reply is not None
        if self.is_stopped:
            _add_text(self._reply["choices"][0]["message"], self._reason)
        return self._reply

    def feed(self, event: Json) -> Iterator[Json]:
        self._count_usage(event)
        self._note_id(event)
        if self.retries and self.first_id:
            event["id"] = self.first_id
        if self.is_stopped:
            event["choices"] = []  # some servers repeat the finish reason
        for choice in objects_in(event.get("choices")):
            self._advance(choice)
        if self.is_stopped and event.get("usage"):
            self._held = [event | {"choices": []}]
            event = event | {"usage": None}
        if event.get("choices") or not self.is_stopped:
            yield event

    def finish(self) -> Iterator[Json]:
        """Ends the choices that the stream left without a finish reason."""
        for index in list(self._streamed):
            choice = {"index": index, "delta": {}, "finish_reason": None}
            self._finish(choice)
            if choice["delta"]:
                yield {"choices": [choice]}

    def drop_calls(self) -> None:
        """The stream has failed, so its unfinished calls must not be run."""
        self._streamed.clear()

    def end(self) -> Iterator[Json]:
        if self.is_stopped:
            delta = {"content": _BREAK * self._has_spoken + self._reason}
            yield {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
            yield from self._release()

    def _advance(self, choice: Json) -> None:
        index = choice.get("index", 0)
        delta = choice["delta"] = choice.get("delta") or {}
        if index not in self._streamed:
            calls = StreamedCalls(("attempt", index), self._outbound)
            self._streamed[index] = _StreamedMessage(calls)
        message = self._streamed[index]
        is_first_text = not message.texts["content"]
        message.take_from(delta)
        if self.retries:
            choice["delta"] = _without(delta, ("role", *_SIGNED))
            if self._has_spoken and is_first_text and message.texts["content"]:
                choice["delta"]["content"] = _BREAK + delta["content"]
        if choice.get("finish_reason"):
            self._finish(choice)

    def _finish(self, choice: Json) -> None:
        message = self._streamed.pop(choice.get("index", 0)).assembled()
        delta = choice["delta"]
        if not self._judge(message, choice["finish_reason"]):
            delta |= {key: message[key] for key in schema.CALLS if key in message}
        elif self.is_stopped:
            self._has_spoken |= bool(message["content"])
            choice["finish_reason"] = None
        else:
            reason = _BREAK * bool(message["content"]) + self._reason
            delta["content"] = (delta.get("content") or "") + reason
            choice["finish_reason"] = "stop"

    def _judge(self, message: Json, finish_reason: Any) -> bool:
        """Says whether a call is stopped, and prepares another attempt if it may."""
        calls = objects_in(message.get("tool_calls"))
        if legacy := message.get("function_call"):
            calls = [{"function": legacy}]
        is_cut_off = finish_reason == "length"
        refusals = self._outbound.refusals(calls, schema.TOOL_CALL, cut_off=is_cut_off)
        results = self._results_for(refusals)
        if self._request.get("n") not in (None, 1):
            self.is_stopped = False  # the other choices go on, and this one says why
        elif results and not is_cut_off:
            turn = [_as_history(message), *map(_result, calls, results)]
            self._try_again({"messages": [*self._request["messages"], *turn]}, {})
        return any(refusals)


class _StreamedMessage:
    """What the model has sent, as a message that can go back to it."""

    def __init__(self, calls: StreamedCalls) -> None:
        self.texts: dict[str, list[str]] = {key: [] for key in _TEXTS}
        self._signed: dict[str, list[Json]] = {}
        self._calls = calls

    def take_from(self, delta: Json) -> None:
        """Leaves all but the calls in the delta."""
        self._calls.take_from(delta)
        for key in _TEXTS:
            if delta.get(key) and isinstance(delta[key], str):
                self.texts[key].append(delta[key])
        for key in _SIGNED:
            for part in objects_in(delta.get(key)):
                self._signed.setdefault(key, []).append(dict(part))

    def assembled(self) -> Json:
        texts = {key: "".join(pieces) for key, pieces in self.texts.items() if pieces}
        signed = {key: _whole_parts(parts) for key, parts in self._signed.items()}
        return {"content": None} | texts | signed | self._calls.assembled()


def _whole_parts(pieces: list[Json]) -> list[Json]:
    """A part of reasoning comes in pieces, of which the last has its signature."""
    parts: list[Json] = []
    for piece in pieces:
        last = parts[-1] if parts else {}
        is_same_kind = last.get("type") == piece.get("type") and "data" not in piece
        if not (parts and is_same_kind) or last.get("signature"):
            parts.append(piece)
            continue
        for key in piece.keys() & {"text", "thinking", "summary"}:
            piece[key] = (last.get(key) or "") + (piece[key] or "")
        last |= piece
    return parts


def _as_history(message: Json) -> Json:
    filled = {key: value for key, value in message.items() if value}
    history = copy.deepcopy(_without(filled, ("annotations",)))
    for call in objects_in(history.get("tool_calls")):
        call.pop("index", None)
    return {"role": "assistant", "content": None} | history


def _result(call: Json, text: str) -> Json:
    if "id" not in call:
        return {"role": "function", "name": call["function"]["name"], "content": text}
    return {"role": "tool", "tool_call_id": call["id"], "content": text}


def _without(message: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in message.items() if key not in keys}


def _joined(earlier: Json, later: Json) -> Json:
    joined = _without(later, _SIGNED)
    joined |= {key: earlier[key] for key in _SIGNED if key in earlier}
    if cited := earlier.get("annotations"):
        joined["annotations"] = [*cited, *(later.get("annotations") or ())]
    said = joined.get("content") or ""
    if isinstance(earlier.get("content"), str) and isinstance(said, str):
        joined["content"] = earlier["content"]
        _add_text(joined, said)
    return joined


def _add_text(message: Json, text: str) -> None:
    content = message.get("content")
    if isinstance(content, list):
        message["content"] = [*content, {"type": "text", "text": text}]
    else:
        message["content"] = _BREAK.join(filter(None, (content, text)))
