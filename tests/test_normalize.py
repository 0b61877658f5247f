import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tactful.errors import RecipeError
from tactful.text.normalize import normalized_words
from tactful.text.steps import apply_steps


def normalized(text, language=None):
    return apply_steps(["normalize"], text, language).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello,  World!", "hello world"),
        ("ﻣﺮﺣﺒﺎ ﻻ", "مرحبا لا"),
        ("مَرْحَبـــاً", "مرحبا"),
        ("أحمد إلى مدرسة", "احمد الي مدرسه"),
        ("سطر<LF>ثان #وسم_طويل ٢٠٢٠", "سطر ثان وسم طويل 2020"),
        ("ΚΑΛΌΣ καλός προϊόν", "καλοσ καλοσ προιον"),
        ("mo\u200br\u00ado\u2060n\U000e0041", "moron"),
        ("m\u0336o\u0336r\u0336o\u0336n\u0336", "moron"),
        ("ｍｏｒｏｎ 𝐦𝐨𝐫𝐨𝐧 𝕞𝕠𝕣𝕠𝕟 ⓜⓞⓡⓞⓝ 🅼🅾🆁🅾🅽 ᴍᴏʀᴏɴ", "moron moron moron moron moron moron"),
        ("m\u043er\u03bfn \u041c\u041eRON", "moron moron"),
        ("βλakας Kαλός", "βλακασ καλοσ"),
        ("mooooron stuuuupid asssss", "moron stupid ass"),
        ("a m o r o n", "amoron"),
        ("big m.o.r.o.n and m-o-r-o-n", "big moron and moron"),
        ("β λ α κ α ς", "βλακασ"),
        ("m0r0n stup1d l0s3r 1diot βλ4κας", "moron stupid loser idiot βλακασ"),
        ("a$$ b!tch b@stard @sshole", "ass bitch bastard asshole"),
        ("sh*t f***", "sh*t f***"),
        ("fish &amp; chips &amp;lt;3 &#109;&#x6f;ron &aring;", "fish chips 3 moron å"),
        ("@anna_b hi @USER", "@USER hi @USER"),
        ("@a @b.c @d@e.social hi", "@USER hi"),
        ("mail bo.b@shit.example.com now", "mail @USER now"),
        ("see https://x.org/moron?a=1 or www.moron.dk and URL", "see URL or URL and URL"),
        ("ok👍🏽👍 ❤️", "ok 👍 ❤"),
    ],
)
def test_normalises(text, expected):
    assert normalized(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("order 455 on the A55", "order 455 on the a55"),
        ("old 45s, 5pics, 10am, 3rd, mp3, $5", "old 45s 5pics 10am 3rd mp3 $5"),
        ("commit a55f3c", "commit a55f3c"),
        ("he'll be here", "he ll be here"),
        ("it's h i there", "it s h i there"),
        ("as soon as Niger", "as soon as niger"),
        ("buttttt why", "but why"),
        ("great!thanks", "great thanks"),
        ("**a** *very* 2*3", "a very 2 3"),
        ("this hit", "this hit"),
        ("сосна και ορος", "сосна και οροσ"),
        ("AT&T &nosuch; <LF", "at t nosuch lf"),
    ],
)
def test_invents_no_words(text, expected):
    assert normalized(text) == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("SIK SIKILDIM İYİ", "tr", "sık sıkıldım iyi"),
        ("BIG İYİ", "en", "big iyi"),
        ("mörón", "en", "moron"),
        ("blåbær café", "da", "blåbær cafe"),
        ("çöğüş kâğıt", "tr", "çöğüş kağıt"),
        ("sa3b saba7", "ar", "sa3b saba7"),
        ("کیف", "ar", "كيف"),
    ],
)
def test_reads_as_the_language_does(text, language, expected):
    assert normalized(text, language) == expected


def test_decomposed_letters_equal_composed_ones():
    text = "İşte güzel ÇÖĞ blå Å ηλίθιος أنا مؤمن"
    assert normalized(unicodedata.normalize("NFD", text)) == normalized(text)


def test_words_know_their_place():
    text = "😀 ｈｉ m\u200bo r&#111;n x y z غَبِيّ"
    assert [text[start:end] for _, start, end in normalized_words(text)] == [
        "😀",
        "ｈｉ",
        "m\u200bo",
        "r&#111;n",
        "x y z",
        "غَبِيّ",
    ]


@given(
    st.lists(st.text("abcdefghαβγδبتث", min_size=2, max_size=70), max_size=30), st.sampled_from([" ", ", "])
)
def test_a_word_reads_the_same_wherever_it_stands(words, gap):
    assert normalized(gap.join(words)) == " ".join(map(normalized, words))


def test_a_chain_of_steps_maps_offsets_back():
    text = "> you said\n<b>BIG</b> m o r o n"
    rewritten = apply_steps(["strip-quoted-lines", "strip-html", "normalize"], text)
    assert rewritten.text == "big moron"
    assert text[slice(*rewritten.source_span(0, 3))] == "BIG"
    assert text[slice(*rewritten.source_span(4, 9))] == "m o r o n"


def test_an_unknown_step_is_named():
    with pytest.raises(RecipeError, match="'stem'"):
        apply_steps(["stem"], "text")
