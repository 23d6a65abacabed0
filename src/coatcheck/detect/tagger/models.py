"""The models that can score a text: the one in the wheel, or a user's own."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from coatcheck.cancellation import checkpoint
from coatcheck.detect.tagger.features import describe
from coatcheck.detect.tagger.lexicon import WEIGHTS, built_in_lexicon, mapped
from coatcheck.detect.tagger.units import Indices, cut
from coatcheck.errors import SetupError
from coatcheck.extras import needing

CLASSES = ("O", "PERSON", "ADDRESS", "LOCATION", "ORG")
_ALIASES = {
    **dict.fromkeys(("PER", "PS", "NAME", "GIVENNAME", "SURNAME"), "PERSON"),
    **dict.fromkeys(("LOC", "LC", "GPE", "CITY"), "LOCATION"),
    **dict.fromkeys(("OG", "ORGANIZATION"), "ORG"),
    "STREET": "ADDRESS",
}
_FILES = ("model.onnx", "tokenizer.json", "config.json")


class Scores(NamedTuple):
    """`probabilities` has a row for each unit, and a column for each of `CLASSES`."""

    starts: Indices
    ends: Indices
    probabilities: NDArray[np.float32]


class Model(Protocol):
    def score(self, text: str) -> Scores: ...


def _session(path: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # An idle thread would otherwise keep its core busy.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for each length of text
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"]
    )


class BuiltInModel:
    def __init__(self, threads: int) -> None:
        self._session = _session(WEIGHTS / "tagger.onnx", threads)
        self._vectors = mapped(WEIGHTS / "vectors.npy")

    def score(self, text: str) -> Scores:
        units = cut(text)
        rows, traits, flags = describe(units, built_in_lexicon())
        bits = np.unpackbits(flags).reshape(len(units), -1)
        words = self._vectors.take(rows, axis=0).reshape(len(units), -1)
        inputs = {"words": words, "traits": traits, "bits": bits}
        (probabilities,) = self._session.run(None, inputs)
        return Scores(units.starts, units.ends, probabilities)


class TokenClassifier:
    """An ONNX token classifier, in a folder as Hugging Face's exporter writes it."""

    def __init__(self, folder: Path, threads: int) -> None:
        with needing("custom-tagger"):
            from tokenizers import Tokenizer
        missing = [name for name in _FILES if not (folder / name).exists()]
        if missing:
            raise SetupError(
                f"The `tagger` folder {folder} lacks {', '.join(missing)}."
            )
        config = json.loads((folder / "config.json").read_bytes())
        self._merge = _merging_matrix(config["id2label"], folder)
        self._session = _session(folder / "model.onnx", threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._length = min(config.get("max_position_embeddings", 512), 512) - 4

    def score(self, text: str) -> Scores:
        """Long texts go through in overlapping pieces; nothing is cut off."""
        encoded = self._tokenizer.encode(text)
        ids = np.array(encoded.ids, np.int64)
        special = np.array(encoded.special_tokens_mask, np.bool_)
        body = (~special).nonzero()[0]
        probabilities = np.zeros((len(body), len(CLASSES)), np.float32)
        margin = self._length // 8
        for first in range(0, len(body), self._length - 2 * margin):
            checkpoint()
            start = max(first - margin, 0)
            chosen = special.copy()
            chosen[body[start : start + self._length]] = True
            scored = self._run(ids[chosen])[~special[chosen]]
            probabilities[first : start + len(scored)] = scored[first - start :]
        offsets = np.array(encoded.offsets, np.int64).reshape(-1, 2)[body]
        return Scores(offsets[:, 0], offsets[:, 1], probabilities)

    def _run(self, ids: Indices) -> NDArray[np.float32]:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        wanted = [each.name for each in self._session.get_inputs()]
        batch = {name: offered[name][None] for name in wanted}
        logits = self._session.run(None, batch)[0][0]
        powers = np.exp(logits - logits.max(1, keepdims=True))
        probabilities = powers / powers.sum(1, keepdims=True)
        merged: NDArray[np.float32] = probabilities @ self._merge
        return merged


def _merging_matrix(labels: dict[str, str], folder: Path) -> NDArray[np.float32]:
    """Sums the probabilities of a model's own labels into those of `CLASSES`."""
    columns = [_column_of(labels[str(index)]) for index in range(len(labels))]
    if CLASSES.index("PERSON") not in columns:
        raise SetupError(
            f"The model in {folder} has no label for people (PER or PERSON), "
            "so no name would be hidden."
        )
    return np.eye(len(CLASSES), dtype=np.float32)[columns]


def _column_of(label: str) -> int:
    name = label.split("-")[-1].upper()
    name = _ALIASES.get(name, name)
    if name not in CLASSES:
        return 0
    return CLASSES.index(name)


@cache
def load(folder: Path | None, threads: int) -> Model:
    """The model in `folder`, or else the built-in one. Each is loaded once."""
    if folder:
        return TokenClassifier(folder, threads)
    return BuiltInModel(threads)
