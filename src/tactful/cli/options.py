"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Model = Annotated[str, Option("--model", "-m", metavar="NAME|DIR", help="default, fast or a model folder.")]
Allow = Annotated[
    Path | None, Option(metavar="FILE", help="Words and phrases, one a line, that the model is not to see.")
]
Block = Annotated[
    Path | None, Option(metavar="FILE", help="Words and phrases, one a line, that flag a post.")
]
Language = Annotated[
    str | None,
    Option("--language", "-l", metavar="CODE", help="ar, da, en, el or tr; else identified per post."),
]
Threshold = Annotated[
    float | None,
    Option(min=0, max=1, metavar="SCORE", help="Flag from this score on, instead of the model's own."),
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Score on this many threads, not one per core.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="By name or position; else found by its usual names.")
]
LabelColumn = TextColumn
IdColumn = Annotated[str | None, Option(metavar="NAME", help="The column that matches rows with --labels.")]
GoldFiles = Annotated[
    list[str] | None,
    Option("--labels", metavar="FILE", help="Labels in a file of their own, matched by id or line."),
]
Clean = Annotated[
    str | None, Option(metavar="LABEL", help="The label of harmless posts, if its name is unusual.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The input's encoding, such as cp1252 or utf-16.")]
NoHeader = Annotated[bool, Option("--no-header", help="The input's first line is a row.")]

Output = Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="Its suffix picks the format.")]
Format = Annotated[str | None, Option(metavar="NAME", help="csv, tsv, jsonl, parquet or xlsx.")]
Verbatim = Annotated[
    bool, Option("--verbatim", help="Put no apostrophe before cells that look like formulas.")
]
Report = Annotated[Path | None, Option(metavar="OUT.html", help="Write a page with the tables and charts.")]

Encoder = Annotated[
    str | None, Option(metavar="NAME|DIR", help="Fine-tune this Hugging Face encoder, not the recipe's.")
]
Vectors = Annotated[
    list[str] | None,
    Option(
        metavar="SOURCE", help="A file of word vectors, trained, or encoder:NAME. Repeat it to combine sets."
    ),
]
Unlabelled = Annotated[list[str] | None, Option(metavar="FILE", help="Train word vectors on this text.")]
Jobs = Annotated[int, Option(min=1, max=256, metavar="N", help="Train this many models at a time.")]
Cache = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        envvar="TACTFUL_CACHE",
        help="For finished folds and checkpoints; else ~/.cache/tactful.",
    ),
]


def listed(values: list[str] | None) -> list[str]:
    """The names in an option that is repeated, or holds several between commas or spaces."""
    return " ".join(values or ()).replace(",", " ").split()
