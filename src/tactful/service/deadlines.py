"""Time limits on many short waits. One timer serves all, since each costs more than scoring a post."""

import asyncio
from collections.abc import Awaitable
from typing import Any

_CHECK_SECONDS = 0.5


class Deadlines:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ends: dict[Any, float] = {}  # By task.
        self._timer: asyncio.TimerHandle | None = None

    async def within[T](self, wait: Awaitable[T]) -> T:
        """Raises TimeoutError within half a second of the limit."""
        task: Any = asyncio.current_task()
        loop = task.get_loop()
        self._ends[task] = loop.time() + self._seconds
        self._timer = self._timer or loop.call_later(_CHECK_SECONDS, self._cancel_late, loop)
        try:
            return await wait
        except asyncio.CancelledError:
            if task in self._ends or task.uncancel():  # Another has cancelled it.
                raise
            raise TimeoutError from None
        finally:
            self._ends.pop(task, None)

    def _cancel_late(self, loop: asyncio.AbstractEventLoop) -> None:
        for task in [task for task, end in self._ends.items() if end <= loop.time()]:
            del self._ends[task]
            task.cancel()
        self._timer = loop.call_later(_CHECK_SECONDS, self._cancel_late, loop) if self._ends else None
