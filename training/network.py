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
# Inputs and activations all but keep to these ranges, which the exported model spreads over one byte.
INPUT_CLIP = 4.0
CLIP = 4.0
OUTPUT_CLIP = 8.0


class Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width).requires_grad_(False)  # `mix` can learn the same, at less cost
        self.mix = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(0.12)

    def forward(self, state: Tensor, documents: Tensor) -> Tensor:
        """Each unit reads those at a distance before and after it, and zeros past the ends of its document."""
        reach = self.dilation
        centre = self.norm(state).clamp(-CLIP, CLIP).to(state.dtype)
        is_together = (documents[reach:] == documents[:-reach])[:, None]
        before = functional.pad(centre[:-reach] * is_together, (0, 0, reach, 0))
        after = functional.pad(centre[reach:] * is_together, (0, 0, 0, reach))
        return state + self.dropout(self.mix(torch.cat([before, centre, after], 1)).clamp(0, OUTPUT_CLIP))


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
        self.norm = nn.LayerNorm(width).requires_grad_(False)
        self.leave = nn.Linear(width, 1 + len(ENTITIES))

    def forward(self, rows: Tensor, traits: Tensor, bits: Tensor, documents: Tensor) -> Tensor:
        words = self.project(self.facts[rows]).flatten(1)
        inputs = torch.cat([words, self.traits(traits).sum(1), bits], 1)
        state = self.enter(self.dropout(inputs))
        for block in self.blocks:
            state = block(state, documents)
        return self.leave(self.norm(state)).float()
