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
from training.network import CLIP, INPUT_CLIP, OUTPUT_CLIP, WORD_WIDTH, Block, Network

WEIGHT_LEVELS = 63  # seven bits: eight overflow the 16-bit sums on processors without VNNI
ZERO = np.uint8(128)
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


def quantised(matrix: torch.Tensor, levels: int) -> tuple[torch.Tensor, torch.Tensor]:
    scales = matrix.abs().amax(0).clamp(min=1e-8) / levels
    return (matrix / scales).round().to(torch.int8), scales


def as_bytes(graph: Graph, state: str, clip: float) -> str:
    return graph.add("QuantizeLinear", state, np.float32(clip / 127), ZERO)


def integer_linear(graph: Graph, layer: nn.Linear, state: str, clip: float) -> str:
    weights, scales = quantised(layer.weight.T.contiguous(), WEIGHT_LEVELS)
    scale = np.float32(clip / 127)
    return graph.add("MatMulIntegerToFloat", state, weights, scale, scales, ZERO, "", layer.bias, domain=MICROSOFT)


def summed_traits(graph: Graph, table: torch.Tensor) -> str:
    """In bytes. A sum is a mean at a larger scale."""
    step = float(table.abs().max()) / 127
    levels = ((table / step).round() + int(ZERO)).to(torch.uint8)
    summed = graph.add(
        "QLinearGlobalAveragePool",
        *(graph.add("Gather", levels, "traits"), np.float32(step * TRAITS_OF_A_UNIT), ZERO),
        *(np.float32(INPUT_CLIP / 127), ZERO),
        domain=MICROSOFT,
        channels_last=1,
    )
    return graph.add("Squeeze", summed, [1])


def linear(graph: Graph, layer: nn.Linear, state: str) -> str:
    return graph.add("Gemm", state, layer.weight.T.contiguous(), layer.bias)


def normalised(graph: Graph, layer: nn.LayerNorm, state: str) -> str:
    return graph.add("LayerNormalization", state, layer.weight, layer.bias)


def convolved(graph: Graph, block: Block, state: str) -> str:
    """Bytes that start at zero clip as the block's ReLU does."""
    weights, scales = quantised(block.mix.weight.T.contiguous(), WEIGHT_LEVELS)
    kernel = weights.T.unflatten(1, (3, -1)).transpose(1, 2).contiguous()
    bias = (block.mix.bias / (scales * CLIP / 127)).round().int()
    step = np.float32(OUTPUT_CLIP / 255)
    mixed = graph.add(
        "QLinearConv",
        *(as_bytes(graph, normalised(graph, block.norm, state), CLIP), np.float32(CLIP / 127), ZERO),
        *(kernel, scales, np.int8(0)),
        *(step, np.uint8(0)),
        bias,
        domain=MICROSOFT,
        channels_last=1,
        dilations=[block.dilation],
        pads=[block.dilation] * 2,
    )
    return graph.add("Add", state, graph.add("DequantizeLinear", mixed, step))


@torch.no_grad()
def word_vectors(network: Network) -> np.ndarray:
    """Each lexicon row as the first layer takes it."""
    vectors = network.project(network.facts)
    levels = (vectors * (127 / INPUT_CLIP)).round().clamp(-127, 127)
    return (levels + int(ZERO)).to(torch.uint8).numpy()


@torch.no_grad()
def model_of(network: Network) -> onnx.ModelProto:
    graph = Graph()
    traits = summed_traits(graph, network.traits.weight)
    bits = as_bytes(graph, graph.add("Cast", "bits", to=TensorProto.FLOAT), INPUT_CLIP)
    state = integer_linear(graph, network.enter, graph.add("Concat", "words", traits, bits, axis=1), INPUT_CLIP)
    state = graph.add("Unsqueeze", state, [0])  # a convolution takes a batch
    for block in network.blocks:
        state = convolved(graph, block, state)
    state = graph.add("Squeeze", state, [0])
    output = graph.add("Softmax", linear(graph, network.leave, normalised(graph, network.norm, state)))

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
