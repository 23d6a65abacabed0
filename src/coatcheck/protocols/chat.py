"""OpenAI Chat Completions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from coatcheck.protocols import wire
from coatcheck.protocols.adapter import Adapter, Call
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import Shape, fields
from coatcheck.protocols.wire import Json

OPENAI_FIELDS = fields(
    keep="""stream stream_options n seed temperature top_p top_k max_tokens max_completion_tokens max_output_tokens
        logit_bias presence_penalty frequency_penalty logprobs top_logprobs service_tier reasoning_effort
        verbosity modalities tool_choice prompt_cache_retention created created_at usage
        system_fingerprint finish_reason obfuscation start_index end_index""",
    text="annotations",
    end_user="user safety_identifier prompt_cache_key",
)
_DONE = b"[DONE]"


@dataclass
class Choice:
    """What is held for one streamed choice until it finishes."""

    texts: set[str] = field(default_factory=set)
    calls: dict[int | None, Json] = field(
        default_factory=dict
    )  # None is the legacy `function_call`
    annotations: list[Json] = field(default_factory=list)
    logprobs: dict[str, list[Any]] = field(default_factory=dict)


class Chat(Adapter):
    shape = Shape(
        OPENAI_FIELDS
        | fields(
            keep=(
                "tool_call_id function.name custom.name function_call.name functions.name json_schema.name "
                "tool.name format extra_content"
            ),
            text="""messages tool_calls function custom function_call tools functions response_format json_schema
                prediction stop choices message url_citation reasoning_content reasoning_details
                thinking_blocks""",
            schema="parameters schema",
            arguments="arguments custom.input",
            speaker="name",
            unreadable="audio",
        ),
    )
    definitions = ("tools", "functions", "response_format")
    conversation = ("messages",)

    def __init__(self, call: Call, body: Json) -> None:
        super().__init__(call, body)
        self._choices: dict[int, Choice] = {}
        self._envelope: Json = {}

    def messages(self) -> Iterator[Part]:
        for message in self.objects("messages"):
            role = str(message.get("role"))
            is_result = role in ("tool", "function")
            yield Part(
                role,
                self.walker.fields_of(
                    message,
                    "tool_results" if is_result else "input",
                    "tool" if is_result else "",
                ),
            )

    def add_hint(self, line: str) -> None:
        messages = self.objects("messages")
        if messages and messages[0].get("role") in ("system", "developer"):
            messages[0]["content"] = self.appended(messages[0].get("content"), line)
        elif messages:
            messages.insert(0, {"role": "system", "content": line})

    def provider_runs_tools(self) -> bool:
        return self.body.get("web_search_options") is not None or "-search" in str(
            self.body.get("model")
        )

    def whole(self, reply: Json) -> None:
        self.outbound.open(reply)
        for choice in reply.get("choices") or () if self.outbound.has_redacted else ():
            choice["logprobs"] = None

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        if event.data.strip() == _DONE:
            self.finished = True
            yield from self._unfinished_choices()
            yield ServerEvent(_DONE)
            return
        chunk = wire.parse_reply(event.data)
        if chunk.get("error"):
            self.finished, self._choices = True, {}
            yield ServerEvent(wire.encode_json({"error": chunk["error"]}))
            return
        choices = chunk.pop("choices", None) or []
        self.outbound.open(chunk)
        self._envelope = {
            key: chunk[key]
            for key in ("id", "object", "created", "model")
            if key in chunk
        }
        for choice in choices:
            self._advance(choice)
        yield ServerEvent(wire.encode_json(chunk | {"choices": choices}))

    def _advance(self, choice: Json) -> None:
        index, delta = choice.get("index", 0), choice.pop("delta", None) or {}
        held = self._choices.setdefault(index, Choice())
        for key, pieces in (choice.pop("logprobs", None) or {}).items():
            held.logprobs.setdefault(key, []).extend(pieces or ())
        held.annotations += delta.pop("annotations", None) or ()
        for position, piece in enumerate(delta.pop("tool_calls", None) or ()):
            self._gather(
                index,
                held,
                piece.setdefault(
                    "index", len(held.calls) if piece.get("id") else position
                ),
                piece,
            )
        if legacy := delta.pop("function_call", None):
            self._gather(index, held, None, {"function": legacy})
        pieces = {
            key: delta.pop(key)
            for key in list(delta)
            if isinstance(delta[key], str) and key != "role"
        }
        self.outbound.open(delta)
        self.outbound.open(choice)
        held.texts |= pieces.keys()
        choice["delta"] = delta | {
            key: self.outbound.feed((index, key), piece)
            for key, piece in pieces.items()
        }
        self.finished = False
        if choice.get("finish_reason"):
            self._finish(index, choice)

    def _gather(
        self, index: int, held: Choice, call_index: int | None, piece: Json
    ) -> None:
        call = held.calls.setdefault(call_index, {})
        for kind, key in (("function", "arguments"), ("custom", "input")):
            if inner := piece.pop(kind, None):
                self.outbound.gather((index, call_index), inner.pop(key, None) or "")
                call.setdefault(kind, {key: ""}).update(
                    {name: value for name, value in inner.items() if value}
                )
        call |= {
            name: value for name, value in piece.items() if value not in (None, "")
        }

    def _finish(self, index: int, choice: Json) -> None:
        held, delta = self._choices.pop(index), choice["delta"]
        if held.annotations:
            self.outbound.open(notes := {"annotations": held.annotations})
            delta |= notes
        for key in held.texts:
            if text := self.outbound.close((index, key)):
                delta[key] = delta.get(key, "") + text.shown[-1]
                if key == "content":
                    self.outbound.align(delta, text)
        for call_index, call in held.calls.items():
            kind, key = (
                ("custom", "input") if "custom" in call else ("function", "arguments")
            )
            call.setdefault(kind, {})[key] = self.outbound.gathered((index, call_index))
            self.outbound.open(call)
            if call_index is None:
                delta["function_call"] = call[kind]
            else:
                delta.setdefault("tool_calls", []).append(call)
        if held.logprobs and not self.outbound.has_redacted:
            choice["logprobs"] = held.logprobs
        self.finished = not self._choices

    def _unfinished_choices(self) -> Iterator[ServerEvent]:
        for index in list(self._choices):
            choice = {"index": index, "delta": {}, "finish_reason": None}
            self._finish(index, choice)
            if choice["delta"]:
                yield ServerEvent(
                    wire.encode_json(self._envelope | {"choices": [choice]})
                )
