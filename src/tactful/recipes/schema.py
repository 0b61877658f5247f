"""What a recipe may say. docs/recipes.md explains each setting."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from tactful.recipes.learners import (
    AdaptedSettings,
    BaggingSettings,
    CascadeSettings,
    EncoderSettings,
    FastTextSettings,
    ForestSettings,
    LearnerSettings,
    LogisticSettings,
    NetSettings,
    NgramSettings,
    SvmSettings,
)
from tactful.recipes.values import Bits, Count, Epochs, Folds, Positive, Probability, Settings, Share


class CorpusUse(Settings, frozen=True):
    name: str
    weight: Positive = 1.0
    calibrates: bool = False
    #: A teacher's share in the label of a row that has one.
    taught: Probability = 0.0
    #: The same for the ratings that come with tactful. At 0 they are not used.
    rated: Probability = 0.0
    #: Factors of its weight: as n-grams learn labels, and as they learn categories.
    ngram_weight: Positive = 1.0
    category_weight: Positive = 1.0


class VariantUse(Settings, frozen=True):
    kind: Literal["latin-script", "no-accents", "starred", "buried", "group-named"]
    share: Share
    weight: Positive = 1.0
    corpus: str | None = None
    language: str | None = None


class IdentifierSettings(Settings, frozen=True):
    corpora: tuple[str, ...]
    families: tuple[tuple[str, ...], tuple[str, ...]]
    bits: Bits = 16
    epochs: Epochs = 3
    rate: Positive = 0.05
    other_bias: Annotated[float, Meta(ge=-100, le=100)] = 0.0


class ConfidenceRule(Settings, frozen=True):
    """How a mean confidence and its deviation, as in SOLID, become a label."""

    offensive_from: Probability = 0.4
    clean_up_to: Probability | None = None
    max_std: Probability = 0.15
    balanced_sample: Annotated[int, Meta(ge=2)] | None = None

    def __post_init__(self) -> None:
        if self.clean_up_to is not None and self.clean_up_to >= self.offensive_from:
            raise ValueError("`clean_up_to` must be under `offensive_from`")


class Combiner(LearnerSettings, frozen=True):
    members: Annotated[tuple[Recipe, ...], Meta(min_length=2, max_length=32)]


class ValenceSettings(Combiner, frozen=True, tag="valence"):
    members: Annotated[tuple[Recipe, ...], Meta(min_length=1, max_length=1)]
    words: Count = 160


class VoteSettings(Combiner, frozen=True, tag="vote"):
    pass


class WeightedMeanSettings(Combiner, frozen=True, tag="weighted-mean"):
    folds: Folds = 5


_STACKED = AdaptedSettings, CascadeSettings


class Recipe(Settings, frozen=True):
    description: str = ""
    version: Annotated[str, Meta(pattern=r"^[\w.]{1,32}$")] = "1"
    steps: tuple[str, ...] = ("normalize",)
    folds: Annotated[int, Meta(ge=0, le=20)] = 5
    threshold: Probability | None = None
    #: Whether fitted thresholds give up what F1 is within noise, for fewer false alarms.
    cautious: bool = False
    learner: (
        NgramSettings
        | FastTextSettings
        | SvmSettings
        | LogisticSettings
        | ForestSettings
        | BaggingSettings
        | NetSettings
        | EncoderSettings
        | CascadeSettings
        | AdaptedSettings
        | ValenceSettings
        | VoteSettings
        | WeightedMeanSettings
    ) = NgramSettings()
    learns_from: Literal["all", "labels", "confidences"] = "all"
    confidences: ConfidenceRule = ConfidenceRule()
    variants: tuple[VariantUse, ...] = ()
    corpora: tuple[CorpusUse, ...] = ()
    identifier: IdentifierSettings | None = None
    #: A finished model that labels the corpora for an n-gram learner.
    teacher: str | None = None
    #: A corpus with Perspective's scores, to fit their scale on.
    perspective_corpus: str | None = None
    #: Whether its card gives its results on the test sets and probes.
    audited: bool = False

    def __post_init__(self) -> None:
        if self.folds == 1 or (self.folds == 0 and self.threshold is None):
            raise ValueError("`folds` must be at least 2, or 0 with a fixed `threshold`")
        if self.teacher and not isinstance(self.learner, NgramSettings):
            raise ValueError("only the `ngram` learner takes a `teacher` here")
        if self.is_rated and not isinstance(self.learner, NgramSettings | CascadeSettings):
            raise ValueError("only the `ngram` and `cascade` learners take a corpus that is `rated`")
        if isinstance(self.learner, _STACKED) and self.threshold is not None:
            raise ValueError("this learner needs held-out rows, so `threshold` cannot be fixed")
        if any(isinstance(part.learner, _STACKED) or part.teacher for part in [*self.parts()][1:]):
            raise ValueError("a member cannot be a cascade or an adapted model, or have a `teacher`")

    @property
    def is_rated(self) -> bool:
        return any(use.rated for use in self.corpora)

    @property
    def reads_normalized(self) -> bool:
        """Whether its learner normalises text itself, as it reads."""
        return isinstance(self.learner, (NgramSettings, *_STACKED))

    def parts(self) -> Iterator[Recipe]:
        """This recipe, its members and theirs."""
        yield self
        for member in self.learner.members if isinstance(self.learner, Combiner) else ():
            yield from member.parts()

    def changed(self, change: Callable[[Recipe], Recipe]) -> Recipe:
        """A copy with a change made to each of its parts."""
        if not isinstance(self.learner, Combiner):
            return change(self)
        members = tuple(member.changed(change) for member in self.learner.members)
        return change(replace(self, learner=replace(self.learner, members=members)))
