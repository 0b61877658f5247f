"""Word vectors for a model's vocabulary: from files, trained on text, or derived from an encoder."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tactful.data.labelled import LabelledTables
from tactful.data.read import read_table
from tactful.data.vectors import Vector, read_vectors
from tactful.errors import InputError, RecipeError
from tactful.learn.fasttext import run_fasttext
from tactful.learn.store import drafted, key_of, stamps
from tactful.learn.task import Task
from tactful.recipes.learners import DERIVED, TRAINED, Vectors
from tactful.scorers.classifiers.base import Blob
from tactful.scorers.classifiers.fasttext import fasttext_line
from tactful.scorers.classifiers.features import WordVectors
from tactful.scorers.classifiers.words import words_of
from tactful.terminal import notify
from tactful.text.arabic.letters import plain_spelling

Found = dict[str, Vector]

# Skip-gram reads about this many words, in as many epochs as that takes within these bounds.
_SKIPGRAM_WORDS, _SKIPGRAM_EPOCHS, _MOST_BUCKETS = 15_000_000, (5, 30), 500_000


def word_vectors(settings: Vectors, task: Task) -> WordVectors:
    counts = Counter(word for text in task.texts for word in words_of(text))
    words = [word for word, _ in counts.most_common(settings.most_words)]
    if not words:
        raise InputError("the recipe's steps leave no words to learn from")
    sets = [_from_source(source, words, settings, task) for source in settings.sources or (TRAINED,)]
    words = list(dict.fromkeys(word for found in sets for word in found))
    tables = [_table(found, words) for found in sets]
    if settings.combine == "join":
        return WordVectors.of(words, np.hstack(tables))
    if len(widths := {table.shape[1] for table in tables}) > 1:
        raise RecipeError(
            f'vectors of {min(widths)} and {max(widths)} dimensions have no mean; set combine = "join"'
        )
    holders = np.sum([[word in found for word in words] for found in sets], axis=0)
    return WordVectors.of(words, np.sum(tables, axis=0) / holders[:, None])


def _table(found: Found, words: Sequence[str]) -> NDArray[np.float32]:
    """Each set is centred and scaled alike, so that neither of two outweighs the other."""
    known = np.stack(list(found.values()))
    centre = known.mean(axis=0)
    spread = max(float((known - centre).std()), 1e-12)
    table: NDArray[np.float32] = (np.stack([found.get(word, centre) for word in words]) - centre) / (
        2 * spread
    )
    return table


def _from_source(source: str, words: list[str], settings: Vectors, task: Task) -> Found:
    if source == TRAINED:
        return _trained(words, settings, task)
    if source.startswith(DERIVED):
        return _derived(source.removeprefix(DERIVED), words, settings)
    # Several members and folds want the same words, and a published file takes a minute to read.
    path = task.shared / f"{key_of(source, stamps(source), words, settings.further_words)}.vectors"
    if not path.exists():
        found = _from_file(Path(source), words, settings.further_words)
        names = np.frombuffer(Blob.of_words(list(found)).content, np.uint8)
        with drafted(path) as draft:
            safetensors.numpy.save_file({"words": names, "table": np.stack(list(found.values()))}, draft)
    arrays = safetensors.numpy.load_file(path)
    return dict(zip(Blob("", arrays["words"].tobytes()).words(), arrays["table"], strict=True))


def _from_file(path: Path, words: list[str], further_words: int) -> Found:
    """Published vectors have their own case and Arabic spelling. A file's first words are its commonest."""
    exact, loose = set(words), {plain_spelling(word) for word in words}
    further: dict[str, None] = {}
    seen: set[str] = set()

    def is_wanted(word: str) -> bool:
        lower = word.lower()
        if lower in exact or lower in loose:
            is_new = word == lower or lower not in seen
            seen.add(lower)
            return is_new
        if len(further) < further_words and lower not in further and words_of(word) == [lower]:
            further[lower] = None
            return True
        return False

    vectors = read_vectors(path, is_wanted)
    vectors = {word.lower(): vector for word, vector in vectors.items()} | vectors
    spellings = {word: word if word in vectors else plain_spelling(word) for word in words}
    found = {word: vectors[spelling] for word, spelling in spellings.items() if spelling in vectors}
    if not found:
        raise InputError(f"{path} has a vector for none of the words in the training rows")
    if 2 * len(found) < len(words):
        notify(f"{path} has vectors for only {len(found):,} of the {len(words):,} words in the training rows")
    return found | {word: vectors[word] for word in further}


def _trained(words: list[str], settings: Vectors, task: Task) -> Found:
    """Skip-gram with subwords: on the unlabelled files if there are any, and else on the training rows."""
    import fasttext

    source = (settings.unlabelled, stamps(*settings.unlabelled)) if settings.unlabelled else task.texts
    path = task.shared / f"{key_of(source, settings.dimensions, task.seed)}.skipgram"
    if not path.exists():
        files = LabelledTables([read_table(name) for name in settings.unlabelled])
        texts = files.texts().drop_nulls() if settings.unlabelled else task.texts
        lines = [fasttext_line(text) for text in dict.fromkeys(texts)]
        total = sum(len(line.split()) for line in lines)
        if not total:
            raise InputError(f"{', '.join(settings.unlabelled)} holds no words to train vectors on")
        notify(f"{task.title}: training word vectors on {total:,} words")
        model = run_fasttext(
            "train_unsupervised",
            [lines[row] for row in np.random.default_rng(task.seed).permutation(len(lines))],
            task,
            dim=settings.dimensions,
            epoch=int(np.clip(_SKIPGRAM_WORDS // total, *_SKIPGRAM_EPOCHS)),
            minCount=1 if total < 100_000 else 3,
            bucket=min(total, _MOST_BUCKETS),
            minn=3,
            maxn=5,
            t=1e-4 if total > 100_000 else 1e-2,  # In a small corpus, every word would count as too common.
        )
        with drafted(path) as draft:
            model.save_model(str(draft))
    model = fasttext.load_model(str(path))
    further = [word for word in model.words[: settings.further_words] if words_of(word) == [word]]
    return {word: model.get_word_vector(word) for word in (*words, *further)}


def _derived(name: str, words: list[str], settings: Vectors) -> Found:
    """The mean of a word's input embeddings, reduced to the directions in which the words differ most."""
    tokenizer, embeddings = _input_embeddings(name)
    pieces = tokenizer.convert_ids_to_tokens(range(min(len(tokenizer), 4 * settings.further_words)))
    spelt = (tokenizer.convert_tokens_to_string([piece]).strip() for piece in pieces)
    further = [word for word in spelt if words_of(word) == [word]][: settings.further_words]
    everything = list(dict.fromkeys((*words, *further)))
    ids = tokenizer(everything, add_special_tokens=False)["input_ids"]
    table = np.stack([embeddings[tokens or [0]].mean(axis=0) for tokens in ids])
    table -= table[: len(words)].mean(axis=0)
    table /= np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-12)
    directions = np.linalg.eigh(table[: len(words)].T @ table[: len(words)])[1][:, ::-1]
    return dict(zip(everything, table @ directions[:, : settings.dimensions], strict=True))


@lru_cache(maxsize=2)
def _input_embeddings(name: str) -> tuple[Any, NDArray[np.float32]]:
    import transformers

    from tactful.learn.pretrained import open_pretrained, open_tokenizer

    tokenizer = open_tokenizer(name)
    table = open_pretrained(transformers.AutoModel, name).get_input_embeddings().weight
    return tokenizer, table.detach().float().numpy()
