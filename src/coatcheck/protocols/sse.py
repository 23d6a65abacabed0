"""Server-sent events, as bytes and back."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.errors import UpstreamError
from coatcheck.protocols.wire import MAX_BODY

_LINE_END = re.compile(rb"\r\n|\n|\r")
_MILLISECONDS = re.compile(rb"[0-9]{1,10}")
_FIELDS = (b"data", b"event", b"id", b"retry")


class ServerEvent(NamedTuple):
    """An event that has data."""

    data: bytes
    name: bytes = b""
    id: bytes = b""

    def encoded(self) -> bytes:
        return Frame(self.data, self.name, self.id).encoded()


class Frame(NamedTuple):
    """Any piece of a stream: an event, a bare `id` or `retry`, or a keep-alive.

    `Frame()` is a keep-alive. It stands for a comment, whose text is never kept.
    """

    data: bytes | None = None
    name: bytes = b""
    id: bytes = b""
    retry: int | None = None  # milliseconds to wait before reconnecting

    def encoded(self) -> bytes:
        lines = []
        if self.name:
            lines.append(b"event: " + self.name)
        if self.id:
            lines.append(b"id: " + self.id)
        if self.retry is not None:
            lines.append(b"retry: %d" % self.retry)
        if self.data is not None:
            lines.extend(b"data: " + line for line in self.data.split(b"\n"))
        return b"\n".join(lines or [b":"]) + b"\n\n"


class EventReader:
    """Reads one stream from its bytes, which may be cut anywhere."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._is_first_line = True
        self._after_return = False
        self._frame = Frame()
        self._data: list[bytes] = []
        self._data_size = 0

    def feed(self, chunk: bytes) -> Iterator[ServerEvent]:
        """The events with data that this chunk completes."""
        for frame in self.frames(chunk):
            if frame.data is not None:
                yield ServerEvent(frame.data, frame.name, frame.id)

    def frames(self, chunk: bytes) -> Iterator[Frame]:
        """As `feed`, but with keep-alives and `retry`, for a caller that relays."""
        for line in self._lines(chunk):
            name, _, value = line.partition(b":")
            if not line:
                yield from self._finish_frame()
            elif not name:
                yield Frame()
            elif name in _FIELDS:
                self._set_field(name, value.removeprefix(b" "))

    def _lines(self, chunk: bytes) -> Iterator[bytes]:
        if not chunk:
            return
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        *ended, unfinished = _LINE_END.split(chunk)
        for part in ended:
            self._extend_line(part)
            yield self._take_line()
        self._extend_line(unfinished)

    def _extend_line(self, part: bytes) -> None:
        self._line += part
        if self._data_size + len(self._line) > MAX_BODY:
            raise UpstreamError(
                f"The upstream sent an event of over {MAX_BODY >> 20} MB."
            )

    def _take_line(self) -> bytes:
        line = bytes(self._line)
        self._line.clear()
        if self._is_first_line:
            self._is_first_line = False
            return line.removeprefix(codecs.BOM_UTF8)
        return line

    def _set_field(self, name: bytes, value: bytes) -> None:
        if name == b"data":
            self._data.append(value)
            self._data_size += len(b"data:\n") + len(value)
        elif name == b"event":
            self._frame = self._frame._replace(name=value)
        elif name == b"id" and b"\0" not in value:
            self._frame = self._frame._replace(id=value)
        elif name == b"retry" and _MILLISECONDS.fullmatch(value):
            self._frame = self._frame._replace(retry=int(value))

    def _finish_frame(self) -> Iterator[Frame]:
        frame = self._frame
        if self._data:
            frame = frame._replace(data=b"\n".join(self._data))
        self._frame = Frame()
        self._data = []
        self._data_size = 0
        if frame != Frame():
            yield frame
