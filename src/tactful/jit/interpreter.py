"""Running a kernel's own source in Python, on numbers that wrap around as compiled ones do.

NumPy's scalars would keep their narrow types through arithmetic, where Numba widens them to 64 bits. So
arrays and casts give Python's numbers here, and only a cast or a store cuts one to size.
"""

from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactful.jit.marked import Marked


@cache
def interpreted(marked: Marked) -> Any:
    function = marked.function
    if marked.kind == "external":
        return function
    names = function.__globals__.keys() & function.__code__.co_names
    return FunctionType(function.__code__, {name: viewed(function.__globals__[name]) for name in names})


def viewed(value: Any) -> Any:
    """An argument or a global, as interpreted code sees it."""
    if isinstance(value, Marked):
        return interpreted(value)
    if isinstance(value, np.ndarray):
        return _Array(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, type) and issubclass(value, np.integer):
        return _cast(np.dtype(value))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(viewed, value))
    return value


@cache
def _cast(kind: np.dtype[Any]) -> Callable[[Any], Any]:
    if not np.issubdtype(kind, np.integer):
        return lambda value: value
    least, mask = int(np.iinfo(kind).min), (1 << np.iinfo(kind).bits) - 1
    return lambda value: (value - least & mask) + least


class _Array:
    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self._items, self._cast = array, array.data, _cast(array.dtype)
        self._has_rows = array.ndim > 1

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice or (self._has_rows and type(index) is not tuple):
            return _Array(self._array[index])
        return self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._items[index] = self._cast(value)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._array, name)
