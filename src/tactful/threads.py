"""Sharing work between threads. Compiled code releases the GIL, so they run side by side."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from queue import Empty, Queue
from typing import Any, Self


def usable_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _helpers() -> ThreadPoolExecutor:
    # Starting a thread takes as long as scoring a thousand posts, so threads are kept between calls.
    return ThreadPoolExecutor(os.cpu_count(), "tactful")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def thread_map[T, R](function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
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


class Prefetched[T]:
    """An iterator's items, which another thread makes up to `ahead` items before they are asked for."""

    def __init__(self, items: Iterable[T], ahead: int = 1) -> None:
        self._queue: Queue[tuple[Any, BaseException | None]] = Queue(ahead)
        self._end: BaseException | None = None
        # A daemon, since it may be waiting on a pipe when the program ends.
        self._thread = threading.Thread(target=self._fetch, args=(items,), daemon=True)
        self._thread.start()

    def _fetch(self, items: Iterable[T]) -> None:
        try:
            for item in items:
                self._queue.put((item, None))
                if self._end:
                    return
            raise StopIteration
        except BaseException as end:
            self._queue.put((None, end))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        return self.next_by(None)

    def next_by(self, deadline: float | None) -> T:
        """Raises TimeoutError if there is none when `time.monotonic` reaches the deadline."""
        if not self._end:
            try:
                item: T
                item, self._end = self._queue.get(timeout=deadline and max(deadline - time.monotonic(), 0))
            except Empty:
                raise TimeoutError from None
            if not self._end:
                return item
        raise self._end

    def close(self) -> None:
        self._end = StopIteration()
        with suppress(Empty):
            while True:
                self._queue.get_nowait()
        self._thread.join(timeout=1)


@contextmanager
def in_background(function: Callable[..., None]) -> Iterator[Callable[..., None]]:
    """Calls that return at once, but for waiting until the last one is done. Its error is raised then."""
    with ThreadPoolExecutor(1, "tactful") as helper:
        last = helper.submit(lambda: None)

        def call(*arguments: Any) -> None:
            nonlocal last
            last.result()
            last = helper.submit(function, *arguments)

        yield call
        last.result()
