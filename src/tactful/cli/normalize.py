from pathlib import Path
from typing import Annotated

import typer

from tactful.cli import options
from tactful.errors import InputError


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
    from tactful.batch.files import output_format
    from tactful.batch.rewriting import write_rewritten
    from tactful.cli.inputs import read_tables
    from tactful.data.write import open_output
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
    output = None if output == Path("-") else output
    kind = output_format(output, format, [file], allows_text=True)
    with open_output(output) as stream:
        [table] = read_tables([file], encoding, no_header, text_column)
        write_rewritten(table, text_column, names, language, stream, kind, verbatim)
