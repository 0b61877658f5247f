"""Scoring for concurrent requests: in batches, off the event loop, from bounded queues."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from tactful.detector import Detector
from tactful.results import Verdict
from tactful.service.metrics import Metrics
from tactful.service.refusals import overloaded

# Work is counted in characters, and a post costs this many besides its own.
_POST_COST = 40
_SHORT_COST, _BATCH_COST, _MOST_WAITING_COST = 2000, 20_000, 20_000_000
_ENOUGH_ASKS = 64


class Options(NamedTuple):
    language: str | None = None
    threshold: float | None = None
    spans: bool = False
    categories: bool = True


class _Ask(NamedTuple):
    texts: Sequence[str | None]
    options: Options
    cost: int
    answer: asyncio.Future[list[Verdict]]


class Batcher:
    """Short and long requests each have a queue and a thread, so that no long one holds up short ones."""

    def __init__(self, detector: Detector, metrics: Metrics, most_waiting: int) -> None:
        self._short, self._long = (_Lane(name, detector, metrics, most_waiting) for name in ("short", "long"))

    def verdicts(self, texts: Sequence[str | None], options: Options) -> asyncio.Future[list[Verdict]]:
        cost = sum(_POST_COST + len(text or "") for text in texts)
        ask = _Ask(texts, options, cost, asyncio.get_running_loop().create_future())
        (self._short if cost <= _SHORT_COST else self._long).add(ask)
        return ask.answer


class _Lane:
    def __init__(self, name: str, detector: Detector, metrics: Metrics, most_waiting: int) -> None:
        self._detector, self._metrics, self._most_waiting = detector, metrics, most_waiting
        self._thread = ThreadPoolExecutor(1, f"tactful-{name}")
        self._waiting: deque[_Ask] = deque()
        self._cost = 0
        self._draining: asyncio.Task[None] | None = None
        metrics.waiting.labels(name).set_function(lambda: len(self._waiting))

    def add(self, ask: _Ask) -> None:
        if len(self._waiting) >= self._most_waiting or self._cost + ask.cost > _MOST_WAITING_COST:
            raise overloaded()
        self._waiting.append(ask)
        self._cost += ask.cost
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        """No request waits for company: a batch is whatever came while the last one was scored."""
        while self._waiting:
            await self._let_arrivals_join()
            batch: list[_Ask] = []
            cost = 0
            while self._waiting and (not batch or cost + self._waiting[0].cost <= _BATCH_COST):
                batch.append(self._waiting.popleft())
                cost += batch[-1].cost
            self._cost -= cost
            outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, self._judge, batch)
            for ask, outcome in outcomes:
                if ask.answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    ask.answer.set_exception(outcome)
                else:
                    ask.answer.set_result(outcome)
        self._draining = None

    async def _let_arrivals_join(self) -> None:
        """Handing a batch to the thread costs as much as ten requests, so those at the socket go with it."""
        seen = 0
        while seen < len(self._waiting) < _ENOUGH_ASKS:
            seen = len(self._waiting)
            await asyncio.sleep(0)  # One turn of the loop reads a request,
            await asyncio.sleep(0)  # and the next brings it here.

    def _judge(self, batch: list[_Ask]) -> list[tuple[_Ask, list[Verdict] | Exception]]:
        alike: dict[Options, list[_Ask]] = {}
        for ask in batch:
            alike.setdefault(ask.options, []).append(ask)
        outcomes: list[tuple[_Ask, list[Verdict] | Exception]] = []
        for options, asks in alike.items():
            try:
                results = self._detector.judge(
                    [text for ask in asks for text in ask.texts], **options._asdict()
                )
                verdicts = iter(results.verdicts())
                self._metrics.count(results)
                outcomes += [(ask, list(islice(verdicts, len(ask.texts)))) for ask in asks]
            except Exception as error:
                outcomes += [(ask, error) for ask in asks]
        return outcomes
