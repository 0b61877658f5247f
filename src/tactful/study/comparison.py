"""Cross-validating recipes on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tactful.data.labelled import LabelledTables
from tactful.detector import load
from tactful.learn.build import identifier_of
from tactful.learn.examples import from_files
from tactful.learn.folds import NO_FOLD, assign_folds
from tactful.learn.needs import note_missing_vectors
from tactful.learn.store import Store, key_of
from tactful.learn.workshop import Workshop
from tactful.metrics import confusion_matrix, macro_f1, summarise
from tactful.recipes.schema import Recipe
from tactful.study.ablation import ablations, spread
from tactful.study.runs import complete, fold_runs
from tactful.study.significance import holm, paired_difference
from tactful.terminal import notify


@dataclass(frozen=True)
class Comparison:
    recipes: Mapping[str, Recipe]
    cache: Path
    ablate: bool = False
    folds: int = 5
    language: str | None = None
    seed: int = 0
    jobs: int = 1

    def of(self, files: LabelledTables, clean: str | None) -> dict[str, Any]:
        versions = {
            (name, version): changed
            for name, recipe in self.recipes.items()
            for version, changed in (ablations(name, recipe).items() if self.ablate else [("", recipe)])
        }
        fast = load("fast")
        examples = from_files(files, clean, self.language, fast.scorer, notify)
        rows, labels = examples.frame, examples.labels
        folds = assign_folds(rows, labels, self.folds, self.seed)
        note_missing_vectors(*self.recipes.values())
        store = Store(self.cache, f"compare-{key_of(list(versions.values()), rows, folds, self.seed)}")
        runs = []
        for names, recipe in versions.items():
            title = ", ".join(filter(None, names))
            workshop = Workshop(store, identifier_of(fast)[0], labels, self.language, self.seed, title)
            runs += fold_runs(workshop, recipe, rows, folds)
        choices = np.concatenate(complete(runs, self.jobs)).reshape(len(versions), -1)
        store.finish()

        order = np.argsort(folds, kind="stable")[np.count_nonzero(folds == NO_FOLD) :]
        truth, folds = rows["target"].to_numpy()[order], folds[order]
        results: list[dict[str, Any]] = [
            {"recipe": name}
            | ({"steps": version} if version else {})
            | summarise(truth, said, labels, self.seed)
            | {"fold_macro_f1": [_f1(truth, said, folds == fold, len(labels)) for fold in np.unique(folds)]}
            for (name, version), said in zip(versions, choices, strict=True)
        ]
        groups = {name: [row for row, key in enumerate(versions) if key[0] == name] for name in self.recipes}
        for group in groups.values() if self.ablate else [list(range(len(results)))]:
            self._test_against_best([results[row] for row in group], truth, choices[group], len(labels))
        figures = {"rows": len(truth), "folds": len(np.unique(folds)), "labels": labels, "results": results}
        if self.ablate:
            figures["spreads"] = {
                name: spread([results[row]["macro_f1"] for row in group]) for name, group in groups.items()
            }
        return figures

    def _test_against_best(
        self, results: list[dict[str, Any]], truth: Any, choices: Any, labels: int
    ) -> None:
        best = int(np.argmax([result["macro_f1"] for result in results]))
        tests = {
            row: paired_difference(truth, said, choices[best], labels, self.seed)
            for row, said in enumerate(choices)
            if row != best
        }
        results[best]["against_best"] = None
        for (row, test), p_value in zip(
            tests.items(), holm([test["p_value"] for test in tests.values()]), strict=True
        ):
            results[row]["against_best"] = test | {"p_value": p_value}


def _f1(truth: Any, said: Any, rows: Any, labels: int) -> float:
    return float(macro_f1(confusion_matrix(truth[rows], said[rows], labels)))
