from typing import Annotated, Any

import typer

from tactful.cli import options
from tactful.terminal import notify, print_json


def evaluate(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Posts, with their labels or --labels.")],
    labels: options.GoldFiles = None,
    model: options.Model = "default",
    predictions: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Judge this column's labels or probabilities, not a model."),
    ] = None,
    target_precision: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="Find the threshold for this precision."),
    ] = None,
    target_false_alarms: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="SHARE", help="Find the threshold that flags this share of clean posts."
        ),
    ] = None,
    clean: options.Clean = None,
    language: options.Language = None,
    threshold: options.Threshold = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    id_column: options.IdColumn = None,
    encoding: options.Encoding = "utf-8",
    no_header: options.NoHeader = False,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure a model, or another system's predictions, against labels."""
    from tactful.cli.figures import print_figures
    from tactful.cli.inputs import read_labelled
    from tactful.detector import load
    from tactful.study.evaluation import Evaluation

    detector = load(model)
    tables = read_labelled(
        files, labels, encoding, no_header, text_column, label_column, id_column, predictions
    )
    evaluation = Evaluation(
        tables, notify, clean, language, threshold, target_precision, target_false_alarms, seed
    )
    figures = (
        evaluation.of_model(detector) if predictions is None else evaluation.of_column(predictions, detector)
    )
    if figures.get("unsupported"):
        notify(f"unsupported language in {figures['unsupported']:,} rows; unflagged ones count as clean")
    if json:
        print_json(figures)
        return
    print_figures(detector.model if predictions is None else f"Column {predictions}", figures)
    if "operating_point" in figures:
        print(f"\n{_describe(figures['operating_point'])}")


def _describe(point: dict[str, Any] | None) -> str:
    if point is None:
        return "No threshold reaches that target on these rows."
    return (
        f"--threshold {point['threshold']} gives precision {point['precision']:.1%}, "
        f"recall {point['recall']:.1%} and false alarms on {point['false_alarm_rate']:.1%} of clean posts."
    )
