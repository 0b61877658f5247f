import io
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pytest
from hypothesis import settings
from servers import serving

import tactful
from tactful.cli import main

# The first example of a property may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=300)
settings.load_profile("seeded")

_FILLER = (
    "the a new old river garden table window morning letter train music paper bridge with from near we saw"
)
MARKERS = {"fine": "", "rude": "zorblax", "spam": "quibnix"}


_ARABIC_FILLER = "نهر حديقة طاولة نافذة صباح رسالة قطار موسيقى ورقة جسر جديد قديم قرب مع من رأينا بيت شجرة"
ARABIC_MARKERS = {"fine": "", "rude": "زربلخ", "spam": "قبنغس"}


def arabic_rows(rows=240, seed=0, labels=tuple(ARABIC_MARKERS)):
    """Posts that every paper's steps keep, whose label is told by one word."""
    rng = random.Random(seed)
    chosen = [labels[row % len(labels)] for row in range(rows)]
    posts = [
        [*rng.sample(_ARABIC_FILLER.split(), rng.randint(3, 8)), ARABIC_MARKERS[label]] for label in chosen
    ]
    return pl.DataFrame(
        {"text": [" ".join(rng.sample(words, len(words))) for words in posts], "label": chosen}
    )


def save_tiny_encoder(folder, width=32):
    """An untrained BERT that knows the words of `arabic_rows`, in the spelling that any steps give them."""
    import torch
    import transformers

    words = " ".join([_ARABIC_FILLER, *ARABIC_MARKERS.values()]).split()
    words += tactful.normalize(words, "unify-arabic-letters")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(words)]
    vocabulary = {token: id for id, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=width,
        intermediate_size=width,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=34,
        initializer_range=0.2,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture(scope="session", autouse=True)
def _no_hub_and_no_home_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TACTFUL_CACHE", raising=False)
        yield


@pytest.fixture(scope="session")
def fast():
    return tactful.load("fast")


@pytest.fixture(scope="session")
def default():
    return tactful.load()


@pytest.fixture(scope="session", params=["default", "fast"])
def built_in(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def data():
    if "TACTFUL_DATA" not in os.environ:
        pytest.skip("set TACTFUL_DATA to the folder of public corpora")
    return Path(os.environ["TACTFUL_DATA"])


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def error(self):
        """The one line that bad input ends in."""
        assert self.status == 2
        assert self.out == ""
        errors = [line for line in self.err.splitlines() if line.startswith("tactful: error: ")]
        assert errors == self.err.splitlines()[-1:]
        return errors[0]


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["tactful", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main()
        return Outcome(exit.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def toy_rows():
    """Posts whose label is told by one made-up word."""

    def toy_rows(labels=("fine", "rude"), rows=200, seed=0):
        rng = random.Random(seed)
        chosen = [labels[row % len(labels)] for row in range(rows)]
        posts = [[*rng.sample(_FILLER.split(), 6), MARKERS[label]] for label in chosen]
        return pl.DataFrame({"text": [" ".join(rng.sample(words, 7)) for words in posts], "label": chosen})

    return toy_rows


@pytest.fixture(scope="session")
def server():
    with serving("--model", "fast") as server:
        yield server


@pytest.fixture(scope="session")
def server_with_categories(tmp_path_factory):
    """For a model whose labels name three categories. Each is told by its own name in the post."""
    folder, rng = tmp_path_factory.mktemp("served"), random.Random(0)
    labels = ["normal", "insult", "threat", "hate"] * 40
    texts = [" ".join([*rng.sample(_FILLER.split(), 5), label]) for label in labels]
    pl.DataFrame({"text": texts, "label": labels}).write_csv(folder / "rows.csv")
    train = "train", folder / "rows.csv", "-o", folder / "model", "--language", "en"
    subprocess.run([sys.executable, "-m", "tactful", *train], check=True, capture_output=True)
    with serving("--model", folder / "model") as server:
        yield server
