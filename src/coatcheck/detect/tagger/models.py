"""The models that can score a text: the one in the wheel, or a user's ONNX token classifier."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from coatcheck.detect.dictionary import WEIGHTS, lexicon
from coatcheck.detect.tagger.features import describe
from coatcheck.detect.tagger.units import Indices, cut
from coatcheck.errors import SetupError
from coatcheck.extras import needing

CLASSES = ("O", "PERSON", "ADDRESS", "LOCATION", "ORG")
_ALIASES = {
    "PER": "PERSON", "PS": "PERSON", "NAME": "PERSON", "GIVENNAME": "PERSON", "SURNAME": "PERSON", "STREET": "ADDRESS",
    "LOC": "LOCATION", "LC": "LOCATION", "GPE": "LOCATION", "CITY": "LOCATION", "OG": "ORG", "ORGANIZATION": "ORG",
}  # fmt: skip


class Scores(NamedTuple):
    starts: Indices
    ends: Indices
    probabilities: NDArray[
        np.float32
    ]  # a row for each unit, a column for each of CLASSES


class Model(Protocol):
    def score(self, text: str) -> Scores: ...


def _session(path: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry(
        "session.intra_op.allow_spinning", "0"
    )  # or an idle thread keeps its core busy
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"]
    )


class BuiltInModel:
    def __init__(self, threads: int) -> None:
        self._session = _session(WEIGHTS / "tagger.onnx", threads)

    def score(self, text: str) -> Scores:
        units = cut(text)
        rows, traits, flags = describe(units, lexicon())
        (probabilities,) = self._session.run(
            None, {"rows": rows, "traits": traits, "bits": np.unpackbits(flags, axis=1)}
        )
        return Scores(units.starts, units.ends, probabilities)


class TokenClassifier:
    """A folder with model.onnx, tokenizer.json and config.json, as Hugging Face's exporter writes it."""

    def __init__(self, folder: Path, threads: int) -> None:
        with needing("custom-tagger"):
            from tokenizers import Tokenizer
        if missing := [
            name
            for name in ("model.onnx", "tokenizer.json", "config.json")
            if not (folder / name).exists()
        ]:
            raise SetupError(
                f"The `tagger` folder {folder} lacks {', '.join(missing)}."
            )
        config = json.loads((folder / "config.json").read_bytes())
        names = [
            config["id2label"][str(index)].split("-")[-1].upper()
            for index in range(len(config["id2label"]))
        ]
        columns = [
            CLASSES.index(known)
            if (known := _ALIASES.get(name, name)) in CLASSES
            else 0
            for name in names
        ]
        if CLASSES.index("PERSON") not in columns:
            raise SetupError(
                f"The model in {folder} has no label for people (PER or PERSON), so no name would be hidden."
            )
        self._merge = np.eye(len(CLASSES), dtype=np.float32)[columns]
        self._session = _session(folder / "model.onnx", threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._length = min(config.get("max_position_embeddings", 512), 512) - 4

    def score(self, text: str) -> Scores:
        """Long texts go through in overlapping pieces; nothing is cut off."""
        encoded = self._tokenizer.encode(text)
        ids, special = (
            np.array(encoded.ids, np.int64),
            np.array(encoded.special_tokens_mask, np.bool_),
        )
        body = (~special).nonzero()[0]
        probabilities = np.zeros((len(body), len(CLASSES)), np.float32)
        margin = self._length // 8
        for first in range(0, len(body), self._length - 2 * margin):
            start = max(first - margin, 0)
            chosen = special.copy()
            chosen[body[start : start + self._length]] = True
            scored = self._run(ids[chosen])[~special[chosen]]
            probabilities[first : start + len(scored)] = scored[first - start :]
        offsets = np.array(encoded.offsets, np.int64).reshape(-1, 2)[body]
        return Scores(offsets[:, 0], offsets[:, 1], probabilities)

    def _run(self, ids: Indices) -> NDArray[np.float32]:
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        logits = self._session.run(
            None,
            {each.name: inputs[each.name][None] for each in self._session.get_inputs()},
        )[0][0]
        powers = np.exp(logits - logits.max(1, keepdims=True))
        merged: NDArray[np.float32] = (
            powers / powers.sum(1, keepdims=True) @ self._merge
        )
        return merged


@cache
def load(folder: Path | None, threads: int) -> Model:
    return TokenClassifier(folder, threads) if folder else BuiltInModel(threads)
