"""The cascade's learner and parts, on a tiny encoder."""

import json
import shutil

import numpy as np
import onnx
import polars as pl
import pytest
import torch
import transformers
from conftest import ARABIC_MARKERS, arabic_rows
from transformers.models.bert.modeling_bert import BertLayer

import tactful
from tactful.categories import CATEGORIES
from tactful.learn.cascade import english, tagger
from tactful.learn.cascade.export import exported
from tactful.learn.cascade.narrowing import narrow
from tactful.learn.cascade.vocabulary import fitted_vocabulary
from tactful.learn.cascade.windows import window_lessons
from tactful.learn.examples import labelled_rows
from tactful.learn.lessons import taught, with_shares
from tactful.learn.workshop import Workshop
from tactful.recipes.learners import TaggerSettings
from tactful.scorers.cascade.encoder import OnnxEncoder
from tactful.text.normalize import normalized_texts

RECIPE = """
folds = 2
[learner]
kind = "cascade"
{extra}
[learner.encoder]
model = "{encoder}"
epochs = 8
batch = 16
rate = 0.003
"""


def lessons_of(rows):
    targets = (rows["label"] != "fine").to_numpy().astype(np.int64)
    return with_shares(labelled_rows(rows["text"], pl.lit("ar"), targets), 2)


@pytest.fixture(scope="module")
def trained(fast, tiny_encoder, tmp_path_factory):
    """`rude` posts are insults, `spam` posts are threats, and half of all have their marker marked."""
    rows = arabic_rows(480)
    starts = [text.find(ARABIC_MARKERS[label]) for text, label in rows.rows()]
    lessons = lessons_of(rows).with_columns(
        insult=(rows["label"] == "rude").cast(pl.Float32),
        threat=(rows["label"] == "spam").cast(pl.Float32),
        spans=pl.Series(
            [[[start, start + 5]] if row % 2 and row % 3 else None for row, start in enumerate(starts)]
        ),
    )
    settings = TaggerSettings(str(tiny_encoder), batch=16, rate=0.003, inner_width=24)
    checkpoint = tmp_path_factory.mktemp("tagger") / "checkpoint"
    workshop = Workshop(None, fast.scorer.identifier, ["fine", "rude"])
    return tagger.fit_tagger(settings, pl.concat([lessons] * 10), workshop, checkpoint)


@pytest.fixture(scope="module")
def encoder(trained):
    return exported(trained, normalized_texts(arabic_rows(200)["text"]))


def test_a_narrowed_block_does_the_work_of_the_neurons_that_it_repeats():
    torch.manual_seed(0)
    layer = BertLayer(transformers.BertConfig(hidden_size=8, num_attention_heads=2, intermediate_size=12))
    with torch.no_grad():
        layer.intermediate.dense.weight[6:] = layer.intermediate.dense.weight[:6]
        layer.intermediate.dense.bias[6:] = layer.intermediate.dense.bias[:6]
        states = torch.randn(500, 8)
        before = layer.output.dense(layer.intermediate(states))
        narrow([layer], 6, lambda blocks, note: note(blocks[0], layer.intermediate(states)))
        assert layer.intermediate(states).shape == (500, 6)
        assert torch.allclose(layer.output.dense(layer.intermediate(states)), before, atol=0.01)


def test_a_narrowed_tagger_is_restored_whole(trained):
    texts = normalized_texts(arabic_rows(10)["text"])
    restored = tagger.Tagger.restored(trained.settings, trained.saved())
    assert restored.module.model.encoder.layer[0].output.dense.in_features == 24
    np.testing.assert_array_equal(restored.logits(texts), trained.logits(texts))


def test_a_window_offends_only_if_it_holds_a_whole_offensive_post():
    texts = pl.Series(["you fool", *(f"the {n} boats came in before the storm did" for n in range(9))])
    rows = with_shares(labelled_rows(texts, pl.lit("en"), np.array([1] + [0] * 9)), 2)
    windows = window_lessons(rows, 5, 1.0, seed=0)
    assert windows["text"].str.count_matches(" ").to_list() == [4] * 6
    assert windows["text"].str.contains("you fool").to_list() == (windows["target"] == 1).to_list()
    assert windows["target"].sum() == 1


def test_the_exported_encoder_says_what_the_trained_one_does(trained, encoder):
    texts = normalized_texts(arabic_rows(60, seed=1)["text"])
    ours = np.array([tagged.outputs for tagged in encoder.tag(texts)])
    assert np.corrcoef(ours.ravel(), trained.logits(texts).ravel())[0, 1] > 0.995


def test_it_learns_labels_categories_and_words_together(encoder):
    rows = arabic_rows(60, seed=1, labels=("rude", "spam"))
    texts = normalized_texts(rows["text"])
    right = []
    for text, label, tagged in zip(texts, rows["label"], encoder.tag(texts), strict=True):
        offence, insult, threat = tagged.outputs
        word = text.split()[encoder.word_marks(text, tagged).argmax()]
        right.append([offence > 0, (insult > threat) == (label == "rude"), word == ARABIC_MARKERS[label]])
    assert np.mean(right, axis=0).min() > 0.9


def test_a_text_of_more_tokens_than_positions_is_read_to_its_end(encoder):
    text = "نهر جسر " * 40 + ARABIC_MARKERS["rude"]
    [tagged] = encoder.tag([text])
    assert tagged.outputs[0] > 0
    assert encoder.word_marks(text, tagged).argmax() == 80


def test_a_vocabulary_is_respelt_and_cut_but_still_spells_any_word():
    pieces = ["▁είναι", "▁The", "▁the", "▁καλός", "▁привет", "▁rare", "▁", "!", *"ειναςσκλόtherab"]
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    pretrained = transformers.XLMRobertaTokenizer([(piece, -5.0) for piece in [*specials, *pieces, "<mask>"]])
    vocabulary = fitted_vocabulary(pretrained, normalized_texts(["the"]), 19)

    def read(text):
        ids = vocabulary.tokenizer.encode(normalized_texts([text])[0]).ids
        return pretrained.convert_ids_to_tokens(vocabulary.sources[ids].tolist())[1:-1]

    assert read("ΕΙΝΑΙ καλος, THE!") == ["▁είναι", "▁καλός", "▁the"]
    assert read("rare") == ["▁", *"rare"]
    assert not {"▁привет", "!"} & set(vocabulary.tokenizer.get_vocab())


def test_a_teacher_has_its_share_of_a_label_and_all_of_a_missing_one():
    rows = labelled_rows(pl.Series(["a", "b", "c", "d"]), pl.lit("en"), np.array([1, -1, 0, -1]))
    rows = with_shares(rows, 2).with_columns(
        taught=0.25, hate=pl.Series([0, None, None, None], dtype=pl.Float32)
    )
    said = np.array([[0.8, 0.2], [0.3, 0.7], [np.nan] * 2, [np.nan] * 2], np.float32)
    rows = taught(rows, said, np.tile(said[:, 1:], len(CATEGORIES)))
    assert rows["shares"].to_numpy()[:, 1] == pytest.approx([0.8, 0.7, 0, np.nan], nan_ok=True)
    assert rows["hate"].to_list() == pytest.approx([0, 0.7, None, None])


def test_a_killed_job_resumes_after_its_teachers(run, write, tiny_encoder, tmp_path, monkeypatch):
    jigsaw = shutil.copytree(tiny_encoder, tmp_path / "jigsaw")
    labels = dict(enumerate(["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]))
    config = transformers.AutoConfig.from_pretrained(jigsaw, max_position_embeddings=128, id2label=labels)
    config.label2id = {name: number for number, name in labels.items()}
    transformers.BertForSequenceClassification(config).save_pretrained(jigsaw)
    teachers = (
        f'english_teacher = "{jigsaw}"\nteacher = {{ model = "{tiny_encoder}", epochs = 8, rate = 0.003 }}'
    )
    write("recipe.toml", RECIPE.format(extra=teachers, encoder=tiny_encoder))
    english_rows = pl.DataFrame(
        {"text": [f"you are the worst of the {n}" for n in range(9)], "label": "rude"}
    )
    pl.concat([arabic_rows(labels=("fine", "rude")), english_rows]).write_csv("rows.csv")
    command = "train", "rows.csv", "-r", "recipe.toml", "--clean", "fine", "-o", "model"

    with monkeypatch.context() as patch:
        patch.setattr("tactful.learn.build.write_folder", lambda *given: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(*command)
    monkeypatch.setattr(tagger.Descent, "run", lambda *given: pytest.fail("trained again"))
    monkeypatch.setattr(english, "all_logits", lambda *given: pytest.fail("asked again"))
    assert run(*command).status == 0
    assert tactful.load("model").check(f"نهر {ARABIC_MARKERS['rude']} جسر").label == "rude"
    assert str(tmp_path) not in json.dumps(tactful.load("model").manifest.recipe)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ('threshold = 0.5\n[learner]\nkind = "adapted"', "cannot be fixed"),
        ('steps = ["strip-html", "normalize"]\n[learner]\nkind = "adapted"', "only step"),
        ('[learner]\nkind = "vote"\nmembers = ["ngram", "accurate"]', "member cannot"),
        ('teacher = "fast"\n[learner]\nkind = "fasttext"', "takes a `teacher`"),
        ('teacher = "nowhere"', "no model at"),
    ],
)
def test_recipes_that_cannot_work_are_refused_at_once(run, write, recipe, message):
    arabic_rows().write_csv("rows.csv")
    assert message in run("train", "rows.csv", "-r", write("recipe.toml", recipe), "-o", "model").error


def test_a_graph_cannot_read_a_file_outside_itself(encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(encoder.graph)
    onnx.save(graph, "outside.onnx", save_as_external_data=True, location="outside.bin")
    with pytest.raises(tactful.ModelError, match="damaged"):
        OnnxEncoder((tmp_path / "outside.onnx").read_bytes(), encoder.tokenizer, encoder.outputs).tag(["نهر"])
