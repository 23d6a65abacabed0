"""One Responses request. What the provider stores continues in a vault scope."""

import copy
from collections.abc import Iterable, Iterator, Mapping

from propcache import cached_property

from coatcheck.gate import MODEL_ROLE, Scope, last_attempt, tokens
from coatcheck.protocols.adapter import Adapter, Caller, Route
from coatcheck.protocols.attempts import Turn
from coatcheck.protocols.failures import openai_error
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.responses import schema
from coatcheck.protocols.responses.attempts import ResponseAttempts
from coatcheck.protocols.responses.events import ResponseEvents
from coatcheck.protocols.responses.items import with_text_in_place
from coatcheck.protocols.responses.tools import note_tools
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import slots_at
from coatcheck.protocols.wire import Json, encode_json, objects_in, parse_reply, type_of

# The reply repeats these, and the client expects them as it sent them.
_ECHOED = """instructions metadata tools tool_choice text prompt user safety_identifier
    prompt_cache_key""".split()
_WITH_CALLS = ("/v1/responses", "/v1/responses/{stored_id}")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "error")


class Responses(Adapter):
    routes = (
        ("POST", "/v1/responses"),
        ("POST", "/v1/responses/input_tokens"),
        ("POST", "/v1/responses/compact"),
        ("GET DELETE", "/v1/responses/{stored_id}"),
        ("POST", "/v1/responses/{stored_id}/cancel"),
        ("GET", "/v1/responses/{stored_id}/input_items"),
        ("POST", "/v1/conversations"),
        ("GET POST DELETE", "/v1/conversations/{stored_id}"),
        ("GET POST", "/v1/conversations/{stored_id}/items"),
        ("GET DELETE", "/v1/conversations/{stored_id}/items/{item_id}"),
    )
    request = schema.REQUEST
    definitions = ("tools", "text")
    conversation = ("instructions", "input", "items")

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self._as_sent = copy.deepcopy(
            {key: body[key] for key in _ECHOED if key in body}
        )
        self._is_kept = False
        self._deletes = route.method == "DELETE" and "item_id" not in route.ids
        self.checks_reply = not self._deletes

    @cached_property
    def scope(self) -> Scope:
        scope = None
        if continued := self._continued_id():
            scope = self.stored.continuing(continued)
            if self.body.get("previous_response_id") == continued:
                self.body["previous_response_id"] = last_attempt(scope, continued)
        elif self.caller.scope_name is not None:
            scope = self.caller.scope(self.caller.scope_name)
        if referred := self._referred_ids():
            scope = self.stored.referring_to(referred, scope)
        return scope or self.caller.scope(None)

    @cached_property
    def attempts(self) -> ResponseAttempts | None:
        """A response that is fetched later can only say why its call was stopped."""
        if not self.checks_reply or self.route.path not in _WITH_CALLS:
            return None
        may_retry = not (self.route.ids or self.body.get("background"))
        is_stored = self._stores() or bool(self.body.get("conversation"))
        return ResponseAttempts(Turn(self.body, self.outbound, may_retry, is_stored))

    @cached_property
    def _last_attempt(self) -> str:
        return last_attempt(self.scope, self._continued_id())

    @cached_property
    def _events(self) -> ResponseEvents:
        return ResponseEvents(self.outbound)

    def written_scope(self) -> str | None:
        return self._continued_id() or self.caller.scope_name

    def is_stored(self) -> bool:
        return bool(self._stores() or self._continued_id() or self._referred_ids())

    def upstream_path_ids(self) -> Mapping[str, str]:
        if self.route.method != "GET" or self.route.path not in _WITH_CALLS:
            return self.route.ids
        return {"stored_id": self._last_attempt}

    def messages(self) -> Iterator[Part]:
        yield Part("system", self.slots("instructions"))
        for key in ("input", "items"):
            if isinstance(self.body.get(key), str):
                yield Part("user", self.slots(key))
                continue
            items = self.objects(key)
            for index, item in enumerate(items):
                yield Part(_role_of(item), slots_at(items, index, schema.ITEM))

    def mask(self) -> None:
        super().mask()
        for key in ("input", "items"):
            if isinstance(self.body.get(key), list):
                self.body[key] = list(with_text_in_place(self.body[key]))

    def add_hint(self, line: str) -> None:
        # `instructions` would replace those of a stored prompt.
        if "model" in self.body and "prompt" not in self.body:
            instructions = self.body.get("instructions")
            self.body["instructions"] = self.appended(instructions, line)

    @staticmethod
    def text_part(text: str) -> Json:
        return {"type": "input_text", "text": text}

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        note_tools(outbound, self.body.get("tools"), self.body.get("input"))
        is_conversation = bool(self.body.get("conversation"))
        if self.is_stored() and self.stored.has_looked_up(in_any_turn=is_conversation):
            outbound.note_look_up()

    def on_status(self, status: int) -> None:
        if self._deletes and (status < 300 or status == 404):
            self.stored.delete(self.route.ids["stored_id"])

    def whole(self, reply: Json) -> None:
        items = reply.get("output") or reply.get("data")
        note_tools(self.outbound, reply.get("tools"), items)
        if self.upstream_path_ids() != self.route.ids:
            reply["id"] = self.route.ids["stored_id"]
        self._keep(reply)
        self._keep_look_up(reply.get("id"))
        echoed = [key for key in self._as_sent if reply.pop(key, None) is not None]
        self._remove_hint(reply)
        is_cut_off = reply.get("status") == "incomplete"
        self.outbound.open(reply, schema.REPLY, cut_off=is_cut_off)
        reply.update((key, self._as_sent[key]) for key in echoed)

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        if event.data.strip() == b"[DONE]":
            return
        given = parse_reply(event.data)
        yield from self._encoded(
            self.attempts.feed(given) if self.attempts else [given]
        )

    def last_events(self) -> Iterator[ServerEvent]:
        return self._encoded(self.attempts.end() if self.attempts else ())

    def error_event(self, status: int, message: str) -> ServerEvent:
        body = openai_error(status, message)
        code = body["error"]["code"]
        event = {
            "type": "error",
            "code": code,
            "message": message,
            "param": None,
            **body,
        }
        return ServerEvent(encode_json(self._events.numbered(event)), b"error")

    def _encoded(self, events: Iterable[Json]) -> Iterator[ServerEvent]:
        for event in events:
            if type_of(event) in _LAST_EVENTS and self._stores():
                self.forward_to_last_attempt()
            for each in self._events.translate(event, self.whole):
                yield ServerEvent(encode_json(each), type_of(each).encode())
            self.is_finished |= type_of(event) in _LAST_EVENTS

    def _stores(self) -> bool:
        is_a_count = self.route.path.endswith("/input_tokens")
        return self.body.get("store") is not False and not is_a_count

    def _continued_id(self) -> str:
        conversation = self.body.get("conversation")
        if isinstance(conversation, dict):
            conversation = conversation.get("id")
        previous = self.body.get("previous_response_id")
        return str(self.route.ids.get("stored_id") or previous or conversation or "")

    def _referred_ids(self) -> list[str]:
        items = objects_in(self.body.get("input")) + objects_in(self.body.get("items"))
        return [str(item["id"]) for item in items if _is_reference(item)]

    def _keep(self, reply: Json) -> None:
        """Comes before the client learns the id, so it cannot continue too early."""
        stored_id = reply.get("id")
        if not (stored_id and self._stores()):
            return
        is_new = not (self._is_kept or self.route.ids)
        item_ids = [item.get("id") for item in objects_in(reply.get("output"))]
        if not (is_new or any(item_ids)):
            return
        self._is_kept = True
        named = [str(each) for each in item_ids if each]
        self.stored.write(self._keep_ids, stored_id, named, is_new)

    def _keep_ids(self, stored_id: str, item_ids: list[str], is_new: bool) -> None:
        if is_new and self.route.path == "/v1/conversations":
            self.stored.keep_conversation(stored_id, self.scope)
        elif is_new:
            hides_names = self.outbound.hides_names
            self.stored.keep(
                stored_id, self.scope, self.tokens, hides_names=hides_names
            )
        self.stored.keep_items(stored_id, item_ids)

    def _keep_look_up(self, stored_id: str | None) -> None:
        """The id is kept when a response begins, which is before any tool runs."""
        if stored_id and self._stores() and self.outbound.hides_names:
            self.stored.keep_look_up(stored_id)

    def _remove_hint(self, reply: Json) -> None:
        instructions = reply.get("instructions")
        if isinstance(instructions, str):
            hint = tokens.hint(self.settings.token_style)
            own = instructions.removesuffix(f" {tokens.SENSITIVE_HINT}")
            own = own.removesuffix(hint).removesuffix("\n\n")
            reply["instructions"] = own or None


def _role_of(item: Json) -> str:
    is_result = type_of(item).endswith(("_output", "_response"))
    return str(item.get("role") or ("tool" if is_result else MODEL_ROLE))


def _is_reference(item: Json) -> bool:
    is_typed_so = type_of(item) in ("item_reference", "")
    return is_typed_so and "id" in item and "content" not in item
