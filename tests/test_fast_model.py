"""What the built-in model does with model-written posts."""

from pathlib import Path

import msgspec
import numpy as np
import pytest

import tactful
from tactful.data.corpora import load_corpus
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes import load_recipe

INSULTS = {
    "ar": ("والله انك حقير", "حقير"),
    "da": ("Han er da en komplet idiot", "idiot"),
    "en": ("Only a moron would park there", "moron"),
    "el": ("Ο οδηγός ήταν μαλάκας τελείως", "μαλάκας"),
    "tr": ("Bunu yazan şerefsiz kim", "şerefsiz"),
}
HARMLESS = {
    "ar": "وصلت الطائرة إلى المطار في موعدها هذا الصباح.",
    "da": "Toget til Aarhus kører fra spor fire om ti minutter.",
    "en": "The train to Leeds leaves from platform four in ten minutes.",
    "el": "Το τρένο για τη Λάρισα φεύγει σε δέκα λεπτά.",
    "tr": "Ankara treni on dakika sonra dördüncü perondan kalkıyor.",
}


@pytest.mark.parametrize("language", INSULTS)
def test_finds_and_marks_an_insult(fast, language):
    text, word = INSULTS[language]
    verdict = fast.check(f"😀 {text}")
    assert (verdict.offensive, verdict.language) == (True, language)
    assert [f"😀 {text}"[start:end] for start, end in verdict.spans] == [word]


@pytest.mark.parametrize("language", HARMLESS)
@pytest.mark.parametrize("repeats", [1, 3, 20, 32, 5000])
def test_length_alone_does_not_raise_the_score(fast, language, repeats):
    verdict = fast.check(" ".join([HARMLESS[language]] * repeats))
    assert (verdict.offensive, verdict.language, verdict.spans) == (False, language, [])
    # A few repeats are still read whole, and the n-grams across the joins move the score either way.
    assert verdict.score <= fast.check(HARMLESS[language]).score + (0.1 if repeats == 3 else 0)


@pytest.mark.parametrize("language", INSULTS)
@pytest.mark.parametrize("repeats", [3, 20, 5000])
def test_finds_an_insult_at_the_end_of_a_long_post(fast, language, repeats):
    insult, word = INSULTS[language]
    text = " ".join([HARMLESS[language]] * repeats + [insult])
    assert [text[start:end] for start, end in fast.check(text).spans] == [word]


@pytest.mark.parametrize(
    "disguise", ["MORON", "m0r0n", "m o r o n", "mo\u200bron", "m\u043eron", "mooooron", "𝐦𝐨𝐫𝐨𝐧", "mörón"]
)
def test_a_disguise_changes_nothing(fast, disguise):
    plain = fast.check("Only the moron would park there")
    verdict = fast.check(f"Only the {disguise} would park there")
    assert verdict.score == plain.score
    assert verdict.spans == [(9, 9 + len(disguise))]


def test_real_mentions_and_links_score_like_the_corpora_s(fast):
    scores = fast.score(
        ["@USER look at this URL", "@stupid_bitch99 look at this https://example.org/fuck-you"]
    )
    assert scores[0] == scores[1]


def test_turkish_capitals_keep_their_dots(fast):
    assert fast.check("ÇOK SIKILDIM ARTIK").score == fast.check("çok sıkıldım artık").score
    assert fast.check("ÇOK SIKILDIM ARTIK").offensive is False


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("den ksero ti na kanw simera to vrady", "el"),
        ("ana ray7 3al sou2 ba3d shway ma3 sa7bi", "ar"),
        ("yarin aksam bize gelsene cay iceriz", "tr"),
        ("Τι έγινε χθες στο #MasterChefGR @USER", "el"),
        ("👍👍", "other"),
        ("12:30 !!", "other"),
        ("@anna https://example.org", "other"),
    ],
)
def test_languages_in_other_dress(fast, text, language):
    verdict = fast.check(text)
    assert (verdict.language, verdict.status) == (language, "ok")


@pytest.mark.parametrize(
    "text",
    [
        "@marie mdr j'ai trop hâte d'être en vacances 😂",
        "jajaja no puedo creer lo que pasó ayer #futbol",
        "ktoś wie o której zaczyna się mecz?",
        "Привет",
        "今日はいい天気ですね",
        "من امروز به دانشگاه نمی‌روم چون هوا سرد است",
    ],
)
def test_other_languages_are_unsupported(fast, text):
    assert fast.check(text).status == "unsupported_language"


@pytest.mark.parametrize(
    "text",
    [
        "qu'est-ce que c'est",
        "danke schön",
        "Muchas gracias por la ayuda de ayer. I will send you the files this evening",
        "Спасибо большое за помощь, see you at the station tomorrow",
    ],
)
def test_short_and_mixed_posts_are_ok(fast, text):
    assert fast.check(text).status == "ok"


@pytest.mark.parametrize("unit", ["ha", "lol", "xD", "aGVsbG8gd29ybGQ"])
def test_one_endless_word_is_harmless(fast, unit):
    assert fast.check(unit * 5000).score < 0.1


def test_the_model_is_small():
    folder = Path(tactful.__file__).with_name("models") / "fast"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 10_000_000


def test_the_model_was_built_from_its_recipe(fast):
    assert msgspec.convert(fast.manifest.recipe, type(load_recipe("fast"))) == load_recipe("fast")


def test_the_official_test_sets(fast, data):
    tests = [load_corpus(data, f"offenseval-{language}", "test") for language in INSULTS]
    said = [fast.judge(posts["text"]).choices > 0 for posts in tests]
    pairs = zip(tests, said, strict=True)
    assert (
        np.mean(
            [macro_f1(confusion_matrix(posts["offensive"].to_numpy(), flags, 2)) for posts, flags in pairs]
        )
        >= 0.825
    )
