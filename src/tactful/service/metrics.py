"""What Prometheus can read of the server. No label holds anything that a client wrote."""

from functools import cache
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from tactful.results import Results

_SECONDS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 2, 10)


class Metrics:
    def __init__(self, model: str) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("tactful_model", "The model that is served.", registry=registry).info({"model": model})
        self.waiting = Gauge("tactful_waiting_requests", "Requests in a queue.", ["queue"], registry=registry)
        self._batches = Counter("tactful_batches", "Calls to the model.", registry=registry)
        self._posts = Counter("tactful_posts", "Posts and sentences scored.", registry=registry)
        self._offensive = Counter("tactful_offensive_posts", "Those that were flagged.", registry=registry)
        seconds = Histogram(
            "tactful_request_seconds",
            "Time to answer.",
            ["route", "status"],
            registry=registry,
            buckets=_SECONDS,
        )
        self.seconds: Any = cache(seconds.labels)

    def count(self, results: Results) -> None:
        self._batches.inc()
        self._posts.inc(len(results.choices))
        self._offensive.inc(int((results.choices > 0).sum()))
