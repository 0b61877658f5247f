"""What a file's name says of its format, and which files a folder or a pattern stands for."""

import glob
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tactful.errors import InputError

STANDARD_STREAM = "-"
FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".txt": "txt",
}
COMPRESSIONS = (".gz", ".zst")

_SHEET_MARK = ".xlsx#"
# Hidden files, Spark's markers and Excel's locks.
_NOT_DATA = (".", "_", "~$")


def compression_of(path: str | Path) -> str | None:
    return next((suffix for suffix in COMPRESSIONS if str(path).lower().endswith(suffix)), None)


def format_of(path: str | Path) -> str | None:
    return FORMATS.get(Path(str(path).lower().removesuffix(compression_of(path) or "")).suffix)


def file_and_sheet(name: str) -> tuple[str, str | None]:
    """`book.xlsx#March` names a sheet."""
    end = name.lower().find(_SHEET_MARK) + len(_SHEET_MARK)
    return (
        (name[: end - 1], name[end:]) if end >= len(_SHEET_MARK) and not Path(name).exists() else (name, None)
    )


def expanded(names: Sequence[str], notify: Callable[[str], None] = lambda _: None) -> list[str]:
    """Each folder and pattern as its files, in the order of their names."""
    if list(names).count(STANDARD_STREAM) > 1:
        raise InputError("standard input can be read only once")
    files: list[str] = []
    for name in names:
        matches = [name]
        if name != STANDARD_STREAM and glob.has_magic(name) and not Path(file_and_sheet(name)[0]).exists():
            matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207, as Path.glob takes no whole path
        # `**` matches a folder and its files too.
        found = dict.fromkeys(file for match in matches for file in _files(match, notify))
        if not found:
            raise InputError(f"no file to read in {name}")
        files += found
    return files


def without_empty(paths: Sequence[str]) -> list[str]:
    """Spark leaves empty files among its parts. They have no header to find a column in."""
    return [path for path in paths if not Path(path).is_file() or Path(path).stat().st_size] or list(
        paths[:1]
    )


def _files(name: str, notify: Callable[[str], None]) -> list[str]:
    if name == STANDARD_STREAM or not Path(name).is_dir():
        return [name]
    paths = list(_walk(Path(name)))
    if unknown := [path for path in paths if not (format_of(path) or compression_of(path))]:
        notify(f"{name}: skipping {len(unknown):,} of its files, such as {unknown[0].name}, for their suffix")
    return [str(path) for path in paths if format_of(path) or compression_of(path)]


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(_NOT_DATA):
            yield from _walk(path) if path.is_dir() else [path]
