"""Tables in a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tactful.study.tables import TextTable
from tactful.terminal import printable


def print_tables(title: str, tables: Iterable[TextTable]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # Cut no cell short.
    console.print(Text(printable(title), style="bold"))
    for header, rows, names in tables:
        table = Table(box=None, pad_edge=False)
        for position, name in enumerate(header):
            table.add_column(
                Text(printable(name)), justify="left" if position < names else "right", overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.line()
        console.print(table)
