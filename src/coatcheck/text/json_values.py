"""JSON values as text and back, so that one code path serves both."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from coatcheck.errors import InputError, TooLargeError
from coatcheck.text.json_text import MAX_DEPTH


def refuse_deep(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list | tuple)]
        if not level:
            return
        level = [
            child
            for each in level
            for child in (each.values() if isinstance(each, dict) else each)
        ]
    raise TooLargeError(
        f"The JSON is nested deeper than {MAX_DEPTH} levels. Flatten it."
    )


def to_text(value: Any, key: str | None = None) -> str:
    """The value inside an array, or under its key, since only a container is read as JSON."""
    refuse_deep(value)
    try:
        return json.dumps([value] if key is None else {key: value}, ensure_ascii=False)
    except (TypeError, ValueError):
        raise InputError(
            "Only text and JSON values can pass the gate. Convert other objects first."
        ) from None


def from_text(text: str) -> Any:
    wrapper = json.loads(text, object_pairs_hook=_keeping_all)
    return next(iter(wrapper.values() if isinstance(wrapper, dict) else wrapper))


def _keeping_all(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Redaction can make two keys equal; neither value may be lost."""
    result: dict[str, Any] = {}
    repeats: Counter[str] = Counter()
    for key, value in pairs:
        repeats[key] += 1
        result[f"{key} {repeats[key]}" if key in result else key] = value
    return result


def through_text(value: Any, change: Callable[[str], str]) -> Any:
    return (
        change(value) if isinstance(value, str) else from_text(change(to_text(value)))
    )
