"""A small network that tells a figure from a namesake by the words around the name.

`training.figures.classifier` makes its weights, and shares `describe`.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coatcheck.detect.figures.passage import Passage
from coatcheck.detect.tagger.lexicon import mapped
from coatcheck.detect.tagger.units import DIGIT, SYLLABLE, Indices, cut

WEIGHTS = Path(__file__).with_name("classifier.npz")
TABLE = Path(__file__).with_name("classifier_words.npy")
LONGEST_OF_SYLLABLES = 3
LONGEST_NUMBER = 5
# The table's first rows are for no word, an unknown one, and each length of number.
NO_WORD, UNKNOWN = 0, 1
FIRST_WORD = UNKNOWN + LONGEST_NUMBER + 1
_FARTHEST = 4  # units from the name. Those further off in its sentence share a place
PLACES = 2 * _FARTHEST + 3  # with the name's own, and the sentences before and after

Floats = NDArray[np.float32]


class Description(NamedTuple):
    """A column for each unit."""

    rows: Indices  # of the unit, and of the longer words of syllables that it starts
    places: Indices


def describe(passage: Passage, keys: NDArray[np.uint32]) -> Description:
    """`keys` are the sorted hashes of the table's words."""
    before, _ = passage.sides
    text = passage.surroundings
    units = cut(text)
    longer = units.starts + np.arange(2, LONGEST_OF_SYLLABLES + 1)[:, None]
    ends = np.vstack([units.ends, longer.clip(max=len(text))])
    hashes = units.keys(np.broadcast_to(units.starts, ends.shape), ends)
    found = keys.searchsorted(hashes).clip(max=len(keys) - 1)
    rows = np.where(keys[found] == hashes, FIRST_WORD + found, NO_WORD)
    rows[1:][(units.kinds != SYLLABLE) | (longer > len(text))] = NO_WORD
    rows[0, rows[0] == NO_WORD] = UNKNOWN
    lengths = (units.ends - units.starts).clip(max=LONGEST_NUMBER)
    rows[0] = np.where(units.kinds == DIGIT, UNKNOWN + lengths, rows[0])

    first, last = passage.sentence_in_surroundings
    is_in_sentence = (units.starts >= first) & (units.starts < last)
    distances = np.arange(len(units)) - units.starts.searchsorted(len(before))
    places = distances.clip(-_FARTHEST, _FARTHEST)
    places = np.where(is_in_sentence, places, np.sign(distances) * (_FARTHEST + 1))
    return Description(rows, places + _FARTHEST + 1)


def odds_of_fame(passage: Passage) -> float:
    """As a logarithm."""
    weights = _weights()
    rows, places = describe(passage, weights["keys"])
    state = weights["table"][rows].sum(0, np.float32) * weights["step"]
    state += weights["places"][places]
    first = _convolved(state, weights["first"], weights["first_bias"], 1)
    second = first + _convolved(first, weights["second"], weights["second_bias"], 2)
    pooled = np.concatenate([second.max(0), second.mean(0)])
    hidden = (pooled @ weights["hidden"] + weights["hidden_bias"]).clip(min=0)
    return float((hidden @ weights["last"] + weights["last_bias"])[0])


def _convolved(state: Floats, weight: Floats, bias: Floats, reach: int) -> Floats:
    edge = np.zeros((reach, state.shape[1]), np.float32)
    padded = np.concatenate([edge, state, edge])
    around = np.hstack([padded[: -2 * reach], state, padded[2 * reach :]])
    # Row by row, or BLAS would wake its threads, which then spin on every core.
    mixed: Floats = (around[:, None] @ weight)[:, 0] + bias
    return np.maximum(mixed, 0)


@cache
def _weights() -> dict[str, NDArray[Any]]:
    with np.load(WEIGHTS) as file:
        return {"table": mapped(TABLE), **file}
