"""Checks and restores a model's reply, whole or streamed. All protocols share it."""

from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from typing import Any

from coatcheck.errors import UpstreamError
from coatcheck.gate import AnswerStream, Scope
from coatcheck.protocols.walker import Kind, Shape, Walker
from coatcheck.protocols.wire import MAX_BODY, Json


@dataclass
class Text:
    stream: AnswerStream
    given: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)


class Outbound:
    """A text that comes again, in a `.done` event or a snapshot, gets the same result and is counted once."""

    def __init__(
        self, scope: Scope, shape: Shape, *, hide_names: bool, strings: Container[str]
    ) -> None:
        self._scope, self._hide_names, self._strings = scope, hide_names, strings
        self._walker = Walker(shape, outward=True)
        self._open: dict[Hashable, Text] = {}
        self._finished: dict[str, Text] = {}
        self._arguments: dict[tuple[str, str], Any] = {}
        self._gathered: dict[Hashable, list[str]] = {}
        self._gathered_size = 0

    def open(self, node: Json, parent: str = "") -> None:
        """Rewrites a complete object in place."""
        given = []
        for slot in self._walker.fields_of(node, parent=parent):
            if slot.kind is Kind.ARGUMENTS:
                slot.set(self.arguments(slot.name, slot.value))
            elif slot.kind is not Kind.UNREADABLE:
                if slot.key in ("content", "text") and isinstance(slot.value, str):
                    given.append((slot.holder, slot.value))
                slot.set(self.shown(slot.value))
        for holder, text in given:
            self.align(holder, self._finished[text])

    def shown(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                self.shown(key) if "{" in key or "<" in key else key: self.shown(inner)
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [self.shown(inner) for inner in value]
        return (
            "".join(self.whole(value).shown)
            if isinstance(value, str) and value
            else value
        )

    def whole(self, given: str) -> Text:
        if given not in self._finished:
            stream = self._scope.stream(hide_names=self._hide_names)
            self._finished[given] = Text(stream, [given], [stream.close(given)])
        return self._finished[given]

    def arguments(self, tool: str, given: Any) -> Any:
        key = tool, repr(given)
        if key not in self._arguments:
            self._arguments[key] = self._scope.restore_arguments(
                tool, given, strings=self._strings
            )
        return self._arguments[key]

    def feed(self, channel: Hashable, piece: str) -> str:
        if channel not in self._open:
            self._open[channel] = Text(self._scope.stream(hide_names=self._hide_names))
        text = self._open[channel]
        text.given.append(piece)
        text.shown.append(text.stream.feed(piece))
        return text.shown[-1]

    def close(self, channel: Hashable) -> Text | None:
        """The last of its `shown` pieces is what was still held back."""
        if text := self._open.pop(channel, None):
            text.shown.append(text.stream.close())
            self._finished["".join(text.given)] = text
        return text

    def gather(self, channel: Hashable, piece: str) -> None:
        """Tool arguments are held whole: whether a token may open depends on all of them."""
        self._gathered_size += len(piece)
        if self._gathered_size > MAX_BODY:
            raise UpstreamError(
                f"The upstream sent over {MAX_BODY >> 20} MB of tool arguments."
            )
        self._gathered.setdefault(channel, []).append(piece)

    def gathered(self, channel: Hashable) -> str:
        return "".join(self._gathered.pop(channel, ()))

    @property
    def has_redacted(self) -> bool:
        return any(text.stream.redacted for text in self._finished.values())

    @staticmethod
    def align(holder: Json, text: Text) -> None:
        """Moves citations to where their words now stand, and drops log probabilities that spell a redacted value."""
        for annotation in holder.get("annotations") or ():
            inner = annotation.get("url_citation", annotation)
            inner |= {
                key: text.stream.position(inner[key])
                for key in ("start_index", "end_index", "index")
                if isinstance(inner.get(key), int)
            }
        if text.stream.redacted and holder.get("logprobs"):
            holder["logprobs"] = []
