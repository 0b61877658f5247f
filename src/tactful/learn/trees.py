"""Growing a random forest, or bagged trees."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from tactful.learn.features import fit_features
from tactful.learn.task import Task
from tactful.recipes.learners import BaggingSettings, ForestSettings
from tactful.scorers.classifiers.trees import LEAF, Trees


def fit_trees(settings: ForestSettings, task: Task) -> Trees:
    features, matrix = fit_features(settings.ngrams, None, task)
    # Bagging is a forest whose every split may choose among all the features.
    forest = RandomForestClassifier(
        settings.trees,
        max_features=None if isinstance(settings, BaggingSettings) else "sqrt",
        random_state=task.seed,
        n_jobs=-1,
    )
    weights = None if (task.weights == 1).all() else task.weights
    trees = [grown.tree_ for grown in forest.fit(matrix, task.targets, weights).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
    nodes = [
        np.column_stack(
            (
                np.where(tree.children_left < 0, LEAF, tree.feature),
                tree.children_left + root,
                tree.children_right + root,
            )
        )
        for tree, root in zip(trees, roots, strict=True)
    ]
    return Trees(
        task.label_count,
        features,
        roots,
        np.concatenate(nodes).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
    )
