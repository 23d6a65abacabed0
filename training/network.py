"""The tagger: embeddings, then residual dilated convolutions over the units of a text."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coatcheck.detect.tagger.features import FLAG_BYTES, TRAITS
from training.corpus import ENTITIES

WORD_WIDTH = 48
TRAIT_WIDTH = 64
INPUT_WIDTH = 3 * WORD_WIDTH + TRAIT_WIDTH + 8 * FLAG_BYTES
WIDTH = 160
DILATIONS = (1, 2, 4, 8, 1, 2)
# Inputs and states keep to this range, which the exported model spreads over one byte.
CLIP = 4.0
# It keeps the state's size level from block to block. A normalisation would take a third of the tagger's time.
DECAY = 0.8


class Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.mix = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(0.12)

    def forward(self, state: Tensor, documents: Tensor) -> Tensor:
        """Each unit reads those at a distance before and after it, and zeros past the ends of its document."""
        reach = self.dilation
        is_together = (documents[reach:] == documents[:-reach])[:, None]
        before = functional.pad(state[:-reach] * is_together, (0, 0, reach, 0))
        after = functional.pad(state[reach:] * is_together, (0, 0, 0, reach))
        added = self.mix(torch.cat([before, state, after], 1)).clamp(0, 2 * CLIP)
        return (DECAY * state + self.dropout(added)).clamp(-CLIP, CLIP)


class Network(nn.Module):
    def __init__(self, facts: Tensor, width: int = WIDTH, dilations: tuple[int, ...] = DILATIONS) -> None:
        """`facts` stays fixed; only its projection is learnt, so words never seen in training gain too.

        Facts that are as narrow as word vectors are taken as they are.
        """
        super().__init__()
        self.register_buffer("facts", facts, persistent=False)
        self.project = nn.Identity()
        if facts.shape[1] != WORD_WIDTH:
            self.project = nn.Linear(facts.shape[1], WORD_WIDTH, bias=False)
        self.traits = nn.Embedding(TRAITS, TRAIT_WIDTH)
        nn.init.normal_(self.traits.weight, std=0.05)
        self.dropout = nn.Dropout(0.15)
        self.enter = nn.Linear(INPUT_WIDTH, width)
        self.blocks = nn.ModuleList(Block(width, dilation) for dilation in dilations)
        self.leave = nn.Linear(width, 1 + len(ENTITIES))

    def forward(self, rows: Tensor, traits: Tensor, bits: Tensor, documents: Tensor) -> Tensor:
        words = self.project(self.facts[rows]).flatten(1)
        inputs = torch.cat([words, self.traits(traits).sum(1), bits], 1)
        state = self.enter(self.dropout(inputs.clamp(-CLIP, CLIP))).clamp(-CLIP, CLIP)
        for block in self.blocks:
            state = block(state, documents)
        return self.leave(state).float()
