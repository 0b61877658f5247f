"""Users' texts, in whatever container, as the flat buffers that compiled code reads."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tactful.errors import InputError
from tactful.jit import at, inlined
from tactful.text.strings import NOT_TEXT, code_points, string_lengths
from tactful.text.workspace import Codes

if TYPE_CHECKING:
    import polars as pl

#: A list whose missing items are None, NaN or pandas' NA, or a Polars column of strings.
Posts: TypeAlias = "list[Any] | pl.Series"
T = TypeVar("T")

#: The longest post that is read, in bytes of UTF-8.
MAX_POST_BYTES = 1_000_000

# Python prepares a list's posts under the GIL, in batches that stay in the processor's cache.
_LIST_BATCH, _COLUMN_BATCH = 1024, 4096
_FEWEST_PER_THREAD = 500
_BLOCK_UNITS = 2_000_000
_NO_BYTES = np.frombuffer(b"", np.uint8)
_NO_POINTS = np.empty(0, np.uint32)
# The bits of each byte of UTF-8 that belong to the code point.
_PAYLOADS = np.arange(256) & np.repeat([0x7F, 0x3F, 0x1F, 0x0F, 0x07], [128, 64, 32, 16, 16])


class Block(NamedTuple):
    """Consecutive posts, end to end: as UTF-8 from a column, or as code points from Python's strings."""

    utf8: NDArray[np.uint8]
    points: Codes
    lengths: NDArray[np.int64]  # Of each post in the buffer, or -1 for one that is too long to be there.


def as_posts(texts: Any) -> Posts:
    """Accept a list, any iterable, or a NumPy, pandas, Polars or Arrow column."""
    if isinstance(texts, list):
        return texts
    is_table = hasattr(texts, "columns") or isinstance(texts, Mapping)
    if is_table or isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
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


def select_posts(posts: Posts, rows: NDArray[np.intp]) -> Posts:
    return [posts[row] for row in rows.tolist()] if isinstance(posts, list) else posts.gather(rows)


def usable_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_blocks(function: Callable[[Block, slice], T], posts: Posts, threads: int | None = None) -> list[T]:
    """Call `function` on each block of posts and the rows that it holds. Results keep the posts' order."""
    threads = max(min(threads or usable_threads(), len(posts) // _FEWEST_PER_THREAD), 1)
    # Batches of equal size, as many for each thread, so that all finish together.
    most = _LIST_BATCH if isinstance(posts, list) else _COLUMN_BATCH
    size = max(-(-len(posts) // (threads * (len(posts) // (threads * most) + 1))), 1)
    waiting: deque[int | None] = deque([*range(0, len(posts), size), *[None] * threads])
    results: dict[int, list[T]] = {}

    def work() -> None:
        try:
            for start in iter(waiting.popleft, None):
                results[start] = [function(*block) for block in _blocks(posts[start : start + size], start)]
        finally:
            waiting.extendleft([None] * threads)  # Done, failed or interrupted: the others stop too.

    if threads == 1:
        work()
    else:
        # A pool that lives only for this call is safe across a fork.
        with ThreadPoolExecutor(threads - 1) as pool:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            work()
            for helper in helpers:
                helper.result()
    return [result for start in sorted(results) for result in results[start]]


def _blocks(posts: Posts, start: int) -> Iterator[tuple[Block, slice]]:
    if not isinstance(posts, list):
        lengths = posts.str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
    else:
        lengths = string_lengths(posts)
        for row in np.flatnonzero(lengths == NOT_TEXT).tolist():
            lengths[row] = len(as_text(posts[row]))

    rows = slice(start, start + len(posts))
    total = lengths.sum()
    if len(posts) == 1 and total > MAX_POST_BYTES // 4 and is_too_long(posts[0]):
        yield Block(_NO_BYTES, _NO_POINTS, np.full(1, -1, np.int64)), rows
    elif len(posts) > 1 and (total > _BLOCK_UNITS or lengths.max() > MAX_POST_BYTES // 4):
        half = len(posts) // 2
        yield from _blocks(posts[:half], start)
        yield from _blocks(posts[half:], start + half)
    elif isinstance(posts, list):
        yield Block(_NO_BYTES, code_points(posts, lengths, total), lengths), rows
    else:
        import polars as pl

        utf8 = posts.str.join().cast(pl.Binary).item()
        yield Block(np.frombuffer(utf8, np.uint8), _NO_POINTS, lengths), rows


def is_too_long(post: str) -> bool:
    return len(post) > MAX_POST_BYTES or len(post.encode("utf-8", "surrogatepass")) > MAX_POST_BYTES


@inlined
def decode_utf8(utf8: NDArray[np.uint8], start: int, end: int, points: Codes) -> int:
    """Decode into points[1:], and return where they end. It has no branch for a script to mispredict."""
    last = point = 0
    for index in range(start, end):
        byte = np.int64(utf8[at(index)])
        is_first = byte & 0xC0 != 0x80
        point = (0 if is_first else point << 6) | _PAYLOADS[at(byte)]
        last += int(is_first)
        points[at(last)] = point
    return last + 1
