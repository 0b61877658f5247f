"""What the built-in models do with model-written posts."""

from pathlib import Path

import msgspec
import polars as pl
import pytest

import tactful
from tactful.data.corpora import TrainingCorpora, are_among, load_corpus
from tactful.learn.audit import OFFICIAL
from tactful.metrics import confusion_matrix, macro_f1
from tactful.recipes import load_recipe
from tactful.recipes.schema import Recipe

CASES = pl.read_ndjson(Path(__file__).with_name("behaviour.jsonl"))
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
def test_finds_and_marks_an_insult(built_in, language):
    text, word = INSULTS[language]
    verdict = built_in.check(f"😀 {text}")
    assert (verdict.offensive, verdict.language) == (True, language)
    assert [f"😀 {text}"[start:end] for start, end in verdict.spans] == [word]


@pytest.mark.parametrize("language", HARMLESS)
@pytest.mark.parametrize("repeats", [1, 3, 20, 32, 5000])
def test_length_alone_does_not_raise_the_score(built_in, language, repeats):
    verdict = built_in.check(" ".join([HARMLESS[language]] * repeats))
    assert (verdict.offensive, verdict.language, verdict.spans) == (False, language, [])
    # A few repeats are still read whole, and the n-grams across the joins move the score either way.
    assert verdict.score <= built_in.check(HARMLESS[language]).score + (0.1 if repeats == 3 else 0)


@pytest.mark.parametrize("language", INSULTS)
@pytest.mark.parametrize("repeats", [3, 20, 5000])
def test_finds_an_insult_at_the_end_of_a_long_post(built_in, language, repeats, request):
    if (built_in.manifest.name, language) == ("fast", "da"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="its Danish `idiot` is too mild"))
    insult, word = INSULTS[language]
    text = " ".join([HARMLESS[language]] * repeats + [insult])
    assert [text[start:end] for start, end in built_in.check(text).spans] == [word]


@pytest.mark.parametrize(
    "disguise", ["MORON", "m0r0n", "m o r o n", "mo\u200bron", "m\u043eron", "mooooron", "𝐦𝐨𝐫𝐨𝐧", "mörón"]
)
def test_a_disguise_changes_nothing(built_in, disguise):
    plain = built_in.check("Only the moron would park there")
    verdict = built_in.check(f"Only the {disguise} would park there")
    assert verdict.score == plain.score
    assert verdict.spans == [(9, 9 + len(disguise))]


def test_real_mentions_and_links_score_like_the_corpora_s(built_in):
    scores = built_in.score(
        ["@USER look at this URL", "@stupid_bitch99 look at this https://example.org/fuck-you"]
    )
    assert scores[0] == scores[1]


def test_turkish_capitals_keep_their_dots(built_in):
    assert built_in.check("ÇOK SIKILDIM ARTIK").score == built_in.check("çok sıkıldım artık").score
    assert built_in.check("ÇOK SIKILDIM ARTIK").offensive is False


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
def test_languages_in_other_dress(built_in, text, language):
    verdict = built_in.check(text)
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
def test_other_languages_are_unsupported(built_in, text):
    assert built_in.check(text).status == "unsupported_language"


@pytest.mark.parametrize(
    "text",
    [
        "qu'est-ce que c'est",
        "danke schön",
        "Muchas gracias por la ayuda de ayer. I will send you the files this evening",
        "Спасибо большое за помощь, see you at the station tomorrow",
    ],
)
def test_short_and_mixed_posts_are_ok(built_in, text):
    assert built_in.check(text).status == "ok"


@pytest.mark.parametrize("unit", ["ha", "lol", "xD", "aGVsbG8gd29ybGQ"])
def test_one_endless_word_is_harmless(built_in, unit):
    assert built_in.check(unit * 5000).score < 0.1


THREATS = {
    "ar": "سأجدك الليلة وأكسر عظامك واحدة واحدة",
    "da": "Jeg finder dig i aften, og så brækker jeg begge dine ben",
    "en": "I will find you tonight and break both your legs",
    "el": "Θα σε βρω απόψε και θα σου σπάσω και τα δύο πόδια",
    "tr": "Seni bu gece bulup iki bacağını da kıracağım",
}
HATE = {
    "ar": "المهاجرون كلهم حشرات ويجب طردهم من بلادنا",
    "da": "Indvandrere er skadedyr, og de skal alle smides ud af landet",
    "en": "Immigrants are vermin and all of them should be thrown out",
    "el": "Οι μετανάστες είναι παράσιτα και πρέπει να τους πετάξουμε όλους έξω",
    "tr": "Göçmenler haşeredir, hepsini ülkeden atmak lazım",
}


@pytest.mark.parametrize("language", INSULTS)
@pytest.mark.parametrize(("category", "posts"), [("threat", THREATS), ("hate", HATE)], ids=["threat", "hate"])
def test_threats_and_hate_with_no_rude_word_get_their_category(built_in, category, posts, language):
    verdict = built_in.check(posts[language])
    assert verdict.offensive
    assert max(verdict.categories, key=verdict.categories.get) == category
    assert max(verdict.categories.values()) <= verdict.score
    assert max(built_in.check(HARMLESS[language]).categories.values()) < 0.1


@pytest.mark.parametrize("repeats", [10, 55, 500])
def test_repeats_of_a_harmless_word_hide_no_insult(default, repeats):
    assert default.check("you idiot" + " flower" * repeats).offensive


def test_the_cases_that_users_report_of_other_tools(built_in):
    right = (built_in.judge(CASES["text"]).choices > 0) == CASES["offensive"].to_numpy()
    assert right.sum() >= {"default": 48, "fast": 43}[built_in.manifest.name]


def test_no_case_is_trained_on(data):
    corpora = TrainingCorpora(data)
    names = {use.name for model in ("default", "fast") for use in load_recipe(model).corpora}
    texts = pl.concat(corpora.load(name)["text"] for name in names)
    assert texts.filter(are_among(texts, CASES["text"])).to_list() == []


def test_the_models_are_small():
    files = Path(tactful.__file__).with_name("models").glob("*/*")
    assert sum(path.stat().st_size for path in files) < 60_000_000


def test_the_model_was_built_from_its_recipe(built_in):
    assert msgspec.convert(built_in.manifest.recipe, Recipe) == load_recipe(built_in.manifest.name)


def test_the_official_test_sets_give_what_the_card_says(built_in, data):
    for name in OFFICIAL:
        posts = load_corpus(data, name, "test")
        confusion = confusion_matrix(
            posts["offensive"].to_numpy(), built_in.judge(posts["text"]).choices > 0, 2
        )
        assert macro_f1(confusion) == pytest.approx(
            built_in.manifest.audit["tests"][name]["macro_f1"], abs=0.01
        )
