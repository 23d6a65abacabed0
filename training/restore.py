"""Reads exported weights back into a network, so that training can go on from them."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from coatcheck.detect.tagger.features import TRAITS_OF_A_UNIT
from training.export import STEP, ZERO
from training.network import Network


def _constants(path: Path) -> dict[str, list[list[Tensor]]]:
    """By operator, the constant inputs of each of its nodes."""
    graph = onnx.load(path).graph
    values = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    constants = defaultdict(list)
    for node in graph.node:
        constants[node.op_type].append([values[name] for name in node.input if name in values])
    return constants


def _fill(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight.copy_(weight)
    layer.bias.copy_(bias)


@torch.no_grad()
def restored(folder: Path) -> Network:
    """Its word vectors stay as they are."""
    levels = torch.from_numpy(np.load(folder / "vectors.npy")).float() - int(ZERO)
    network = Network(levels * float(STEP))
    constants = _constants(folder / "tagger.onnx")
    trait_step = constants["QLinearGlobalAveragePool"][0][0] / TRAITS_OF_A_UNIT
    network.traits.weight.copy_((constants["Gather"][0][0].float() - int(ZERO)) * trait_step)
    layers = [network.enter, *(block.mix for block in network.blocks)]
    for layer, (step, _, kernel, scales, *_, bias) in zip(layers, constants["QLinearConv"], strict=True):
        _fill(layer, kernel.transpose(1, 2).flatten(1) * scales[:, None], bias * scales * step)
    ((weights, bias),) = constants["Gemm"]
    _fill(network.leave, weights.T, bias)
    return network
