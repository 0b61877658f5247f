import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import tactful

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize(
    "folder", sorted(path for path in FORMATS.iterdir() if path.is_dir()), ids=lambda path: path.name
)
def test_a_folder_of_each_format_still_gives_its_verdicts(folder):
    detector = tactful.load(folder)
    for expected in json.loads(folder.with_suffix(".json").read_text(encoding="utf-8")):
        verdict = detector.check(expected["text"])
        # An 8-bit encoder rounds a little differently on each kind of processor.
        close = partial(
            pytest.approx, rel=1e-4, abs=0.02 if "encoder.onnx" in detector.manifest.files else 1e-6
        )
        assert verdict.probabilities == close(expected["probabilities"])
        if "categories" in expected:
            assert verdict.categories == close(expected["categories"])
        assert [list(span) for span in verdict.spans] == expected["spans"]
        for name in ("label", "language", "status", "model"):
            assert getattr(verdict, name) == expected[name]


def edit(**changes):
    def damage(folder):
        path = folder / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit(format=99, labels=None), "upgrade tactful"),
        (edit(scorer={"kind": "os.system"}), "unknown scorer"),
        (edit(files={"../outside": "0"}), "damaged"),
        (edit(files={}), "is missing"),
        (edit(labels=["a", "b"]), "do not fit"),
        (edit(scorer={"kind": "ngram", "whole_up_to": 1, "window": 0, "window_penalty": 1}), "damaged"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "ngrams.safetensors").write_bytes(b"cut"), "checksum"),
        (lambda folder: (folder / "ngrams.safetensors").unlink(), "cannot read"),
    ],
)
def test_a_damaged_folder_says_so(tmp_path, damage, message):
    folder = shutil.copytree(FORMATS / "format-1", tmp_path / "model")
    damage(folder)
    with pytest.raises(tactful.ModelError, match=message):
        tactful.load(folder)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"kind": "linear"', '"kind": "os.system"'),
        ('"units": 3', '"units": 4'),
        ('"dimensions": 4', '"dimensions": 5'),
        ('"split-hashtags"', '"stem"'),
        ('"nodes": "', '"nodes": "9'),
        ('"label_count": 3', '"label_count": 4'),
        ('"weights": "part-', '"weights": "../part-'),
        ('"whole_up_to": 64', '"whole_up_to": 0'),
    ],
)
def test_settings_that_do_not_fit_a_classifier_are_refused(tmp_path, old, new):
    path = shutil.copytree(FORMATS / "format-1-pipeline", tmp_path / "model") / "manifest.json"
    manifest = path.read_text(encoding="utf-8")
    assert old in manifest
    path.write_text(manifest.replace(old, new), encoding="utf-8")
    with pytest.raises(tactful.ModelError, match="damaged"):
        tactful.load(path.parent)


def test_a_model_that_needs_an_extra_names_it(monkeypatch):
    monkeypatch.setattr("tactful.extras.find_spec", lambda name: name != "torch")
    with pytest.raises(tactful.MissingExtraError, match=r"tactful\[neural\]"):
        tactful.load(FORMATS / "format-1-pipeline")
