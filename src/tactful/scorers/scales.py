"""A rising map from a model's scores to another scorer's, so that its thresholds still hold."""

from bisect import bisect_right
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

# Thresholds lie among the few highest scores, so the knots are spread by the other scorer's values.
_LEVELS = np.linspace(0.05, 0.95, 19)


class Scale(Struct, frozen=True):
    """Straight between its knots, from (0, 0) to (1, 1)."""

    own: list[float]
    other: list[float]

    def __post_init__(self) -> None:
        for knots in (self.own, self.other):
            is_rising = all(low < high for low, high in pairwise(knots))
            if not is_rising or len(knots) != len(self.own) or knots[:1] + knots[-1:] != [0, 1]:
                raise ValueError("a scale must rise from 0 to 1")

    def __call__(self, score: float) -> float:
        high = min(bisect_right(self.own, score), len(self.own) - 1)
        share = (score - self.own[high - 1]) / (self.own[high] - self.own[high - 1])
        return self.other[high - 1] + share * (self.other[high] - self.other[high - 1])

    @classmethod
    def fitted(cls, own: ArrayLike, other: ArrayLike) -> Self:
        """At each threshold, the two then flag equally many of these posts."""
        shares = (np.asarray(other)[:, None] < _LEVELS).mean(axis=0)
        knots = {0.0: 0.0}
        for knot, level in zip(
            np.quantile(np.asarray(own), shares).round(7).tolist(), _LEVELS.round(2).tolist(), strict=True
        ):
            if max(knots) < knot < 1:
                knots[knot] = level
        return cls([*knots, 1.0], [*knots.values(), 1.0])
