"""What every adapter has. One instance serves one request."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from coatcheck.errors import InputError, UpstreamError
from coatcheck.gate import Gate, Scope
from coatcheck.gate.tokens import hint
from coatcheck.protocols import wire
from coatcheck.protocols.failures import openai_error
from coatcheck.protocols.inbound import Inbound, Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import Shape, Walker, string_parameters
from coatcheck.protocols.wire import Json
from coatcheck.store import Event


@dataclass(frozen=True)
class Call:
    gate: Gate
    caller: str
    scope_name: str | None
    subject: str | None
    path_ids: Mapping[str, str]
    on_event: Callable[[Event], None]

    def scope(self, name: str | None) -> Scope:
        return self.gate.scope(
            name, subject=self.subject, caller=self.caller, on_event=self.on_event
        )


class Adapter:
    shape: ClassVar[Shape]
    definitions: ClassVar[
        tuple[str, ...]
    ] = ()  # masked first, as providers cache them first
    conversation: ClassVar[tuple[str, ...]] = ()
    checks_reply: ClassVar[bool] = True

    def __init__(self, call: Call, body: Json) -> None:
        self.call, self.body = call, body
        self.walker = Walker(self.shape)
        self.finished = False

    @cached_property
    def scope(self) -> Scope:
        return self.call.scope(self.call.scope_name)

    @cached_property
    def outbound(self) -> Outbound:
        strings = string_parameters([self.body.get(key) for key in self.definitions])
        return Outbound(
            self.scope,
            self.shape,
            hide_names=self.provider_runs_tools(),
            strings=strings,
        )

    def mask(self) -> None:
        body, settings = self.body, self.call.gate.settings
        before = [
            Part(None, self.walker.field(body, key))
            for key in self.definitions
            if key in body
        ]
        after = [
            Part(None, self.walker.field(body, key))
            for key in list(body)
            if key not in self.definitions + self.conversation
        ]
        Inbound(self.scope, settings, self.text_part).mask(
            [*before, *self.messages(), *after]
        )
        if settings.token_hint:
            self.add_hint(hint(settings.token_style))

    def messages(self) -> Iterator[Part]:
        return iter(())

    def add_hint(self, line: str) -> None:
        """Puts the line into the system prompt, where the protocol has one."""

    def provider_runs_tools(self) -> bool:
        return False

    def whole(self, reply: Json) -> None:
        self.outbound.open(reply)

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        raise UpstreamError(
            "The upstream streamed a reply that this route cannot check."
        )

    def end(self) -> None:
        """The upstream has closed its stream."""
        if not self.finished:
            raise UpstreamError(
                "The upstream ended its stream before the answer was complete. Try again."
            )

    def error_event(self, status: int, message: str) -> ServerEvent:
        return ServerEvent(wire.encode_json(openai_error(status, message)))

    def text_part(self, text: str) -> Json:
        return {"type": "text", "text": text}

    def appended(self, content: Any, line: str) -> Any:
        if isinstance(content, list):
            return [*content, self.text_part(line)]
        return f"{content}\n\n{line}" if content else line

    def objects(self, key: str) -> list[Json]:
        found = self.body.get(key) or []
        if not isinstance(found, list) or not all(
            isinstance(each, dict) for each in found
        ):
            raise InputError(f"`{key}` must be a list of objects.")
        return found


class Listing(Adapter):
    """Models: no text goes either way."""

    shape = Shape({})
    checks_reply = False

    def mask(self) -> None:
        pass
