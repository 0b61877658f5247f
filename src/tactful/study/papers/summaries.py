"""A row of results, and the tables that only summarise other tables."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from tactful.study.ablation import spread
from tactful.study.papers import Paper, Row, Table


class Cell(Struct):
    """Figures are from 0 to 1."""

    title: str
    recipe: str
    task: str
    ours: dict[str, float]
    paper: dict[str, float]
    stand_ins: list[str]
    macro_f1_by_steps: dict[str, float]

    @classmethod
    def of(
        cls,
        table: Table,
        row: Row,
        task: str,
        paper: Sequence[float],
        ours: Mapping[str, float],
        stand_ins: Sequence[str],
        by_steps: Mapping[str, float] | None = None,
    ) -> Self:
        printed = {name: round(figure / 100, 6) for name, figure in zip(table.measures, paper, strict=True)}
        shown = {name: ours[name] for name in table.measures}
        return cls(
            row.title, row.recipe, task, shown, printed, list(dict.fromkeys(stand_ins)), dict(by_steps or {})
        )


def summary_cells(table: Table, paper: Paper, by_table: Mapping[int, list[Cell]]) -> list[Cell]:
    cells = [
        cell for other in paper.tables if other.protocol == "ablation" for cell in by_table[other.number]
    ]
    # A classifier that ran on only some versions of the text would tilt the comparison of versions.
    whole = [cell for cell in cells if len(cell.macro_f1_by_steps) == len(table.rows)]
    summaries = []
    for number, row in enumerate(table.rows):
        if table.protocol == "by-recipe":
            own = [cell for cell in cells if cell.recipe == row.recipe]
            ours = {name: float(np.mean([cell.ours[name] for cell in own])) for name in table.measures}
        else:
            own = whole
            ours = spread([list(cell.macro_f1_by_steps.values())[number] for cell in own])
        notes = [note for cell in own for note in cell.stand_ins]
        notes += ["no transformers"] * (own is whole and len(whole) < len(cells))
        summaries.append(Cell.of(table, row, "all", row.paper["all"], ours, notes))
    return summaries
