"""A recipe with none of its steps, with each alone, and with all."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from tactful.errors import RecipeError
from tactful.learn.needs import steps_before_scorer
from tactful.recipes.schema import Recipe

RAW, ALL = "raw text", "all steps"


def ablations(name: str, recipe: Recipe) -> dict[str, Recipe]:
    steps = list(dict.fromkeys(step for part in recipe.parts() for step in steps_before_scorer(part)))
    if not steps:
        raise RecipeError(f"{name} has no steps to leave out; add some to its `steps`")
    alone = {step: _keeping(recipe, step) for step in steps} if len(steps) > 1 else {}
    return {RAW: _keeping(recipe, None), **alone, ALL: recipe}


def _keeping(recipe: Recipe, kept: str | None) -> Recipe:
    def change(part: Recipe) -> Recipe:
        optional = steps_before_scorer(part)
        return replace(
            part, steps=(*(step for step in optional if step == kept), *part.steps[len(optional) :])
        )

    return recipe.changed(change)


def spread(values: Sequence[float]) -> dict[str, float]:
    return {
        "minimum": min(values),
        "maximum": max(values),
        "mean": float(np.mean(values)),
        "deviation": float(np.std(values, ddof=min(len(values) - 1, 1))),
        "range": max(values) - min(values),
    }
