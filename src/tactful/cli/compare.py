from typing import Annotated

import typer

from tactful.cli import options
from tactful.errors import InputError
from tactful.terminal import print_json


def compare(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Posts and their labels.")],
    recipe: Annotated[
        list[str],
        typer.Option("--recipe", "-r", metavar="NAME|FILE", help="A recipe's name or TOML file. Repeat it."),
    ],
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Compare raw text, each of a recipe's steps alone, and all.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, max=20, metavar="N", help="The number of folds.")] = 5,
    report: options.Report = None,
    encoder: options.Encoder = None,
    vectors: options.Vectors = None,
    unlabelled: options.Unlabelled = None,
    jobs: options.Jobs = 1,
    cache: options.Cache = None,
    clean: options.Clean = None,
    language: options.Language = None,
    labels: options.GoldFiles = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = "utf-8",
    no_header: options.NoHeader = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Cross-validate recipes on the same folds, or one recipe's steps."""
    from pathlib import Path

    from tactful.cli.figures import print_tables
    from tactful.cli.inputs import read_labelled
    from tactful.cli.outputs import optional_output
    from tactful.learn.needs import Resources
    from tactful.learn.store import default_cache
    from tactful.recipes import built_in_recipes, load_recipe
    from tactful.study.comparison import Comparison
    from tactful.study.tables import comparison_tables

    # `--recipe a b` leaves b among the files.
    further = [
        name
        for name in files[1:]
        if name.lower().endswith(".toml") or (name in built_in_recipes() and not Path(name).exists())
    ]
    files = [name for name in files if name not in further]
    resources = Resources(encoder, tuple(vectors or ()), tuple(unlabelled or ()))
    recipes = {name: resources.applied(load_recipe(name)) for name in (*recipe, *further)}
    resources.check_used(*recipes.values())
    rules = list(dict.fromkeys(each.confidences for each in recipes.values()))
    with optional_output(report, [*files, *(labels or ()), *recipes]) as stream:
        columns = text_column, label_column, id_column
        tables = read_labelled(files, labels, encoding, no_header, *columns, rule=rules[0], seed=seed)
        if len(rules) > 1 and any(table.is_inferred for table in tables.tables):
            raise InputError("these recipes label confidences by different rules; give them the same")
        figures = Comparison(recipes, cache or default_cache(), ablate, folds, language, seed, jobs).of(
            tables, clean
        )
        title = f"{figures['folds']}-fold cross-validation on {figures['rows']:,} rows"
        if stream:
            from tactful.study.reports import comparison_page

            stream.write(comparison_page(title, figures))
    if json:
        print_json(figures)
    else:
        print_tables(title, comparison_tables(figures))
