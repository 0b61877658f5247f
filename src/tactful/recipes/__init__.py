"""Recipes: typed settings, read from TOML, that say how a model is trained."""

import tomllib
from pathlib import Path

import msgspec

from tactful.errors import RecipeError
from tactful.recipes.schema import Recipe

_FOLDER = Path(__file__).parent


def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def recipe_text(name: str) -> str:
    """The TOML of a built-in recipe, or of the file at that path."""
    path = _FOLDER / f"{name}.toml" if name in built_in_recipes() else Path(name)
    if not path.is_file():
        raise RecipeError(f"no recipe {name!r}; give a TOML file or one of {', '.join(built_in_recipes())}")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise RecipeError(f"recipe {name} is not UTF-8") from error


def load_recipe(name: str) -> Recipe:
    try:
        return msgspec.convert(tomllib.loads(recipe_text(name)), Recipe)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise RecipeError(f"recipe {name} is invalid: {error}") from error
