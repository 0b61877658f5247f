import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tactful.cli import options
from tactful.errors import InputError
from tactful.extras import require_extra
from tactful.terminal import notify

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[^/\\]+:\d+")


class ScoreCommand(TyperCommand):
    """Typer has no option whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following = [*args[1:], ""]
        given = [
            "--ray=local" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(after) else argument
            for argument, after in zip(args, following, strict=False)
        ]
        return super().parse_args(ctx, given)


def score(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Files, folders or patterns; - is standard input.")
    ],
    output: options.Output = None,
    format: options.Format = None,
    model: options.Model = "default",
    allow: options.Allow = None,
    block: options.Block = None,
    language: options.Language = None,
    threshold: options.Threshold = None,
    spans: Annotated[bool, typer.Option("--spans", help="Add the offsets of the offending words.")] = False,
    categories: Annotated[
        bool,
        typer.Option(
            "--categories", help="Add the probabilities of hate, insult, profanity, threat and severe."
        ),
    ] = False,
    verbatim: options.Verbatim = False,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    no_header: options.NoHeader = False,
    threads: options.Threads = None,
    ray: Annotated[
        str | None,
        typer.Option(
            metavar="[ADDRESS]", help="Score on a Ray cluster, or else a local one, into the folder -o."
        ),
    ] = None,
) -> None:
    """Write the same rows with result columns added."""
    from tactful.batch.job import run_job, surveyed
    from tactful.batch.scoring import Scoring
    from tactful.cli.models import open_detector
    from tactful.cli.outputs import output_format
    from tactful.data.formats import expanded, format_of, without_empty
    from tactful.data.read import Reading
    from tactful.data.write import Writer

    paths, output = expanded(files, notify), None if output == Path("-") else output
    if ray:
        if output is None:
            raise InputError("--ray writes a folder; name it with -o")
        format = format or format_of(output) or "parquet"
    kind = output_format(output, format, paths)
    paths, reading = without_empty(paths), Reading(encoding, not no_header, text_column, keeps_objects=True)
    scoring = Scoring(
        open_detector(model, allow, block, threads or (1 if ray else None)),
        language,
        threshold,
        spans,
        categories,
    )
    if ray and output and kind:
        require_extra("ray", "--ray")
        from tactful.batch.cluster import run_on_ray

        tally = run_on_ray(paths, reading, scoring, output, Writer(kind, verbatim), ray)
    else:
        with surveyed(paths, reading, output, kind) as (inputs, bar):
            tally = run_job(inputs, scoring, output, Writer(inputs.kind, verbatim), bar, "Scoring")
    for line in tally.summary():
        notify(line)
