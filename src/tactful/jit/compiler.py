"""How tactful compiles: Numba without the GIL, cached on disk."""

import contextlib
import logging
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.registry import cpu_target
from numba.extending import typeof_impl

from tactful.jit import intrinsics
from tactful.jit.marked import Marked

# Compiled code never allocates, so it needs no reference counts, which cost more than reading a word.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def compiled(marked: Marked) -> Any:
    function = marked.function
    match marked.kind:
        case "intrinsic":
            return getattr(intrinsics, function.__name__)
        case "external":
            result, *arguments = (
                numba.from_dtype(np.dtype(kind)) if kind else numba.void
                for kind in (function.restype, *function.argtypes)
            )
            return numba.types.ExternalFunction(function.__name__, result(*arguments))
        case "routine" | "inlined":
            options = {"no_cpython_wrapper": True, "forceinline": marked.kind == "inlined"}
            return numba.njit(**_OPTIONS, **options)(function)
    # Numba's cache notices changes to a function's own file only, not to the code and tables it uses.
    function.__qualname__ = f"{function.__name__}_{_source_checksum():08x}"
    dispatcher = numba.njit(**_OPTIONS | {"nogil": marked.kind == "kernel"})(function)
    with contextlib.suppress(RuntimeError):  # With no writable folder, compile in each process.
        dispatcher.enable_caching()
    return dispatcher


@typeof_impl.register(Marked)  # type: ignore[untyped-decorator]
def _type_of(marked: Marked, context: Any) -> Any:
    return cpu_target.typing_context.resolve_value_type(compiled(marked))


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
    package = Path(__file__).parents[1]
    checksum = 0
    for pattern in ("jit/*.py", "languages.py", "text/*.npz", "text/*.py", "scorers/*.py"):
        for path in sorted(package.glob(pattern)):
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum
