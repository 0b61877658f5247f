"""Measures beyond F1: spans, long posts and disguises. They take any rows, development or test."""

import random
import re

import numpy as np

# Model-written.
PLAIN_INSULTS = {
    "ar": ["انت واحد حقير وغبي", "اسكت يا حمار", "يا ابن الكلب", "والله انك سافل", "تفو عليك يا وسخ"],
    "da": ["du er en kæmpe idiot", "hold kæft dit røvhul", "din dumme kælling", "sikke en spasser du er"],
    "el": ["είσαι τελείως ηλίθιος", "άντε γαμήσου μαλάκα", "τι βλάκας που είσαι", "σκάσε ρε καριόλη"],
    "en": ["you are a complete idiot", "shut up, asshole", "what a stupid bitch", "you are such a moron"],
    "tr": ["sen tam bir gerizekalısın", "siktir git şerefsiz", "ne salak adamsın", "kes lan orospu çocuğu"],
}
_DIGITS = str.maketrans("aeios", "43105")
_LOOK_ALIKES = str.maketrans("aeopcαο", "аеорсaо")
_DISGUISES = (
    lambda word: word[0] + word[1:-1].translate(_DIGITS) + word[-1],
    lambda word: " ".join(word),
    lambda word: ".".join(word),
    lambda word: word[:2] + word[1] * 3 + word[2:],
    lambda word: f"{word[:2]}\u200b{word[2:]}",
    lambda word: word.translate(_LOOK_ALIKES),
    lambda word: f"{word[0]}*{word[2:]}",
)


def span_f1(truths, verdicts):
    """As in SemEval-2021 Task 5: the mean over posts of the F1 of the marked characters."""
    figures = []
    for truth, verdict in zip(truths, verdicts, strict=True):
        true, said = ({place for span in own for place in range(*span)} for own in (truth, verdict.spans))
        figures.append(2 * len(true & said) / (len(true) + len(said)) if true or said else 1)
    return np.mean(figures)


def joined(pools, count, each, planted=False):
    """For each language's pool of posts, `each` texts of `count` different ones."""
    rng, texts = random.Random(0), []
    for language, pool in pools.items():
        for _ in range(each):
            posts = rng.sample(pool, count)
            if planted:
                posts.insert(rng.randint(0, count), rng.choice(PLAIN_INSULTS[language]))
            texts.append(" ".join(posts))
    return texts


def disguised(texts, verdicts):
    """Each marked word of three letters or more, in one of seven disguises."""
    rng, changed = random.Random(0), []
    for text, verdict in zip(texts, verdicts, strict=True):
        for start, end in reversed(verdict.spans):
            if re.fullmatch(r"\w{3,}", text[start:end]):
                text = text[:start] + rng.choice(_DISGUISES)(text[start:end]) + text[end:]
        changed.append(text)
    return changed
