import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tactful
from tactful.data.written import written_posts
from tactful.scorers.base import offence_scores

POSTS = [
    "Only a moron would park there",
    "Tak for hjælpen, vi ses i morgen",
    "Ne kadar salak bir adam 😡",
    "Καλό βράδυ σε όλους σας",
    "اسكت يا حقير",
    "ends in NUL\0",
]
MANY = [f"{post} {number}" for number in range(1500) for post in POSTS]


def test_the_public_names():
    assert all(getattr(tactful, name) for name in tactful.__all__)
    assert issubclass(tactful.InputError, tactful.TactfulError)


def test_importing_loads_nothing_heavy():
    code = "import sys, tactful.cli; print({'numpy', 'numba', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_check_gives_a_full_verdict(default):
    verdict = tactful.check(POSTS[0])
    assert (verdict.offensive, verdict.language, verdict.status) == (True, "en", "ok")
    assert verdict.spans == [(7, 12)]
    assert verdict.score == default.score(POSTS)[0]
    assert verdict.model == default.model
    assert verdict.model.startswith("default-1.")


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, dtype=object),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
        lambda texts: pl.Series(["skipped", *texts])[1:],
        pd.Series,
        pd.Index,
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.Series(texts, dtype="string[python]"),
        lambda texts: pd.Series(texts, dtype="category"),
        pa.array,
        lambda texts: pa.chunked_array([texts[:2], texts[2:]]),
    ],
)
def test_every_container_gives_the_same_scores(built_in, container):
    texts = [*POSTS, None, ""]
    scores = built_in.score(container(texts))
    assert scores.dtype == np.float32
    np.testing.assert_array_equal(scores, built_in.score(texts))
    assert np.isnan(scores).tolist() == [False] * len(POSTS) + [True, True]


@pytest.mark.parametrize("container", [list, pl.Series, pd.Series, pa.array])
def test_no_texts_and_only_missing_ones(built_in, container):
    assert built_in.score(container([])).shape == (0,)
    assert np.isnan(built_in.score(container([None, None]))).all()


@pytest.mark.parametrize(
    "texts", ["one text", b"bytes", 3, [1], ["a", b"b"], [["a"]], pl.Series([1]), pl.DataFrame({"a": ["b"]})]
)
def test_what_is_not_texts_is_refused(fast, texts):
    with pytest.raises(tactful.InputError, match="expected"):
        fast.score(texts)


def test_an_error_on_another_thread_reaches_the_caller():
    with pytest.raises(tactful.InputError, match="int"):
        tactful.load("fast", threads=4).score([*MANY, 7, *MANY])


def test_a_score_does_not_depend_on_its_batch_or_threads(fast):
    alone = np.concatenate([fast.score([text]) for text in MANY])
    for threads in (1, 3, 16):
        for container in (list, pl.Series):
            np.testing.assert_array_equal(tactful.load("fast", threads=threads).score(container(MANY)), alone)
    with ThreadPoolExecutor(16) as pool:
        for scores in pool.map(fast.score, [MANY] * 16):
            np.testing.assert_array_equal(scores, alone)


def test_the_cascade_s_verdict_is_the_same_alone_in_any_batch_and_from_16_threads(default):
    written = written_posts()["text"].sample(150, seed=0).to_list()
    texts = [*written, " ".join(written), " ".join(written[:12])]
    alone = [default.check(text) for text in texts]
    assert (
        sum(default.score(texts) != offence_scores(default.scorer.ngrams.predict(texts).probabilities)) > 50
    )

    def rotated(by):
        results = default.judge(texts[by:] + texts[:by], spans=True, categories=True)
        return results.verdicts() == alone[by:] + alone[:by]

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(rotated, range(16)))
    assert tactful.load(threads=16).score(pl.Series(texts)).tolist() == [verdict.score for verdict in alone]


def test_the_base_install_scores_without_torch_or_telemetry():
    program = (
        "import os, sys, tactful; tactful.check('you moron');"
        "print({'torch', 'transformers', 'sklearn', 'onnx'} & set(sys.modules), "
        "os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "set() 1\n"


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_scores_after_a_fork_and_a_pickle(built_in):
    expected = built_in.score(MANY[:600])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(built_in.score, (MANY[:600],)).get(60), expected)
    assert pickle.loads(pickle.dumps(built_in)).model == built_in.model


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (None, "empty"),
        (float("nan"), "empty"),
        (pd.NA, "empty"),
        (" \t\n\u00a0\u200b", "empty"),
        ("a" * 1_000_001, "too_long"),
        ("ب" * 500_001, "too_long"),
    ],
    ids=range(6),
)
def test_what_cannot_be_scored_has_null_results(built_in, text, status):
    verdict = built_in.judge(["hello", text, "you moron"], spans=True, categories=True).verdicts()[1]
    assert (verdict.status, verdict.offensive, verdict.score, verdict.language) == (status, None, None, None)


def test_the_limit_is_the_same_for_a_column(built_in):
    texts = ["ب" * 500_001, "you moron", "ب" * 500_000]
    assert np.isnan(built_in.score(texts)).tolist() == [True, False, False]
    np.testing.assert_array_equal(built_in.score(pl.Series(texts)), built_in.score(texts))


def test_a_lone_surrogate_reads_as_the_replacement_character(built_in):
    assert built_in.check("you moron \ud83d") == built_in.check("you moron \ufffd")


def test_an_unsupported_language_is_never_called_clean(built_in):
    german = "Wir fahren morgen früh mit dem Zug nach Hamburg"
    verdict = built_in.check(german)
    assert (verdict.status, verdict.language, verdict.offensive) == ("unsupported_language", "other", None)
    assert verdict.score < 0.3
    assert built_in.check(german, threshold=0).offensive is True
    assert built_in.check(german, language="Danish").status == "ok"


def test_a_threshold_overrides_the_models(built_in):
    score = built_in.check(POSTS[0]).score
    assert built_in.check(POSTS[0], threshold=score).offensive
    assert built_in.check(POSTS[0], threshold=score + 1e-4).offensive is False
    assert built_in.check(POSTS[0], threshold=1).spans == []


@pytest.mark.parametrize("arguments", [{"threshold": 1.5}, {"threshold": float("nan")}, {"language": "xx"}])
def test_bad_arguments_are_refused(fast, arguments):
    with pytest.raises(tactful.InputError):
        fast.check("hello", **arguments)


def test_annotate_polars(built_in):
    frame = pl.DataFrame({"body": [POSTS[0], POSTS[1], None], "score": [1, 2, 3], "tactful_score": "x"})
    out = built_in.annotate(frame, "body", spans=True)
    assert out.select(frame.columns).equals(frame)
    assert out.columns[3:] == ["offensive", "tactful_tactful_score", "language", "status", "model", "spans"]
    assert out["offensive"].to_list() == [True, False, None]
    assert out["spans"].to_list() == [[[7, 12]], [], None]
    assert out["language"].to_list() == ["en", "da", None]


def test_annotate_pandas_keeps_a_repeated_index(fast):
    frame = pd.DataFrame({"text": [POSTS[0], POSTS[1], None], 0: [1, 2, 3]}, index=[5, 5, 1])
    out = fast.annotate(frame, spans=True)
    assert list(frame.columns) == ["text", 0]
    assert out.index.tolist() == [5, 5, 1]
    assert out["offensive"].tolist() == [True, False, pd.NA]
    assert out["spans"].tolist() == [[[7, 12]], [], None]
    np.testing.assert_array_equal(out["score"], fast.score(frame["text"]))


@pytest.mark.parametrize("library", [pl, pd])
def test_annotate_an_empty_frame_and_a_missing_column(built_in, library):
    assert built_in.annotate(library.DataFrame({"text": []}), spans=True).shape == (0, 7)
    with pytest.raises(tactful.InputError, match="body"):
        built_in.annotate(library.DataFrame({"body": ["hi"]}))
