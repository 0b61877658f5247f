"""Sharing work between threads. Compiled code releases the GIL, so they run side by side."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _helpers() -> ThreadPoolExecutor:
    # Starting a thread takes as long as scoring a thousand posts, so threads are kept between calls.
    return ThreadPoolExecutor(os.cpu_count(), "tactful")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def thread_map(function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Like `map`. The calling thread works too, so it never waits for a helper that is busy elsewhere."""
    if threads <= 1:
        return [function(item) for item in items]
    stop = [None] * threads
    waiting = deque([*range(len(items)), *stop])
    results: dict[int, R] = {}

    def work() -> None:
        try:
            while (index := waiting.popleft()) is not None:
                results[index] = function(items[index])
        finally:
            waiting.extendleft(stop)  # Done, failed or interrupted: the others stop too.

    helpers = [_helpers().submit(work) for _ in range(threads - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(items))]
