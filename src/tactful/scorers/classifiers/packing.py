"""A classifier as plain data and files, and back. Nothing is pickled, and no code is named."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy

from tactful.scorers.classifiers.base import Blob, Classifier
from tactful.scorers.classifiers.combined import AnyClassifier

_ARRAYS = "arrays.safetensors"


def pack(classifier: Classifier) -> tuple[dict[str, Any], dict[str, bytes]]:
    arrays: dict[str, Any] = {}
    names: dict[bytes, str] = {}  # Members of an ensemble often hold the same word vectors.

    def name_of(value: Any) -> str:
        if isinstance(value, Blob):
            return names.setdefault(value.content, f"part-{len(names) + 1}{value.suffix}")
        arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
        return name

    tree = msgspec.to_builtins(classifier, enc_hook=name_of)
    files = {name: content for content, name in names.items()}
    return tree, files | ({_ARRAYS: safetensors.numpy.save(arrays)} if arrays else {})


def unpack(tree: Mapping[str, Any], files: Mapping[str, bytes]) -> Classifier:
    arrays = safetensors.numpy.load(files[_ARRAYS]) if _ARRAYS in files else {}

    def value_of(kind: type, name: str) -> Any:
        return Blob(name[name.rindex(".") :], files[name]) if kind is Blob else arrays[name]

    classifier: Classifier = msgspec.convert(tree, AnyClassifier, dec_hook=value_of)
    return classifier
