"""Recognises pictures, sound and files, wherever they stand in a request."""

import re
from typing import Any

NOTE = "[a part that could not be checked was removed]"

_TYPE = re.compile(
    r"(?:^|_)(?:image|audio|video|file|pdf|screenshot)(?:_url|_reference)?\Z"
)
_PAYLOAD_FIELDS = frozenset(
    "data blob source image_url audio_url file_data input_audio base64".split()
)
# How PNG, JPEG, GIF, RIFF, PDF, ZIP, Ogg and MP3 files start in Base64.
_STARTS = (
    "iVBORw0KGgo",
    "/9j/4",
    "R0lGOD",
    "UklGR",
    "JVBERi0",
    "UEsDB",
    "T2dnUw",
    "SUQz",
)
_START = "|".join(_STARTS).replace("/", r"\\?/")
_IS_A_FILE = re.compile(
    rf"data:[\w/+.\-;=]{{0,200}};base64,|(?:{_START})[A-Za-z0-9+/]{{24}}"
)
_LINE_BREAK = r"\r?\n|(?:\\{1,2}r)?\\{1,2}n"
_FILE_IN_TEXT = re.compile(
    rf"(?:(?<=;base64,)|(?:(?<![A-Za-z0-9+/])|(?<=\\n))(?={_START}))"
    r"(?:[A-Za-z0-9+/]|\\{1,3}/){32}"
    rf"(?:[A-Za-z0-9+/]++|\\{{1,3}}/|(?:{_LINE_BREAK})(?=[A-Za-z0-9+/]{{32}}))*+=*"
)
_SIGNS_OF_A_FILE = (";base64,", "9j\\/4", *_STARTS)


def is_media_type(kind: str) -> bool:
    return _TYPE.search(kind[-40:]) is not None


def is_media(value: Any) -> bool:
    """In the caller's data, where `{"type": "file"}` may be a row of a listing."""
    if isinstance(value, str):
        return _IS_A_FILE.match(value) is not None
    if not isinstance(value, dict):
        return False
    kind = value.get("type")
    if isinstance(kind, str) and (kind == "base64" or is_media_type(kind)):
        return not _PAYLOAD_FIELDS.isdisjoint(value)
    has_media_type = "mime_type" in value or "mimeType" in value
    return has_media_type and ("blob" in value or "data" in value)


def holds_media(value: Any) -> bool:
    if isinstance(value, dict):
        return is_media(value) or any(map(holds_media, value.values()))
    if isinstance(value, list):
        inner = (item for item in value if isinstance(item, str | list | dict))
        return any(map(holds_media, inner))
    return is_media(value)


def files_in(text: str) -> list[tuple[int, int]]:
    """Where Base64 files stand inside a text, as an icon does in a style sheet."""
    if not any(sign in text for sign in _SIGNS_OF_A_FILE):
        return []
    return [match.span() for match in _FILE_IN_TEXT.finditer(text)]
