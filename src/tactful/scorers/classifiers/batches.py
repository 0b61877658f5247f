"""Running a torch module on texts, in batches of like length."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from tactful.scorers.base import Rows, softmax
from tactful.scorers.classifiers.base import Probabilities

_SCORED_TOKENS = 4096


class Inputs(Protocol):
    """Texts as a module reads them."""

    @property
    def lengths(self) -> NDArray[np.int64]: ...

    def batch(self, rows: Rows) -> Sequence[torch.Tensor]:
        """The module's arguments."""


class Sequences:
    """Lists of ids, which are padded only to the longest in their batch."""

    def __init__(self, lists: Sequence[Sequence[int]], padding: int = 0) -> None:
        self.lengths = np.array([len(ids) for ids in lists], np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._ids = np.array([*(id for ids in lists for id in ids), padding], np.int64)

    def batch(self, rows: Rows) -> Sequence[torch.Tensor]:
        places = np.arange(self.lengths[rows].max())
        mask = places < self.lengths[rows, None]
        ids = self._ids[np.where(mask, self._starts[rows, None] + places, -1)]
        return torch.from_numpy(ids), torch.from_numpy(mask)


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def bfloat16_where_native() -> AbstractContextManager[Any]:
    if device().type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        is_native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast(device().type, torch.bfloat16, enabled=is_native)


def by_length(rows: Rows, lengths: NDArray[np.int64], most_tokens: int) -> Iterator[Rows]:
    """Rows of like length, so many at a time that they hold at most `most_tokens` with their padding."""
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    while len(rows):
        size = max(most_tokens // int(lengths[rows[0]]), 1)
        yield rows[:size]
        rows = rows[size:]


def logits_of(module: torch.nn.Module, inputs: Inputs, rows: Rows) -> torch.Tensor:
    logits: torch.Tensor = module(*(tensor.to(device()) for tensor in inputs.batch(rows)))
    return logits.float()


def all_logits(module: torch.nn.Module, inputs: Inputs, outputs: int) -> NDArray[np.float32]:
    """The module's first `outputs` outputs for each text."""
    logits = np.empty((len(inputs.lengths), outputs), np.float32)
    with torch.no_grad():
        for rows in by_length(np.arange(len(logits)), inputs.lengths, _SCORED_TOKENS):
            logits[rows] = logits_of(module, inputs, rows)[:, :outputs].cpu().numpy()
    return logits


def predict(module: torch.nn.Module, inputs: Inputs, label_count: int) -> Probabilities:
    return softmax(all_logits(module, inputs, label_count))
