"""Recipes: typed settings, read from TOML, that say how a model is trained."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from tactful.errors import RecipeError
from tactful.recipes.schema import Recipe

_FOLDER = Path(__file__).parent
_DEEPEST = 4


def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def recipe_text(name: str) -> str:
    """The TOML of a built-in recipe, or of the file at that path."""
    path = _FOLDER / f"{name}.toml" if name in built_in_recipes() else Path(name)
    if not path.is_file():
        hint = "".join(f", such as {close}" for close in get_close_matches(name, built_in_recipes(), 1))
        raise RecipeError(
            f"no recipe {name!r}; give a TOML file, or a name that `tactful recipes` lists{hint}"
        )
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise RecipeError(f"recipe {name} is not UTF-8") from error


def load_recipe(name: str) -> Recipe:
    try:
        return msgspec.convert(_document(name, ()), Recipe)
    except msgspec.ValidationError as error:
        raise RecipeError(f"recipe {name} is invalid: {error}") from error


def _document(name: str, within: tuple[str, ...]) -> dict[str, Any]:
    if len(within) > _DEEPEST:
        raise RecipeError(f"recipe {name} is a member of itself, or of more than {_DEEPEST} others in a row")
    try:
        return _resolved(tomllib.loads(recipe_text(name)), (*within, name))
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"recipe {name} is invalid: {error}") from error


def _resolved(document: dict[str, Any], within: tuple[str, ...]) -> dict[str, Any]:
    """With each member that is given by name read in, and the defaults that depend on the learner."""
    learner = document.get("learner")
    if not isinstance(learner, dict):
        return document
    if learner.setdefault("kind", "ngram") not in ("ngram", "cascade", "adapted"):
        document.setdefault("steps", [])
    if isinstance(learner.get("ngram"), dict):
        learner["ngram"].setdefault("kind", "ngram")
    if isinstance(members := learner.get("members"), list):
        learner["members"] = [_member(member, within) for member in members]
    return document


def _member(member: Any, within: tuple[str, ...]) -> Any:
    if not isinstance(member, str):
        return _resolved(member, within) if isinstance(member, dict) else member
    return _document(
        member if member in built_in_recipes() else str(Path(within[-1]).parent / member), within
    )
