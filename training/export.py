"""Writes the network as an ONNX graph in 8-bit integers.

The graph is built by hand for its fixed activation scale: the usual dynamic quantiser takes the
scale from each input, so a word's score would depend on text far away from it.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from coatcheck.detect.tagger.features import FLAG_BYTES
from training.network import CLIP, Block, Network

WEIGHT_LEVELS = 63  # seven bits: eight overflow the 16-bit sums on processors without VNNI
MICROSOFT = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: object, **attributes: object) -> str:
        """Inputs are the names of earlier results, or constants."""
        output = f"step{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: object) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def quantised(matrix: torch.Tensor, levels: int) -> tuple[torch.Tensor, torch.Tensor]:
    scales = matrix.abs().amax(0).clamp(min=1e-8) / levels
    return (matrix / scales).round().to(torch.int8), scales


def look_up(graph: Graph, table: torch.Tensor, indices: str) -> str:
    values, scales = quantised(table, 127)
    rows = graph.add("Gather", values, indices)
    floats = graph.add("Cast", rows, to=TensorProto.FLOAT)
    return graph.add("Mul", floats, scales)


def linear(graph: Graph, layer: nn.Linear, state: str) -> str:
    return graph.add("Gemm", state, layer.weight.T.contiguous(), layer.bias)


def normalised(graph: Graph, layer: nn.LayerNorm, state: str) -> str:
    return graph.add("LayerNormalization", state, layer.weight, layer.bias)


def convolved(graph: Graph, block: Block, state: str) -> str:
    scale = np.float32(CLIP / 127)
    zero = np.uint8(128)
    reach = block.dilation
    centre = graph.add("QuantizeLinear", normalised(graph, block.norm, state), scale, zero)
    padded = graph.add("Pad", centre, [reach, 0, reach, 0], zero)
    before = graph.add("Slice", padded, [0], [-2 * reach])
    after = graph.add("Slice", padded, [2 * reach], [1 << 40])
    around = graph.add("Concat", before, centre, after, axis=1)
    weights, scales = quantised(block.mix.weight.T.contiguous(), WEIGHT_LEVELS)
    mixed = graph.add(
        "MatMulIntegerToFloat", around, weights, scale, scales, zero, "", block.mix.bias, domain=MICROSOFT
    )
    return graph.add("Add", state, graph.add("Relu", mixed))


@torch.no_grad()
def export(network: Network, path: Path) -> None:
    graph = Graph()
    words = graph.add("Flatten", look_up(graph, network.project(network.facts.float()), "rows"))
    traits = graph.add("ReduceSum", look_up(graph, network.traits.weight, "traits"), [1], keepdims=0)
    bits = graph.add("Cast", "bits", to=TensorProto.FLOAT)
    state = linear(graph, network.enter, graph.add("Concat", words, traits, bits, axis=1))
    for block in network.blocks:
        state = convolved(graph, block, state)
    output = graph.add("Softmax", linear(graph, network.leave, normalised(graph, network.norm, state)))

    inputs = [
        helper.make_tensor_value_info("rows", TensorProto.INT32, ["units", 3]),
        helper.make_tensor_value_info("traits", TensorProto.INT32, ["units", 5]),
        helper.make_tensor_value_info("bits", TensorProto.UINT8, ["units", 8 * FLAG_BYTES]),
    ]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["units", network.leave.out_features])]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    described = helper.make_graph(graph.nodes, "tagger", inputs, outputs, graph.constants)
    onnx.save(helper.make_model(described, opset_imports=opsets, ir_version=8), path)
