"""Users' texts, in whatever container, as the flat buffers that compiled code reads."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactful.errors import InputError
from tactful.text.strings import code_points, string_lengths
from tactful.text.workspace import Codes
from tactful.threads import thread_map, usable_threads

if TYPE_CHECKING:
    import polars as pl

#: A list whose missing items are None, NaN or pandas' NA, or a Polars column of strings.
type Posts = list[Any] | pl.Series

#: The longest post that is read, in bytes of UTF-8.
MAX_POST_BYTES = 1_000_000
_ALWAYS_FITS = MAX_POST_BYTES // 4

# A batch should stay in the processor's cache, but a call to Polars costs as much as a hundred posts.
_LIST_BATCH, _COLUMN_BATCH = 1024, 4096
_FEWEST_PER_THREAD = 250
_BLOCK_UNITS = 2_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_BYTES = np.frombuffer(b"", np.uint8)
_NO_POINTS = np.empty(0, np.uint32)


class Block(NamedTuple):
    """Consecutive posts, end to end: as UTF-8 from a column, or as code points from Python's strings."""

    utf8: NDArray[np.uint8]
    points: Codes
    lengths: NDArray[np.int64]  # Of each post in the buffer, or -1 for one that is too long to be there.
    longest: int


def as_posts(texts: Any) -> Posts:
    """Accept a list, any iterable, or a NumPy, pandas, Polars or Arrow column."""
    if isinstance(texts, list):
        return texts
    is_table = hasattr(texts, "columns") or isinstance(texts, Mapping)
    if is_table or isinstance(texts, str | bytes) or not hasattr(texts, "__iter__"):
        raise InputError(f"expected a list or column of texts, not {type(texts).__name__}")
    if type(texts).__module__.startswith("pandas"):
        is_arrow = getattr(texts.dtype, "storage", None) == "pyarrow"
        texts = getattr(texts, "array", texts).__arrow_array__() if is_arrow else texts.to_numpy(object)
    if hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__"):
        return _as_strings(texts)
    return texts.tolist() if isinstance(texts, np.ndarray) else list(texts)


def _as_strings(column: Any) -> pl.Series:
    import polars as pl

    series = pl.Series(column)
    if series.dtype not in (pl.String, pl.Categorical, pl.Enum) and series.null_count() < len(series):
        raise InputError(f"expected a column of texts, not of {series.dtype}")
    return series.cast(pl.String)


def as_text(post: Any) -> str:
    """One item of a list of posts as a string; an empty one if it is missing."""
    if isinstance(post, str):
        return post
    is_nan = isinstance(post, float | np.floating) and post != post
    if post is None or is_nan or post is getattr(sys.modules.get("pandas"), "NA", None):
        return ""
    raise InputError(f"expected texts, but one item is of type {type(post).__name__}")


def without_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def select_posts(posts: Posts, rows: NDArray[np.intp]) -> Posts:
    return [posts[row] for row in rows.tolist()] if isinstance(posts, list) else posts.gather(rows)


def map_blocks[T](function: Callable[[Block, slice], T], posts: Posts, threads: int | None = None) -> list[T]:
    """Call `function` on each block of posts and the rows that it holds. Results keep the posts' order."""
    most_threads = len(posts) // _FEWEST_PER_THREAD
    threads = min(threads or usable_threads(), most_threads) if most_threads > 1 else 1
    # Batches of equal size, as many for each thread, so that all finish together.
    rounds = len(posts) // (threads * (_LIST_BATCH if isinstance(posts, list) else _COLUMN_BATCH)) + 1
    size = len(posts) // (threads * rounds) + 1

    def run(start: int) -> list[T]:
        return [function(block, rows) for block, rows in _blocks(posts[start : start + size], start)]

    return [result for results in thread_map(run, range(0, len(posts), size), threads) for result in results]


def _blocks(posts: Posts, start: int) -> Iterator[tuple[Block, slice]]:
    if isinstance(posts, list):
        lengths, total, longest, are_all_texts = string_lengths(posts)
        for row in () if are_all_texts else np.flatnonzero(lengths == 0).tolist():
            as_text(posts[row])
    else:
        lengths = posts.str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
        total, longest = int(lengths.sum()), int(lengths.max())

    rows = slice(start, start + len(posts))
    may_be_too_long = longest > _ALWAYS_FITS
    if len(posts) > 1 and (may_be_too_long or total > _BLOCK_UNITS):
        half = len(posts) // 2
        yield from _blocks(posts[:half], start)
        yield from _blocks(posts[half:], start + half)
    elif may_be_too_long and is_too_long(posts[0]):
        yield Block(_NO_BYTES, _NO_POINTS, np.full(1, -1, np.int64), 0), rows
    elif isinstance(posts, list):
        yield Block(_NO_BYTES, code_points(posts, lengths, total), lengths, longest), rows
    else:
        import polars as pl

        utf8 = posts.str.join().cast(pl.Binary).item()
        yield Block(np.frombuffer(utf8, np.uint8), _NO_POINTS, lengths, longest), rows


def is_too_long(post: str) -> bool:
    return (
        len(post) > _ALWAYS_FITS
        and len(post[: MAX_POST_BYTES + 1].encode("utf-8", "surrogatepass")) > MAX_POST_BYTES
    )
