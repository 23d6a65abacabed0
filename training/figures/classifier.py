"""Trains the network that tells a famous person from a namesake.

    python -m training.figures.classifier DATA WORK

DATA holds `train/`. The encoder's vectors are kept in WORK; delete them if the texts change.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from coatcheck.detect.figures.classifier import FIRST_WORD, NO_WORD, PLACES, TABLE, UNKNOWN, WEIGHTS, describe
from coatcheck.detect.figures.names import built_in_list
from coatcheck.detect.figures.passage import Passage
from coatcheck.detect.tagger.units import key_of
from coatcheck.text import folded, lowered
from training.corpus import read_documents, read_lines
from training.figures import meanings

CONTEXTS = Path(__file__).with_name("contexts")
OF_THE_WORLD = ("uner-pud", "klue", "stockmark-ja", "uner-zh")  # news and Wikipedia
MOST_OF_A_SET = 200
SIGNS = [*"_?.,!:;'\"-@#$€£()/%*>|\n。、"]
TABLE_WIDTH = 48
WIDTH = 160
EPOCHS = 7
BATCH = 64
RATE = 3e-3
OFTEN = 2  # a word that is met so often learns a vector of its own, beside its meaning
DROPOUT = 0.2
SMOOTHING = 0.02
FORGOTTEN = 0.05
WITHOUT_OWN_VECTOR = 0.4


class Example(NamedTuple):
    rows: Tensor
    places: Tensor
    is_famous: bool


def written_passages() -> Iterator[tuple[Passage, bool]]:
    """Most files are hard cases, so those of typical traffic count twice."""
    for path in sorted([*CONTEXTS.glob("*.txt"), *CONTEXTS.glob("typical*.txt")]):
        is_famous = False
        for line in read_lines(path):
            if line in ("[famous]", "[namesake]"):
                is_famous = line == "[famous]"
            elif line.count("_") == 1 and not line.startswith("# Invented"):
                lower = lowered(folded(line.replace("\\n", "\n")))
                yield Passage(lower, lower.index("_"), lower.index("_") + 1), is_famous


def real_passages(data: Path) -> Iterator[tuple[Passage, bool]]:
    """A listed name in the news is taken to be the famous one."""
    for name in OF_THE_WORLD:
        passages = []
        for text, spans, _ in read_documents(data / f"train/{name}.jsonl"):
            lower = lowered(text)
            people = [span[:2] for span in spans if span.label == "PERSON"]
            passages += [Passage(lower, *span) for span in people if built_in_list().figure_at(lower, *span)][:1]
        for passage in random.sample(passages, min(len(passages), MOST_OF_A_SET)):
            yield passage, True


class Network(nn.Module):
    def __init__(self, vectors: Tensor, frequent: list[int]) -> None:
        super().__init__()
        self.vectors = vectors
        self.own_rows = torch.zeros(len(vectors), dtype=torch.long)
        self.own_rows[frequent] = torch.arange(len(frequent)) + 1
        self.project = nn.Linear(meanings.WIDTH, TABLE_WIDTH, bias=False)
        self.own = nn.Embedding(len(frequent) + 1, TABLE_WIDTH, padding_idx=0)
        self.places = nn.Embedding(PLACES, TABLE_WIDTH)
        nn.init.zeros_(self.own.weight)
        nn.init.normal_(self.places.weight, std=0.2)
        self.first = nn.Linear(3 * TABLE_WIDTH, WIDTH)
        self.second = nn.Linear(3 * WIDTH, WIDTH)
        self.hidden = nn.Linear(2 * WIDTH, WIDTH)
        self.last = nn.Linear(WIDTH, 1)

    def table(self, rows: Tensor) -> Tensor:
        """The sum of the rows along the last axis."""
        own_rows = self.own_rows[rows]
        if self.training:  # so that the meaning alone must do, as for a new word
            own_rows = own_rows * (torch.rand(rows.shape) > WITHOUT_OWN_VECTOR)
        return self.project(self.dropout(self.vectors[rows].sum(2))) + self.own(own_rows).sum(2)

    def dropout(self, state: Tensor) -> Tensor:
        """One mask for all the words of a text, which is quick to draw."""
        if not self.training:
            return state
        return state * (torch.rand(len(state), 1, state.shape[2]) > DROPOUT) / (1 - DROPOUT)

    def forward(self, examples: list[Example]) -> Tensor:
        rows = pad_sequence([each.rows for each in examples], batch_first=True, padding_value=NO_WORD)
        places = pad_sequence([each.places for each in examples], batch_first=True)
        is_there = (rows[:, :, :1] != NO_WORD).float()
        if self.training:
            is_forgotten = (torch.rand(rows.shape[:2]) < FORGOTTEN) & (rows[:, :, 0] >= FIRST_WORD)
            rows[:, :, 0][is_forgotten] = UNKNOWN
        state = (self.table(rows) + self.places(places)) * is_there
        first = self.first(with_neighbours(state, 1)).relu() * is_there
        second = (first + self.second(with_neighbours(self.dropout(first), 2)).relu()) * is_there
        pooled = torch.cat([second.amax(1), second.sum(1) / is_there.sum(1)], 1)
        return self.last(self.hidden(self.dropout(pooled[:, None])).relu()).flatten()


def with_neighbours(state: Tensor, reach: int) -> Tensor:
    padded = nn.functional.pad(state, (0, 0, reach, reach))
    return torch.cat([padded[:, : -2 * reach], state, padded[:, 2 * reach :]], 2)


def batches(examples: list[Example]) -> list[list[Example]]:
    """Each of like lengths."""
    in_order = sorted(examples, key=lambda each: len(each.rows) * random.uniform(0.7, 1.3))
    cut = [in_order[at : at + BATCH] for at in range(0, len(in_order), BATCH)]
    return random.sample(cut, len(cut))


def trained(vectors: Tensor, examples: list[Example]) -> Network:
    counts = Counter(row for each in examples for row in set(each.rows.flatten().tolist()))
    network = Network(vectors, [row for row, count in counts.items() if count >= OFTEN and row != NO_WORD])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, EPOCHS * len(batches(examples)), pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in batches(examples):
            targets = torch.tensor([1 - SMOOTHING if each.is_famous else SMOOTHING for each in batch])
            nn.functional.binary_cross_entropy_with_logits(network(batch), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return network.eval()


def vocabulary(work: Path) -> tuple[np.ndarray, Tensor]:
    """The sorted keys, and a vector for each row of the table."""
    met = meanings.words_in(passage.surroundings for passage, _ in written_passages())
    words = list(dict.fromkeys(meanings.frequent_words() + met))
    vectors = torch.cat([meanings.vectors_of(words, work / "meanings.npy"), torch.zeros(len(SIGNS), meanings.WIDTH)])
    keys, order = np.unique(np.array(list(map(key_of, words + SIGNS)), np.uint32), return_index=True)
    return keys, torch.cat([torch.zeros(FIRST_WORD, meanings.WIDTH), vectors[order]])


def example_of(passage: Passage, is_famous: bool, keys: np.ndarray) -> Example:
    rows, places = describe(passage, keys)
    return Example(torch.from_numpy(rows.T), torch.from_numpy(places), is_famous)


@torch.no_grad()
def save(network: Network, keys: np.ndarray) -> None:
    table = network.table(torch.arange(len(network.vectors))[None, :, None])[0]
    step = table.abs().max() / 127
    np.save(TABLE, (table / step).round().to(torch.int8).numpy())
    weights = {"step": step, "places": network.places.weight}
    for name in ("first", "second", "hidden", "last"):
        layer = getattr(network, name)
        weights |= {name: layer.weight.T.contiguous(), f"{name}_bias": layer.bias}
    np.savez(WEIGHTS, keys=keys, **{name: value.detach().numpy() for name, value in weights.items()})


def main(data: Path, work: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    keys, vectors = vocabulary(work)
    examples = [example_of(*each, keys) for each in (*written_passages(), *real_passages(data))]
    save(trained(vectors, examples), keys)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
