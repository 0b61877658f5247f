"""Training's matrix products in 8 bits, which a processor with VNNI runs twice as fast as in bfloat16.

Weights, gradients and Adam's moments stay in float32. Each operand is rounded just for its product, with
a scale for each row or column.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.overrides import TorchFunctionMode

from tactful.jit import inlined, kernel

_LEVELS, _TINY = np.float32(127), np.float32(1e-30)
# In a narrower layer, or on more threads, rounding on one thread costs more than it saves.
_LEAST_WIDTH, _MOST_THREADS = 256, 4

Array = NDArray[Any]


def int8_where_faster(is_allowed: bool) -> AbstractContextManager[Any]:
    has = torch.cpu.get_capabilities().get
    is_faster = has("avx512_vnni") and not has("amx_bf16") and torch.get_num_threads() <= _MOST_THREADS
    return Int8Products() if is_allowed and is_faster else nullcontext()


class Int8Products(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return (_linear if func is torch.nn.functional.linear else func)(*args, **kwargs or {})


def _linear(values: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    if not values.is_cpu or min(weight.shape) < _LEAST_WIDTH:
        return torch.nn.functional.linear(values, weight, bias)
    rows = values.reshape(-1, values.shape[-1])
    product: torch.Tensor = _Linear.apply(rows, weight, bias)  # type: ignore[no-untyped-call]
    return product.view(*values.shape[:-1], -1)


class _Linear(torch.autograd.Function):
    """A scale along the side that a product sums over is first multiplied into the other operand."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor, weight: torch.Tensor, bias: Any) -> torch.Tensor:
        # A few of an encoder's channels are far larger than the rest. The weights take half of that range.
        largest = _largest_in_columns(values, np.ones(len(values), np.float32))
        context.spread = spread = np.sqrt(np.maximum(largest, largest.mean()))
        context.dtype = values.dtype
        context.values = inputs, input_scales = _by_rows(values, 1 / spread)
        context.weight = weights, weight_scales = _by_rows(weight, spread)
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        return _product(inputs, weights.T, input_scales, weight_scales, dtype, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (inputs, input_scales), (weights, weight_scales) = context.values, context.weight
        of_values = of_weight = of_bias = None
        if context.needs_input_grad[0]:
            levels, scales = _by_rows(gradient, weight_scales)
            of_values = _product(levels, weights, scales, 1 / context.spread, context.dtype)
        if context.needs_input_grad[1]:
            levels, scales = _by_columns(gradient, input_scales)
            of_weight = _product(levels.T, inputs, scales, context.spread, torch.float32)
        if context.needs_input_grad[2]:
            of_bias = gradient.sum(dim=0)
        return of_values, of_weight, of_bias


def _array(tensor: torch.Tensor) -> Array:
    """NumPy has no bfloat16, so those are passed as their bits."""
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _largest_in_columns(values: torch.Tensor, row_factors: Array) -> Array:
    largest = np.full(values.shape[1], _TINY)
    _raise_to_columns(_array(values), row_factors, largest.view(np.int32))
    return largest


def _by_rows(values: torch.Tensor, column_factors: Array) -> tuple[torch.Tensor, Array]:
    levels, scales = torch.empty(values.shape, dtype=torch.int8), np.empty(len(values), np.float32)
    _round_rows(_array(values), column_factors, levels.numpy(), scales)
    return levels, scales


def _by_columns(values: torch.Tensor, row_factors: Array) -> tuple[torch.Tensor, Array]:
    levels = torch.empty(values.shape, dtype=torch.int8)
    scales = _largest_in_columns(values, row_factors) / _LEVELS
    _round_columns(_array(values), row_factors, 1 / scales, levels.numpy())
    return levels, scales


def _product(
    left: torch.Tensor, right: torch.Tensor, rows: Array, columns: Array, dtype: torch.dtype, bias: Any = None
) -> torch.Tensor:
    sums = torch._int_mm(left, right)
    result = torch.empty(sums.shape, dtype=dtype)
    offsets = np.zeros_like(columns) if bias is None else _array(bias)
    _rescale(sums.numpy(), rows, columns, offsets, _array(result))
    return result


@inlined
def _read(stored: Any) -> Any:
    if isinstance(stored, np.float32):
        return stored
    return np.uint32(np.uint32(stored) << np.uint32(16)).view(np.float32)


@inlined
def _stored(value: Any, like: Any) -> Any:
    if isinstance(like, np.float32):
        return value
    return np.uint16(np.uint32(np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> 16)


@inlined
def _magnitude(value: Any) -> Any:
    """As bits, which sort as the numbers do, keep a NaN, and let the loop be vectorised."""
    return np.int32(np.float32(value).view(np.int32) & np.int32(0x7FFFFFFF))


@inlined
def _level(value: Any) -> Any:
    return np.int8(np.int32(np.rint(value)))


@kernel
def _round_rows(values: Array, column_factors: Array, levels: Array, scales: Array) -> None:
    for row in range(values.shape[0]):
        largest = _magnitude(_TINY)
        for column in range(values.shape[1]):
            largest = max(largest, _magnitude(_read(values[row, column]) * column_factors[column]))
        inverse = _LEVELS / np.int32(largest).view(np.float32)
        for column in range(values.shape[1]):
            levels[row, column] = _level(_read(values[row, column]) * column_factors[column] * inverse)
        scales[row] = 1 / inverse


@kernel
def _raise_to_columns(values: Array, row_factors: Array, largest: Array) -> None:
    for row in range(values.shape[0]):
        factor = row_factors[row]
        for column in range(values.shape[1]):
            largest[column] = max(largest[column], _magnitude(_read(values[row, column]) * factor))


@kernel
def _round_columns(values: Array, row_factors: Array, column_factors: Array, levels: Array) -> None:
    for row in range(values.shape[0]):
        factor = row_factors[row]
        for column in range(values.shape[1]):
            levels[row, column] = _level(_read(values[row, column]) * factor * column_factors[column])


@kernel
def _rescale(sums: Array, row_scales: Array, column_scales: Array, offsets: Array, result: Array) -> None:
    for row in range(sums.shape[0]):
        scale = row_scales[row]
        for column in range(sums.shape[1]):
            value = np.float32(sums[row, column]) * scale * column_scales[column] + offsets[column]
            result[row, column] = _stored(value, result[row, column])
