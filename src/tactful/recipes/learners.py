"""The settings of each learner. docs/learners.md explains them."""

from typing import Annotated, Literal

from msgspec import Meta, field

from tactful.recipes.values import (
    Bits,
    Count,
    Dropout,
    Epochs,
    NotNegative,
    Positive,
    Probability,
    Settings,
    Share,
    Size,
    Width,
    Words,
)

Architecture = Literal["rnn", "lstm", "c-lstm", "bilstm-bigru", "bilstm-bigru-attention", "tcn", "cnn"]

#: Sources of word vectors other than a file. The second is followed by an encoder's name or folder.
TRAINED, DERIVED = "trained", "encoder:"


class Ngrams(Settings, frozen=True):
    unit: Literal["char", "word"]
    sizes: tuple[Size, Size]
    weighting: Literal["count", "tf-idf", "log-tf-idf"] = "tf-idf"
    strip_accents: bool = False
    most: Count | None = None
    fewest_posts: Count = 1

    def __post_init__(self) -> None:
        if self.sizes[0] > self.sizes[1]:
            raise ValueError("`sizes` must be the smallest size, then the largest")


class Vectors(Settings, frozen=True):
    published: str = ""
    sources: tuple[str, ...] = ()
    combine: Literal["join", "mean"] = "join"
    dimensions: Width = 100
    unlabelled: tuple[str, ...] = ()
    most_words: Count | None = None
    further_words: Annotated[int, Meta(ge=0, le=10_000_000)] = 0


class Cycle(Settings, frozen=True):
    top_rate: Positive
    half_batches: Count
    decay: Share = 1.0


class LearnerSettings(Settings, frozen=True, tag_field="kind"):
    pass


class NgramSettings(LearnerSettings, frozen=True, tag="ngram"):
    bits: Bits = 18
    epochs: Epochs = 3
    rate: Positive = 0.003
    whole_up_to: Words = 64
    window: Words = 2
    window_penalty: NotNegative = 3.3
    lexicon: Probability = 0.0


class FastTextSettings(LearnerSettings, frozen=True, tag="fasttext"):
    epochs: Epochs = 5
    rate: Positive = 0.1
    dimensions: Width = 100
    word_ngrams: Size = 1
    subwords: tuple[Size, Size] | None = None


class LinearSettings(LearnerSettings, frozen=True):
    ngrams: tuple[Ngrams, ...] = ()
    vectors: Vectors | None = None
    c: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (1.0,)
    balanced: bool = False

    def __post_init__(self) -> None:
        if not self.ngrams and self.vectors is None:
            raise ValueError("the learner needs `ngrams`, `vectors` or both")


class SvmSettings(LinearSettings, frozen=True, tag="svm"):
    pass


class LogisticSettings(LinearSettings, frozen=True, tag="logistic"):
    pass


class ForestSettings(LearnerSettings, frozen=True, tag="forest"):
    ngrams: Annotated[tuple[Ngrams, ...], Meta(min_length=1)]
    trees: Width = 100


class BaggingSettings(ForestSettings, frozen=True, tag="bagging"):
    trees: Width = 10


class NetSettings(LearnerSettings, frozen=True, tag="net"):
    architecture: Architecture
    ngrams: tuple[Ngrams, ...] = ()
    vectors: Vectors | None = None
    units: Width = 100
    dropout: Dropout = 0.1
    max_words: Width = 200
    epochs: Epochs = 10
    patience: Epochs | None = None
    batch: Count = 64
    rate: Positive = 0.001
    cycle: Cycle | None = None
    focal_gamma: NotNegative = 0.0

    def __post_init__(self) -> None:
        if bool(self.ngrams) == (self.vectors is not None):
            raise ValueError("a net needs either `ngrams` or `vectors`")
        if self.ngrams and self.architecture not in ("rnn", "lstm"):
            raise ValueError("only `rnn` and `lstm` read `ngrams`")
        if any(ngrams.most is None for ngrams in self.ngrams):
            raise ValueError("a net's `ngrams` need `most`")


class EncoderSettings(LearnerSettings, frozen=True, tag="encoder"):
    model: Annotated[str, Meta(min_length=1)]
    max_tokens: Annotated[int, Meta(ge=16, le=8192)] = 128
    epochs: Epochs = 2
    batch: Count = 16
    rate: Positive = 2e-5
    schedule: Literal["linear", "constant"] = "linear"
    warmup: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    freeze_embeddings: bool = True
    frozen_layers: Annotated[int, Meta(ge=0)] = 0
    int8: bool = False


class TaggerSettings(Settings, frozen=True):
    model: Annotated[str, Meta(min_length=1)]
    vocabulary: Count = 64_000
    max_tokens: Annotated[int, Meta(ge=16, le=510)] = 96
    epochs: Positive = 3.0
    corpus_epochs: dict[str, NotNegative] = field(default_factory=dict)
    batch: Count = 32
    rate: Positive = 1e-4
    dropped_layers: tuple[Annotated[int, Meta(ge=1)], ...] = ()
    inner_width: Width | None = None
    frozen_layers: Annotated[int, Meta(ge=0)] = 0
    int8: bool = False


class Finishing(Settings, frozen=True):
    """A short second round for an encoder: on further corpora, and on a sample of the first round's rows."""

    corpora: tuple[str, ...]
    revised_share: Share = 0.06
    rate: Positive = 3e-5


class CascadeSettings(LearnerSettings, frozen=True, tag="cascade"):
    encoder: TaggerSettings
    teacher: TaggerSettings | None = None
    english_teacher: str | None = None
    finishing: Finishing | None = None
    ngram: NgramSettings = NgramSettings()
    variant_share: Probability = 0.12
    overruled_share: Probability = 0.02
    window: Words = 7
    window_overlap: Words = 4
    window_share: Probability = 0.0
    doubling_penalty: NotNegative = 1.0
    penalised_words: tuple[Words, Words] = (21, 420)
    category_share: Probability = 0.5
    marked_from: Annotated[float, Meta(ge=-100, le=100)] = 0.5
    mark_bonus: NotNegative = 1.0
    threat_bonus: NotNegative = 0.0


class AdaptedSettings(LearnerSettings, frozen=True, tag="adapted"):
    base: Annotated[str, Meta(min_length=1)] = "default"
    ngram: NgramSettings = NgramSettings()
