"""The character tables that scripts/build_characters.py writes. Compiled code holds them as constants."""

from pathlib import Path

import numpy as np

with np.load(Path(__file__).with_name("characters.npz")) as _tables:
    CELLS = _tables["cells"]
    EXPANSIONS = _tables["expansions"]
    COMPOSITIONS = _tables["compositions"]
    DISGUISES = _tables["disguises"]
    PLAIN = _tables["plain"]
