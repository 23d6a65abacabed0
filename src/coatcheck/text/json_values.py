"""JSON values as text and back, so that one code path serves both."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

from coatcheck.cancellation import checkpoint
from coatcheck.errors import InputError, TooLargeError
from coatcheck.text.limits import MAX_DEPTH

_CONTAINERS = (dict, list, tuple)


def refuse_deep(value: Any) -> None:
    """Raises `TooLargeError` if containers are nested deeper than `MAX_DEPTH`."""
    path = [iter([value])]
    while path:
        checkpoint()
        for child in path[-1]:
            if isinstance(child, _CONTAINERS):
                path.append(iter(_children(child)))
                break
        else:
            path.pop()
        if len(path) > MAX_DEPTH + 1:
            raise TooLargeError(
                f"The JSON is nested deeper than {MAX_DEPTH} levels. Flatten it."
            )


def _children(container: Any) -> Any:
    if isinstance(container, dict):
        return container.values()
    return container


def to_text(value: Any, key: str | None = None) -> str:
    """The value as JSON, inside an array or under its key.

    Only a container is read as JSON. `from_text` takes the wrapper off again.
    """
    refuse_deep(value)
    wrapper = [value] if key is None else {key: value}
    try:
        return json.dumps(wrapper, ensure_ascii=False)
    except (TypeError, ValueError):
        raise InputError(
            "Only text and JSON values can pass the gate. Convert other objects first."
        ) from None


def from_text(text: str) -> Any:
    """The value that `to_text` wrapped."""
    wrapper = json.loads(text, object_pairs_hook=with_unique_keys)
    if isinstance(wrapper, dict):
        return next(iter(wrapper.values()))
    return wrapper[0]


def with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Numbers repeated keys. Redaction can make two equal, and no value may be lost."""
    checkpoint()
    result = dict(pairs)
    if len(result) == len(pairs):
        return result
    result = {}
    repeats: Counter[str] = Counter()
    for key, value in pairs:
        repeats[key] += 1
        if key in result:
            key = f"{key} {repeats[key]}"
        result[key] = value
    return result


def through_text(value: Any, change: Callable[[str], str]) -> Any:
    """Applies a change of text to a string or to any JSON value."""
    if isinstance(value, str):
        return change(value)
    return from_text(change(to_text(value)))
