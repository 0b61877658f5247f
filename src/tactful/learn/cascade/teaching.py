"""From labelled and unlabelled rows to a trained encoder, by way of its teachers. Each stage is stored."""

import math
import zlib
from functools import partial

import numpy as np
import polars as pl
from msgspec.structs import replace

from tactful.categories import CATEGORIES
from tactful.data.written import IS_WRITTEN
from tactful.errors import RecipeError
from tactful.learn.cascade.english import english_probabilities
from tactful.learn.cascade.export import exported
from tactful.learn.cascade.tagger import Tagger, fit_tagger
from tactful.learn.cascade.windows import window_lessons
from tactful.learn.lessons import IS_TEACHABLE, Floats, asked, is_labelled, taught
from tactful.learn.store import key_of, stamps
from tactful.learn.variants import with_variants
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import CascadeSettings, TaggerSettings
from tactful.recipes.schema import Recipe
from tactful.scorers.base import from_log_odds
from tactful.scorers.cascade.encoder import OnnxEncoder

# Below this toxicity, the English teacher's categories are too small to compare with it.
_TOXIC_FROM = 0.3
# Jigsaw's raters seldom agreed that a post is severe, so the teacher's highest value is about a half.
_SEVERE_SCALE = 2.0


def student_lessons(rows: pl.DataFrame, settings: CascadeSettings, workshop: Workshop) -> pl.DataFrame:
    lessons = drawn(rows, settings.encoder, workshop.seed)
    if settings.english_teacher:
        lessons = with_english_teacher(lessons, settings.english_teacher, workshop)
    if settings.teacher:
        lessons = with_teacher(lessons, rows, settings.teacher, workshop)
    return lessons.filter(is_labelled(lessons))


def fit_student(
    lessons: pl.DataFrame, recipe: Recipe, settings: CascadeSettings, workshop: Workshop
) -> OnnxEncoder:
    # A word put in at random makes no sentence, and the encoder reads sentences.
    variants = [
        replace(use, share=use.share * settings.variant_share)
        for use in recipe.variants
        if use.kind != "group-named"
    ]
    finishing = settings.finishing
    is_late = lessons["corpus"].is_in(finishing.corpora if finishing else ()).fill_null(False)
    first = with_variants(lessons.filter(~is_late), variants, workshop.seed)
    windows = window_lessons(lessons.filter(~is_late), settings.window, settings.window_share, workshop.seed)
    first = pl.concat([first, windows], how="diagonal_relaxed")
    tagger, key = _tagger(settings.encoder, first, workshop.titled("encoder"))
    if finishing and is_late.any():
        revised = first.sample(fraction=finishing.revised_share, seed=workshop.seed)
        late = pl.concat([lessons.filter(is_late), revised], how="vertical_relaxed")
        slower = replace(settings.encoder, rate=finishing.rate)
        tagger, _ = _tagger(slower, late, workshop.titled("finishing"), (tagger, key))
    return exported(tagger, workshop.normalized(first["text"]))


def drawn(rows: pl.DataFrame, settings: TaggerSettings, seed: int) -> pl.DataFrame:
    """Each corpus as many times as it has epochs. A part of an epoch is a sample, rated rows first."""
    parts = []
    for (corpus,), own in rows.partition_by("corpus", as_dict=True).items():
        epochs = settings.corpus_epochs.get(corpus or "", settings.epochs)
        order = np.random.default_rng([seed, zlib.crc32(str(corpus).encode())]).permutation(len(own))
        order = order[np.argsort(~own["is_rated"].to_numpy()[order], kind="stable")]
        parts.append(own[np.resize(order, math.ceil(epochs * len(own)))])
    return pl.concat(parts)


def with_english_teacher(rows: pl.DataFrame, name: str, workshop: Workshop) -> pl.DataFrame:
    """It reads English rows, and the English line that is parallel to another."""
    if len(workshop.labels) != 2:
        raise RecipeError("an English teacher knows only two labels; take it out of the recipe")
    english = pl.when(language="en").then("text").otherwise("english")
    rows = rows.with_columns(english=pl.when(IS_TEACHABLE & ~IS_WRITTEN).then(english))
    ask = partial(english_probabilities, name)
    parts = []
    for own in rows.partition_by("corpus"):
        title = f"{workshop.title}, English teacher on {own['corpus'][0]}"
        said = asked(workshop.store, title, [name, stamps(name)], own["english"], ask, 1 + len(CATEGORIES))
        parts.append(taught(own, *_english_labels(said)))
    return pl.concat(parts)


def _english_labels(said: Floats) -> tuple[Floats, Floats]:
    toxic, categories = said[:, :1], said[:, 1:].copy()
    # It finds toxic what merely names a group, so it is believed only if it also finds abuse.
    abuse = categories[:, [CATEGORIES.index(name) for name in ("insult", "profanity", "threat")]].max(axis=1)
    offence = np.where((toxic < _TOXIC_FROM) | (abuse[:, None] > _TOXIC_FROM), toxic, np.nan)
    categories[:, CATEGORIES.index("severe")] *= _SEVERE_SCALE
    return np.hstack([1 - offence, offence]), np.where(
        toxic >= _TOXIC_FROM, np.minimum(categories / toxic, 1), np.nan
    )


def fit_teacher(rows: pl.DataFrame, settings: TaggerSettings, workshop: Workshop) -> tuple[Tagger, str]:
    """It learns the labels alone, from the corpora that calibrate."""
    lessons = drawn(rows.filter("calibrates"), settings, workshop.seed)
    nothing = dict.fromkeys(CATEGORIES, pl.lit(None, pl.Float32))
    return _tagger(settings, lessons.with_columns(**nothing), workshop.titled("teacher"))


def with_teacher(
    lessons: pl.DataFrame, rows: pl.DataFrame, settings: TaggerSettings, workshop: Workshop
) -> pl.DataFrame:
    """It reads what the English teacher has not."""
    teacher, key = fit_teacher(rows, settings, workshop)

    def ask(texts: list[str]) -> Floats:
        return from_log_odds(teacher.logits(workshop.normalized(texts)))

    has_use = ((pl.col("target") < 0) | (pl.col("taught") > 0)) & pl.col("english").is_null()
    parts = []
    for own in lessons.partition_by("corpus"):
        texts = own.select(pl.when(has_use).then("text")).to_series()
        title = f"{workshop.title}, teacher on {own['corpus'][0] or 'your rows'}"
        parts.append(taught(own, asked(workshop.store, title, key, texts, ask, len(workshop.labels))))
    return pl.concat(parts)


def _tagger(
    settings: TaggerSettings,
    lessons: pl.DataFrame,
    workshop: Workshop,
    begun: tuple[Tagger, str] | None = None,
) -> tuple[Tagger, str]:
    """With the key that it is stored under. It goes on from the one that was `begun`, if any."""
    lessons = lessons.select("text", "weight", "shares", "spans", *CATEGORIES)
    start, *earlier = begun or (None,)
    key = key_of(settings, stamps(settings.model), lessons, workshop.language, workshop.seed, *earlier)
    fit = partial(fit_tagger, settings, lessons, workshop, begun=start)
    return Tagger.restored(
        settings, workshop.store.files(key, lambda checkpoint: fit(checkpoint).saved())
    ), key
