"""OpenAI Responses and Conversations. What the provider stores continues in a vault scope."""

import copy
import re
from collections.abc import Iterator
from functools import cached_property

from coatcheck.errors import NotFoundError
from coatcheck.gate import Scope
from coatcheck.gate.tokens import hint
from coatcheck.protocols import wire
from coatcheck.protocols.adapter import Adapter, Call
from coatcheck.protocols.chat import OPENAI_FIELDS
from coatcheck.protocols.failures import openai_error
from coatcheck.protocols.inbound import MODEL_ROLE, Part
from coatcheck.protocols.response_events import ResponseEvents
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import Shape, fields, type_of
from coatcheck.protocols.wire import Json

_PROVIDER_TOOL = re.compile("web_search|file_search|mcp|code_interpreter")
_ECHOED = (
    "instructions",
    "metadata",
    "tools",
    "text",
    "prompt",
    "user",
    "safety_identifier",
    "prompt_cache_key",
)


def _scope_name(stored_id: str) -> str:
    return f"\0stored {stored_id}"  # no header can spell this name


class Responses(Adapter):
    shape = Shape(
        OPENAI_FIELDS
        | fields(
            keep="""name namespace call_id item_id approval_request_id container_id container file_id server_label
                fingerprint phase previous_response_id conversation include truncation reasoning
                max_tool_calls context_management vector_store_ids mcp.authorization mcp.headers
                server_url connector_id allowed_tools require_approval first_id last_id version
                sequence_number output_index content_index summary_index annotation_index command_index
                completed_at score image_generation_call.result partial_image_b64 grammar.definition
                syntax""",
            text="""input instructions output items data summary tools format prompt variables results queries outputs
                logs code stdout stderr response item part annotation result reason output_text""",
            schema="parameters schema input_schema output_schema",
            arguments="""function_call.arguments custom_tool_call.input shell_call.action local_shell_call.action
                apply_patch_call.operation computer_call.action computer_call.actions""",
        ),
        doors={"file_search_call": "retrieved", "web_search_call": "retrieved"},
        is_unreadable=lambda item: (
            type_of(item) == "image_generation_call" and bool(item.get("result"))
        ),
    )
    definitions = ("tools", "text")
    conversation = ("instructions", "input", "items")

    def __init__(self, call: Call, body: Json) -> None:
        super().__init__(call, body)
        self._as_sent = copy.deepcopy(
            {key: body[key] for key in _ECHOED if key in body}
        )
        self._kept: set[str] = set()

    @cached_property
    def scope(self) -> Scope:
        conversation = self.body.get("conversation")
        stored_id = (
            self.call.path_ids.get("stored_id")
            or self.body.get("previous_response_id")
            or (
                conversation.get("id")
                if isinstance(conversation, dict)
                else conversation
            )
        )
        if not stored_id:
            return self.call.scope(self.call.scope_name)
        if not self.call.gate.has_scope(
            _scope_name(stored_id), caller=self.call.caller
        ):
            raise NotFoundError(
                "That response or conversation was not stored through this gate by this caller, "
                "or its tokens have expired. "
                "Start a new one, or send the history as `input`."
            )
        return self.call.scope(_scope_name(stored_id))

    @cached_property
    def _events(self) -> ResponseEvents:
        return ResponseEvents(self.outbound, self.whole)

    def messages(self) -> Iterator[Part]:
        for key in self.conversation:
            if key == "instructions" or isinstance(self.body.get(key), str):
                yield Part(
                    "system" if key == "instructions" else "user",
                    self.walker.field(self.body, key) if key in self.body else (),
                )
                continue
            items = self.objects(key)
            for index, item in enumerate(items):
                is_result = type_of(item).endswith(("_output", "_response"))
                role = str(item.get("role") or ("tool" if is_result else MODEL_ROLE))
                yield Part(
                    role,
                    self.walker.value(
                        items, index, "tool_results" if is_result else "input"
                    ),
                )

    def add_hint(self, line: str) -> None:
        if (
            "model" in self.body and "prompt" not in self.body
        ):  # `instructions` would replace a stored prompt's own
            self.body["instructions"] = self.appended(
                self.body.get("instructions"), line
            )

    def text_part(self, text: str) -> Json:
        return {"type": "input_text", "text": text}

    def provider_runs_tools(self) -> bool:
        return any(
            _PROVIDER_TOOL.match(type_of(tool)) for tool in self.objects("tools")
        )

    def whole(self, reply: Json) -> None:
        self._keep(reply)
        echoed = {
            key: self._as_sent[key]
            for key in self._as_sent
            if reply.pop(key, None) is not None
        }
        if isinstance(instructions := reply.get("instructions"), str):
            reply["instructions"] = (
                instructions.removesuffix(
                    hint(self.call.gate.settings.token_style)
                ).removesuffix("\n\n")
                or None
            )
        self.outbound.open(reply)
        reply |= echoed

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        if event.data.strip() != b"[DONE]":
            data = wire.parse_reply(event.data)
            translated = [
                ServerEvent(wire.encode_json(each), type_of(each).encode())
                for each in self._events.translate(data)
            ]
            self.finished |= type_of(data) in (
                "response.completed",
                "response.incomplete",
                "response.failed",
                "error",
            )
            yield from translated

    def error_event(self, status: int, message: str) -> ServerEvent:
        body = openai_error(status, message)
        event = {
            "type": "error",
            "code": body["error"]["code"],
            "message": message,
            "param": None,
            **body,
        }
        return ServerEvent(wire.encode_json(self._events.numbered(event)), b"error")

    def _keep(self, reply: Json) -> None:
        """Done before the client learns the id, so that it can never be continued too early."""
        stored_id, is_new = reply.get("id"), not self.call.path_ids
        if (
            is_new
            and stored_id
            and stored_id not in self._kept
            and self.body.get("store") is not False
        ):
            self._kept.add(stored_id)
            self.call.gate.keep(self.scope, _scope_name(stored_id))
