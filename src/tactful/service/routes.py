"""What a route is given, and what it is."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from starlette.responses import Response

from tactful.detector import Detector
from tactful.service.access import Access
from tactful.service.batching import Batcher
from tactful.service.feedback import Feedback
from tactful.service.metrics import Metrics


@dataclass(frozen=True)
class Service:
    detector: Detector
    batcher: Batcher
    metrics: Metrics
    access: Access
    feedback: Feedback | None


class Call(NamedTuple):
    query: str
    headers: Mapping[str, str]
    body: bytes


class Route(NamedTuple):
    method: str
    path: str
    handle: Callable[[Service, Call], Awaitable[Response]]
    needs_key: bool = True
