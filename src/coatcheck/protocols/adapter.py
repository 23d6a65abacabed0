"""What every protocol has. One adapter serves one request."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

from propcache import cached_property

from coatcheck.detect import SENSITIVE_LABELS
from coatcheck.errors import InputError, UpstreamError
from coatcheck.gate import Gate, OnEvent, Scope, StoredAnswers, tokens
from coatcheck.protocols.attempts import Attempts
from coatcheck.protocols.declarations import Declarations
from coatcheck.protocols.failures import openai_error
from coatcheck.protocols.framing import Framing, ServerSentEvents
from coatcheck.protocols.inbound import Inbound, MaskedText, Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.schema import Object
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import Slot, slots_of_field
from coatcheck.protocols.wire import Json, encode_json
from coatcheck.settings import Api

PARAMETERS = frozenset(
    """api-version beta limit order after after_id before_id include include[] stream
    include_obfuscation starting_after""".split()
)


@dataclass(frozen=True)
class Caller:
    """Who is asking, and about whom."""

    gate: Gate
    name: str
    scope_name: str | None
    subject: str | None
    on_event: OnEvent

    def scope(self, name: str | None) -> Scope:
        return self.gate.scope(
            name, subject=self.subject, caller=self.name, on_event=self.on_event
        )


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    ids: Mapping[str, str]  # the path's parameters


class DatabaseUse(Enum):
    """What a request's work may have to wait for."""

    NONE = auto()
    READS = auto()
    WRITES = auto()

    @classmethod
    def of(cls, *, writes: bool, reads: bool) -> "DatabaseUse":
        if writes:
            return cls.WRITES
        return cls.READS if reads else cls.NONE


class Adapter:
    """Says where a protocol keeps its text, and how its streams and errors look."""

    routes: ClassVar[tuple[tuple[str, str], ...]]  # methods and path
    api: ClassVar[Api] = "openai"  # whose API it speaks, which limits the upstreams
    parameters: ClassVar[frozenset[str]] = PARAMETERS  # the query may hold only these
    request: ClassVar[Object]
    declarations: ClassVar[type[Declarations]] = Declarations
    # A reply of one of their media types is a stream.
    framings: ClassVar[tuple[type[Framing], ...]] = (ServerSentEvents,)
    streams_end_unmarked: ClassVar[bool] = False  # so `after_attempt` must be called
    needs_own_key: ClassVar[bool] = False  # the gate's would reach other callers' data
    definitions: ClassVar[tuple[str, ...]] = ()  # masked first, as providers cache them
    conversation: ClassVar[tuple[str, ...]] = ()  # the fields that `messages` walks

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        self.caller = caller
        self.route = route
        self.body = body
        self.settings = caller.gate.settings
        self.checks_reply = True
        self.is_finished = False  # the stream has reached its proper end
        self.tokens: set[str] = set()  # those in the masked request
        self.masked_texts: Iterator[MaskedText] = iter(())  # once `mask` has succeeded

    @property
    def model(self) -> str:
        """The model's name, from the path's `{model}` or the body; empty if none."""
        return str(self.route.ids.get("model") or self.body.get("model") or "")

    @cached_property
    def scope(self) -> Scope:
        return self.caller.scope(self.caller.scope_name)

    @cached_property
    def stored(self) -> StoredAnswers:
        caller = self.caller
        return StoredAnswers(caller.gate, caller.name, caller.subject, caller.on_event)

    @cached_property
    def outbound(self) -> Outbound:
        outbound = Outbound(self.scope, self._declared)
        self.note_tools_of_provider(outbound)
        return outbound

    @cached_property
    def attempts(self) -> Attempts | None:
        """None on a route whose replies have no calls for the client."""
        return None

    @cached_property
    def _declared(self) -> Declarations:
        return self.declarations(self.body)

    @cached_property
    def _inbound(self) -> Inbound:
        first = [Part(None, self.slots(key)) for key in self.definitions]
        declared = self.definitions + self.conversation
        rest = [key for key in self.body if key not in declared]
        last = [Part(None, self.slots(key)) for key in rest]
        parts = [*first, *self.messages(), *last]
        return Inbound(parts, self.settings, self.text_part, self.model)

    def database_use(self) -> DatabaseUse:
        """Needs no database itself. It raises if the request cannot be masked."""
        reads = self._inbound.has_history or bool(self.caller.subject)
        writes = self.caller.scope_name is not None or self.is_stored()
        return DatabaseUse.of(writes=writes, reads=reads)

    def mask(self) -> None:
        self.tokens = self._inbound.mask(self.scope)
        self.masked_texts = self._inbound.masked_texts()
        self._declared.loosen()
        if self.settings.token_hint and (labels := self.labels_to_explain()):
            hint = tokens.hint(self.settings.token_style)
            if not SENSITIVE_LABELS.isdisjoint(labels):
                hint += f" {tokens.SENSITIVE_HINT}"
            self.add_hint(hint)

    def labels_to_explain(self) -> Set[str]:
        """Those that the hint is for. Told of tokens where none are, a model writes
        some. After signed reasoning, the system prompt must stay as it was."""
        if self._inbound.labels_before_signature is not None:
            return self._inbound.labels_before_signature
        return self._inbound.hidden_labels | self.scope.mapping.index.labels

    @property
    def hidden_labels(self) -> list[str]:
        """Those of the values that `mask` took out of the request, and out of the
        turns that the provider holds."""
        earlier = self.scope.mapping.index.labels if self.is_stored() else set()
        return sorted(self._inbound.hidden_labels | earlier)

    @property
    def outcome(self) -> str:
        """For the audit trail, once the provider has answered."""
        return "blocked" if self.attempts and self.attempts.is_stopped else "ok"

    def messages(self) -> Iterator[Part]:
        return iter(())

    def written_scope(self) -> str | None:
        """What the request calls its vault scope: a name, or the id it continues."""
        return self.caller.scope_name

    def is_stored(self) -> bool:
        """Does the provider keep this turn, or hold the ones before it?"""
        return False

    def stored_at(self) -> str | None:
        """The name of the upstream that holds what this request continues, if any."""
        if self.is_stored() and self.scope and self.stored.parent:
            return self.stored.parent.upstream
        return None

    def goes_to(self, upstream: str) -> None:
        """What the provider stores of this turn is noted as being there."""
        if self.is_stored():
            self.stored.upstream = upstream

    def upstream_path_ids(self) -> Mapping[str, str]:
        """The route's parameters, as the upstream knows them."""
        return self.route.ids

    def forward_to_last_attempt(self) -> None:
        """A stored stream keeps its first attempt's id, but goes on from the last."""
        attempts = self.attempts
        if attempts and attempts.retries:
            self.stored.forward(attempts.first_id, attempts.last_id)

    def add_hint(self, line: str) -> None:
        """Puts the line into the system prompt, where the protocol has one."""

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        """What one finds never crosses the gate, so names are hidden once it ran."""

    def on_status(self, status: int) -> None:
        """The upstream has given a whole reply with this status."""

    def whole(self, reply: Json) -> None:
        """Checks and restores a whole reply in place."""
        raise NotImplementedError

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        """The events that the client gets for one of the upstream's."""
        raise UpstreamError(
            "The upstream streamed a reply that this route cannot check."
        )

    def after_attempt(self) -> Iterator[ServerEvent]:
        """The events that the client gets when one of the upstream's streams closes."""
        return iter(())

    def last_events(self) -> Iterator[ServerEvent]:
        """What is left to send when the last attempt was stopped."""
        return iter(())

    def end(self) -> None:
        """No more events will come."""
        if not self.is_finished:
            raise UpstreamError(
                "The upstream ended its stream before the answer was complete. "
                "Try again."
            )

    def error_event(self, status: int, message: str) -> ServerEvent:
        return ServerEvent(encode_json(openai_error(status, message)))

    @staticmethod
    def text_part(text: str) -> Json:
        return {"type": "text", "text": text}

    def slots(self, key: str) -> Iterator[Slot]:
        """Those of one field of the request."""
        if key in self.body:
            yield from slots_of_field(self.body, key, self.request)

    def appended(self, content: Any, line: str) -> Any:
        if isinstance(content, list):
            return [*content, self.text_part(line)]
        return f"{content}\n\n{line}" if content else line

    def objects(self, key: str) -> list[Json]:
        found = self.body.get(key) or []
        if not isinstance(found, list) or not all(isinstance(x, dict) for x in found):
            raise InputError(f"`{key}` must be a list of objects.")
        return found
