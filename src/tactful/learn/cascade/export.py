"""A trained tagger as an ONNX graph with 8-bit weights, for posts of equal length.

Activations are rounded on scales that are fixed here. ONNX Runtime would take them from all that is in a
batch, and a post's score would then depend on its batch-mates.
"""

from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tactful.learn.cascade.tagger import Tagger
from tactful.scorers.cascade.encoder import OnnxEncoder

_FUSED = "com.microsoft"
_OPSET, _IR_VERSION = 18, 9
# A processor without VNNI adds pairs of products in 16 bits, which weights of a full 8 bits would overflow.
_WEIGHT_LEVELS, _EMBEDDING_LEVELS, _ACTIVATION_LEVELS = 63, 127, 255
# The share of tokens that have an activation beyond its scale.
_CLIPPED = 0.02


def exported(tagger: Tagger, normalized: list[str]) -> OnnxEncoder:
    """The texts are like those that it will read."""
    model, graph, outputs = tagger.module.model, _Graph(_ranges(tagger, normalized)), tagger.module.outputs
    states = _embedded(graph, tagger)
    for layer in model.encoder.layer:
        own = layer.attention.self
        projected = graph.linear(states, own.query, own.key, own.value)
        parts = graph.node("Split", projected, outputs=3, axis=-1, num_outputs=3)
        mixed = graph.node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=own.num_attention_heads)
        states = graph.residual(mixed, states, layer.attention.output)
        wide = graph.node("Gelu", graph.linear(states, layer.intermediate.dense), domain=_FUSED)
        states = graph.residual(wide, states, layer.output)

    head = tagger.module.head
    votes = graph.node("Add", graph.node("MatMul", states, _array(head.weight).T), _array(head.bias))
    means, peaks, marks = graph.node("Split", votes, np.array([outputs, outputs, 1]), outputs=3, axis=-1)
    # The order of this sum depends on the batch's size, which would show in float32.
    mean = graph.node(
        "ReduceMean", graph.node("Cast", means, to=TensorProto.DOUBLE), np.array([1]), keepdims=0
    )
    mean = graph.node("Cast", mean, to=TensorProto.FLOAT)
    peak = graph.node("ReduceMax", peaks, np.array([1]), keepdims=0)
    result = graph.node("Concat", graph.node("Add", mean, peak), graph.node("Flatten", marks), axis=1)
    return OnnxEncoder(graph.saved(result), tagger.vocabulary.tokenizer.to_str().encode(), outputs)


def _ranges(tagger: Tagger, normalized: list[str]) -> dict[Any, NDArray[np.float32]]:
    """For each linear layer, the lowest and highest input of nearly every token."""
    linears = [part for part in tagger.module.model.encoder.modules() if isinstance(part, torch.nn.Linear)]
    seen: dict[Any, list[torch.Tensor]] = {linear: [] for linear in linears}
    tagger.observe(
        normalized, linears, lambda linear, inputs: seen[linear].append(torch.stack(inputs.aminmax(dim=1)))
    )
    ends = {linear: _array(torch.cat(own, dim=1)) for linear, own in seen.items()}
    return {
        linear: np.array([np.quantile(lows, _CLIPPED), np.quantile(highs, 1 - _CLIPPED)], np.float32)
        for linear, (lows, highs) in ends.items()
    }


def _embedded(graph: _Graph, tagger: Tagger) -> Any:
    own = tagger.module.model.embeddings
    levels, scales = _rounded(
        _array(own.word_embeddings.weight)[tagger.vocabulary.sources], _EMBEDDING_LEVELS
    )
    words = graph.node("Cast", graph.node("Gather", levels, "ids"), to=TensorProto.FLOAT)
    words = graph.node("Mul", words, graph.node("Gather", scales[:, None], "ids"))
    places = _array(tagger.module.places[: tagger.settings.max_tokens] + own.token_type_embeddings.weight[0])
    used = graph.node("Slice", places, np.array([0]), graph.node("Shape", "ids", start=1))
    return graph.normed(graph.node("Add", words, used), own.LayerNorm)


def _array(parameter: Any) -> NDArray[np.float32]:
    values: NDArray[np.float32] = parameter.detach().cpu().numpy()
    return values


def _rounded(rows: NDArray[np.float32], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / np.float32(levels)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, ranges: dict[Any, NDArray[np.float32]]) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], outputs: int = 1, **attributes: Any) -> Any:
        """The name of its output, or a list of several. An array among the inputs becomes a constant."""
        names = [f"{kind}.{len(self._nodes)}.{number}" for number in range(outputs)]
        self._nodes.append(helper.make_node(kind, list(map(self._named, inputs)), names, **attributes))
        return names if outputs > 1 else names[0]

    def _named(self, value: str | NDArray[Any]) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(value, f"constant.{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, values: str, *layers: Any) -> Any:
        """The layers' outputs side by side."""
        levels, scales = _rounded(np.vstack([_array(layer.weight) for layer in layers]), _WEIGHT_LEVELS)
        biases = np.concatenate([_array(layer.bias) for layer in layers])
        low, high = np.minimum(self._ranges[layers[0]][0], 0), np.maximum(self._ranges[layers[0]][1], 1e-6)
        step = np.array((high - low) / _ACTIVATION_LEVELS, np.float32)
        zero = np.array(np.rint(-low / step), np.uint8)
        rounded = self.node("QuantizeLinear", values, step, zero)
        return self.node(
            "MatMulIntegerToFloat", rounded, levels.T, step, scales, zero, "", biases, domain=_FUSED
        )

    def residual(self, values: str, skipped: str, block: Any) -> Any:
        # The fused SkipLayerNormalization takes nine times as long as these two.
        return self.normed(self.node("Add", self.linear(values, block.dense), skipped), block.LayerNorm)

    def normed(self, values: str, norm: Any) -> Any:
        return self.node(
            "LayerNormalization", values, _array(norm.weight), _array(norm.bias), epsilon=norm.eps
        )

    def saved(self, result: str) -> bytes:
        inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ["posts", "tokens"])]
        outputs = [helper.make_tensor_value_info(result, TensorProto.FLOAT, ["posts", "outputs and marks"])]
        graph = helper.make_graph(self._nodes, "tagger", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_FUSED, 1)]
        content: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=_IR_VERSION
        ).SerializeToString()
        return content
