"""What a recipe needs from outside itself, so that whatever would fail after an hour fails at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from tactful.detector import load
from tactful.errors import InputError, RecipeError
from tactful.extras import require_extra
from tactful.recipes.learners import (
    DERIVED,
    TRAINED,
    AdaptedSettings,
    CascadeSettings,
    EncoderSettings,
    NetSettings,
    NgramSettings,
    Vectors,
)
from tactful.recipes.schema import Combiner, Recipe
from tactful.terminal import notify
from tactful.text.steps import NORMALIZE, find_step


@dataclass(frozen=True)
class Resources:
    """Encoders, vectors, text and a model to use in place of those that a recipe names."""

    encoder: str | None = None
    vectors: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()
    base: str | None = None

    def applied(self, recipe: Recipe) -> Recipe:
        def change(part: Recipe) -> Recipe:
            learner = part.learner
            if isinstance(learner, EncoderSettings):
                learner = replace(learner, model=self.encoder or learner.model)
            elif isinstance(learner, CascadeSettings):
                learner = replace(
                    learner, encoder=replace(learner.encoder, model=self.encoder or learner.encoder.model)
                )
            elif isinstance(learner, AdaptedSettings):
                learner = replace(learner, base=self.base or learner.base)
            elif vectors := vectors_of(part):
                sources, unlabelled = self.vectors or vectors.sources, self.unlabelled or vectors.unlabelled
                learner = replace(learner, vectors=replace(vectors, sources=sources, unlabelled=unlabelled))
            return replace(part, learner=learner)

        return recipe.changed(change)

    def check_used(self, *recipes: Recipe) -> None:
        parts = [part for recipe in recipes for part in self.applied(recipe).parts()]
        sources = [source for part in parts for source in _sources(part)]
        for option, is_idle in {
            "encoder": self.encoder
            and not any(isinstance(part.learner, EncoderSettings | CascadeSettings) for part in parts),
            "from": self.base and not any(isinstance(part.learner, AdaptedSettings) for part in parts),
            "vectors": self.vectors and not sources,
            "unlabelled": self.unlabelled and TRAINED not in sources,
        }.items():
            if is_idle:
                raise InputError(f"no learner here would use --{option}")


def vectors_of(recipe: Recipe) -> Vectors | None:
    return getattr(recipe.learner, "vectors", None)


def _sources(recipe: Recipe) -> tuple[str, ...]:
    vectors = vectors_of(recipe)
    return () if vectors is None else vectors.sources or (TRAINED,)


def steps_before_scorer(recipe: Recipe) -> list[str]:
    for step in recipe.steps:
        find_step(step)
    if not recipe.reads_normalized:
        return list(recipe.steps)
    if not isinstance(recipe.learner, NgramSettings) and recipe.steps != (NORMALIZE,):
        raise RecipeError(f"this learner's only step is {NORMALIZE!r}")
    if recipe.steps[-1:] != (NORMALIZE,):
        raise RecipeError(f"the last step must be {NORMALIZE!r}, which the n-gram learner does as it reads")
    return list(recipe.steps[:-1])


def encoders_of(recipe: Recipe) -> Iterator[str]:
    for part in recipe.parts():
        if isinstance(part.learner, EncoderSettings):
            yield part.learner.model
        if isinstance(part.learner, CascadeSettings):
            teacher = part.learner.teacher and part.learner.teacher.model
            yield from filter(None, (part.learner.encoder.model, teacher, part.learner.english_teacher))
        yield from (source.removeprefix(DERIVED) for source in _sources(part) if source.startswith(DERIVED))


def models_of(recipe: Recipe) -> list[str]:
    """The finished models that it builds on."""
    return [name for name in (recipe.teacher, getattr(recipe.learner, "base", None)) if name]


def _files_of(recipe: Recipe) -> Iterator[str]:
    for part in recipe.parts():
        yield from (
            source for source in _sources(part) if source != TRAINED and not source.startswith(DERIVED)
        )
        if (vectors := vectors_of(part)) and TRAINED in _sources(part):
            yield from vectors.unlabelled


def outside_names(recipe: Recipe) -> list[str]:
    return [*encoders_of(recipe), *_files_of(recipe)]


def check_needs(recipe: Recipe) -> None:
    parts, encoders = list(recipe.parts()), dict.fromkeys(encoders_of(recipe))
    for part in parts:
        steps_before_scorer(part)
    if encoders or any(isinstance(part.learner, NetSettings) for part in parts):
        require_extra("neural", "this recipe")
    if not all(isinstance(part.learner, NgramSettings | AdaptedSettings | Combiner) for part in parts):
        require_extra("train", "this recipe")
    for name in models_of(recipe):
        load(name)
    for name in _files_of(recipe):
        if not Path(name).is_file():
            raise InputError(f"cannot read {name}: no such file")
    for name in encoders:
        from tactful.learn.pretrained import open_tokenizer

        open_tokenizer(name)


def note_missing_vectors(*recipes: Recipe) -> None:
    uses = [vectors for recipe in recipes for part in recipe.parts() if (vectors := vectors_of(part))]
    for published in dict.fromkeys(use.published for use in uses if use.published and not use.sources):
        notify(f"training word vectors in place of {published}; give those with --vectors if you have them")


def with_paths(recipe: Recipe, change: Callable[[str], str]) -> Recipe:
    """A copy with a change made to the name of each file and encoder."""

    def source_changed(source: str) -> str:
        if source.startswith(DERIVED):
            return DERIVED + change(source.removeprefix(DERIVED))
        return source if source == TRAINED else change(source)

    def part_changed(part: Recipe) -> Recipe:
        if isinstance(part.learner, EncoderSettings):
            return Resources(change(part.learner.model)).applied(part)
        if isinstance(part.learner, AdaptedSettings):
            return Resources(base=change(part.learner.base)).applied(part)
        if isinstance(own := part.learner, CascadeSettings):
            teacher = own.teacher and replace(own.teacher, model=change(own.teacher.model))
            own = replace(
                own, teacher=teacher, english_teacher=own.english_teacher and change(own.english_teacher)
            )
            return Resources(change(own.encoder.model)).applied(replace(part, learner=own))
        part = replace(part, teacher=part.teacher and change(part.teacher))
        vectors = vectors_of(part) or Vectors()
        sources, unlabelled = map(source_changed, vectors.sources), map(change, vectors.unlabelled)
        return Resources(None, tuple(sources), tuple(unlabelled)).applied(part)

    return recipe.changed(part_changed)
