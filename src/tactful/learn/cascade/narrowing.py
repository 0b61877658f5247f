"""Making an encoder's feed-forward blocks narrower, which hold two thirds of its work."""

from collections.abc import Callable
from typing import Any

import torch

_RIDGE, _ROUNDS = 1e-3, 8


def narrow(layers: list[Any], width: int, observe: Callable[..., None]) -> None:
    """In each block, the neurons that are kept take over the others' work, as far as least squares can."""
    blocks = [layer.output.dense for layer in layers]
    moments = {block: torch.zeros(2 * [block.in_features + 1], dtype=torch.float64) for block in blocks}

    def note(block: Any, inputs: torch.Tensor) -> None:
        seen = torch.nn.functional.pad(inputs, (0, 1), value=1.0)
        moments[block] += (seen.T @ seen).cpu()

    observe(blocks, note)
    for layer, block in zip(layers, blocks, strict=True):
        weights = torch.column_stack([block.weight, block.bias]).detach().double().cpu()
        kept, weights = _kept(weights, moments[block], width)
        first = layer.intermediate.dense
        resize(layer, width)
        layer.intermediate.dense.load_state_dict({"weight": first.weight[kept], "bias": first.bias[kept]})
        layer.output.dense.load_state_dict({"weight": weights[:, :-1], "bias": weights[:, -1]})


def resize(layer: Any, width: int) -> None:
    """Give a layer an empty block of this width."""
    outer = layer.output.dense.out_features
    layer.intermediate.dense, layer.output.dense = (
        torch.nn.Linear(outer, width),
        torch.nn.Linear(width, outer),
    )


def _kept(weights: torch.Tensor, moments: torch.Tensor, width: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The neurons that stay, and their new weights. The last column is the bias, which always stays."""
    count = len(moments) - 1
    moments = moments + _RIDGE * moments.diagonal()[:-1].mean() * torch.eye(count + 1)
    kept, wanted = torch.arange(count + 1), weights @ moments
    for size in [*torch.linspace(count, width, _ROUNDS + 1).long().tolist()[1:], None]:
        inverse = torch.linalg.inv(moments[kept][:, kept])
        weights = wanted[:, kept] @ inverse
        if size is not None:
            # The error that dropping a neuron adds, once the others have made up for it.
            costs = weights.square().sum(dim=0) / inverse.diagonal()
            costs[-1] = torch.inf
            kept = kept[costs.topk(size + 1).indices.sort().values]
    return kept[:-1], weights
