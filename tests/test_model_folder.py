import json
import shutil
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
        assert verdict.probabilities == pytest.approx(expected["probabilities"], abs=1e-6)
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
