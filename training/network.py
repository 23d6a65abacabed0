"""The tagger: embeddings, then residual dilated convolutions over the units of a text."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coatcheck.detect.tagger.features import FLAG_BYTES, TRAITS
from training.corpus import ENTITIES

WORD_WIDTH = 48
TRAIT_WIDTH = 64
WIDTH = 160
DILATIONS = (1, 2, 4, 8, 1, 2)
GAP = max(DILATIONS)  # blank units between the texts of a batch, so that none sees its neighbour
CLIP = 6.0  # activations are held to this range, which the exported model spreads over one byte


class Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(WIDTH)
        self.mix = nn.Linear(3 * WIDTH, WIDTH)

    def forward(self, state: Tensor, present: Tensor) -> Tensor:
        centre = self.norm(state).clamp(-CLIP, CLIP) * present
        around = torch.cat([centre.roll(self.dilation, 0), centre, centre.roll(-self.dilation, 0)], 1)
        return state + self.mix(around).relu()


class Network(nn.Module):
    def __init__(self, facts: Tensor) -> None:
        """`facts` stays fixed; only its projection is learnt, so words never seen in training gain too."""
        super().__init__()
        self.facts = facts
        self.project = nn.Linear(facts.shape[1], WORD_WIDTH, bias=False)
        self.traits = nn.EmbeddingBag(TRAITS, TRAIT_WIDTH, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.05)
        self.enter = nn.Linear(3 * WORD_WIDTH + TRAIT_WIDTH + 8 * FLAG_BYTES, WIDTH)
        self.blocks = nn.ModuleList(Block(dilation) for dilation in DILATIONS)
        self.norm = nn.LayerNorm(WIDTH)
        self.leave = nn.Linear(WIDTH, 1 + len(ENTITIES))

    def forward(self, rows: Tensor, traits: Tensor, bits: Tensor, present: Tensor) -> Tensor:
        distinct, places = rows.unique(return_inverse=True)
        words = functional.embedding(places, self.project(self.facts[distinct]).float()).flatten(1)
        inputs = torch.cat([words, self.traits(traits), bits], 1).bfloat16()
        if self.training:
            inputs = inputs * ((torch.rand(inputs.shape) > 0.15) / 0.85).bfloat16()
        state = self.enter(inputs)
        for block in self.blocks:
            state = block(state, present)
        return self.leave(self.norm(state)).float()
