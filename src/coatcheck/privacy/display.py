"""Writes exports and receipts for people to read."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

_TITLES = {
    "theirs": "Theirs, erased whole",
    "others": "Changes for other people",
    "stayed": "Stayed, since nobody confirmed them",
    "cases_changed": "Other people's cases that change",
}


def moment(at: float) -> str:
    """A timestamp in ISO 8601, in UTC and to the second."""
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def readable(value: Any, depth: int = 0) -> Iterator[str]:
    """The lines of a JSON object or list as indented text, without attached files."""
    indent = "  " * depth
    for title, inner in _titled(value):
        if not isinstance(inner, dict | list):
            yield f"{indent}{title} " + str(inner).replace("\n", f"\n{indent}  ")
        elif inner:
            yield f"{indent}{title}"
            yield from readable(inner, depth + 1)


def _titled(value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        return [("-", inner) for inner in value]
    return [
        (_TITLES.get(key, key.replace("_", " ").capitalize()) + ":", inner)
        for key, inner in value.items()
        if key != "content_base64"
    ]
