"""Whether two systems' macro-F1 on the same rows differ by more than chance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tactful.metrics import Floats, Indices, macro_f1

_DRAWS = 10_000


def paired_difference(
    truth: Indices, first: Indices, second: Indices, labels: int, seed: int
) -> dict[str, Any]:
    """The first less the second, with a 95% bootstrap interval and a two-sided randomisation test."""
    # Rows that agree in all three labels are alike, so whole kinds of row are drawn at once.
    (true, *said), counts = np.unique(np.stack((truth, first, second)), axis=1, return_counts=True)
    rng = np.random.default_rng(seed)

    def f1(*parts: tuple[Indices, Indices]) -> Floats:
        cells = np.zeros((labels**2, len(parts[0][0])), np.int32)
        for rows, predicted in parts:
            np.add.at(cells, true * labels + predicted, rows.T)
        return macro_f1(cells.T.reshape(-1, labels, labels))

    def difference(kept: Indices, swapped: Indices) -> Floats:
        return f1((kept, said[0]), (swapped, said[1])) - f1((kept, said[1]), (swapped, said[0]))

    observed = float(difference(counts[None], 0 * counts[None])[0])
    resampled = rng.multinomial(len(truth), counts / len(truth), _DRAWS)
    swapped = rng.binomial(counts, 0.5, (_DRAWS, len(counts)))
    as_large = np.count_nonzero(np.abs(difference(counts - swapped, swapped)) >= abs(observed) - 1e-12)
    return {
        "difference": observed,
        "difference_interval": np.quantile(difference(resampled, 0 * resampled), [0.025, 0.975]).tolist(),
        "p_value": (int(as_large) + 1) / (_DRAWS + 1),
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for the number of tests."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    values: list[float] = np.minimum(adjusted, 1)[np.argsort(order)].tolist()
    return values
