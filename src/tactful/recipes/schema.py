"""What a recipe may say. docs/recipes.md explains each setting."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(gt=0, le=1000)]
NotNegative = Annotated[float, Meta(ge=0, le=1000)]
Share = Annotated[float, Meta(gt=0, le=1)]
Epochs = Annotated[int, Meta(ge=1, le=1000)]
Words = Annotated[int, Meta(ge=1, le=1_000_000)]
Bits = Annotated[int, Meta(ge=4, le=20)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class NgramSettings(Settings, frozen=True, tag_field="kind", tag="ngram"):
    bits: Bits = 18
    epochs: Epochs = 3
    rate: Positive = 0.003
    whole_up_to: Words = 64
    window: Words = 2
    window_penalty: NotNegative = 3.3


class CorpusUse(Settings, frozen=True):
    name: str
    weight: Positive = 1.0
    calibrates: bool = False


class VariantUse(Settings, frozen=True):
    kind: Literal["latin-script", "no-accents", "starred", "buried"]
    share: Share
    weight: Positive = 1.0
    corpus: str | None = None


class IdentifierSettings(Settings, frozen=True):
    corpora: tuple[str, ...]
    families: tuple[tuple[str, ...], tuple[str, ...]]
    bits: Bits = 16
    epochs: Epochs = 3
    rate: Positive = 0.05
    other_bias: Annotated[float, Meta(ge=-100, le=100)] = 0.0


class Recipe(Settings, frozen=True):
    description: str = ""
    version: Annotated[str, Meta(pattern=r"^[\w.]{1,32}$")] = "1"
    steps: tuple[str, ...] = ("normalize",)
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    learner: NgramSettings = NgramSettings()
    variants: tuple[VariantUse, ...] = ()
    corpora: tuple[CorpusUse, ...] = ()
    identifier: IdentifierSettings | None = None
