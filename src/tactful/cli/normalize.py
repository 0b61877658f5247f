from pathlib import Path
from typing import Annotated

import typer

from tactful.cli import options
from tactful.errors import InputError
from tactful.terminal import notify


def normalize(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A table or plain text; else standard input.")
    ] = "-",
    steps: Annotated[
        list[str] | None,
        typer.Option(metavar="STEP,...", help="Steps, in order; else the built-in models' normalize."),
    ] = None,
    recipe: Annotated[
        str | None, typer.Option("--recipe", "-r", metavar="NAME|FILE", help="Run this recipe's steps.")
    ] = None,
    list_steps: Annotated[bool, typer.Option("--list", help="List the steps.")] = False,
    output: options.Output = None,
    format: options.Format = None,
    language: options.Language = None,
    verbatim: options.Verbatim = False,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    no_header: options.NoHeader = False,
) -> None:
    """Write the same lines or rows with their text rewritten by preprocessing steps."""
    from tactful.batch.job import run_job, surveyed
    from tactful.batch.rewriting import Rewriting
    from tactful.cli.outputs import output_format
    from tactful.data.formats import expanded
    from tactful.data.read import Reading
    from tactful.data.write import WRITTEN_FORMATS, Writer
    from tactful.recipes import load_recipe
    from tactful.text.steps import NORMALIZE, STEPS, find_step

    if list_steps:
        for name, step in STEPS.items():
            print(f"{name:<{max(map(len, STEPS))}}  {step.description}")
        return
    if steps and recipe:
        raise InputError("give either --steps or --recipe")
    names = options.listed(steps) or [NORMALIZE]
    if recipe:
        names = list(dict.fromkeys(step for part in load_recipe(recipe).parts() for step in part.steps))
    for name in names:
        find_step(name)
    paths, output = expanded([file], notify), None if output == Path("-") else output
    kind = output_format(output, format, paths, (*WRITTEN_FORMATS, "txt"))
    with surveyed(paths, Reading(encoding, not no_header, text_column), output, kind) as (inputs, bar):
        kind = "txt" if kind is None and inputs.surveys[0].is_plain_text else inputs.kind
        rewriting = Rewriting(names, language, kind == "txt")
        tally = run_job(inputs, rewriting, output, Writer(kind, verbatim), bar, "Rewriting")
    for line in tally.skipped_lines("rewritten"):
        notify(line)
