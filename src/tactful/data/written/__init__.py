"""Model-written, model-labelled training posts, for what the public corpora lack.

Each TOML file has `clean` and `offensive` sentences, one a line. A `{slot}` in a sentence stands for each
word of the list with that name under `[words]`.
"""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import polars as pl

_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCES_PER_WORD = 4


def written_posts() -> pl.DataFrame:
    rows = []
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        words = {slot: re.split(r"\s*[,\n]\s*", text.strip()) for slot, text in document["words"].items()}
        for offensive, label in enumerate(("clean", "offensive")):
            sentences = _expand(document[label].strip().splitlines(), words, random.Random(path.stem))
            rows += [(text, document["language"], offensive) for text in sentences]
    return pl.DataFrame(rows, ["text", "language", "offensive"], orient="row").unique(maintain_order=True)


def _expand(sentences: list[str], words: dict[str, list[str]], rng: random.Random) -> Iterator[str]:
    """Each plain sentence once, and each word in a few of the sentences that start with its slot."""
    by_slot: dict[str, list[str]] = {}
    for sentence in sentences:
        if slot := _SLOT.search(sentence):
            by_slot.setdefault(slot[1], []).append(sentence)
        else:
            yield sentence
    for name, templates in by_slot.items():
        for word in words[name]:
            for template in rng.sample(templates, min(_SENTENCES_PER_WORD, len(templates))):
                filled = template.replace(f"{{{name}}}", word, 1)
                yield _SLOT.sub(lambda other: rng.choice(words[other[1]]), filled)
