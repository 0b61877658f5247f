"""The kinds of value that a recipe holds, with their ranges."""

from typing import Annotated

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(gt=0, le=1000)]
NotNegative = Annotated[float, Meta(ge=0, le=1000)]
Share = Annotated[float, Meta(gt=0, le=1)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Dropout = Annotated[float, Meta(ge=0, le=0.95)]
Epochs = Annotated[int, Meta(ge=1, le=1000)]
Words = Annotated[int, Meta(ge=1, le=1_000_000)]
Count = Annotated[int, Meta(ge=1, le=100_000_000)]
Width = Annotated[int, Meta(ge=1, le=4096)]
Size = Annotated[int, Meta(ge=1, le=12)]
Bits = Annotated[int, Meta(ge=4, le=20)]
Folds = Annotated[int, Meta(ge=2, le=20)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass
