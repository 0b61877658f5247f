"""Rerunning a paper's tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from tactful.data.corpora import catalogue
from tactful.detector import load
from tactful.errors import InputError
from tactful.learn.build import identifier_of
from tactful.learn.examples import Examples
from tactful.learn.folds import assign_folds
from tactful.learn.needs import Resources, vectors_of
from tactful.learn.store import Store
from tactful.learn.workshop import Workshop
from tactful.metrics import Indices, summarise
from tactful.recipes import load_recipe
from tactful.recipes.learners import EncoderSettings
from tactful.recipes.schema import Recipe
from tactful.study.ablation import ALL, RAW, ablations, spread
from tactful.study.papers import Row, Table, Task, load_paper
from tactful.study.papers.benchmarks import benchmark, task_examples
from tactful.study.papers.summaries import Cell, summary_cells
from tactful.study.runs import Run, complete, fold_runs

_FOLDS = 5  # So one of them is the 80/20 split of an ablation.
_MEASURES = ("accuracy", "macro_precision", "macro_recall", "macro_f1")


@dataclass(frozen=True)
class _Trial:
    version: str
    run: Run
    truth: Indices


@dataclass(frozen=True)
class Reproduction:
    name: str
    data: Path
    cache: Path
    #: Numbers of tables, names of tasks and names of recipes. Each kind that is named narrows the work.
    only: Sequence[str] = ()
    full: bool = False
    resources: Resources = field(default_factory=Resources)
    seed: int = 0
    jobs: int = 1
    _examples: dict[str, Examples] = field(default_factory=dict)

    @property
    def store(self) -> Store:
        return Store(self.cache, f"reproduce-{self.name}")

    def tables(self) -> dict[str, Any]:
        paper, is_wanted = load_paper(self.name), self._selection()
        cells: dict[int, list[Cell]] = {}
        for table in paper.tables:
            if table.protocol.startswith("by-"):
                cells[table.number] = [] if self.only else summary_cells(table, paper, cells)
                continue
            wanted = [(row, task) for row in table.rows for task in row.paper if is_wanted(table, row, task)]
            trials = [self._trials(table, row, task, paper.tasks[task]) for row, task in wanted]
            choices = iter(complete([trial.run for some in trials for trial in some], self.jobs))
            cells[table.number] = [
                self._cell(
                    table, row, paper.tasks[task], row.paper[task], [(trial, next(choices)) for trial in some]
                )
                for (row, task), some in zip(wanted, trials, strict=True)
            ]
        if not any(cells.values()):
            raise InputError(f"no row of this paper matches {', '.join(self.only)}")
        if not self.only:  # Else the rest may yet want these models.
            self.store.finish()
        return {
            "paper": paper.title,
            "tables": [
                {
                    "number": table.number,
                    "title": table.title,
                    "measures": table.measures,
                    "rows": cells[table.number],
                }
                for table in paper.tables
                if cells[table.number]
            ],
        }

    def _selection(self) -> Callable[[Table, Row, str], bool]:
        paper = load_paper(self.name)
        tables = [table for table in paper.tables if not table.protocol.startswith("by-")]
        kinds = (
            [str(table.number) for table in tables],
            list(dict.fromkeys(row.recipe for table in tables for row in table.rows)),
            list(paper.tasks),
        )
        known = [name for kind in kinds for name in kind]
        if unknown := set(self.only) - set(known):
            raise InputError(f"--only has {min(unknown)!r}; choose from {', '.join(known)}")
        numbers, recipes, tasks = (set(kind).intersection(self.only) or kind for kind in kinds)
        return lambda table, row, task: (
            str(table.number) in numbers and row.recipe in recipes and task in tasks
        )

    def _recipe(self, row: Row, task: Task) -> Recipe:
        """With the user's resources, and else the task's stand-ins."""

        def stand_in(part: Recipe) -> Recipe:
            # Settings that come with a stand-in encoder are not for the user's own.
            is_replaced = self.resources.encoder and "model" in task.encoder
            if isinstance(part.learner, EncoderSettings) and not is_replaced:
                return structs.replace(part, learner=structs.replace(part.learner, **task.encoder))
            return part

        corpora = [catalogue()[name] for name in task.unlabelled]
        files = tuple(str(self.data.resolve() / corpus.folder / corpus.train[0]) for corpus in corpora)
        return self.resources.applied(
            Resources(None, task.vectors, files).applied(load_recipe(row.recipe).changed(stand_in))
        )

    def _trials(self, table: Table, row: Row, name: str, task: Task) -> list[_Trial]:
        if name not in self._examples:
            self._examples[name] = task_examples(self.data, task, self.seed)
        rows, labels, recipe = (
            self._examples[name].frame,
            self._examples[name].labels,
            self._recipe(row, task),
        )
        identifier = identifier_of(load("fast"))[0]
        workshop = Workshop(self.store, identifier, labels, None, self.seed, f"{row.recipe}, {name}")
        if table.protocol == "test":
            test = benchmark(self.data, task.test or task.corpus, "test").frame
            return [_Trial("", Run(workshop, recipe, rows, test["text"]), test["target"].to_numpy())]
        folds, targets = assign_folds(rows, labels, _FOLDS, self.seed), rows["target"].to_numpy()
        if table.protocol == "cross-validation":
            runs = fold_runs(workshop, recipe, rows, folds)
            return [_Trial("", run, targets[folds == fold]) for fold, run in enumerate(runs)]
        learnt, texts, workshop = (
            rows.filter(folds != 0),
            rows["text"].filter(folds == 0),
            replace(workshop, keeps_large=False),
        )
        return [
            _Trial(version, Run(workshop.titled(version), changed, learnt, texts), targets[folds == 0])
            for version, changed in ablations(row.recipe, recipe).items()
            if self.full or version in (RAW, ALL) or not isinstance(recipe.learner, EncoderSettings)
        ]

    def _cell(
        self,
        table: Table,
        row: Row,
        task: Task,
        paper: Sequence[float],
        trials: Sequence[tuple[_Trial, Indices]],
    ) -> Cell:
        figures = [
            summarise(trial.truth, said, trial.run.workshop.labels, self.seed) for trial, said in trials
        ]
        by_steps = {trial.version: part["macro_f1"] for (trial, _), part in zip(trials, figures, strict=True)}
        if table.protocol == "ablation":
            ours = spread(list(by_steps.values()))
        else:
            ours, by_steps = (
                {name: float(np.mean([part[name] for part in figures])) for name in _MEASURES},
                {},
            )
        return Cell.of(table, row, task.title, paper, ours, self._stand_ins(row, task), by_steps)

    def _stand_ins(self, row: Row, task: Task) -> list[str]:
        notes = []
        for published, used in zip(
            load_recipe(row.recipe).parts(), self._recipe(row, task).parts(), strict=True
        ):
            if vectors_of(used) and not self.resources.vectors:
                notes.append("word vectors")
            if isinstance(own := published.learner, EncoderSettings) and isinstance(
                used.learner, EncoderSettings
            ):
                notes += ["encoder"] * (own.model != used.learner.model)
            if task.further and not (task.further.is_inferred and used.learns_from != "confidences"):
                notes.append(task.further.note)
        return list(dict.fromkeys(notes))
