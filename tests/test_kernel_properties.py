"""Run by test_bounds.py too, with Numba checking every index."""

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tactful.data.read import read_table
from tactful.errors import InputError
from tactful.jit import interpreting
from tactful.text.normalize import normalized_texts, normalized_words

_PARTS = [
    *"aAiIsuU0135 .*!@$&;#<>:/'-_\n\0",
    "URL",
    "&amp;",
    "&#x",
    "<LF>",
    "http://",
    "ﷲ",
    "½",
    "㎡",
    "\u0327",
    "α",
    "ب",
    "🖕",
]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(_PARTS), max_size=200).map("".join))


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_any_text_gives_a_row_with_spans_inside_it(fast, texts):
    results = fast.judge(texts, threshold=0, spans=True, categories=True)
    column = fast.judge(pl.Series(texts), threshold=0, spans=True, categories=True)
    np.testing.assert_array_equal(results.scores, column.scores)
    np.testing.assert_array_equal(results.spans, column.spans)
    for row, text in enumerate(texts):
        verdict = results.verdicts()[row]
        assert verdict == fast.check(text, threshold=0)
        assert verdict.status == "empty" or 0 <= verdict.score <= 1
        assert all(0 <= start < end <= len(text) for start, end in verdict.spans)


_PHRASES = [
    "Du er en idiot ",
    "يا حقير ",
    "ÇOK SIKILDIM ",
    "m0r0n ",
    "je ne sais pas du tout ",
    "see you soon ",
]


@settings(max_examples=100)
@given(st.lists(st.one_of(TEXTS, st.sampled_from(_PHRASES)), max_size=8), st.sampled_from([None, "tr", "ar"]))
@example(_PHRASES * 4, None)
def test_interpreted_kernels_give_what_compiled_ones_do(fast, parts, language):
    def read():
        texts = [*parts, "".join(parts)]
        results = fast.judge(texts, language=language, threshold=0, spans=True, categories=True)
        words = [normalized_words(text, language) for text in texts]
        return results.verdicts(), words, normalized_texts(pl.Series(texts), language)

    with interpreting():
        interpreted = read()
    assert interpreted == read()


@given(TEXTS)
def test_words_are_in_order(text):
    words = normalized_words(text)
    assert all(word and 0 <= start < end <= len(text) for word, start, end in words)
    assert [start for _, start, _ in words] == sorted(start for _, start, _ in words)


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from([None, "tr", "el"]))
def test_many_texts_are_normalised_as_each_alone(texts, language):
    alone = [" ".join(word for word, _, _ in normalized_words(text, language)) for text in texts]
    assert normalized_texts(texts, language) == normalized_texts(pl.Series(texts), language) == alone


@pytest.mark.parametrize(
    "unit", ["a", "ﷲ", "⑽", "½", "㎯", "🖕👍", "a.", "a'", "@", "a@", "&amp", "*", "a*", "a!", "1a", "é "]
)
@pytest.mark.parametrize("repeats", [1, 31, 5001, 100_000])
def test_the_densest_texts_fit(fast, unit, repeats):
    assert 0 <= fast.check(unit * repeats, threshold=0).score <= 1
    assert len(normalized_texts([unit * repeats] * 2)) == 2


@given(st.text('ab,\t"\n\r ', max_size=60), st.sampled_from(["id,text\n", "id\ttext\n", "text\n", ""]))
def test_any_delimited_file_keeps_its_letters(tmp_path_factory, body, header):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes((header + body).encode())
    try:
        table = read_table(path)
    except InputError:
        assert not header
        return
    kept = "".join(value or "" for row in table.frame.rows() for value in row)
    if header:
        assert [letter for letter in kept if letter in "ab"] == [letter for letter in body if letter in "ab"]
