"""What a learner is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Task:
    title: str  # For lines of progress.
    texts: list[str]  # After the recipe's steps.
    targets: NDArray[np.int64]
    weights: NDArray[np.float32]
    label_count: int
    seed: int
    checkpoint: Path  # This task's own. It outlives a killed process.
    shared: Path  # A folder for what other tasks of the same job can use too.
