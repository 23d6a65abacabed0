"""Recognises pictures, sound and files, wherever they stand in a request."""

import re
from typing import Any

from coatcheck.text import may_be_json

NOTE = "[a part that could not be checked was removed]"

_TYPE = re.compile(
    r"(?:^|_)(?:image|audio|video|file|pdf|screenshot)(?:_url|_reference)?\Z"
)
_PAYLOAD_FIELDS = frozenset(
    "data blob source image_url audio_url file_data input_audio base64".split()
)
# A data URL, or Base64 that starts as PNG, JPEG, GIF, RIFF, PDF, ZIP, Ogg or MP3 does.
_ENCODED_FILE = (
    r"data:[\w\\/+.\-]{0,100}(?:;[\w\-]{1,20}=[\w\-]{1,40}){0,3};base64,"
    r"|(?:iVBORw0KGgo|\\?/9j\\?/4|R0lGOD|UklGR|JVBERi0|UEsDB|T2dnUw|SUQz)[\w+/\\]{24}"
)
_IS_ENCODED_FILE = re.compile(_ENCODED_FILE)
_IN_JSON_TEXT = re.compile(rf'(?<!\\)"(?:{_ENCODED_FILE})(?:[^"\\]++|\\.)*+"')


def is_media_type(kind: str) -> bool:
    return _TYPE.search(kind[-40:]) is not None


def is_media(value: Any) -> bool:
    """In the caller's data, where `{"type": "file"}` may be a row of a listing."""
    if isinstance(value, str):
        if _IS_ENCODED_FILE.match(value):
            return True
        return may_be_json(value) and _IN_JSON_TEXT.search(value) is not None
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


def is_json_with_media(value: Any) -> bool:
    """A text that is more than its media, so the rest of it has to be scanned."""
    return isinstance(value, str) and may_be_json(value)


def without_media(json_text: str) -> str:
    return _IN_JSON_TEXT.sub(f'"{NOTE}"', json_text)
