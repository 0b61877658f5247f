"""What a tagger is asked to get right. Whatever a row does not say is skipped."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from tactful.learn.descent import on_device
from tactful.scorers.base import Rows

_CATEGORY_WEIGHT, _MARK_WEIGHT, _PEAK_WEIGHT = 0.4, 0.25, 0.1


class Truths(NamedTuple):
    shares: NDArray[np.float32]
    categories: NDArray[np.float32]  # NaN where unknown.
    marks: dict[int, NDArray[np.float32]]  # For each token of the rows whose offending words are known.

    def losses(self, logits: torch.Tensor, rows: Rows) -> torch.Tensor:
        shares, categories = on_device(self.shares[rows]), on_device(self.categories[rows])
        sizes = [shares.shape[1] - 1, categories.shape[1]]
        odds, category_odds, marks = torch.split(logits, [*sizes, logits.shape[1] - sum(sizes)], dim=1)
        offence = 1 - shares[:, 0]
        losses = cross_entropy(pad(odds, (1, 0)), shares, reduction="none")
        of_categories = _binary_losses(category_odds, categories.nan_to_num()) * ~categories.isnan()
        losses = losses + _CATEGORY_WEIGHT * offence * of_categories.sum(dim=1)

        # Where nobody marked the words, the worst of them should be as offensive as the post.
        of_marks = _PEAK_WEIGHT * _binary_losses(marks.amax(dim=1), offence)
        for place, row in enumerate(rows.tolist()):
            if row in self.marks:
                truth = on_device(self.marks[row]) * offence[place]
                of_marks[place] = _MARK_WEIGHT * _binary_losses(marks[place, : len(truth)], truth).sum()
        return losses + of_marks


def _binary_losses(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    return binary_cross_entropy_with_logits(logits, truth, reduction="none")
