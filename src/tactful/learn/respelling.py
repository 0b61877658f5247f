"""Respelt copies of posts, as people type them on other keyboards or past a filter."""

import random
import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

_TABLES = tomllib.loads(Path(__file__).with_name("respelling.toml").read_text(encoding="utf-8"))
_SPELLINGS = {name: {key: value.split() for key, value in table.items()} for name, table in _TABLES.items()}
_GREEK = re.compile("|".join(_SPELLINGS["greeklish"]))
_ARABIC_WORD = re.compile("[ء-ي]+")
_GLIDES = {"و": "w", "ي": "y"}
_VOWEL_LETTERS = "اأإآىةوي"
_DANISH: list[dict[int, Any]] = [
    str.maketrans({"æ": "ae", "ø": "oe", "å": "aa", "Æ": "Ae", "Ø": "Oe", "Å": "Aa"}),
    str.maketrans("øåØÅ", "oaOA"),
]
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")


def without_accents(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")


def _habits(script: str, rng: random.Random) -> dict[str, str]:
    return {letter: rng.choice(spellings) for letter, spellings in _SPELLINGS[script].items()}


def _greeklish(text: str, rng: random.Random) -> str:
    habits = _habits("greeklish", rng)
    return _GREEK.sub(lambda match: habits[match[0]], without_accents(text).lower())


def _arabizi(text: str, rng: random.Random) -> str:
    habits, article = _habits("arabizi", rng), rng.choice(("el ", "el", "al", "l"))

    def spell(match: re.Match[str]) -> str:
        word, spelt = match[0], ""
        if word.startswith("ال") and len(word) > 4:
            word, spelt = word[2:], article
        follows_vowel = False
        for index, letter in enumerate(word):
            following = word[index + 1 : index + 2]
            is_glide = letter in _GLIDES and (index == 0 or follows_vowel or following == "ا")
            spelt += _GLIDES[letter] if is_glide else habits.get(letter, "")
            is_vowel = letter in _VOWEL_LETTERS and not is_glide
            # The script leaves out short vowels, so guess where one falls between two consonants.
            if not is_vowel and following and following not in _VOWEL_LETTERS:
                is_vowel = not follows_vowel or index == len(word) - 2 or rng.random() < 0.4
                spelt += rng.choice("aaaaeeio") * is_vowel
            follows_vowel = is_vowel
        return spelt

    return _ARABIC_WORD.sub(spell, re.sub("[\u0640\u064b-\u0652]", "", text))


def _latin_script(text: str, language: str, rng: random.Random) -> str:
    return _greeklish(text, rng) if language == "el" else _arabizi(text, rng)


def _no_accents(text: str, language: str, rng: random.Random) -> str:
    return text.translate(rng.choice(_DANISH)) if language == "da" else without_accents(text)


def _starred(text: str, language: str, rng: random.Random) -> str:
    def star(match: re.Match[str]) -> str:
        word, index = match[0], rng.choice((1, 1, 2))
        return f"{word[:index]}*{word[index + 1 :]}" if rng.random() < 0.4 else word

    return _LONG_WORD.sub(star, text)


_KINDS: dict[str, tuple[Callable[[str, str, random.Random], str], tuple[str, ...]]] = {
    "latin-script": (_latin_script, ("ar", "el")),
    "no-accents": (_no_accents, ("da", "tr")),
    "starred": (_starred, ("da", "en", "el", "tr")),
}


def respelt(posts: pl.DataFrame, kind: str, share: float, seed: int) -> pl.DataFrame:
    """A share of the rows that this kind applies to by their `language`, with their `text` changed."""
    respell, languages = _KINDS[kind]
    rng = random.Random(f"{kind} {seed}")
    chosen = posts.filter(pl.col("language").is_in(languages))
    chosen = chosen.filter(pl.Series([rng.random() < share for _ in range(len(chosen))], dtype=pl.Boolean))
    rows = chosen.select("text", "language").iter_rows()
    texts = pl.Series("text", [respell(text, language, rng) for text, language in rows], pl.String)
    return chosen.with_columns(texts).filter(texts != chosen["text"])
