"""Finds offensive language in Arabic, Danish, English, Greek and Turkish, on your own machine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tactful.errors import InputError, MissingExtraError, ModelError, RecipeError, TactfulError
from tactful.version import __version__

if TYPE_CHECKING:
    from tactful.detector import Detector, Verdict, check, load
    from tactful.text.steps import normalize

__all__ = [
    "Detector",
    "InputError",
    "MissingExtraError",
    "ModelError",
    "RecipeError",
    "TactfulError",
    "Verdict",
    "__version__",
    "check",
    "load",
    "normalize",
]


def __getattr__(name: str) -> Any:
    # NumPy and Numba load on first use, so that `import tactful` and `--help` are instant.
    if name in __all__:
        return getattr(
            import_module("tactful.text.steps" if name == "normalize" else "tactful.detector"), name
        )
    raise AttributeError(f"module 'tactful' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
