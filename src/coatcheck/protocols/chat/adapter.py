"""One Chat Completions request."""

from collections.abc import Iterable, Iterator

from propcache import cached_property

from coatcheck.protocols.adapter import Adapter, Caller, Route
from coatcheck.protocols.attempts import Turn
from coatcheck.protocols.chat import look_ups, schema
from coatcheck.protocols.chat.attempts import ChatAttempts
from coatcheck.protocols.chat.choice import StreamedChoice
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import slots_at
from coatcheck.protocols.wire import Json, encode_json, parse_reply

_DONE = b"[DONE]"
_IDENTITY = ("id", "object", "created", "model")


class Chat(Adapter):
    routes = (("POST", "/v1/chat/completions"),)
    request = schema.REQUEST
    definitions = ("tools", "functions", "response_format")
    conversation = ("messages",)

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self._choices: dict[int, StreamedChoice] = {}
        self._identity: Json = {}

    @cached_property
    def attempts(self) -> ChatAttempts:
        return ChatAttempts(Turn(self.body, self.outbound))

    def messages(self) -> Iterator[Part]:
        messages = self.objects("messages")
        for index, message in enumerate(messages):
            slots = slots_at(messages, index, schema.MESSAGE)
            yield Part(str(message.get("role")), slots)

    def add_hint(self, line: str) -> None:
        messages = self.objects("messages")
        if messages and messages[0].get("role") in ("system", "developer"):
            messages[0]["content"] = self.appended(messages[0].get("content"), line)
        elif messages:
            messages.insert(0, {"role": "system", "content": line})

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        has_searched = any(map(look_ups.cites_sources, self.objects("messages")))
        if has_searched or look_ups.always_searches(self.body):
            outbound.note_look_up()
        outbound.may_learn_of_look_up = look_ups.offers_a_look_up(self.body)

    def whole(self, reply: Json) -> None:
        choices = self._open_envelope(reply)
        for choice in choices:
            is_cut_off = choice.get("finish_reason") == "length"
            self.outbound.open(choice, schema.CHOICE, cut_off=is_cut_off)
        if self.outbound.has_redacted:
            for choice in choices:
                choice["logprobs"] = None

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        if event.data.strip() == _DONE:
            yield from self._translated(self.attempts.finish())
            if not self.attempts.is_stopped:
                yield from self._done()
            return
        chunk = parse_reply(event.data)
        if chunk.get("error"):
            self.is_finished = True
            self._choices.clear()
            self.attempts.drop_calls()
            yield ServerEvent(encode_json({"error": chunk["error"]}))
            return
        if not self.attempts.retries:  # in Azure's filter results, these are empty
            self._identity |= {key: chunk[key] for key in _IDENTITY if chunk.get(key)}
        yield from self._translated(self.attempts.feed(chunk))

    def last_events(self) -> Iterator[ServerEvent]:
        yield from self._translated(self.attempts.end())
        yield from self._done()

    def _translated(self, chunks: Iterable[Json]) -> Iterator[ServerEvent]:
        for chunk in chunks:
            choices = self._open_envelope(chunk)
            for given in choices:
                yield from map(self._chunk_of, self._advance(given))
            yield ServerEvent(
                encode_json(self._identity | chunk | {"choices": choices})
            )

    def _done(self) -> Iterator[ServerEvent]:
        self.is_finished = True
        for choice in self._choices.values():
            yield from map(self._chunk_of, choice.end())
        yield ServerEvent(_DONE)

    def _open_envelope(self, reply: Json) -> list[Json]:
        """Opens all but the choices, and gives those."""
        if look_ups.shows_a_look_up(reply):
            self.outbound.note_look_up()
        choices: list[Json] = reply.get("choices") or []
        if choices:
            reply["choices"] = None
        self.outbound.open(reply, schema.ENVELOPE)
        if choices:
            reply["choices"] = choices
        return choices

    def _advance(self, choice: Json) -> list[Json]:
        """Rewrites a chunk's choice, and gives those that must go out before it."""
        index = choice.get("index", 0)
        if index not in self._choices:
            self._choices[index] = StreamedChoice(index, self.outbound)
        earlier = self._choices[index].advance(choice)
        if choice.get("finish_reason"):
            del self._choices[index]
        self.is_finished = not self._choices
        return earlier

    def _chunk_of(self, choice: Json) -> ServerEvent:
        return ServerEvent(encode_json(self._identity | {"choices": [choice]}))
