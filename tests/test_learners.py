"""Each learner's arithmetic, against the library or the formula that it follows."""

from contextlib import nullcontext
from dataclasses import replace as with_fields

import numpy as np
import pytest
import torch
import transformers
from conftest import arabic_rows
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from tactful.learn import descent
from tactful.learn.cpu import QuickDropout
from tactful.learn.encoder import fit_encoder
from tactful.learn.features import fit_bag
from tactful.learn.int8 import Int8Products
from tactful.learn.linear import best_c, fit_linear
from tactful.learn.net import fit_net
from tactful.learn.task import Task
from tactful.learn.trees import fit_trees
from tactful.learn.valence import valence_list, valences
from tactful.recipes.learners import (
    Cycle,
    EncoderSettings,
    ForestSettings,
    LogisticSettings,
    NetSettings,
    Ngrams,
    SvmSettings,
    Vectors,
)
from tactful.scorers.classifiers.base import Blob, Classifier
from tactful.scorers.classifiers.combined import ValenceOverride, Vote, WeightedMean
from tactful.scorers.classifiers.encoder_module import EncoderModule

WORDS = (Ngrams("word", (1, 2)),)


@pytest.fixture
def task(tmp_path):
    """With a fifth of the labels wrong, so that models are unsure."""
    rng = np.random.default_rng(0)
    targets = np.where(rng.random(120) < 0.2, rng.integers(3, size=120), np.arange(120) % 3)
    texts = arabic_rows(120)["text"].to_list()
    return Task("test", texts, targets, np.ones(120, np.float32), 3, 0, tmp_path / "checkpoint", tmp_path)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (Ngrams("char", (2, 7)), {"analyzer": "char"}),
        (Ngrams("word", (1, 3)), {"token_pattern": r"\w+"}),
        (
            Ngrams("char", (1, 6), "log-tf-idf", True),
            {"analyzer": "char", "sublinear_tf": True, "strip_accents": "unicode"},
        ),
        (
            Ngrams("char", (2, 5), "count", fewest_posts=2),
            {"analyzer": "char", "use_idf": False, "norm": None, "min_df": 2},
        ),
        (Ngrams("word", (1, 1), most=2), {"max_features": 2}),
    ],
)
def test_features_are_scikit_learns(settings, options):
    texts = ["The cat, the CAT and the hat", "", "καλημέρα café cat", "a", "يا كلب يا cafe", "the end"]
    new = ["the other cat", "", "cafe يا كلب"]
    theirs = TfidfVectorizer(ngram_range=settings.sizes, **options).fit(texts)
    bag, ours = fit_bag(settings, texts)
    assert ours.shape == theirs.transform(texts).shape
    # Columns are in another order, so rows are compared by their products.
    expected = theirs.transform(new + texts) @ theirs.transform(texts).T
    assert (bag.matrix(new + texts) @ ours.T).toarray() == pytest.approx(expected.toarray(), abs=1e-5)


def test_saved_models_say_what_scikit_learn_does(task):
    new = arabic_rows(90, seed=5)["text"].to_list()
    bag, matrix = fit_bag(WORDS[0], task.texts)
    forest = RandomForestClassifier(7, random_state=0).fit(matrix, task.targets)
    ours = fit_trees(ForestSettings(WORDS, 7), task).probabilities(new, None)
    assert ours == pytest.approx(forest.predict_proba(bag.matrix(new)), abs=1e-6)

    logistic = LogisticRegression(alpha=0.1, tol=1e-8).fit(matrix, task.targets)
    ours = fit_linear(LogisticSettings(WORDS, c=(10,)), task).probabilities(new, None)
    assert ours == pytest.approx(logistic.predict_proba(bag.matrix(new)), abs=0.02)

    svm = LinearSVC(random_state=0).fit(matrix, task.targets)
    ours = fit_linear(SvmSettings(WORDS), task).probabilities(new, None)
    assert (
        np.where(ours[:, 0] > 0.5, 0, 1 + ours[:, 1:].argmax(axis=1)).tolist()
        == svm.predict(bag.matrix(new)).tolist()
    )


def test_the_search_leaves_a_c_that_learns_nothing(task):
    task = with_fields(task, targets=(np.arange(120) % 3 == 1).astype(np.int64), label_count=2)
    assert best_c(LogisticSettings(WORDS, c=(1e-4, 100)), fit_bag(WORDS[0], task.texts)[1], task) == 100


def test_focal_loss():
    logits, targets = torch.tensor([[0.9, 0.1], [0.2, 0.8]]).log(), torch.tensor([0, 0])
    expected = [-(0.1**2) * np.log(0.9), -(0.8**2) * np.log(0.2)]
    assert descent.focal_loss(logits, targets, 2).tolist() == pytest.approx(expected, rel=1e-5)
    assert descent.focal_loss(logits, targets, 0).tolist() == pytest.approx(-np.log([0.9, 0.2]))


def test_the_cyclic_rate_is_torchs():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)])
    theirs = torch.optim.lr_scheduler.CyclicLR(optimizer, 0.001, 0.005, 4, mode="exp_range", gamma=0.9)
    for step in range(20):
        assert descent.cyclic_rate(0.001, Cycle(0.005, 4, 0.9), step) == pytest.approx(
            theirs.get_last_lr()[0]
        )
        optimizer.step()
        theirs.step()


def test_batches_hold_each_row_once_and_little_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 200, 5000)
    batches = descent.shuffled_batches(np.arange(5000), lengths, 64, rng)
    assert sorted(np.concatenate(batches)) == list(range(5000))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.1 * lengths.sum()


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    with QuickDropout(np.random.default_rng(0)):
        dropped = torch.nn.Dropout(0.25)(torch.ones(100_001))
        kept = torch.nn.Dropout(0.25).eval()(torch.ones(5))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert kept.tolist() == [1] * 5


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_int8_products_and_their_gradients_are_near_exact_ones(dtype):
    torch.manual_seed(0)
    layer, values, gradient = torch.nn.Linear(256, 300), torch.randn(3, 7, 256), torch.randn(3, 7, 300)
    values[..., 5] *= 30  # As in a real encoder.
    values[0, 0], values[..., 6], gradient[1] = 0, 0, 0

    def product(values, mode, is_cast):
        with mode, torch.autocast("cpu", torch.bfloat16, enabled=is_cast):
            result = layer(values.requires_grad_())
        return result, *torch.autograd.grad(result, (values, *layer.parameters()), gradient.to(result.dtype))

    rounded = product(values.to(dtype), Int8Products(), dtype == torch.bfloat16)
    errors = [
        (a - b).norm() / b.norm() for a, b in zip(rounded, product(values, nullcontext(), False), strict=True)
    ]
    assert 1e-3 < max(errors) < 0.05


def test_int8_products_do_not_hide_a_divergence():
    with Int8Products():
        assert torch.nn.Linear(256, 256)(torch.full((2, 256), torch.nan)).isnan().all()


@pytest.mark.parametrize("kind", ["net", "encoder"])
def test_a_killed_run_resumes_to_the_same_weights(kind, task, tiny_encoder, monkeypatch):
    def fit():
        if kind == "encoder":
            return fit_encoder(EncoderSettings(str(tiny_encoder), epochs=3, batch=32, rate=0.01), task)
        return fit_net(
            NetSettings("cnn", vectors=Vectors(dimensions=8), units=4, epochs=3, patience=1, batch=32), task
        )

    whole = fit().weights.content
    learn, steps = descent.Descent._learn, []

    def learn_until_killed(self, *arguments):
        steps.append(self.step)
        if len(steps) == 7:
            raise KeyboardInterrupt
        return learn(self, *arguments)

    monkeypatch.setattr(descent, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(descent.Descent, "_learn", learn_until_killed)
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert fit().weights.content == whole
    assert steps == [*range(7), *range(6, 12)]


def test_early_stopping_ends_a_long_schedule(task, monkeypatch):
    runs, run = [], descent.Descent.run
    monkeypatch.setattr(descent.Descent, "run", lambda self: runs.append(self) or run(self))
    ngrams = (Ngrams("word", (1, 2), "count", most=300),)
    fit_net(NetSettings("rnn", ngrams, epochs=500, patience=3, batch=1000, rate=0.05), task)
    assert runs[0].step == runs[0].last_gain + 4 < 100


def test_the_encoder_module_gives_the_stock_logits(tiny_encoder):
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    ids, mask = torch.tensor([[2, 7, 8, 3], [2, 9, 3, 0]]), torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]])
    expected = stock(ids, attention_mask=mask).logits
    assert torch.allclose(EncoderModule(stock)(ids, mask.bool()), expected, atol=1e-6)


def test_frozen_layers_stay_as_they_were(task, tiny_encoder):
    before = transformers.AutoModel.from_pretrained(tiny_encoder).state_dict()
    fitted = fit_encoder(EncoderSettings(str(tiny_encoder), rate=0.01, frozen_layers=1), task)
    after = EncoderModule.restored(fitted.config.content, fitted.weights.content).model.bert.state_dict()
    changed = {name for name in before if not torch.equal(before[name].bfloat16().float(), after[name].cpu())}
    assert "encoder.layer.1.output.dense.weight" in changed
    assert not any(name.startswith(("embeddings", "encoder.layer.0")) for name in changed)


def test_valence():
    texts, is_offensive = ["rat you", "rat pig pig pig", "you are so kind"], np.array([True, True, False])
    assert valences(texts, is_offensive)["you"] == pytest.approx(2 * (1 / 6) / (1 / 6 + 1 / 4) - 1)
    assert valence_list(texts, is_offensive, 160) == ["pig", "rat"]
    assert valence_list(texts, is_offensive, 1) == ["pig"]


class Fixed(Classifier, tag="fixed"):
    row: tuple

    def probabilities(self, texts, language):
        return np.array([self.row] * len(texts), np.float32)


def members(*rows):
    return len(rows[0]), [Fixed(len(row), row) for row in rows]


def test_combiners():
    # Two mild votes beat one sure one, though the mean says otherwise.
    assert Vote(*members((0.45, 0.55), (0.4, 0.6), (1, 0))).probabilities([""], None)[0, 1] == pytest.approx(
        0.55
    )
    assert Vote(*members((0.1, 0.9), (0.6, 0.4))).probabilities([""], None)[0, 1] < 0.5
    said = Vote(*members((0.3, 0.4, 0.3), (0.3, 0.4, 0.3), (0, 0, 1))).probabilities([""], None)
    assert said[0].argmax() == 1
    mean = WeightedMean(*members((1, 0), (0, 1)), [0.6, 0.9])
    assert mean.probabilities([""], None)[0] == pytest.approx([0.4, 0.6])
    override = ValenceOverride(*members((0.8, 0.2)), Blob.of_words(["rat"]))
    assert override.probabilities(["a Rat!", "rather"], None)[:, 1] == pytest.approx([0.6, 0.2])
