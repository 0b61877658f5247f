"""The architectures: a reader turns a text into time steps, and a body turns those into logits."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tactful.recipes.learners import Architecture
from tactful.scorers.classifiers.features import FIRST_WORD, PADDING
from tactful.scorers.classifiers.net_layers import (
    Attention,
    Bidirectional,
    CausalConvolution,
    ResidualBlock,
    both_ends,
    last_in_time,
    max_over_time,
    mean_over_time,
    recurrent,
)

_LETTER_WIDTH, _LETTER_FILTERS, _LETTER_KERNEL = 32, 100, 4
_TCN_DILATIONS, _TCN_DENSE = (1, 2, 4), 64
_CNN_KERNELS, _CNN_DROPOUT, _CNN_DENSE = (3, 4, 5, 6), 0.2, 32


class Shape(NamedTuple):
    width: int
    units: int
    labels: int
    dropout: float


class Words(nn.Module):
    """Frozen vectors. They are saved apart from the weights, once for a whole ensemble."""

    vectors: Tensor

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.from_numpy(vectors), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.vectors)


class WordsAndLetters(nn.Module):
    def __init__(self, vectors: NDArray[np.float32], letters: int) -> None:
        super().__init__()
        self.words = Words(vectors)
        self.letters = nn.Embedding(FIRST_WORD + letters, _LETTER_WIDTH, padding_idx=PADDING)
        self.filters = CausalConvolution(_LETTER_WIDTH, _LETTER_FILTERS, _LETTER_KERNEL)

    def forward(self, ids: Tensor, places: Tensor, spellings: Tensor, mask: Tensor) -> Tensor:
        spelt = max_over_time(self.filters(self.letters(spellings)), mask).relu().float()
        return torch.cat((self.words(ids), nn.functional.embedding(places, spelt)), dim=2)


class Recurrent(nn.Module):
    def __init__(self, shape: Shape, kind: type[nn.RNNBase]) -> None:
        super().__init__()
        self.layer = recurrent(kind, shape.width, shape.units)
        self.head = nn.Sequential(nn.Dropout(shape.dropout), nn.Linear(shape.units, shape.labels))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.head(last_in_time(self.layer(steps)[0], mask))
        return logits


class BiLstm(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.lstm = Bidirectional(nn.LSTM, shape.width, shape.units)
        self.head = nn.Sequential(nn.Dropout(shape.dropout), nn.Linear(2 * shape.units, shape.labels))

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.head(max_over_time(self.lstm(steps, mask), mask))
        return logits


class BiLstmBiGru(nn.Module):
    """Pools the LSTM beside the GRU's last states; or, with attention, pools and attends to the GRU."""

    def __init__(self, shape: Shape, attends: bool) -> None:
        super().__init__()
        self.lstm = Bidirectional(nn.LSTM, shape.width, shape.units)
        self.gru = Bidirectional(nn.GRU, 2 * shape.units, shape.units)
        self.attention = Attention(2 * shape.units) if attends else None
        self.head = nn.Linear(6 * shape.units, shape.labels)

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        first = self.lstm(steps, mask)
        second = self.gru(first, mask)
        pooled = first if self.attention is None else second
        summary = (self.attention or both_ends)(second, mask)
        logits: Tensor = self.head(
            torch.cat((summary, mean_over_time(pooled, mask), max_over_time(pooled, mask)), dim=1)
        )
        return logits


class Tcn(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks, width = nn.Sequential(), shape.width
        for filters in (shape.units, max(shape.units // 2, 1)):
            for dilation in _TCN_DILATIONS:
                self.blocks.append(ResidualBlock(width, filters, dilation))
                width = filters
        self.head = nn.Sequential(
            nn.Linear(2 * width, _TCN_DENSE),
            nn.ReLU(),
            nn.Linear(_TCN_DENSE, _TCN_DENSE),
            nn.ReLU(),
            nn.Linear(_TCN_DENSE, shape.labels),
        )

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        states = self.blocks(steps)
        logits: Tensor = self.head(
            torch.cat((mean_over_time(states, mask), max_over_time(states, mask)), dim=1)
        )
        return logits


class Cnn(nn.Module):
    """Kim's (2014), with batch normalisation."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            CausalConvolution(shape.width, shape.units, size) for size in _CNN_KERNELS
        )
        width = len(_CNN_KERNELS) * shape.units
        self.norm = nn.BatchNorm1d(width)
        self.head = nn.Sequential(
            nn.ReLU(),
            nn.Dropout(_CNN_DROPOUT),
            nn.Linear(width, _CNN_DENSE),
            nn.ReLU(),
            nn.Linear(_CNN_DENSE, shape.labels),
        )

    def forward(self, steps: Tensor, mask: Tensor) -> Tensor:
        states = torch.cat([filters(steps) for filters in self.filters], dim=2)
        # Normalised over words, not posts: a batch's posts are of one length, and their maxima grow with it.
        words = mask.flatten().nonzero()[:, 0]
        flat = states.flatten(0, 1)
        self.norm.train(self.training and len(words) > 1)
        flat = flat.index_copy(0, words, self.norm(flat.index_select(0, words)))
        logits: Tensor = self.head(max_over_time(flat.view(states.shape), mask))
        return logits


class Network(nn.Module):
    def __init__(self, reader: nn.Module, body: nn.Module, dropout: float) -> None:
        super().__init__()
        self.reader, self.body, self.dropout = reader, body, nn.Dropout(dropout)

    def forward(self, ids: Tensor, mask: Tensor, *spelling: Tensor) -> Tensor:
        steps = self.reader(ids, *spelling)
        if self.training:  # Spatial dropout: a channel is dropped for a whole text.
            steps = steps * self.dropout(torch.ones_like(steps[:, :1]))
        logits: Tensor = self.body(steps, mask)
        return logits


def build(
    architecture: Architecture, shape: Shape, vectors: NDArray[np.float32] | None, letters: int
) -> Network:
    reader: nn.Module = nn.Identity() if vectors is None else Words(vectors)
    body: nn.Module
    match architecture:
        case "rnn" | "lstm":
            body = Recurrent(shape, nn.RNN if architecture == "rnn" else nn.LSTM)
        case "c-lstm":
            assert vectors is not None
            reader = WordsAndLetters(vectors, letters)
            body = BiLstm(shape._replace(width=shape.width + _LETTER_FILTERS))
        case "bilstm-bigru" | "bilstm-bigru-attention":
            body = BiLstmBiGru(shape, attends=architecture.endswith("attention"))
        case "tcn":
            body = Tcn(shape)
        case "cnn":
            body = Cnn(shape)
    return Network(reader, body, shape.dropout)
