"""Word vectors that mean the same in every language, so that a cue learnt in one serves the others."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from wordfreq import top_n_list

from coatcheck.detect.figures.classifier import LONGEST_OF_SYLLABLES
from coatcheck.detect.phrases import is_han_or_kana, is_hangul
from coatcheck.detect.tagger.units import cut
from training.precision import autocast

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = {"en": 45_000, "nl": 20_000, "de": 12_000, "fr": 9000, "es": 9000, "ko": 20_000, "ja": 6000, "zh": 6000}
WIDTH = 256
_BATCH = 512


def frequent_words() -> list[str]:
    words = (word for lang, count in WORDS.items() for word in top_n_list(lang, count))
    return list(dict.fromkeys(filter(_can_be_looked_up, words)))


def words_in(texts: Iterable[str]) -> list[str]:
    """Those that recur. In Korean, the starts of words too, since endings follow."""
    counts: Counter[str] = Counter()
    for text in texts:
        words = set(re.findall(r"[^\W\d_]+", text))
        counts.update(words | {word[:end] for word in words if is_hangul(word[0]) for end in (2, 3)})
    return sorted(word for word, count in counts.items() if count > 1 and _can_be_looked_up(word))


def _can_be_looked_up(word: str) -> bool:
    if not word.isalpha():
        return False
    has_syllables = all(is_hangul(each) or is_han_or_kana(each) for each in word)
    return len(cut(word)) <= (LONGEST_OF_SYLLABLES if has_syllables else 1)


@torch.no_grad()
def vectors_of(words: list[str], saved: Path) -> torch.Tensor:
    """The main components of the encoder's vector for each word alone."""
    if not saved.exists():
        np.save(saved, _encoded(words).numpy())
    vectors = torch.from_numpy(np.load(saved))
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    _, _, components = torch.linalg.svd(vectors.T @ vectors)
    reduced = vectors @ components[:WIDTH].T
    return reduced / reduced.std()


def _encoded(words: list[str]) -> torch.Tensor:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    lengths = torch.tensor(list(map(len, tokenizer(words)["input_ids"])))
    vectors = torch.empty(len(words), encoder.config.hidden_size)
    for rows in lengths.argsort().split(_BATCH):
        batch = tokenizer([words[row] for row in rows], padding=True, return_tensors="pt")
        with autocast():
            states = encoder(**batch).last_hidden_state.float()
        mask = batch["attention_mask"][:, :, None]
        vectors[rows] = (states * mask).sum(1) / mask.sum(1)
    return vectors
