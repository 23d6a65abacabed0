"""Server-sent events, as bytes and back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.errors import UpstreamError
from coatcheck.protocols.wire import MAX_BODY

_LINE_END = re.compile(rb"\r\n|\n|\r")


class ServerEvent(NamedTuple):
    data: bytes
    name: bytes = b""
    id: bytes = b""

    def encoded(self) -> bytes:
        fields = ((b"event", self.name), (b"id", self.id))
        return (
            b"".join(b"%s: %s\n" % field for field in fields if field[1])
            + b"data: %s\n\n" % self.data
        )


class EventReader:
    """Takes a stream's bytes, cut anywhere, and gives its complete events."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._fields: dict[bytes, list[bytes]] = {}
        self._size = 0
        self._after_return = False

    def feed(self, chunk: bytes) -> Iterator[ServerEvent]:
        if self._after_return and chunk.startswith(b"\n"):
            chunk, self._after_return = chunk[1:], False
        self._after_return = chunk.endswith(b"\r") if chunk else self._after_return
        self._size += len(chunk)
        if self._size > MAX_BODY:
            raise UpstreamError(
                f"The upstream sent an event of over {MAX_BODY >> 20} MB."
            )
        *ended, unfinished = _LINE_END.split(chunk)
        for part in ended:
            line, self._line = bytes(self._line + part), bytearray()
            if line:
                name, _, value = line.partition(b":")
                self._fields.setdefault(name, []).append(value.removeprefix(b" "))
                continue
            fields, self._fields, self._size = self._fields, {}, 0
            if b"data" in fields:
                yield ServerEvent(
                    b"\n".join(fields[b"data"]),
                    fields.get(b"event", [b""])[-1],
                    fields.get(b"id", [b""])[-1],
                )
        self._line += unfinished
