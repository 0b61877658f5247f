import tomllib
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tactful
from tactful.recipes import load_recipe
from tactful.text.arabic import nouns
from tactful.text.steps import STEPS, apply_steps


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("split-hashtags", "يلا #يا_أهلي_2020 a_b", "يلا يا أهلي 2020 a_b"),
        ("strip-punctuation-and-diacritics", "مَرْحَبـــاً،يا «صديق»!😀؟", "مرحبا يا صديق"),
        ("standardize-arabic", "أحمد إلى آخر مدرسة ﻛﻠﺐ کی", "احمد الي اخر مدرسه كلب كي"),
        ("keep-arabic-words", "USER قال okيا ٣ مرات2 گال وداعاً", "قال گال وداعاً"),
        (
            "strip-tweet-marks",
            "RT @USER: 12 hej URL @anna<LF>https://a.dk/1 CURL START a@b.dk",
            ": hej CURL START a@b.dk",
        ),
        ("emoji-to-arabic", "يا🐒🐒", "يا قرد قرد"),
        ("emoji-to-arabic", "👍🏿 ❤️ ❤ <3", "قبول قلب أحمر قلب أحمر قلب أحمر"),
        ("emoji-to-arabic", "🇪🇬 🐒‍🐒", "علم مصر قرد قرد"),
        ("emoji-to-arabic", "تمام:)", "تمام وجه بابتسامة بسيطة"),
        ("emoji-to-arabic", "http://a.b (نعم): 10:30 a:Dog #1", "http://a.b (نعم): 10:30 a:Dog #1"),
        ("dialect-to-msa", "أطة بسة قطوة دماه بازونة قطوسة", "قطة قطة قطة قطة قطة قطة"),
        ("dialect-to-msa", "والقطوه بفلوسكم قطوتي ياراجل هالزلمة", "والقطة بمالكم قطتي يارجل هالرجل"),
        ("dialect-to-msa", "الزمالك وادي بستان لبسه", "الزمالك وادي بستان لبسه"),
        ("categorize-animals", "كلب كلبة كلاب كلبين چلب حلّوف", "حيوان حيوان حيوان حيوان حيوان حيوان"),
        ("categorize-animals", "والخنازير ياحمار كلابكم للحمير", "والحيوان ياحيوان حيوانكم للحيوان"),
        (
            "categorize-animals",
            "ثورة الثوره لقطة لحية كفيل الأسد ادب",
            "ثورة الثوره لقطة لحية كفيل الأسد ادب",
        ),
        ("unify-arabic-letters", "أإآ على شاطئ مدرسة جمييييل 1000", "اا علي شاطي مدرسه جمييل 1000"),
        (
            "clean-and-split-hashtags",
            "RT @USER: <b>جمـــيلٌ</b> ١٢!!  #يا_رب هههههه 😀 URL",
            "جميل يا رب هه 😀",
        ),
    ],
)
def test_each_step(step, text, expected):
    assert tactful.normalize(text, step) == expected


@given(st.text("كلب أة_#@<LF>:)3 \nـَ😀‍🏿aRT"), st.lists(st.sampled_from(list(STEPS)), max_size=4))
def test_steps_give_the_same_text_with_offsets_and_each_offset_is_in_the_original(text, steps):
    rewritten = apply_steps(steps, text)
    assert rewritten.text == tactful.normalize(text, steps)
    for position in range(len(rewritten.text)):
        start, end = rewritten.source_span(position, position + 1)
        assert 0 <= start <= end <= len(text)


@pytest.mark.parametrize(
    ("recipe", "word", "source"), [("alt-svm", "كلب", "كَلب"), ("husain-svm", "حيوان", "🐒")]
)
def test_a_word_maps_back_through_a_whole_recipe(recipe, word, source):
    text = "@USER 🐒  #يا_كَلب!"
    rewritten = apply_steps(load_recipe(recipe).steps, text)
    start = rewritten.text.index(word)
    assert text[slice(*rewritten.source_span(start, start + len(word)))] == source


@pytest.mark.parametrize(("name", "fewest"), [("dialects", 15), ("animals", 8)])
def test_the_word_lists_cover_six_dialects(name, fewest):
    table = tomllib.loads(Path(nouns.__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    counts = Counter(dialect for entry in table.values() for dialect in entry for _ in entry[dialect].split())
    for dialect in ("egyptian", "levantine", "gulf", "iraqi", "yemeni", "north-african"):
        assert counts[dialect] >= fewest


def test_every_listed_noun_is_replaced():
    animals = list(nouns.animal_names())
    assert set(tactful.normalize(animals, "categorize-animals")) == {"حيوان"}
    dialects = nouns.dialect_nouns()
    assert tactful.normalize(list(dialects), "dialect-to-msa") == list(dialects.values())


def test_python_takes_a_list_or_a_column():
    assert tactful.normalize(["M0R0N", None, float("nan")]) == ["moron", None, None]
    assert tactful.normalize(pl.Series(["#a_b", None]), ["split-hashtags"]) == ["a b", None]


def test_lines_stay_lines(run):
    lines = b'#a_b, "c"\n\n=1 #d\n'
    assert run("normalize", "--steps", "split-hashtags", stdin=lines).out == 'a b, "c"\n\n=1 d\n'
    assert run("normalize", stdin=b"You M0R0N\n").out == "you moron\n"


def test_a_table_keeps_its_other_columns(run, write):
    path = write("a.csv", "id,tweet,label\n007,#يا_كَلب!,OFF\n8,,NOT\n")
    assert run("normalize", path, "--recipe", "alt-arabic").out == "id,tweet,label\n007,يا كلب,OFF\n8,,NOT\n"
    assert run("normalize", path, "--steps", "split-hashtags,categorize-animals", "-o", "b.txt").status == 0
    assert path.with_name("b.txt").read_text(encoding="utf-8") == "يا حيوان!\n\n"


def test_a_row_that_is_not_rewritten_is_kept_and_named(run):
    outcome = run("normalize", stdin=b'{"text": "M0R0N"}\n{"text": ["A"]}\n{"text": null}\n')
    assert [row["text"] for row in outcome.rows] == ["moron", ["A"], None]
    assert "1 malformed row (line 2) not rewritten" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--steps", "stem"], "unknown step 'stem'"),
        (["--steps", "normalize", "--recipe", "tac"], "either"),
        (["--language", "xx"], "unknown language"),
        (["a.txt", "-o", "a.txt"], "also an input"),
    ],
)
def test_normalize_refuses(run, write, arguments, message):
    write("a.txt", "hi\n")
    assert message in run("normalize", *arguments, stdin=b"hi\n").error


def test_the_list_of_steps(run):
    assert [line.split()[0] for line in run("normalize", "--list").out.splitlines()] == list(STEPS)
