"""One request to generate content, or to count its tokens."""

import re
from collections.abc import Iterable, Iterator, Set

from propcache import cached_property

from coatcheck.errors import InputError
from coatcheck.gate import MODEL_ROLE, tokens
from coatcheck.protocols.adapter import Caller, Route
from coatcheck.protocols.attempts import Turn
from coatcheck.protocols.failures import gemini_error
from coatcheck.protocols.gemini import files, look_ups, schema
from coatcheck.protocols.gemini.attempts import ContentAttempts
from coatcheck.protocols.gemini.candidate import StreamedCandidate, open_whole
from coatcheck.protocols.gemini.declarations import GeminiDeclarations
from coatcheck.protocols.gemini.fields import (
    get,
    key_in,
    object_at,
    objects_at,
    spellings,
)
from coatcheck.protocols.gemini.framing import Events, JsonArray
from coatcheck.protocols.gemini.routes import GeminiAdapter, routes_for
from coatcheck.protocols.inbound import Part
from coatcheck.protocols.outbound import Outbound
from coatcheck.protocols.sse import ServerEvent
from coatcheck.protocols.walker import slots_at
from coatcheck.protocols.wire import Json, encode_json, objects_in, parse_reply

_SYSTEM = spellings("systemInstruction")
_NOT_IN_A_LABEL = re.compile(r"[^\w\-]")
_LONGEST_LABEL = 63


class GenerateContent(GeminiAdapter):
    routes = routes_for("generateContent")
    request = schema.REQUEST
    declarations = GeminiDeclarations
    definitions = spellings("tools", "generationConfig")
    conversation = (*_SYSTEM, "contents")

    @cached_property
    def attempts(self) -> ContentAttempts:
        return ContentAttempts(Turn(self.body, self.outbound))

    def messages(self) -> Iterator[Part]:
        if get(self.body, "cachedContent"):
            raise InputError(
                "`cachedContent` names content that Google holds and the gate never "
                "saw, so it cannot be checked. Send that content in the request: "
                "Gemini caches a repeated beginning by itself."
            )
        for key in _SYSTEM:
            if key in self.body:
                yield Part("system", self.slots(key))
        for content in self._contents():
            files.remove_references(content)
            yield Part(_role_of(content), slots_at([content], 0, schema.CONTENT))

    def mask(self) -> None:
        super().mask()
        instructions = objects_in([self.body.get(key) for key in _SYSTEM])
        for content in instructions + self._contents():
            files.put_texts_in_place(content)
        if labels := object_at(self.body, "labels").items():
            self.body["labels"] = {_label(key): _label(text) for key, text in labels}
        _drop_hidden_place(object_at(self.body, "toolConfig"))

    def labels_to_explain(self) -> Set[str]:
        """Gemini signs each turn, so the hint must be able to follow a signature."""
        return set(self.hidden_labels) | self.scope.mapping.index.labels

    def add_hint(self, line: str) -> None:
        contents = self._contents()
        if not contents or "-tts" in self.model:  # that would read it aloud
            return
        key = key_in(self.body, "systemInstruction")
        instruction = self.body.get(key)
        if isinstance(instruction, dict):
            instruction["parts"] = [*objects_at(instruction, "parts"), {"text": line}]
        elif instruction:
            self.body[key] = self.appended(instruction, line)
        elif self.model.startswith("gemma"):  # it takes no system prompt
            contents[0]["parts"] = [{"text": line}, *objects_at(contents[0], "parts")]
        else:
            self.body[key] = {"parts": [{"text": line}]}

    def note_tools_of_provider(self, outbound: Outbound) -> None:
        said = [each for each in self._contents() if each.get("role") == "model"]
        if any(look_ups.shows_a_look_up({"content": content}) for content in said):
            outbound.note_look_up()
        outbound.may_learn_of_look_up = look_ups.offers_a_look_up(self.body)

    def whole(self, reply: Json) -> None:
        for candidate in self._open_envelope(reply):
            open_whole(candidate, self.outbound)

    def _contents(self) -> list[Json]:
        contents = self.body.get("contents")
        return [contents] if isinstance(contents, dict) else self.objects("contents")

    def _open_envelope(self, reply: Json) -> list[Json]:
        """Opens all but the candidates, and gives those."""
        envelope = {key: reply.pop(key) for key in list(reply) if key != "candidates"}
        self.outbound.open(envelope, schema.ENVELOPE)
        reply |= envelope
        candidates: list[Json] = reply.get("candidates") or []
        return candidates


class StreamGenerateContent(GenerateContent):
    routes = routes_for("streamGenerateContent")
    framings = (Events, JsonArray)
    streams_end_unmarked = True

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self._candidates: dict[int, StreamedCandidate] = {}
        self._has_failed = False

    def translate(self, event: ServerEvent) -> Iterator[ServerEvent]:
        given = parse_reply(event.data)
        if given.get("error"):
            self.is_finished = self._has_failed = True
            yield ServerEvent(encode_json({"error": given["error"]}))
        elif not self._has_failed:
            yield from self._translated(self.attempts.feed(given), is_last=False)

    def after_attempt(self) -> Iterator[ServerEvent]:
        is_complete = not self._has_failed and self.attempts.finish()
        if is_complete and not self.attempts.is_stopped:
            yield from self.last_events()

    def last_events(self) -> Iterator[ServerEvent]:
        self.is_finished = True
        return self._translated(self.attempts.end(), is_last=True)

    def error_event(self, status: int, message: str) -> ServerEvent:
        return ServerEvent(encode_json(gemini_error(status, message)))

    def _translated(
        self, events: Iterable[Json], *, is_last: bool
    ) -> Iterator[ServerEvent]:
        for event in events:
            if candidates := self._open_envelope(event):
                event["candidates"] = [
                    self._streamed(each).advance(each, is_last=is_last)
                    for each in candidates
                ]
            if is_last or any(map(_has_something, event["candidates"])):
                yield ServerEvent(encode_json(event))

    def _streamed(self, candidate: Json) -> StreamedCandidate:
        index = candidate.get("index", 0)
        if index not in self._candidates:
            self._candidates[index] = StreamedCandidate(self.outbound)
        return self._candidates[index]


class CountTokens(GenerateContent):
    """It takes `contents`, or a whole request under `generateContentRequest`."""

    routes = routes_for("countTokens")

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        self._wrapper = key_in(body, "generateContentRequest")
        self._is_wrapped = self._wrapper in body
        if self._is_wrapped:  # Gemini then ignores the other fields
            body = body[self._wrapper]
        if not isinstance(body, dict):
            raise InputError(f"`{self._wrapper}` must be an object.")
        super().__init__(caller, route, body)
        self.checks_reply = False

    def mask(self) -> None:
        super().mask()
        if self._is_wrapped:
            self.body = {self._wrapper: self.body}

    def add_hint(self, line: str) -> None:
        if self._is_wrapped:  # only that form has a system prompt
            super().add_hint(line)


def _role_of(content: Json) -> str:
    role = str(content.get("role") or "user")
    return MODEL_ROLE if role == "model" else role


def _has_something(candidate: Json) -> bool:
    return bool(candidate["content"]["parts"] != [{"text": ""}])


def _drop_hidden_place(tool_config: Json) -> None:
    """Google takes only numbers as the user's place, and answers without one too."""
    retrieval = object_at(tool_config, "retrievalConfig")
    place = object_at(retrieval, "latLng")
    if any(isinstance(degrees, str) for degrees in place.values()):
        del retrieval[key_in(retrieval, "latLng")]


def _label(masked: object) -> str:
    """In the few characters that Google allows in a label."""
    text = tokens.without_brackets(str(masked)).lower()
    return _NOT_IN_A_LABEL.sub("_", text)[:_LONGEST_LABEL]
