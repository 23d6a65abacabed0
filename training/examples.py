"""Real and invented documents, mixed and packed into batches."""

import random
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from faker import Faker
from torch.utils.data import IterableDataset

from coatcheck.detect.tagger.features import describe
from coatcheck.detect.tagger.lexicon import Lexicon
from coatcheck.detect.tagger.units import SYLLABLE, Units, cut
from coatcheck.text import folded
from training import sources
from training.corpus import ENTITIES, MARGINS, THING, UNSURE, Document, Span
from training.synthetic.generate import Generator, respelled

BATCH_UNITS = 16_384
CHARACTERS_AT_ONCE = 16_000
# Each unit's target is a set of classes, as bits, since the sources label different things.
OUTSIDE = 1
ANYTHING = (2 << len(ENTITIES)) - 1
BITS = {label: 2 << index for index, label in enumerate(ENTITIES)}
BITS |= {UNSURE: ANYTHING, THING: OUTSIDE | BITS["ORG"] | BITS["LOCATION"]}

# Weights beside `sources.WEIGHTS`, by a grammar's symbol and its language.
INVENTED = {
    "document-en": 105, "document-ko": 120, "document-nl": 68, "document-de": 45, "document-fr": 22, "document-es": 22,
    "document-ja": 30, "document-zh": 32, "search-en": 30, "typed_chat-en": 22, "sentence-de": 14, "technical-en": 12,
    "tricky-en": 12, "request-zh": 3,
}  # fmt: skip
WITHOUT_PLACES = ("stackoverflow", "code", *sources.CHATS)  # these label no place and no organisation


class Batch(NamedTuple):
    """A row for each unit."""

    rows: np.ndarray
    traits: np.ndarray
    flags: np.ndarray
    allowed: np.ndarray
    documents: np.ndarray  # differs between neighbouring documents
    margins: np.ndarray


def excerpt(document: Document) -> Document:
    """700 characters of a long document, from the start of some word."""
    start = document.text.find(" ", random.randrange(len(document.text) - 600)) + 1
    end = start + 700
    spans = [
        Span(max(span.start - start, 0), min(span.end, end) - start, span.label)
        for span in document.spans
        if span.end > start and span.start < end
    ]
    return Document(document.text[start:end], spans, document.lang)


def as_read(document: Document) -> Document:
    """With full-width signs and the like folded, as the detector does, unless that moves the spans."""
    text = folded(document.text)
    return document._replace(text=text) if len(text) == len(document.text) else document


def span_targets(document: Document, source: str) -> Iterator[tuple[int, int, int]]:
    """Each span's start and end, and the classes that count as right in it."""
    may_hold_address = source not in INVENTED and any(map(str.isdigit, document.text))
    for start, end, label in document.spans:
        allowed = BITS.get(label, OUTSIDE)
        if label == "LOCATION" and may_hold_address:
            allowed |= BITS["ADDRESS"]
        if label == "ADDRESS" and document.text[start:end].isalpha():
            allowed |= BITS["LOCATION"]
        yield start, end, allowed


class Examples(IterableDataset):
    def __init__(self, data: Path, work: Path, lexicon: Path) -> None:
        self._lexicon = Lexicon(lexicon)
        self._sources = sources.read_sources(data, work)
        prose = [self._sources[name] for name in (*sources.IN_SENTENCES, "taught-ko", "stockmark-ja", "uner-zh")]
        self._generator = Generator(data, work, list(chain.from_iterable(prose)))
        for name in sources.IN_SENTENCES:
            self._sources[name] = sources.regrouped(self._sources[name])
        weights = sources.WEIGHTS | INVENTED
        self._names = list(weights)
        self._chances = list(accumulate(weight / self._mean_units(name) for name, weight in weights.items()))

    def __iter__(self) -> Iterator[Batch]:
        """One shape for every batch lets the matrix kernels be reused."""
        Faker.seed(random.random())  # or every worker would invent the same
        self._random = np.random.default_rng(random.randrange(1 << 32))
        pending = self._some_units()
        while True:
            while len(pending.allowed) < BATCH_UNITS:
                pending = Batch(*map(np.concatenate, zip(pending, self._some_units(), strict=True)))
            yield Batch(*(column[:BATCH_UNITS] for column in pending))
            pending = Batch(*(column[BATCH_UNITS:] for column in pending))

    def _mean_units(self, source: str) -> float:
        return mean(len(cut(self._draw(source).text or ".")) for _ in range(200))

    def _draw(self, source: str) -> Document:
        if source in INVENTED:
            symbol, lang = source.split("-")
            return self._generator.invented(lang, symbol)
        document = random.choice(self._sources[source])
        if len(document.text) > 900:
            document = excerpt(document)
        if source in ("manual-en", "manual-ko"):
            return self._generator.with_other_terms(document) if random.random() < 0.7 else document
        if random.random() < 0.6 and source != "code":
            return self._generator.with_other_names(document)
        return document

    def _some_units(self) -> Batch:
        """Many documents are described at once, which is far quicker."""
        drawn = []
        offsets = [0]
        while offsets[-1] < CHARACTERS_AT_ONCE:
            (source,) = random.choices(self._names, cum_weights=self._chances)
            document = as_read(respelled(self._draw(source)))
            drawn.append((document, source))
            offsets.append(offsets[-1] + len(document.text) + 1)
        units = cut(" ".join(document.text for document, _ in drawn))
        rows, traits, flags = describe(units, self._lexicon)
        documents = np.searchsorted(offsets, units.starts, "right") - 1
        allowed = self._unlabelled_targets([source for _, source in drawn], documents, units, traits)
        for (document, source), offset in zip(drawn, offsets, strict=False):
            for start, end, classes in span_targets(document, source):
                allowed[units.ends.searchsorted(offset + start, "right") : units.starts.searchsorted(offset + end)] = (
                    classes
                )
        margins = np.array([MARGINS.get(document.lang, 0) for document, _ in drawn], np.float32)
        batch = Batch(rows, traits, flags, allowed, documents, margins[documents])
        self._forget_some_words(batch, units)
        return batch

    def _unlabelled_targets(
        self, names: list[str], documents: np.ndarray, units: Units, traits: np.ndarray
    ) -> np.ndarray:
        def is_from(*wanted: str) -> np.ndarray:
            return np.array([name in wanted for name in names])[documents]

        allowed = np.full(len(units), OUTSIDE, np.uint8)
        has_capital = units.capitals(units.starts, units.ends) > 0
        is_uncommon = traits[:, 0] == 0
        allowed[is_from(*WITHOUT_PLACES) & (has_capital | is_uncommon)] = BITS[THING]
        allowed[is_from("europeana-nl") & has_capital] = ANYTHING  # many names in it went unlabelled
        return allowed

    def _forget_some_words(self, batch: Batch, units: Units) -> None:
        """Names most of all, so that context alone must do for unknown ones."""
        rows, traits, flags, allowed, documents, _ = batch
        forgotten = self._random.random(len(units)) < np.where(allowed & OUTSIDE, 0.025, 0.08)
        forgotten &= units.kinds != SYLLABLE
        rows[forgotten, 0] = traits[forgotten, 0] = 0
        traits[self._random.random(len(units)) < 0.15, 0] = 0
        affixes = traits[:, 2:]
        affixes[self._random.random(affixes.shape) < 0.3] = 0
        forgets_names = self._random.random(documents[-1] + 1) < 0.12
        named = forgets_names[documents] & (allowed == BITS["PERSON"])
        rows[named, 1:] = 0
        flags[named] &= 0b11111110
