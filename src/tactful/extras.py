"""The optional parts of the install."""

from importlib.util import find_spec

from tactful.errors import MissingExtraError

_MODULES = {
    "train": ("fasttext", "joblib", "scipy", "sklearn"),
    "serve": ("prometheus_client", "starlette", "uvicorn"),
    "ray": ("pandas", "ray"),
    "neural": ("onnx", "torch", "transformers"),
}


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise MissingExtraError(f"{purpose} needs more packages; run: pip install 'tactful[{extra}]'")
