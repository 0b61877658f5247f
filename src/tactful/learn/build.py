"""Training a model and saving it as a folder, from a user's files or from the public corpora."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl
from msgspec.structs import replace

from tactful import terminal
from tactful.data.corpora import TrainingCorpora
from tactful.data.labelled import LabelledTables, Notify
from tactful.detector import Detector, load
from tactful.errors import RecipeError
from tactful.languages import LANGUAGES
from tactful.learn.audit import audit
from tactful.learn.card import model_card
from tactful.learn.examples import Examples, corpus_source, from_corpora, from_files, lexicon_sources
from tactful.learn.identifier import fit_identifier
from tactful.learn.needs import check_needs, note_missing_vectors, with_paths
from tactful.learn.perspective import with_perspective_scales
from tactful.learn.store import Store, default_cache, key_of
from tactful.learn.training import manifest_steps, train
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import AdaptedSettings, CascadeSettings
from tactful.recipes.schema import Combiner, Recipe
from tactful.scorers.folder import Manifest, Source, check_destination, write_folder
from tactful.scorers.language import Identifier
from tactful.scorers.ngram import NgramScorer
from tactful.text.steps import rewrite_texts
from tactful.version import __version__

_IDENTIFICATION = "language identification"
# A model supports the languages that have this share of its rows, or this many.
_SUPPORTED_SHARE, _SUPPORTED_ROWS = 0.03, 1000


@dataclass(frozen=True)
class Build:
    recipe: Recipe
    folder: Path
    overwrite: bool = False
    language: str | None = None
    seed: int = 0
    cache: Path | None = None

    def __post_init__(self) -> None:
        # What would fail after training fails before it.
        check_destination(self.folder, self.overwrite)
        check_needs(self.recipe)

    def from_files(self, files: LabelledTables, clean: str | None, notify: Notify) -> Manifest:
        if self.recipe.corpora:
            notify("the recipe's corpora are read only with --data; training on your rows alone")
        fast = load("fast")
        return self._finish(
            from_files(files, clean, self.language, fast.scorer, notify), *identifier_of(fast)
        )

    def from_corpora(self, data: Path) -> Manifest:
        if not any(use.calibrates for use in self.recipe.corpora):
            raise RecipeError("--data needs a recipe with a corpus that calibrates, such as fast")
        corpora = TrainingCorpora(data)
        examples = from_corpora(corpora, self.recipe.corpora, _has_teacher(self.recipe))
        settings = self.recipe.identifier
        if settings is None:
            return self._finish(examples, *identifier_of(load("fast")), data)
        frames = {name: corpora.load(name) for name in settings.corpora}
        sources = [corpus_source(name, len(frame), _IDENTIFICATION) for name, frame in frames.items()]
        return self._finish(
            examples, fit_identifier(pl.concat(frames.values()), settings, self.seed), sources, data
        )

    def _finish(
        self,
        examples: Examples,
        identifier: Identifier,
        identifier_sources: list[Source],
        data: Path | None = None,
    ) -> Manifest:
        note_missing_vectors(self.recipe)
        counts = dict(self._read_rows(examples.frame)["language"].value_counts().iter_rows())
        store = Store(
            self.cache or default_cache(), f"train-{key_of(str(self.folder.resolve()))}", keeps_results=False
        )
        workshop = Workshop(store, identifier, examples.labels, self.language, self.seed)
        trained = train(examples.frame, self.recipe, workshop)
        enough = min(_SUPPORTED_SHARE * len(examples.frame), _SUPPORTED_ROWS)
        languages = {language for language, count in counts.items() if count >= enough}
        sources = examples.sources + lexicon_sources(self.recipe, examples.labels) + identifier_sources
        if isinstance(self.recipe.learner, AdaptedSettings):
            base = load(self.recipe.learner.base).manifest
            languages |= set(base.languages)
            inherited = [replace(source, use=f"the base model, {base.model_id}") for source in base.sources]
            sources = list(dict.fromkeys(examples.sources + inherited))
        manifest = Manifest(
            name=re.sub(r"[^\w.-]+", "-", self.folder.resolve().name).strip("-") or "model",
            version=self.recipe.version,
            tactful_version=__version__,
            labels=examples.labels,
            reports_label=examples.reports_label,
            languages=[language for language in LANGUAGES if language in languages],
            thresholds=trained.thresholds,
            steps=manifest_steps(self.recipe),
            recipe=msgspec.to_builtins(with_paths(self.recipe, _without_folders)),
            seed=self.seed,
            sources=sources,
            metrics=trained.metrics,
        )
        if data and self.recipe.perspective_corpus:
            manifest = with_perspective_scales(
                Detector(trained.scorer, manifest), data, self.recipe.perspective_corpus
            )
        if data and self.recipe.audited:
            manifest = replace(manifest, audit=audit(Detector(trained.scorer, manifest), data))
        manifest = write_folder(self.folder, trained.scorer, manifest, model_card, self.overwrite)
        store.finish()
        return manifest

    def _read_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A language that the steps erase is not one that the model supports."""
        if self.recipe.reads_normalized:
            return rows
        read = rows.filter(_keep_text(self.recipe, rows["text"].to_list(), self.language))
        if len(read) < len(rows):
            terminal.notify(
                f"the recipe's steps leave no text of {len(rows) - len(read):,} of {len(rows):,} rows"
            )
        return read


def _has_teacher(recipe: Recipe) -> bool:
    own = recipe.learner
    of_cascade = isinstance(own, CascadeSettings) and (own.teacher or own.english_teacher)
    return bool(recipe.teacher or of_cascade or recipe.is_rated)


def _keep_text(recipe: Recipe, texts: list[str], language: str | None) -> list[bool]:
    """Whether any of each text reaches a learner."""
    texts = rewrite_texts(recipe.steps, texts, language)
    if not isinstance(recipe.learner, Combiner):
        return [bool(text.strip()) for text in texts]
    by_member = (_keep_text(member, texts, language) for member in recipe.learner.members)
    return [any(kept) for kept in zip(*by_member, strict=True)]


def _without_folders(name: str) -> str:
    """A model folder names no path outside itself."""
    return Path(name).resolve().name if Path(name).exists() else name


def identifier_of(fast: Detector) -> tuple[Identifier, list[Source]]:
    assert isinstance(fast.scorer, NgramScorer)
    return fast.scorer.identifier, [
        source for source in fast.manifest.sources if source.use == _IDENTIFICATION
    ]
