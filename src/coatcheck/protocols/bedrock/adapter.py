"""One Converse request."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import ClassVar

from propcache import cached_property

from coatcheck.detect import HIDDEN_LABELS
from coatcheck.errors import InputError
from coatcheck.extras import require
from coatcheck.gate import tokens
from coatcheck.protocols.adapter import Adapter, Caller, Route
from coatcheck.protocols.attempts import Turn
from coatcheck.protocols.bedrock import declarations, schema
from coatcheck.protocols.bedrock.attempts import CUT_OFF, ConverseAttempts, blocks_of
from coatcheck.protocols.bedrock.blocks import INDEX, citations_in, shows_a_look_up
from coatcheck.protocols.bedrock.declarations import ConverseDeclarations, tools_of
from coatcheck.protocols.bedrock.events import OpenBlock
from coatcheck.protocols.bedrock.files import Files
from coatcheck.protocols.bedrock.framing import EventStream, is_exception
from coatcheck.protocols.failures import bedrock_stream_error
from coatcheck.protocols.framing import Framing
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.media import TextPart
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import slots_at
from coatcheck.protocols.wire import (
    Json,
    encode_json,
    object_in,
    objects_in,
    parse_reply,
)

_TAKES_NO_SYSTEM_PROMPT = re.compile(
    r"titan-text|mistral-7b-instruct|mixtral-8x7b|command-(?:light-)?text"
)
_NOT_IN_METADATA = re.compile(r"[^a-zA-Z0-9\s:_@$#=/+,.\-]")
_LONGEST_METADATA = 256


class Converse(Adapter):
    routes = (("POST", "/model/{model:path}/converse"),)
    api = "bedrock"
    parameters = frozenset()
    framings: ClassVar[tuple[type[Framing], ...]] = ()
    request = schema.REQUEST
    declarations = ConverseDeclarations
    definitions = ("toolConfig", "outputConfig")
    conversation = ("system", "promptVariables", "messages")

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        blocks = objects_in(body.get("system"))
        for message in self.objects("messages"):
            blocks += objects_in(message.get("content"))
        self._files = Files(blocks)
        self._has_answer_schema = declarations.parse_answer_schema(body)

    @cached_property
    def attempts(self) -> ConverseAttempts:
        return ConverseAttempts(Turn(self.body, self.outbound))

    def messages(self) -> Iterator[Part]:
        if "system" in self.body:
            yield Part("system", self.slots("system"))
        if "promptVariables" in self.body:
            yield Part("user", self.slots("promptVariables"))
        for message in self.objects("messages"):
            yield Part(str(message.get("role")), slots_at([message], 0, schema.MESSAGE))

    def mask(self) -> None:
        super().mask()
        self._files.finish()
        if self._has_answer_schema:
            declarations.write_answer_schema(self.body)
        if metadata := object_in(self.body, "requestMetadata"):
            self.body["requestMetadata"] = {
                _as_metadata(key): _as_metadata(text) for key, text in metadata.items()
            }

    def labels_to_explain(self) -> Set[str]:
        """All for Claude: its thinking is signed, so the hint could not come later."""
        if "claude" in self.model:
            return frozenset(HIDDEN_LABELS)
        return super().labels_to_explain()

    def add_hint(self, line: str) -> None:
        messages = self.objects("messages")
        if ":prompt/" in self.model or not messages:  # a stored prompt has its own
            return
        if _TAKES_NO_SYSTEM_PROMPT.search(self.model):
            content = objects_in(messages[0].get("content"))
            messages[0]["content"] = [{"text": line}, *content]
        else:
            self.body["system"] = self.appended(self.body.get("system") or [], line)

    @staticmethod
    def text_part(text: str) -> Json:
        return TextPart(text=text)

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        for tool in tools_of(self.body):
            if system_tool := object_in(tool, "systemTool"):
                outbound.tools_of_provider.add(str(system_tool.get("name")))
                outbound.may_learn_of_look_up = True
        for message in self.objects("messages"):
            if message.get("role") == "assistant":
                _note_look_ups(objects_in(message.get("content")), outbound)

    def whole(self, reply: Json) -> None:
        blocks = blocks_of(reply)
        _note_look_ups(blocks, self.outbound)
        is_cut_off = reply.get("stopReason") in CUT_OFF
        citations = [each for block in blocks for each in citations_in(block)]
        with self._files.restoring_titles(citations):
            self.outbound.open(reply, schema.REPLY, cut_off=is_cut_off)


class ConverseStream(Converse):
    routes = (("POST", "/model/{model:path}/converse-stream"),)
    framings = (EventStream,)

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        require("bedrock", "botocore.eventstream")  # before the provider is paid
        super().__init__(caller, route, body)
        self._blocks: dict[int, OpenBlock] = {}  # those that have not stopped
        self._has_failed = False

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        if self._has_failed:
            return iter(())
        given = {event.name.decode(): parse_reply(event.data)}
        return self._encoded(self.attempts.feed(given))

    def last_events(self) -> Iterator[ServerEvent]:
        return self._encoded(self.attempts.end())

    def error_event(self, status: int, message: str) -> ServerEvent:
        name = bedrock_stream_error(status)
        return ServerEvent(encode_json({"message": message}), name.encode())

    def _encoded(self, events: Iterable[Json]) -> Iterator[ServerEvent]:
        for event in events:
            ((given_name, given),) = event.items()
            for name, body in self._translated(given_name, given):
                yield ServerEvent(encode_json(body), name.encode())

    def _translated(self, name: str, body: Json) -> Iterator[tuple[str, Json]]:
        if is_exception(name):
            self.is_finished = self._has_failed = True
            yield name, body
            return
        delta = body.pop("delta") if name == "contentBlockDelta" else None
        self.outbound.open(body, schema.EVENT)
        if delta is not None:
            with self._files.restoring_titles(citations_in(delta)):
                deltas = list(self._block(body[INDEX]).advance(delta))
            for each in deltas:
                yield name, body | {"delta": each}
            return
        if name == "contentBlockStart":
            self._block(body[INDEX]).start(body["start"])
        elif name == "contentBlockStop":
            yield from self._rest_of(body[INDEX])
        elif name == "messageStop":
            for index in list(self._blocks):
                yield from self._rest_of(index)
            self.is_finished = True
        yield name, body

    def _block(self, index: int) -> OpenBlock:
        if index not in self._blocks:
            self._blocks[index] = OpenBlock(self.outbound, self.model)
        return self._blocks[index]

    def _rest_of(self, index: int) -> Iterator[tuple[str, Json]]:
        if block := self._blocks.pop(index, None):
            for delta in block.rest():
                yield "contentBlockDelta", {INDEX: index, "delta": delta}


class CountTokens(Converse):
    routes = (("POST", "/model/{model:path}/count-tokens"),)

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        counted = object_in(body, "input")
        super().__init__(caller, route, object_in(counted, "converse"))
        self._is_converse = counted.keys() == {"converse"}
        self.checks_reply = False

    def messages(self) -> Iterator[Part]:
        """It refuses only here, since watch mode makes an adapter without a body."""
        if not self._is_converse:
            raise InputError(
                "Only `input.converse` can be counted: the body for `invokeModel` is "
                "each model's own, and cannot be checked for personal data."
            )
        return super().messages()

    def mask(self) -> None:
        super().mask()
        self.body = {"input": {"converse": self.body}}


def _note_look_ups(blocks: list[Json], outbound: Outbound) -> None:
    if any(shows_a_look_up(block, outbound) for block in blocks):
        outbound.note_look_up()


def _as_metadata(masked: object) -> str:
    """In the few characters that Bedrock allows there."""
    text = tokens.without_brackets(str(masked))
    return _NOT_IN_METADATA.sub("_", text)[:_LONGEST_METADATA]
