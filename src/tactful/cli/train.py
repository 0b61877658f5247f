from pathlib import Path
from typing import Annotated

import typer

from tactful.cli import options
from tactful.errors import InputError
from tactful.terminal import notify, print_json


def train(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="Posts and their labels.")] = None,
    recipe: Annotated[
        str | None,
        typer.Option(
            "--recipe", "-r", metavar="NAME|FILE", help="A built-in recipe or a TOML file; else ngram."
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Adapt default, fast or a model folder to your labels."),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Train on the recipe's public corpora, which are in DIR."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model that is already there.")
    ] = False,
    encoder: options.Encoder = None,
    vectors: options.Vectors = None,
    unlabelled: options.Unlabelled = None,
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
    """Train a model on your own labels, and print how it does on held-out rows."""
    if bool(files) == (data is not None):
        raise InputError("give either files to train on, or --data for a recipe's public corpora")
    from tactful.cli.figures import print_tables
    from tactful.cli.inputs import read_labelled
    from tactful.learn.build import Build
    from tactful.learn.needs import Resources
    from tactful.recipes import load_recipe
    from tactful.study.tables import evaluation_tables

    resources = Resources(encoder, tuple(vectors or ()), tuple(unlabelled or ()), base)
    settings = resources.applied(load_recipe(recipe or ("adapted" if base else "ngram")))
    resources.check_used(settings)
    build = Build(settings, output, overwrite, language, seed, cache)
    if data is not None:
        manifest = build.from_corpora(data)
    else:
        columns = text_column, label_column, id_column
        tables = read_labelled(
            files or (), labels, encoding, no_header, *columns, rule=settings.confidences, seed=seed
        )
        manifest = build.from_files(tables, clean, notify)
    if json:
        print_json({"model": manifest.model_id, **manifest.metrics})
    elif manifest.metrics:
        print_tables(f"Held-out results of {manifest.model_id}", evaluation_tables(manifest.metrics))
    else:
        notify("the recipe holds no rows out; measure the model with `tactful evaluate` or `tactful compare`")
    notify(f"saved the model and its card in {output}; its clean label is {manifest.labels[0]!r}")
