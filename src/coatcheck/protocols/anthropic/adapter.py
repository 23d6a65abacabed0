"""One Anthropic Messages request."""

from collections.abc import Iterable, Iterator, Set

from propcache import cached_property

from coatcheck.detect import HIDDEN_LABELS
from coatcheck.errors import UpstreamError
from coatcheck.gate import Scope, last_attempt
from coatcheck.protocols.adapter import Adapter, Caller, Route
from coatcheck.protocols.anthropic import schema
from coatcheck.protocols.anthropic.attempts import MessageAttempts
from coatcheck.protocols.anthropic.signing import SignableText, is_signable
from coatcheck.protocols.attempts import Turn
from coatcheck.protocols.failures import anthropic_error
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import slots_at
from coatcheck.protocols.wire import Json, encode_json, objects_in, parse_reply, type_of

# Any other tool that the provider runs is taken to look people up.
_LOOK_NOBODY_UP = ("tool_search", "advisor")


class Messages(Adapter):
    routes = (("POST", "/v1/messages"), ("POST", "/v1/messages/count_tokens"))
    api = "anthropic"
    request = schema.REQUEST
    definitions = ("tools", "output_config", "output_format")
    conversation = ("system", "messages")

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self._blocks: dict[int, Json] = {}  # those of the stream that have not stopped
        self._signable: dict[int, SignableText] = {}  # for each of those
        self._message: Json = {}

    @cached_property
    def scope(self) -> Scope:
        if previous := self._continued_id():
            scope = self.stored.continuing(previous)
            self.body["thread"]["previous_message_id"] = last_attempt(scope, previous)
            return scope
        return self.caller.scope(self.caller.scope_name)

    @cached_property
    def attempts(self) -> MessageAttempts:
        return MessageAttempts(
            Turn(self.body, self.outbound, is_stored=self.is_stored())
        )

    def written_scope(self) -> str | None:
        return self._continued_id() or self.caller.scope_name

    def is_stored(self) -> bool:
        return bool(self.body.get("thread"))

    def _continued_id(self) -> str:
        thread = self.body.get("thread")
        if not isinstance(thread, dict):
            return ""
        return str(thread.get("previous_message_id") or "")

    def messages(self) -> Iterator[Part]:
        if "system" in self.body:
            yield Part("system", self.slots("system"))
        for message in self.objects("messages"):
            yield Part(str(message.get("role")), slots_at([message], 0, schema.MESSAGE))

    def labels_to_explain(self) -> Set[str]:
        """All, since thinking is signed here and the hint could not come later."""
        return frozenset(HIDDEN_LABELS)

    def add_hint(self, line: str) -> None:
        self.body["system"] = self.appended(self.body.get("system"), line)

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        contents = (message.get("content") for message in self.objects("messages"))
        has_run = any(_shows_a_look_up(objects_in(content)) for content in contents)
        if has_run or (self.is_stored() and self.stored.has_looked_up()):
            outbound.note_look_up()

    def whole(self, reply: Json) -> None:
        self._begin(reply)
        is_cut_off = reply.get("stop_reason") == "max_tokens"
        self.outbound.open(reply, schema.REPLY, cut_off=is_cut_off)

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        return self._encoded(self.attempts.feed(parse_reply(event.data)))

    def last_events(self) -> Iterator[ServerEvent]:
        return self._encoded(self.attempts.end())

    def error_event(self, status: int, message: str) -> ServerEvent:
        return ServerEvent(encode_json(anthropic_error(status, message)), b"error")

    def _encoded(self, events: Iterable[Json]) -> Iterator[ServerEvent]:
        for event in events:
            for each in self._translated(event):
                yield ServerEvent(encode_json(each), type_of(each).encode())

    def _begin(self, message: Json) -> None:
        """Comes before the client learns the id, so it cannot continue too early."""
        outbound = self.outbound
        self._message = message
        if _shows_a_look_up(objects_in(message.get("content"))):
            outbound.note_look_up()
        if self.is_stored() and message.get("id"):
            self.stored.keep(
                message["id"], self.scope, self.tokens, hides_names=outbound.hides_names
            )

    def _translated(self, event: Json) -> Iterator[Json]:
        match type_of(event):
            case "content_block_start":
                self._start(event["index"], event["content_block"])
            case "content_block_delta" if is_signable(event["delta"]):
                self._require_started(event["index"])
                for delta in self._signable[event["index"]].advance(event["delta"]):
                    yield event | {"delta": delta}
                return
            case "content_block_delta":
                if not self._advance(event["index"], event["delta"]):
                    return
            case "content_block_stop":
                yield from self._rest_of(event["index"], bool(event.get("incomplete")))
            case "message_stop" if self._blocks:
                raise UpstreamError(
                    "The upstream ended its message in the middle of a block. "
                    "Try again."
                )
            case "message_stop" | "error":
                if self.is_stored():
                    self.forward_to_last_attempt()
                self.is_finished = True
            case kind:
                if kind == "message_start":
                    self._begin(event["message"])
                self.outbound.open(event, schema.EVENT)
        yield event

    def _start(self, index: int, block: Json) -> None:
        self._blocks[index] = block
        model = str(self._message.get("model"))
        self._signable[index] = SignableText(self.outbound, block, model)
        if _shows_a_look_up([block]):
            self._note_look_up()
        is_text = type_of(block) == "text" and "text" in block
        text = block.pop("text") if is_text else None
        self.outbound.open(block, schema.BLOCK)
        if text is not None:
            block["text"] = self.outbound.feed(index, text)

    def _note_look_up(self) -> None:
        self.outbound.note_look_up()
        if self.is_stored() and self._message.get("id"):
            self.stored.keep_look_up(self._message["id"])

    def _require_started(self, index: int) -> None:
        if index not in self._blocks:
            raise UpstreamError(
                "The upstream sent a delta for a block that it never started."
            )

    def _advance(self, index: int, delta: Json) -> bool:
        """Rewrites a delta, and says whether it has anything to send."""
        self._require_started(index)
        match type_of(delta):
            case "input_json_delta":
                self.outbound.gather(index, delta["partial_json"])
                return False
            case "text_delta":
                delta["text"] = self.outbound.feed(index, delta["text"])
                return bool(delta["text"])
        self.outbound.open(delta, schema.DELTA)
        return True

    def _rest_of(self, index: int, is_cut_off: bool) -> Iterator[Json]:
        block = self._blocks.pop(index)
        for held in self._signable.pop(index).rest():
            yield {"type": "content_block_delta", "index": index, "delta": held}
        text = self.outbound.close(index)
        given = self.outbound.gathered(index)
        if text and text.rest:
            delta = {"type": "text_delta", "text": text.rest}
        elif given and type_of(block) == "tool_use":
            arguments = self.outbound.arguments(
                block["name"], given, cut_off=is_cut_off
            )
            delta = {"type": "input_json_delta", "partial_json": arguments}
        elif given:
            delta = {
                "type": "input_json_delta",
                "partial_json": self.outbound.shown(given),
            }
        else:
            return
        yield {"type": "content_block_delta", "index": index, "delta": delta}


def _shows_a_look_up(blocks: Iterable[Json]) -> bool:
    """Does a block call a tool of the provider's that can look people up?"""
    for block in blocks:
        match block:
            case {"type": "mcp_tool_use"}:
                return True
            case {"type": "server_tool_use", "name": str(name)}:
                if not name.startswith(_LOOK_NOBODY_UP):
                    return True
    return False
