"""Marking code for Numba, which is imported only when the first kernel runs."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from tactful.jit.interpreter import interpreted, viewed
from tactful.jit.marked import Marked

#: An index known not to be negative, which spares a hot loop Numba's wrap-around check.
at: Callable[[Any], int] = cast(Any, np.uintp)
#: A plain 64-bit integer. Numba compiles a routine again for each constant or narrower type passed to it.
wide: Callable[[Any], int] = cast(Any, np.int64)
#: The items that `copy_vector` copies.
VECTOR = 16


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls."""
    return cast(F, _Kernel(function, "kernel"))


def reading_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that reads posts, and gives the same results when `interpreting`."""
    return cast(F, _ReadingKernel(function, "kernel"))


def reading_kernel_with_gil[F: Callable[..., Any]](function: F) -> F:
    """One that calls CPython in turn."""
    return cast(F, _ReadingKernel(function, "kernel_with_gil"))


def routine[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls."""
    return cast(F, Marked(function, "routine"))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a routine into each of its callers."""
    return cast(F, Marked(function, "inlined"))


def from_cpython(name: str, result: Any, *arguments: Any) -> Any:
    """A function of CPython's C API, with its types as ctypes names them."""
    function: Any = ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))
    function.__name__ = name
    return Marked(function, "external")


@partial(Marked, kind="intrinsic")
def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1 if bits else 64


@partial(Marked, kind="intrinsic")
def copy_vector(target: Any, target_start: int, source: Any, source_start: int) -> None:
    for offset in range(VECTOR):
        target[target_start + offset] = source[source_start + offset]


@contextmanager
def interpreting() -> Iterator[None]:
    """Posts are read without Numba, in all threads. A few take less time so than Numba takes to load."""
    _ReadingKernel.is_interpreted = True
    try:
        yield
    finally:
        _ReadingKernel.is_interpreted = False


class _Kernel(Marked):
    @cached_property
    def _compiled(self) -> Any:
        from tactful.jit.compiler import compiled

        return compiled(self)

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


class _ReadingKernel(_Kernel):
    is_interpreted = False

    def __call__(self, *arguments: Any) -> Any:
        if self.is_interpreted:
            return interpreted(self)(*map(viewed, arguments))
        return self._compiled(*arguments)
