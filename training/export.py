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

from coatcheck.detect.tagger.features import FLAG_BYTES, TRAITS_OF_A_UNIT
from training.network import CLIP, DECAY, WORD_WIDTH, Block, Network

WEIGHT_LEVELS = 63  # seven bits: eight overflow the 16-bit sums on processors without VNNI
STEP = np.float32(CLIP / 127)  # of a byte
ZERO = np.uint8(128)
NO_NEGATIVES = np.uint8(0)  # as a result's zero, it does a ReLU's work
MICROSOFT = "com.microsoft"
LEXICON = ("keys.npy", "entries.npy", "buckets.npy")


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


def summed_traits(graph: Graph, table: torch.Tensor) -> str:
    """A sum is a mean at a larger scale."""
    step = float(table.abs().max()) / 127
    levels = ((table / step).round() + int(ZERO)).to(torch.uint8)
    traits = graph.add("Gather", levels, "traits"), np.float32(step * TRAITS_OF_A_UNIT), ZERO
    summed = graph.add("QLinearGlobalAveragePool", *traits, STEP, ZERO, domain=MICROSOFT, channels_last=1)
    return graph.add("Squeeze", summed, [1])


def convolved(graph: Graph, layer: nn.Linear, state: str, zero: np.uint8, dilation: int = 0) -> str:
    """Over each unit alone, or with a `dilation` also over one on each side. `zero` is the result's."""
    scales = layer.weight.abs().amax(1).clamp(min=1e-8) / WEIGHT_LEVELS
    levels = (layer.weight / scales[:, None]).round().to(torch.int8)
    kernel = levels.unflatten(1, (3 if dilation else 1, -1)).transpose(1, 2).contiguous()
    bias = (layer.bias / (scales * float(STEP))).round().int()
    inputs = state, STEP, ZERO, kernel, scales, np.int8(0), STEP, zero, bias
    reach = {"dilations": [max(dilation, 1)], "pads": [dilation, dilation]}
    return graph.add("QLinearConv", *inputs, domain=MICROSOFT, channels_last=1, **reach)


def after_block(graph: Graph, block: Block, state: str) -> str:
    added = convolved(graph, block.mix, state, NO_NEGATIVES, block.dilation), STEP, NO_NEGATIVES
    decayed = state, np.float32(DECAY * STEP), ZERO
    return graph.add("QLinearAdd", *decayed, *added, STEP, ZERO, domain=MICROSOFT)


@torch.no_grad()
def word_vectors(network: Network) -> np.ndarray:
    """Each lexicon row as the first layer takes it."""
    vectors = network.project(network.facts)
    levels = (vectors / float(STEP)).round().clamp(-127, 127)
    return (levels + int(ZERO)).to(torch.uint8).numpy()


@torch.no_grad()
def model_of(network: Network) -> onnx.ModelProto:
    graph = Graph()
    traits = summed_traits(graph, network.traits.weight)
    bits = graph.add("QuantizeLinear", graph.add("Cast", "bits", to=TensorProto.FLOAT), STEP, ZERO)
    units = graph.add("Concat", "words", traits, bits, axis=1)
    state = convolved(graph, network.enter, graph.add("Unsqueeze", units, [0]), ZERO)  # a batch of one
    for block in network.blocks:
        state = after_block(graph, block, state)
    floats = graph.add("DequantizeLinear", graph.add("Squeeze", state, [0]), STEP, ZERO)
    output = graph.add("Softmax", graph.add("Gemm", floats, network.leave.weight.T.contiguous(), network.leave.bias))

    inputs = [
        helper.make_tensor_value_info("words", TensorProto.UINT8, ["units", 3 * WORD_WIDTH]),
        helper.make_tensor_value_info("traits", TensorProto.INT32, ["units", TRAITS_OF_A_UNIT]),
        helper.make_tensor_value_info("bits", TensorProto.UINT8, ["units", 8 * FLAG_BYTES]),
    ]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["units", network.leave.out_features])]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
    described = helper.make_graph(graph.nodes, "tagger", inputs, outputs, graph.constants)
    return helper.make_model(described, opset_imports=opsets, ir_version=8)


def export(network: Network, lexicon: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    onnx.save(model_of(network), out / "tagger.onnx")
    np.save(out / "vectors.npy", word_vectors(network))
    for name in LEXICON:
        (out / name).write_bytes((lexicon / name).read_bytes())
