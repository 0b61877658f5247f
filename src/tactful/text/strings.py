"""Copying the code points out of a list of Python strings, through CPython's stable C API.

Joining or encoding the strings in Python takes several times as long, and holds the GIL meanwhile.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactful.jit import from_cpython, reading_kernel_with_gil, wide
from tactful.text.workspace import Codes

_ADDRESS = _SIZE = ctypes.c_ssize_t
_list_item = from_cpython("PyList_GetItem", _ADDRESS, _ADDRESS, _SIZE)
_length = from_cpython("PyUnicode_GetLength", _SIZE, _ADDRESS)
_copy = from_cpython("PyUnicode_AsUCS4", _ADDRESS, _ADDRESS, _ADDRESS, _SIZE, ctypes.c_int)
_clear_error = from_cpython("PyErr_Clear", None)


def string_lengths(items: list[Any]) -> tuple[NDArray[np.int64], int, int, bool]:
    """Each item's length, their sum, the longest, and whether all are strings. Any other item is 0 long."""
    lengths = np.empty(len(items), np.int64)
    return lengths, *_measure(id(items), lengths)


def code_points(items: list[Any], lengths: NDArray[np.int64], total: int) -> Codes:
    """The items end to end. No other thread may change the list, and `total` is the sum of `lengths`."""
    points = np.empty(total, np.uint32)
    _copy_all(id(items), lengths, points)
    return points


@reading_kernel_with_gil
def _measure(items: int, lengths: NDArray[np.int64]) -> tuple[int, int, bool]:
    total, longest, are_all_strings = 0, 0, True
    for index in range(len(lengths)):
        length = _length(_list_item(items, index))
        if length < 0:
            _clear_error()
            length, are_all_strings = 0, False
        lengths[index] = length
        total, longest = total + length, max(longest, length)
    return total, longest, are_all_strings


@reading_kernel_with_gil
def _copy_all(items: int, lengths: NDArray[np.int64], points: Codes) -> None:
    address = wide(points.ctypes.data)
    for index, length in enumerate(lengths):
        if length:
            _copy(_list_item(items, index), address, length, 0)
            address += points.itemsize * length
