from pathlib import Path
from typing import Annotated, Any

import typer

from tactful.cli import options
from tactful.errors import InputError
from tactful.terminal import notify, print_json


def evaluate(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Posts, with their labels or --labels.")],
    labels: options.GoldFiles = None,
    model: options.Model = "default",
    allow: options.Allow = None,
    block: options.Block = None,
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
    report: options.Report = None,
    errors: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write a random sample of the errors, to categorise.")
    ] = None,
    sample_size: Annotated[int, typer.Option(min=1, metavar="N", help="The size of that sample.")] = 100,
    categorized: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Chart the categories filled into such a sample.")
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
    from tactful.cli.figures import print_tables
    from tactful.cli.inputs import read_labelled
    from tactful.cli.models import open_detector
    from tactful.cli.outputs import optional_output, output_format
    from tactful.data.write import write_frame
    from tactful.study.evaluation import Evaluation
    from tactful.study.mistakes import mistakes, read_categories, sample_to_categorize
    from tactful.study.tables import evaluation_tables

    if categorized and not report:
        raise InputError("--categorized is charted in the report; name that with --report")
    if errors and (errors.is_file() or (report and errors.resolve() == report.resolve())):
        raise InputError(f"{errors} is taken, and may hold categories that were filled in; name a new file")
    detector, inputs = open_detector(model, allow, block), [*files, *(labels or ()), categorized]
    title = detector.model if predictions is None else f"Column {predictions}"
    kind = output_format(errors, None, files)
    categories = read_categories(categorized, encoding) if categorized else {}
    with optional_output(report, inputs) as page, optional_output(errors, inputs) as sample:
        tables = read_labelled(
            files, labels, encoding, no_header, text_column, label_column, id_column, predictions
        )
        evaluation = Evaluation(
            tables,
            notify,
            clean,
            language,
            threshold,
            target_precision,
            target_false_alarms,
            seed,
            bool(page),
        )
        judged = (
            evaluation.of_model(detector)
            if predictions is None
            else evaluation.of_column(predictions, detector)
        )
        figures, wrong = judged.figures, mistakes(judged) if page or sample else None
        if sample and kind and wrong is not None:
            write_frame(
                sample_to_categorize(wrong, figures["confusion"]["labels"], sample_size, seed), sample, kind
            )
        if page and wrong is not None:
            from tactful.study.reports import evaluation_page

            page.write(evaluation_page(title, judged, wrong, categories))
    if figures.get("unsupported"):
        notify(f"rows in an unsupported language: {figures['unsupported']:,}; unflagged ones count as clean")
    if json:
        print_json(figures)
        return
    print_tables(title, evaluation_tables(figures))
    if "operating_point" in figures:
        print(f"\n{_describe(figures['operating_point'])}")


def _describe(point: dict[str, Any] | None) -> str:
    if point is None:
        return "No threshold reaches that target on these rows."
    return (
        f"--threshold {point['threshold']} gives precision {point['precision']:.1%}, "
        f"recall {point['recall']:.1%} and false alarms on {point['false_alarm_rate']:.1%} of clean posts."
    )
