"""Layers that nets share. Tensors are batch, time, channels; padding follows the text and changes nothing."""

import math

import torch
from torch import Tensor, nn


def max_over_time(states: Tensor, mask: Tensor) -> Tensor:
    # As an image with its channels last, which torch pools several times as fast as it finds a maximum.
    image = (states + _silence(mask, states))[:, None].permute(0, 3, 1, 2)
    return nn.functional.max_pool2d(image, (1, states.shape[1])).flatten(1)


def _silence(mask: Tensor, like: Tensor) -> Tensor:
    return torch.where(mask[..., None], 0, -math.inf).to(like.dtype)


def mean_over_time(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def last_in_time(states: Tensor, mask: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), mask.sum(dim=1) - 1]


def both_ends(states: Tensor, mask: Tensor) -> Tensor:
    """Of a bidirectional layer: each direction's state when it has read the whole text."""
    forward, backward = states.chunk(2, dim=2)
    return torch.cat((last_in_time(forward, mask), backward[:, 0]), dim=1)


def recurrent(kind: type[nn.RNNBase], width: int, units: int) -> nn.Module:
    """Initialised as Keras does it, which the papers' nets were built with."""
    layer: nn.Module = kind(width, units, batch_first=True)  # type: ignore[arg-type, call-arg]
    inputs, states, bias, other_bias = layer.parameters()
    nn.init.xavier_uniform_(inputs)
    nn.init.orthogonal_(states)
    nn.init.zeros_(bias)
    nn.init.zeros_(other_bias)
    if kind is nn.LSTM:
        nn.init.ones_(bias[units : 2 * units])  # The forget gate starts open.
    return layer


class Bidirectional(nn.Module):
    """Reverses each text within its own length, which is several times as fast as a packed sequence."""

    def __init__(self, kind: type[nn.RNNBase], width: int, units: int) -> None:
        super().__init__()
        self.ahead, self.back = recurrent(kind, width, units), recurrent(kind, width, units)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(mask.numel(), device=mask.device).view_as(mask)
        mirrored = 2 * places[:, :1] + mask.sum(dim=1, keepdim=True) - 1 - places
        order = torch.where(mask, mirrored, places).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        return torch.cat((self.ahead(states)[0], reverse(self.back(reverse(states))[0])), dim=2)


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.relevance = nn.Linear(width, 1)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        relevance = self.relevance(states).tanh() + _silence(mask, states)
        attended: Tensor = (states * relevance.softmax(dim=1)).sum(dim=1)
        return attended


class CausalConvolution(nn.Module):
    """As one matrix product, which on a processor beats `Conv1d` when every batch has another length."""

    def __init__(self, width: int, filters: int, kernel: int, dilation: int = 1) -> None:
        super().__init__()
        self.kernel, self.dilation = kernel, dilation
        self.filters = nn.Linear(kernel * width, filters)

    def forward(self, states: Tensor) -> Tensor:
        reach, length = (self.kernel - 1) * self.dilation, states.shape[1]
        padded = nn.functional.pad(states, (0, 0, reach, 0))
        taps = [padded[:, start : start + length] for start in range(0, reach + 1, self.dilation)]
        filtered: Tensor = self.filters(torch.cat(taps, dim=2))
        return filtered


class ResidualBlock(nn.Module):
    """Of a temporal convolutional network (Bai, Kolter and Koltun 2018)."""

    def __init__(self, width: int, filters: int, dilation: int) -> None:
        super().__init__()
        first, second = (CausalConvolution(inputs, filters, 2, dilation) for inputs in (width, filters))
        self.path = nn.Sequential(first, nn.ReLU(), second, nn.ReLU())
        self.shortcut = nn.Identity() if width == filters else nn.Linear(width, filters)

    def forward(self, states: Tensor) -> Tensor:
        return torch.relu(self.path(states) + self.shortcut(states))
