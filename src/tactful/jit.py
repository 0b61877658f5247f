"""How tactful compiles: Numba without the GIL, cached on disk."""

import contextlib
import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code never allocates, so it needs no reference counts, which cost more than reading a word.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

#: An index known not to be negative, which spares a hot loop Numba's wrap-around check.
at: Callable[[Any], int] = numba.uintp
#: A plain 64-bit integer. Numba compiles a routine again for each constant or narrower type passed to it.
wide: Callable[[Any], int] = numba.int64


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    return _cached(function, _OPTIONS)


def kernel_with_gil(function: F) -> F:
    """Compile a function that Python calls, and that calls CPython in turn."""
    return _cached(function, _OPTIONS | {"nogil": False})


def _cached(function: F, options: dict[str, Any]) -> F:
    # Numba's cache notices changes to a function's own file only, not to the code and tables it uses.
    function.__qualname__ += f"_{_source_checksum():08x}"
    compiled = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # With no writable folder, compile in each process.
        compiled.enable_caching()
    return cast(F, compiled)


def routine(function: F) -> F:
    """Compile a function that only compiled code calls."""
    return cast(F, numba.njit(**_OPTIONS, no_cpython_wrapper=True)(function))


def inlined(function: F) -> F:
    """Compile a routine into each of its callers."""
    return cast(F, numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function))


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    is_announced = False

    def on_start(self, compilation: Any) -> None:
        if not self.is_announced and compilation.data["dispatcher"].__module__.startswith("tactful."):
            self.is_announced = True
            logging.getLogger("tactful").info("compiling for this processor; later runs skip this")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


@cache
def _source_checksum() -> int:
    package = Path(__file__).parent
    checksum = 0
    for pattern in ("jit.py", "languages.py", "text/*.npz", "text/*.py", "scorers/*.py"):
        for path in sorted(package.glob(pattern)):
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum
