"""A model on disk: a manifest, the scorer's weights and a model card."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from safetensors import SafetensorError

from tactful.errors import InputError, ModelError
from tactful.languages import LANGUAGES
from tactful.scorers.adapted import AdaptedScorer
from tactful.scorers.base import Scorer
from tactful.scorers.cascade.scorer import CascadeScorer
from tactful.scorers.ngram import NgramScorer
from tactful.scorers.pipeline import PipelineScorer
from tactful.scorers.scales import Scale
from tactful.text.steps import STEPS

FORMAT = 3
MANIFEST, CARD = "manifest.json", "README.md"
_KINDS: tuple[type[Scorer], ...] = (AdaptedScorer, CascadeScorer, NgramScorer, PipelineScorer)
SCORERS = {scorer.kind: scorer for scorer in _KINDS}

FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]


class Source(Struct, frozen=True):
    """Something that a model was trained on."""

    name: str
    rows: int
    use: str
    credit: str
    terms: str


class Manifest(Struct, kw_only=True):
    format: int = FORMAT
    name: str
    version: str
    tactful_version: str
    labels: Annotated[list[str], Meta(min_length=2)]  # The clean one first.
    reports_label: bool  # Whether the labels are a user's own, and so part of the results.
    languages: list[str]  # Those that it was trained on.
    thresholds: dict[str, Annotated[float, Meta(ge=0, le=1)]]
    steps: list[str]  # Those that run before the scorer.
    scorer: dict[str, Any] = {}
    files: dict[FileName, str] = {}  # The SHA-256 of each file of weights.
    perspective_scales: dict[str, Scale] = {}  # By attribute.
    recipe: dict[str, Any]
    seed: int
    sources: list[Source]
    metrics: dict[str, Any]  # On held-out training rows.
    audit: dict[str, Any] = {}  # On test sets and probes.

    @property
    def model_id(self) -> str:
        digest = hashlib.sha256("".join(self.files[name] for name in sorted(self.files)).encode())
        return f"{self.name}-{self.version}-{digest.hexdigest()[:8]}"


class _Versioned(Struct):
    format: int


def read_folder(folder: Path) -> tuple[Scorer, Manifest]:
    try:
        document = (folder / MANIFEST).read_bytes()
        version = msgspec.json.decode(document, type=_Versioned).format
        if version > FORMAT:
            raise ModelError(f"the model in {folder} has format {version}; upgrade tactful to read it")
        manifest = msgspec.json.decode(document, type=Manifest)
        files = {name: (folder / name).read_bytes() for name in manifest.files}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != manifest.files[name]:
                raise ValueError(f"{name} does not match its checksum")
        if manifest.scorer["kind"] not in SCORERS or not set(manifest.steps) <= set(STEPS):
            raise ModelError(
                f"the model in {folder} has an unknown scorer or step; upgrade tactful to read it"
            )
        scorer = SCORERS[manifest.scorer["kind"]].load(files, manifest.scorer)
        if scorer.label_count != len(manifest.labels) or set(manifest.thresholds) != set(LANGUAGES):
            raise ValueError("its labels or thresholds do not fit its weights")
    except OSError as error:
        raise ModelError(f"cannot read {error.filename}: {error.strerror}") from error
    except KeyError as error:
        raise ModelError(f"the model in {folder} is damaged: {error} is missing") from error
    except (ValueError, TypeError, msgspec.DecodeError, SafetensorError) as error:
        raise ModelError(f"the model in {folder} is damaged: {error}") from error
    return scorer, manifest


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that saving a model would lose something in."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; a model needs a folder")
    present = {path.name for path in folder.iterdir()}
    try:
        own = {MANIFEST, CARD, *msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).files}
    except OSError, msgspec.DecodeError:
        own = set()
    if present - own:
        raise InputError(f"{folder} holds other files, such as {min(present - own)}; choose another folder")
    if present and not overwrite:
        raise InputError(f"{folder} already holds a model; replace it with --overwrite")


def write_folder(
    folder: Path, scorer: Scorer, manifest: Manifest, card: Callable[[Manifest], str], overwrite: bool = False
) -> Manifest:
    """Save a model, whole or not at all. Returns the manifest with the scorer's settings and files in it."""
    check_destination(folder, overwrite)
    try:
        return _write(folder.resolve(), scorer, manifest, card)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error


def _write(folder: Path, scorer: Scorer, manifest: Manifest, card: Callable[[Manifest], str]) -> Manifest:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        manifest = msgspec.structs.replace(
            manifest,
            scorer={"kind": scorer.kind, **scorer.save(draft)},
            files={path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in draft.iterdir()},
        )
        (draft / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        (draft / CARD).write_text(card(manifest), encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    return manifest
