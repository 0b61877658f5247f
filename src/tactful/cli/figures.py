"""Metrics as tables for a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tactful.metrics import percent, percent_with_interval
from tactful.terminal import printable

_MEASURES = ("precision", "recall", "f1")


def print_figures(title: str, figures: dict[str, Any]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # Cut no cell short.

    def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(box=None, pad_edge=False)
        for position, name in enumerate(header):
            table.add_column(Text(printable(name)), justify="right" if position else "left", overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.line()
        console.print(table)

    console.print(Text(printable(title), style="bold"))
    show(
        ("Language", "Rows", "Accuracy", "Macro precision", "Macro recall", "Macro F1 (95% interval)"),
        (
            [
                language,
                f"{part['rows']:,}",
                *(percent(part[name]) for name in ("accuracy", "macro_precision", "macro_recall")),
                percent_with_interval(part, "macro_f1"),
            ]
            for language, part in [("all", figures), *figures["languages"].items()]
        ),
    )
    show(
        ("Class", "Rows", "Precision", "Recall", "F1"),
        (
            [label, f"{part['rows']:,}", *(percent(part[name]) for name in _MEASURES)]
            for label, part in figures["classes"].items()
        ),
    )
    labels, matrix = figures["confusion"]["labels"], figures["confusion"]["matrix"]
    show(
        ("True \\ predicted", *labels),
        ([label, *(f"{count:,}" for count in row)] for label, row in zip(labels, matrix, strict=True)),
    )
