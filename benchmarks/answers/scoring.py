"""A task, and the programs that say whether a message answers it."""

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

Scorer = Callable[[dict], bool]

LANGUAGES = ("en", "ko", "nl")
# What no reader should see: a redaction, or what is left of a token such as EMAIL_k3f9x2.
_DEBRIS = re.compile(r"\[hidden\]|[A-Z]{2}\\?_(?=[a-z]*\d)[a-z0-9]{3,}")


class Task(NamedTuple):
    kind: str
    language: str
    request: dict  # for Chat Completions
    is_right: Scorer
    private: Sequence[str] = ()  # the values in the request that a provider should not see


def chat(system: str, prompt: str, max_tokens: int = 80) -> dict:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    return {"messages": messages, "max_tokens": max_tokens}


def holds(text: str, value: str) -> bool:
    """Is the value there, and not just as a part of a longer Latin word or number?"""
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text) is not None


def says(*wanted: str, never: Sequence[str] = (), pattern: str = "") -> Scorer:
    """The text has each wanted value to the letter, matches the pattern in any case, and has nothing forbidden."""

    def is_right(message: dict) -> bool:
        text = message.get("content")
        if not text or _DEBRIS.search(text) or any(holds(text, value) for value in never):
            return False
        return all(holds(text, value) for value in wanted) and re.search(pattern, text, re.IGNORECASE) is not None

    return is_right


def gives_json(**fields: str) -> Scorer:
    """The text holds one JSON object, with exactly these values under these keys."""

    def is_right(message: dict) -> bool:
        text = message.get("content") or ""
        return _has_fields(text[text.find("{") : text.rfind("}") + 1], fields)

    return is_right


def calls(tool: str, **arguments: str) -> Scorer:
    """The message makes one call, of this tool and with exactly these values."""

    def is_right(message: dict) -> bool:
        functions = [call["function"] for call in message.get("tool_calls") or []]
        if [function["name"] for function in functions] != [tool]:
            return False
        return _has_fields(functions[0]["arguments"], arguments)

    return is_right


def _has_fields(text: str, fields: dict[str, str]) -> bool:
    try:
        found = json.loads(text)
    except ValueError:
        return False
    return isinstance(found, dict) and all(str(found.get(key)) == value for key, value in fields.items())
