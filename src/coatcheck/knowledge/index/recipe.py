"""What decides a file's chunks besides the file, so that an index notices a change."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from coatcheck.detect import Recognizer
from coatcheck.gate import Gate

_PACKAGE = Path(__file__).parents[2]
_SHAPING_PARTS = ("text", "detect", "formats", "knowledge")
_SHAPING_SETTINGS = {
    "policy": {"preset", "labels", "allow", "deny"},
    "recognizers": True,
    "token_style": True,
    "knowledge": {"chunk_size", "code", "deduplicate", "encoding"},
}


def recipe_of(gate: Gate) -> bytes:
    """A hash of the settings, code and models that shape chunks.

    It is keyed, because a deny list is personal.
    """
    settings = gate.settings
    parts: list[str | bytes] = [
        settings.model_dump_json(include=_SHAPING_SETTINGS),  # type: ignore[arg-type]
        _own_code(),
        _content_of(settings.tagger) if settings.tagger else b"",
    ]
    for recognizer in gate.policy.coded_recognizers:
        parts += _described(recognizer)
    return gate.database.keys.lookup.digest("recipe", *parts)


def _described(recognizer: Recognizer) -> Iterator[str | bytes]:
    words = (recognizer.context, recognizer.requires, recognizer.unless)
    yield repr((recognizer.label, recognizer.pattern, *words))
    if code := getattr(recognizer.check, "__code__", None):
        yield code.co_code
        used = (*code.co_names, *code.co_consts)
        yield repr([each for each in used if isinstance(each, str | int | float)])


@cache
def _own_code() -> bytes:
    """The detector's rules and weights, the readers and the chunker."""
    return b"".join(_content_of(_PACKAGE / part) for part in _SHAPING_PARTS)


def _content_of(folder: Path) -> bytes:
    hashed = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            with path.open("rb") as file:
                hashed.update(hashlib.file_digest(file, "sha256").digest())
    return hashed.digest()
