"""The compact encoder, on ONNX Runtime.

A batch holds texts of one length. Padding would change the order of sums, which rounding to 8 bits magnifies,
and so a post's score would depend on its batch-mates.
"""

import os
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.errors import ModelError
from tactful.scorers.cascade.tokens import NO_WORD, token_words
from tactful.threads import thread_map, usable_threads

Floats = NDArray[np.float32]
Ids = tuple[int, ...]

_OPENING = threading.Lock()
_OVERLAP_TOKENS = 4
# A batch should stay in the processor's cache.
_BATCH_TOKENS = 256


class Tagged(NamedTuple):
    outputs: Floats  # The log-odds of each label against clean, then of each category if the text offends.
    marks: list[Floats]  # For each token of each run of tokens: the log-odds that it offends.


class OnnxEncoder:
    """It opens at its first use, since many short programs meet no post that needs it."""

    def __init__(self, graph: bytes, tokenizer: bytes, outputs: int) -> None:
        self.graph, self.tokenizer, self.outputs = graph, tokenizer, outputs
        self._opened: tuple[Any, Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.graph, self.tokenizer, self.outputs)

    def tag(self, normalized: Sequence[str], threads: int | None = None) -> list[Tagged]:
        runs = [[tuple(run.ids) for run in self._runs(text)] for text in normalized]
        batches = self._batches(dict.fromkeys(chain.from_iterable(runs))) if runs else []
        rows = thread_map(self._run, batches, min(threads or usable_threads(), len(batches)))
        said = dict(zip(chain.from_iterable(batches), chain.from_iterable(rows), strict=True))
        return [
            Tagged(
                reduce(np.maximum, (said[ids][: self.outputs] for ids in own)),
                [said[ids][self.outputs :] for ids in own],
            )
            for own in runs
        ]

    def stacked(self, tagged: Sequence[Tagged]) -> NDArray[np.float64]:
        """A row of outputs for each text."""
        return np.array([own.outputs for own in tagged], np.float64).reshape(len(tagged), self.outputs)

    def word_marks(self, normalized: str, tagged: Tagged) -> Floats:
        """For each word, the highest mark of its tokens."""
        marks = np.full(normalized.count(" ") + 1, -np.inf, np.float32)
        for run, own in zip(self._runs(normalized), tagged.marks, strict=True):
            words = token_words(run, normalized)
            np.maximum.at(marks, words[words != NO_WORD], own[words != NO_WORD])
        return marks

    def _batches(self, runs: Iterable[Ids]) -> list[list[Ids]]:
        batches = []
        for length, group in groupby(sorted(runs, key=len, reverse=True), key=len):
            own, size = list(group), max(_BATCH_TOKENS // length, 1) if self._takes_batches else 1
            batches += [own[start : start + size] for start in range(0, len(own), size)]
        return batches

    def _run(self, batch: list[Ids]) -> Floats:
        ids = np.array(batch if self._takes_batches else batch[0], np.int64)
        said: Floats = self._open()[0].run(None, {"ids": ids})[0].reshape(len(batch), -1)
        return said

    @cached_property
    def _takes_batches(self) -> bool:
        """The graphs of format 2 take one text."""
        return len(self._open()[0].get_inputs()[0].shape) == 2

    def _runs(self, normalized: str) -> list[Any]:
        encoding = self._open()[1].encode(normalized)
        return [encoding, *encoding.overflowing]

    def _open(self) -> tuple[Any, Any]:
        if self._opened is None:
            with _OPENING:
                self._opened = self._opened or _opened(self.graph, self.tokenizer)
        return self._opened


def _opened(graph: bytes, tokenizer: bytes) -> tuple[Any, Any]:
    try:
        return _session(graph), _tokenizer(tokenizer)
    except ImportError:
        raise
    except Exception as error:  # The two libraries' errors have no other class in common.
        raise ModelError(f"the model's encoder is damaged: {error}") from error


def _session(graph: bytes) -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    )  # It is fused already.
    # Weights that a graph keeps in other files are looked for here, so it can read nothing outside itself.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _tokenizer(description: bytes) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_buffer(description)
    tokenizer.enable_truncation(tokenizer.truncation["max_length"], stride=_OVERLAP_TOKENS)
    return tokenizer
