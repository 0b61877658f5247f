"""A pretrained vocabulary, respelt for normalised text and cut to the pieces that such text can hold.

Normalised text has no capitals, Greek accents or hamza forms. A pretrained tokenizer would shatter its words;
here "ειναι" is read as the piece that was learnt for "είναι".
"""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from tactful.text.normalize import PLACEHOLDERS, normalized_texts

_SPACE = "▁"
_PLACEHOLDERS = dict(zip(PLACEHOLDERS.values(), ("@", "http"), strict=True))
# Normalising drops these or respells them, but the tokenizer is given them all the same.
_KEPT = (_SPACE, "@", "*", "ς")
_SCRIPTS = ("LATIN", "GREEK", "ARABIC", "DIGIT")


class Vocabulary(NamedTuple):
    tokenizer: Tokenizer
    sources: NDArray[np.int64]  # For each piece, its row in the pretrained embeddings.


def fitted_vocabulary(pretrained: Any, texts: Sequence[str], size: int) -> Vocabulary:
    """`texts` are normalised. Only a Unigram vocabulary, as XLM-R's kin have, is changed."""
    description = pretrained.backend_tokenizer.to_str()
    model = json.loads(description)["model"]
    if model["type"] != "Unigram":
        return Vocabulary(Tokenizer.from_str(description), np.arange(len(pretrained)))
    # In this order, the padding keeps the number that RoBERTa's positions are counted by.
    specials = sorted(
        {pretrained.cls_token_id, pretrained.pad_token_id, pretrained.sep_token_id, model["unk_id"]}
    )

    def vocabulary_of(pieces: list[tuple[str, float, int]]) -> Vocabulary:
        entries = [(model["vocab"][source][0], 0.0, source) for source in specials] + pieces
        tokenizer = _tokenizer([entry[:2] for entry in entries], specials.index(model["unk_id"]))
        ends = [(name, tokenizer.token_to_id(name)) for name in (pretrained.cls_token, pretrained.sep_token)]
        tokenizer.post_processor = processors.TemplateProcessing(
            f"{ends[0][0]} $A {ends[1][0]}", special_tokens=ends
        )
        return Vocabulary(tokenizer, np.array([source for *_, source in entries]))

    pieces = _respelt(model["vocab"], set(pretrained.all_special_ids))
    whole = vocabulary_of(pieces).tokenizer
    used = [id for encoding in whole.encode_batch_fast(list(texts)) for id in encoding.ids]
    counts = np.bincount(used, minlength=whole.get_vocab_size())[len(specials) :]

    def worth(index: int) -> tuple[bool, bool, int, float]:
        piece, score, _ = pieces[index]
        letters = piece.lstrip(_SPACE)
        is_wanted = all(map(_is_wanted, letters))
        # Single letters spell any word. Of unseen pieces, Latin ones are mostly other languages'.
        is_ours = is_wanted and not unicodedata.name(piece[-1], "").startswith("LATIN")
        return (
            is_wanted and len(letters) <= 1,
            counts[index] > 0 or is_ours,
            counts[index],
            score + 99 * is_wanted,
        )

    return vocabulary_of([pieces[index] for index in sorted(sorted(range(len(pieces)), key=worth)[-size:])])


def _is_wanted(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_SCRIPTS) or unicodedata.category(character) == "So"


def _respelt(vocabulary: list[tuple[str, float]], specials: set[int]) -> list[tuple[str, float, int]]:
    """Each normalised spelling, its summed score, and the likeliest of the pieces that it stands for."""
    characters = sorted({character for piece, _ in vocabulary for character in piece})
    folded = {
        character: letters if letters or unicodedata.category(character) in ("Mn", "Lm") else " "
        for character, letters in zip(characters, normalized_texts(characters), strict=True)
    }
    table = str.maketrans(folded | {character: character for character in _KEPT})
    spellings: dict[str, list[tuple[bool, float, int]]] = {}
    for source, (piece, score) in enumerate(vocabulary):
        spelling = piece.translate(table)
        if source not in specials and spelling and " " not in spelling:
            spellings.setdefault(spelling, []).append((piece == piece.lower(), score, source))
    return [
        (spelling, float(np.logaddexp.reduce([score for _, score, _ in forms])), max(forms)[2])
        for spelling, forms in spellings.items()
    ]


def _tokenizer(pieces: list[tuple[str, float]], unknown: int) -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram([(piece, round(score, 2)) for piece, score in pieces], unknown))
    replacements: list[tuple[Any, str]] = [*_PLACEHOLDERS.items(), (Regex(r"σ\b"), "ς")]
    tokenizer.normalizer = normalizers.Sequence([normalizers.Replace(*pair) for pair in replacements])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer
