"""What decides a file's chunks besides the file, so that an index notices when it changes."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import coatcheck
from coatcheck.detect import Recognizer
from coatcheck.gate import Gate

_SHAPING = {
    "policy": {"preset", "labels", "allow", "deny"},
    "recognizers": True,
    "token_style": True,
    "knowledge": {"chunk_size", "code", "deduplicate", "encoding"},
}


def recipe(gate: Gate) -> bytes:
    """Keyed, because a deny list is personal."""
    settings = gate.settings
    return gate.database.keys.lookup.digest(
        "recipe",
        settings.model_dump_json(include=_SHAPING),  # type: ignore[arg-type]
        _own_code(),
        _content_of(settings.tagger) if settings.tagger else b"",
        *(part for each in gate.policy.coded_recognizers for part in _described(each)),
    )


def _described(recognizer: Recognizer) -> Iterator[str | bytes]:
    yield repr(
        (
            recognizer.label,
            recognizer.pattern,
            recognizer.context,
            recognizer.requires,
            recognizer.unless,
        )
    )
    if code := getattr(recognizer.check, "__code__", None):
        yield code.co_code
        yield repr(
            [
                each
                for each in (*code.co_names, *code.co_consts)
                if isinstance(each, str | int | float)
            ]
        )


@cache
def _own_code() -> bytes:
    """The detector's rules and weights, and the readers."""
    package = Path(coatcheck.__file__).parent
    return b"".join(
        _content_of(package / part)
        for part in ("text", "detect", "formats", "knowledge")
    )


def _content_of(folder: Path) -> bytes:
    hashed = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            with path.open("rb") as file:
                hashed.update(hashlib.file_digest(file, "sha256").digest())
    return hashed.digest()
