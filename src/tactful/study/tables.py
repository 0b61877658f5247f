"""Results as tables of text, which a terminal and a page both show."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tactful.metrics import percent, percent_with_interval

_NAMES = {
    "macro_precision": "Precision",
    "macro_recall": "Recall",
    "macro_f1": "Macro-F1",
}


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: How many columns, from the first, hold names and not numbers.
    names: int = 1


def evaluation_tables(figures: dict[str, Any]) -> Iterator[TextTable]:
    yield TextTable(
        ("Language", "Rows", "Accuracy", "Macro precision", "Macro recall", "Macro F1 (95% interval)"),
        [
            [
                language,
                f"{part['rows']:,}",
                *(percent(part[name]) for name in ("accuracy", "macro_precision", "macro_recall")),
                percent_with_interval(part, "macro_f1"),
            ]
            for language, part in [("all", figures), *figures["languages"].items()]
        ],
    )
    yield TextTable(
        ("Class", "Rows", "Precision", "Recall", "F1"),
        [
            [label, f"{part['rows']:,}", *(percent(part[name]) for name in ("precision", "recall", "f1"))]
            for label, part in figures["classes"].items()
        ],
    )
    labels, matrix = figures["confusion"]["labels"], figures["confusion"]["matrix"]
    yield TextTable(
        ("True \\ predicted", *labels),
        [[label, *(f"{count:,}" for count in row)] for label, row in zip(labels, matrix, strict=True)],
    )


def comparison_tables(figures: dict[str, Any]) -> Iterator[TextTable]:
    keys = ("recipe", "steps") if "spreads" in figures else ("recipe",)
    measures = ("accuracy", "macro_precision", "macro_recall")
    yield TextTable(
        (*map(_heading, (*keys, *measures)), "Macro-F1 (95% interval)", "Against the best", "p"),
        [
            [
                *(result[key] for key in keys),
                *(percent(result[name]) for name in measures),
                percent_with_interval(result, "macro_f1"),
                *_against_best(result["against_best"]),
            ]
            for result in figures["results"]
        ],
        len(keys),
    )
    if spreads := figures.get("spreads"):
        yield TextTable(
            ("Recipe", *map(_heading, next(iter(spreads.values())))),
            [[name, *map(percent, spread.values())] for name, spread in spreads.items()],
        )


def _against_best(test: dict[str, Any] | None) -> tuple[str, str]:
    if test is None:
        return "best", ""
    return percent_with_interval(test, "difference"), "<0.001" if test[
        "p_value"
    ] < 0.001 else f"{test['p_value']:.3f}"


def paper_tables(table: dict[str, Any]) -> Iterator[TextTable]:
    """Each cell is ours, and the paper's in brackets."""
    cells, measures = table["rows"], table["measures"]
    tasks = list(dict.fromkeys(cell["task"] for cell in cells))
    by_row: dict[str, list[dict[str, Any]]] = {}
    for cell in cells:
        by_row.setdefault(cell["title"], []).append(cell)
    columns = [(task, measure) for task in tasks for measure in measures]

    def pair(row: list[dict[str, Any]], task: str, measure: str) -> str:
        own = [cell for cell in row if cell["task"] == task]
        return "".join(
            f"{percent(cell['ours'][measure])} ({100 * cell['paper'][measure]:.4g})" for cell in own
        )

    yield TextTable(
        (
            "System",
            "Stand-ins",
            *(task if len(measures) == 1 else _heading(measure) for task, measure in columns),
        ),
        [
            [
                title,
                ", ".join(dict.fromkeys(note for cell in row for note in cell["stand_ins"])),
                *(pair(row, *column) for column in columns),
            ]
            for title, row in by_row.items()
        ],
        2,
    )
    if versions := list(max((cell["macro_f1_by_steps"] for cell in cells), key=len)):
        yield TextTable(
            ("System", *versions),
            [
                [cell["title"], *(_percent_if_any(cell["macro_f1_by_steps"].get(name)) for name in versions)]
                for cell in cells
            ],
        )


def _percent_if_any(share: float | None) -> str:
    return "" if share is None else percent(share)


def _heading(name: str) -> str:
    return _NAMES.get(name, name.capitalize())
