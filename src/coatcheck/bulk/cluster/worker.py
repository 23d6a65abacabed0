"""What runs on a cluster's machine, which has no data folder, key or settings."""

import io
import logging
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from coatcheck.errors import CoatcheckError, SetupError
from coatcheck.extras import MissingExtraError
from coatcheck.gate import Gate
from coatcheck.settings import KnowledgeSettings, Settings

_TAGGER_FILES = ("model.onnx*", "tokenizer.json", "config.json")
_SHAPING = {"chunk_size", "code", "deduplicate", "encoding", "max_file_mb"}


class Answer(NamedTuple):
    """A batch's results, up to the item that failed."""

    results: list[Any]
    failure: CoatcheckError | None = None


class WorkerGate(Gate):
    """A gate with no database: a key made here would give other tokens, unnoticed."""

    @property
    def database(self) -> NoReturn:
        raise SetupError("A Ray worker has no database. Run this without --ray.")


def packed_settings(settings: Settings) -> bytes:
    """All that a worker learns of the settings, with the files of a custom tagger.

    Each setting is named here, so that a new secret never travels by default.
    """
    knowledge = settings.knowledge.model_dump(include=_SHAPING)
    chosen = {
        "policy": settings.policy,
        "recognizers": settings.recognizers,
        "token_style": settings.token_style,
        "knowledge": KnowledgeSettings(**knowledge),
    }
    tagger = {}
    if settings.tagger:
        for pattern in _TAGGER_FILES:
            for path in settings.tagger.glob(pattern):
                tagger[path.name] = path.read_bytes()
    return pickle.dumps((chosen, tagger))


def answer(fetch: Callable[[Any], bytes], reference: object, batch: bytes) -> bytes:
    """The pickled Answer to a batch. `fetch(reference)` gives the packed settings.

    It never raises, as Ray would log the error, whose message may quote the text.
    """
    results: list[Any] = []
    try:
        with _silence():
            gate = _gate_from(fetch, reference)
            function, items = pickle.loads(batch)
            for item in items:
                results.append(function(gate, pickle.loads(item)))
        return pickle.dumps(Answer(results))
    except MissingExtraError as error:
        failure: CoatcheckError = SetupError(f"On a Ray worker: {error}")
    except CoatcheckError as error:
        return pickle.dumps(Answer(results, error))
    except Exception as error:
        failure = CoatcheckError(
            f"Unexpected {type(error).__name__} on a Ray worker. Try it without --ray."
        )
    return pickle.dumps(Answer([], failure))


@lru_cache(1)
def _gate_from(fetch: Callable[[Any], bytes], reference: object) -> Gate:
    chosen, tagger = pickle.loads(fetch(reference))
    with tempfile.TemporaryDirectory(prefix="coatcheck-") as folder:
        for name, content in tagger.items():
            Path(folder, name).write_bytes(content)
        if tagger:
            chosen["tagger"] = Path(folder)
        # `Settings()` would take in this machine's variables and coatcheck.toml.
        return WorkerGate(Settings.model_construct(**chosen))


@contextmanager
def _silence() -> Iterator[None]:
    """Ray keeps what a worker prints, and a parser's warning may quote the file."""
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)
