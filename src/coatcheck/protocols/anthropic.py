"""Anthropic Messages, and count_tokens."""

import re
from collections.abc import Iterator

from coatcheck.errors import UpstreamError
from coatcheck.protocols import wire
from coatcheck.protocols.adapter import Adapter, Call
from coatcheck.protocols.failures import anthropic_error
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import Shape, fields, type_of
from coatcheck.protocols.wire import Json

_PROVIDER_TOOL = re.compile("web_search|web_fetch|code_execution|mcp_toolset")
_UNTOUCHED_DELTAS = ("thinking_delta", "signature_delta")


def _is_unreadable(block: Json) -> bool:
    source = block.get("source")
    is_binary = (
        type_of(block) == "document"
        and isinstance(source, dict)
        and type_of(source) not in ("text", "content")
    )
    return is_binary or type_of(block) == "container_upload"


class Messages(Adapter):
    shape = Shape(
        fields(
            keep="""name tool_use_id tool_name server_name caller file_id media_type encrypted_index encrypted_stdout
                tool_changes max_tokens temperature top_p top_k stream tool_choice service_tier container
                context_management mcp_servers usage stop_reason inference_geo fallback_credit_token
                thread compaction.content document_index start_char_index end_char_index
                start_block_index end_block_index search_result_index start_page_number end_page_number""",
            text="""messages system tools source data context citations citation cited_text document_title
                stop_sequences stop_sequence output_config output_format format metadata message delta
                content_block thinking stdout stderr""",
            schema="input_schema schema",
            arguments="tool_use.input",
            end_user="metadata.user_id",
        ),
        doors={
            "tool_result": "tool_results",
            "mcp_tool_result": "tool_results",
            "search_result": "retrieved",
            "web_search_tool_result": "retrieved",
            "web_fetch_tool_result": "retrieved",
        },
        is_unreadable=_is_unreadable,
    )
    definitions = ("tools", "output_config", "output_format")
    conversation = ("system", "messages")

    def __init__(self, call: Call, body: Json) -> None:
        super().__init__(call, body)
        self._blocks: dict[int, Json] = {}

    def messages(self) -> Iterator[Part]:
        if "system" in self.body:
            yield Part("system", self.walker.field(self.body, "system"))
        for message in self.objects("messages"):
            yield Part(str(message.get("role")), self.walker.fields_of(message))

    def add_hint(self, line: str) -> None:
        self.body["system"] = self.appended(self.body.get("system"), line)

    def provider_runs_tools(self) -> bool:
        return bool(self.body.get("mcp_servers")) or any(
            _PROVIDER_TOOL.match(type_of(tool)) for tool in self.objects("tools")
        )

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        data = wire.parse_reply(event.data)
        for each in self._translated(data):
            yield ServerEvent(wire.encode_json(each), type_of(each).encode())

    def error_event(self, status: int, message: str) -> ServerEvent:
        return ServerEvent(wire.encode_json(anthropic_error(status, message)), b"error")

    def _translated(self, data: Json) -> Iterator[Json]:
        match type_of(data):
            case "content_block_start":
                self._start(data["index"], data["content_block"])
            case "content_block_delta":
                if not self._advance(data["index"], data["delta"]):
                    return
            case "content_block_stop":
                yield from self._rest_of(data["index"])
            case "message_stop" if self._blocks:
                raise UpstreamError(
                    "The upstream ended its message in the middle of a block. Try again."
                )
            case "message_stop" | "error":
                self.finished = True
            case _:
                self.outbound.open(data)
        yield data

    def _start(self, index: int, block: Json) -> None:
        self._blocks[index] = block
        text = (
            block.pop("text") if type_of(block) == "text" and "text" in block else None
        )
        self.outbound.open(block)
        if text is not None:
            block["text"] = self.outbound.feed(index, text)

    def _advance(self, index: int, delta: Json) -> bool:
        """Is there anything to send?"""
        if index not in self._blocks:
            raise UpstreamError(
                "The upstream sent a delta for a block that it never started."
            )
        if type_of(delta) == "input_json_delta":
            self.outbound.gather(index, delta["partial_json"])
            return False
        if type_of(delta) == "text_delta":
            delta["text"] = self.outbound.feed(index, delta["text"])
            return bool(delta["text"])
        if type_of(delta) not in (*_UNTOUCHED_DELTAS, "compaction_delta"):
            self.outbound.open(delta)
        return True

    def _rest_of(self, index: int) -> Iterator[Json]:
        block, delta = self._blocks.pop(index), None
        if (text := self.outbound.close(index)) and text.shown[-1]:
            delta = {"type": "text_delta", "text": text.shown[-1]}
        elif given := self.outbound.gathered(index):
            is_clients = type_of(block) == "tool_use"
            restored = (
                self.outbound.arguments(block["name"], given)
                if is_clients
                else self.outbound.shown(given)
            )
            delta = {"type": "input_json_delta", "partial_json": restored}
        if delta:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
