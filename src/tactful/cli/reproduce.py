from pathlib import Path
from typing import Annotated

import typer

from tactful.cli import options
from tactful.terminal import print_json


def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="alt, tac or husain.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The folder of public corpora.")],
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Run only these tables (by number), tasks and recipes."),
    ] = None,
    full: Annotated[
        bool,
        typer.Option("--full", help="Fine-tune encoders on each step alone too, not just on none and all."),
    ] = False,
    report: options.Report = None,
    encoder: options.Encoder = None,
    vectors: options.Vectors = None,
    jobs: options.Jobs = 1,
    cache: options.Cache = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Rerun a paper's experiments, and print each figure beside the paper's."""
    import msgspec

    from tactful.cli.figures import print_tables
    from tactful.cli.outputs import optional_output
    from tactful.learn.needs import Resources
    from tactful.learn.store import default_cache
    from tactful.study.papers.reproduction import Reproduction
    from tactful.study.tables import paper_tables

    resources = Resources(encoder, tuple(vectors or ()))
    reproduction = Reproduction(
        paper, data, cache or default_cache(), options.listed(only), full, resources, seed, jobs
    )
    with optional_output(report, ()) as stream:
        figures = msgspec.to_builtins(reproduction.tables())
        if stream:
            from tactful.study.reports import reproduction_page

            stream.write(reproduction_page(figures))
    if json:
        print_json(figures)
        return
    print(f"{figures['paper']}. Each cell has tactful's figure, and the paper's in brackets.")
    for table in figures["tables"]:
        print()
        print_tables(f"Table {table['number']}. {table['title']}", paper_tables(table))
