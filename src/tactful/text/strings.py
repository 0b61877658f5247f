"""Copying the code points out of a list of Python strings, through CPython's stable C API.

Joining or encoding the strings in Python takes several times as long, and holds the GIL meanwhile.
"""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from tactful.jit import kernel_with_gil
from tactful.text.workspace import Codes

#: The length of an item that is no string.
NOT_TEXT = -1

_ADDRESS = types.intp
_list_item = types.ExternalFunction("PyList_GetItem", _ADDRESS(_ADDRESS, types.intp))
_length = types.ExternalFunction("PyUnicode_GetLength", types.intp(_ADDRESS))
_copy = types.ExternalFunction("PyUnicode_AsUCS4", _ADDRESS(_ADDRESS, _ADDRESS, types.intp, types.intc))
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())
_NO_POINTS = np.empty(0, np.uint32)


def string_lengths(items: list[Any]) -> NDArray[np.int64]:
    lengths = np.empty(len(items), np.int64)
    _read(id(items), lengths, _NO_POINTS)
    return lengths


def code_points(items: list[Any], lengths: NDArray[np.int64], total: int) -> Codes:
    """The items end to end. No other thread may change the list, and `total` is the sum of `lengths`."""
    points = np.empty(total, np.uint32)
    if total:
        _read(id(items), lengths, points)
    return points


@kernel_with_gil
def _read(items: int, lengths: NDArray[np.int64], points: Codes) -> None:
    """Fill `points` if it has room, and otherwise `lengths`."""
    address = np.intp(points.ctypes.data)
    for index in range(len(lengths)):
        if not len(points):
            lengths[index] = _length(_list_item(items, index))
            if lengths[index] == NOT_TEXT:
                _clear_error()
        elif lengths[index] > 0:
            _copy(_list_item(items, index), address, lengths[index], 0)
            address += points.itemsize * lengths[index]
