"""What the tagger is trained on: the mix of sources, and documents packed into batches."""

import random
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coatcheck.detect.tagger.features import describe
from coatcheck.detect.tagger.lexicon import Lexicon
from coatcheck.detect.tagger.units import SYLLABLE, Units, cut
from training.corpus import ENTITIES, UNSURE, Document, Span, read_documents
from training.network import GAP
from training.synthetic.generate import Generator, respelled

BATCH_UNITS = 4096
# Each unit's target is a set of classes, as bits, since the sources label different things.
OUTSIDE = 1
ANYTHING = (2 << len(ENTITIES)) - 1
BITS = {label: 2 << index for index, label in enumerate(ENTITIES)}
TITLES = re.compile(r"(?:(?:Mr|Mrs|Ms|Miss|Dr|Sir|Lord|Judge|den heer|de heer|mej|mevr|mevrouw)\.? )+", re.IGNORECASE)

# Share of all units; the invented documents take what is left.
REAL_SHARES = {
    "klue": 0.13, "taught-ko": 0.06, "taught-en": 0.11, "taught-nl": 0.055, "btc": 0.055, "wnut17": 0.03,
    "uner-pud": 0.012, "tab": 0.025, "stackoverflow": 0.03, "europeana-nl": 0.025,
}  # fmt: skip
INVENTED_SHARES = {"en": 0.17, "ko": 0.23, "nl": 0.12}


class Batch(NamedTuple):
    rows: np.ndarray
    traits: np.ndarray
    flags: np.ndarray
    allowed: np.ndarray  # 0 between documents


def without_titles(document: Document) -> Document:
    def trimmed(span: Span) -> Span:
        title = TITLES.match(document.text, span.start, span.end)
        if title and span.label == "PERSON":
            return span._replace(start=title.end())
        return span

    return document._replace(spans=[trimmed(span) for span in document.spans])


def in_runs(sentences: list[Document]) -> list[Document]:
    """Consecutive sentences joined again, as they stood in their mails and reviews."""
    runs = []
    at = 0
    while at < len(sentences):
        text = ""
        spans = []
        count = random.randint(1, 6)
        for sentence in sentences[at : at + count]:
            spans += [Span(start + len(text), end + len(text), label) for start, end, label in sentence.spans]
            text += sentence.text + random.choice(["\n", "\n", " "])
        runs.append(Document(text.rstrip(), spans, sentences[at].lang))
        at += count
    return runs


def read_sources(data: Path, work: Path) -> dict[str, list[Document]]:
    sources = {}
    for name in REAL_SHARES:
        folder = work if name.startswith("taught") else data / "train"
        sources[name] = list(map(without_titles, read_documents(folder / f"{name}.jsonl")))
    return sources


def excerpt(document: Document) -> Document:
    """700 characters of a long document, from the start of some word."""
    start = document.text.find(" ", random.randrange(len(document.text) - 600)) + 1
    end = start + 700
    spans = [
        Span(max(span.start - start, 0), span.end - start, span.label)
        for span in document.spans
        if span.end > start and span.start < end
    ]
    return Document(document.text[start:end], spans, document.lang)


def targets(document: Document, units: Units, source: str) -> np.ndarray:
    """For each unit, the classes that count as right."""
    allowed = np.full(len(units), OUTSIDE, np.uint8)
    if source == "stackoverflow":
        allowed |= BITS["ORG"] | BITS["LOCATION"]
    if source == "europeana-nl":  # many names in it went unlabelled
        allowed[units.capitals(units.starts, units.ends) > 0] = ANYTHING
    may_hold_address = source not in INVENTED_SHARES and any(map(str.isdigit, document.text))
    for start, end, label in document.spans:
        inside = (units.starts < end) & (units.ends > start)
        allowed[inside] = ANYTHING if label == UNSURE else BITS.get(label, OUTSIDE)
        if label == "LOCATION" and may_hold_address:
            allowed[inside] |= BITS["ADDRESS"]
    return allowed


def with_gap(column: np.ndarray) -> np.ndarray:
    return np.concatenate([column, np.zeros((GAP, *column.shape[1:]), column.dtype)])


class Examples:
    def __init__(self, data: Path, work: Path) -> None:
        self._lexicon = Lexicon(work / "lexicon.npz")
        self._sources = read_sources(data, work)
        taught = [self._sources[f"taught-{lang}"] for lang in INVENTED_SHARES]
        self._generator = Generator(data, list(chain.from_iterable(taught)))
        for name in ("taught-en", "taught-nl"):
            groupings = [in_runs(self._sources[name]) for _ in range(4)]
            self._sources[name] = list(chain.from_iterable(groupings))
        self._random = np.random.default_rng(random.randrange(1 << 32))

    def batches(self) -> Iterator[Batch]:
        shares = REAL_SHARES | INVENTED_SHARES
        drawn = dict.fromkeys(shares, 0)
        pending: list[Batch] = []
        size = 0
        while True:
            source = min(shares, key=lambda name: drawn[name] / shares[name])
            example = self._encoded(respelled(self._draw(source)), source)
            drawn[source] += len(example.allowed)
            pending.append(example)
            size += len(example.allowed)
            if size >= BATCH_UNITS:
                # One shape for every batch lets the matrix kernels be reused.
                batch = Batch(*(np.concatenate(column)[:BATCH_UNITS] for column in zip(*pending, strict=True)))
                batch.allowed[-GAP:] = 0
                yield batch
                pending = []
                size = 0

    def _draw(self, source: str) -> Document:
        if source in INVENTED_SHARES:
            return self._generator.invented(source)
        document = random.choice(self._sources[source])
        if len(document.text) > 900:
            document = excerpt(document)
        if random.random() < 0.5:
            return self._generator.with_other_names(document)
        return document

    def _encoded(self, document: Document, source: str) -> Batch:
        units = cut(document.text or ".")
        example = Batch(*describe(units, self._lexicon), targets(document, units, source))
        self._forget_some_words(example, units)
        return Batch(*map(with_gap, example))

    def _forget_some_words(self, example: Batch, units: Units) -> None:
        """Names most of all, so that context alone must do for unknown ones."""
        rows, traits, flags, allowed = example
        forgotten = self._random.random(len(units)) < np.where(allowed & OUTSIDE, 0.025, 0.1)
        forgotten &= units.kinds != SYLLABLE
        rows[forgotten, 0] = traits[forgotten, 0] = 0
        traits[self._random.random(len(units)) < 0.15, 0] = 0
        affixes = traits[:, 2:]
        affixes[self._random.random(affixes.shape) < 0.3] = 0
        if random.random() < 0.12:
            named = allowed == BITS["PERSON"]
            rows[named, 1:] = 0
            flags[named] &= 0b11111110
