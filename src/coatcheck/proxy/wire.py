"""JSON bodies and server-sent events, as bytes and back."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from coatcheck.detect.json_text import MAX_DEPTH
from coatcheck.errors import InputError, TooLargeError, UpstreamError
from coatcheck.gate.values import refuse_deep

MAX_BODY = 32 << 20
Json = dict[str, Any]

_LINE_END = re.compile(rb"\r\n|\n|\r")


def too_large() -> TooLargeError:
    return TooLargeError(f"The body is over the limit of {MAX_BODY >> 20} MB. Send less at once.")


def _not_json(_constant: str) -> NoReturn:
    raise ValueError


def parse(body: bytes | str) -> Any:
    try:
        value = json.loads(body, parse_constant=_not_json)
    except RecursionError:
        raise TooLargeError(f"The JSON is nested deeper than {MAX_DEPTH} levels. Flatten it.") from None
    except ValueError as error:
        where = f" at character {error.pos}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"The body is not valid JSON in UTF-8{where}.") from None
    refuse_deep(value)
    return value


def parse_object(body: bytes | str) -> Json:
    value = parse(body)
    if not isinstance(value, dict):
        raise InputError("The body must be a JSON object.")
    return value


def parse_reply(body: bytes | str) -> Json:
    try:
        return parse_object(body)
    except InputError:
        raise UpstreamError(
            "The upstream sent something that is not a JSON object, so it could not be checked."
        ) from None


def encode(value: Any) -> bytes:
    # Half a surrogate pair has no UTF-8; backslashreplace writes it as JSON would.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


class ServerEvent(NamedTuple):
    data: bytes
    name: bytes = b""
    id: bytes = b""

    def encoded(self) -> bytes:
        fields = ((b"event", self.name), (b"id", self.id))
        return b"".join(b"%s: %s\n" % field for field in fields if field[1]) + b"data: %s\n\n" % self.data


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
            raise UpstreamError(f"The upstream sent an event of over {MAX_BODY >> 20} MB.")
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
                    b"\n".join(fields[b"data"]), fields.get(b"event", [b""])[-1], fields.get(b"id", [b""])[-1]
                )
        self._line += unfinished
