"""Replacing listed nouns, whatever particles and pronouns are attached to them."""

import tomllib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tactful.text.arabic.letters import LETTERS, TATWEEL, plain_spelling
from tactful.text.cleaning import MARKS
from tactful.text.substitution import Substitution

_ANIMAL = "حيوان"
_CONJUNCTIONS = ("", "و", "ف")
# With the dialects' "on the" and "this", and the vocative, which posts often join to the noun.
_DEFINITE = ("ال", "بال", "كال", "لل", "عال", "هال", "بهال", "لهال", "فال", "يال", "ياال")
_INDEFINITE = ("", "ب", "ل", "يا")
_DUALS = ("ين", "ان")
# "His" is left out: it looks like the feminine ending, and would make a bull of "revolution".
_PRONOUNS = ("ي", "ك", "كي", "ج", "ها", "نا", "كم", "كن", "كو", "هم", "هن")
# Shorter nouns with a one-letter particle or an ending are, as often as not, other words.
_FEWEST_LETTERS_TO_INFLECT = 3


def _with_ending(noun: str, ending: str) -> str:
    return noun[:-1] + "ت" + ending if ending and noun.endswith("ة") else noun + ending


class _Nouns:
    def __init__(self, standard_forms: Callable[[], dict[str, str]], keeps_dual: bool) -> None:
        self._standard_forms, self._keeps_dual = standard_forms, keeps_dual

    @cached_property
    def _forms(self) -> dict[str, tuple[str, bool]]:
        """For each spelling, what replaces it and whether it can follow the article."""
        forms = {}
        for ending in (*_PRONOUNS, *_DUALS, ""):  # A listed noun wins over another's inflection.
            kept = "" if ending in _DUALS and not self._keeps_dual else ending
            for noun, standard in self._standard_forms().items():
                if not ending or len(noun) >= _FEWEST_LETTERS_TO_INFLECT:
                    spelling = plain_spelling(_with_ending(noun, ending))
                    forms[spelling] = _with_ending(standard, kept), ending not in _PRONOUNS
        return forms

    def __call__(self, word: str) -> str:
        plain = plain_spelling(word)
        for conjunction in _CONJUNCTIONS:
            if not plain.startswith(conjunction):
                continue
            rest = plain[len(conjunction) :]
            for particle in (*_INDEFINITE, *_DEFINITE):
                if not rest.startswith(particle):
                    continue
                prefix, noun = conjunction + particle, rest[len(particle) :]
                if rest in _look_alikes() or noun in _look_alikes():
                    return word
                if noun not in self._forms or (len(prefix) == 1 and len(noun) < _FEWEST_LETTERS_TO_INFLECT):
                    continue
                replacement, takes_article = self._forms[noun]
                if takes_article or particle in _INDEFINITE:
                    return prefix + replacement
        return word


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _look_alikes() -> frozenset[str]:
    return frozenset(map(plain_spelling, _table("look-alikes")["words"].split()))


def dialect_nouns() -> dict[str, str]:
    return {
        noun: standard
        for standard, dialects in _table("dialects").items()
        for nouns in dialects.values()
        for noun in nouns.split()
    }


def animal_names() -> dict[str, str]:
    return {
        name: _ANIMAL
        for dialects in _table("animals").values()
        for names in dialects.values()
        for name in names.split()
    }


_WORD = f"[{LETTERS}][{LETTERS}{MARKS}{TATWEEL}]*"
DIALECT_NOUNS = Substitution(_WORD, _Nouns(dialect_nouns, keeps_dual=True))
ANIMAL_NAMES = Substitution(_WORD, _Nouns(animal_names, keeps_dual=False))
