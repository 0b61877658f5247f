"""Opening the model that a command line names."""

from pathlib import Path

from tactful.detector import Detector, load
from tactful.errors import InputError


def open_detector(model: str, allow: Path | None, block: Path | None, threads: int | None = None) -> Detector:
    return load(model, threads=threads, allow=_entries(allow), block=_entries(block))


def _entries(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8; save it as that") from error
    for number, line in enumerate(lines, 1):
        # Else a row of words would be one phrase, which no post has.
        if not line.startswith("# ") and any(mark in line.strip(" \t,;") for mark in ",;\t"):
            raise InputError(
                f"line {number} of {path} has a comma, semicolon or tab; put one entry on each line"
            )
    return [line.strip(" \t,;") for line in lines if not f"{line} ".startswith("# ")]
