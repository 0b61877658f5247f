"""Options that several commands share."""

from typing import Annotated

from typer import Option

Model = Annotated[str, Option("--model", "-m", metavar="NAME|DIR", help="default, fast or a model folder.")]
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
