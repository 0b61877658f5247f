"""The ASGI application: every request passes its checks, limits and metrics here."""

import time
import traceback
from pathlib import Path

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from tactful.detector import Detector
from tactful.service import api, assets, moderations, openapi, uploads
from tactful.service.access import Access
from tactful.service.batching import Batcher
from tactful.service.bodies import MOST_BODY_BYTES
from tactful.service.deadlines import Deadlines
from tactful.service.feedback import Feedback
from tactful.service.metrics import Metrics
from tactful.service.perspective import batch, comments, discovery
from tactful.service.refusals import RefusalError, overloaded
from tactful.service.routes import Call, Route, Service
from tactful.terminal import notify

_ROUTES: dict[str, Route] = {
    route.path: route
    for module in (api, assets, batch, comments, discovery, moderations, openapi, uploads)
    for route in module.ROUTES
}
# Of all the bodies that are held at once. Small ones are never turned away for it.
_MOST_HELD_BYTES, _SMALL_BODY_BYTES = 10 * MOST_BODY_BYTES, 50_000
_BODY_SECONDS = 30


class App:
    def __init__(self, detector: Detector, access: Access, most_waiting: int, feedback: Path | None) -> None:
        metrics = Metrics(detector.model)
        batcher = Batcher(detector, metrics, most_waiting)
        self._service = Service(detector, batcher, metrics, access, Feedback(feedback) if feedback else None)
        self._held_bytes, self._deadlines = 0, Deadlines(_BODY_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, path, body = time.perf_counter(), scope["path"], bytearray()
        try:
            reply = await self._answer(scope, receive, body)
        except RefusalError as refusal:
            reply = refusal.reply(path)
        except Exception as error:
            # Not its message, which may quote a post.
            place = traceback.extract_tb(error.__traceback__)[-1]
            notify(f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}, answering {path}")
            reply = RefusalError(500, "the server failed", "INTERNAL").reply(path)
        finally:
            self._held_bytes -= len(body)
        await reply(scope, receive, send)
        route = path if path in _ROUTES else "other"
        self._service.metrics.seconds(route, reply.status_code).observe(time.perf_counter() - start)

    async def _answer(self, scope: Scope, receive: Receive, body: bytearray) -> Response:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        method, query, access = scope["method"], scope["query_string"].decode("latin-1"), self._service.access
        access.check_origin(method, headers)
        if (route := _ROUTES.get(scope["path"])) is None:
            raise RefusalError(404, "no such route; see /docs", "NOT_FOUND")
        if route.method != ("GET" if method == "HEAD" else method):
            reply = RefusalError(405, f"this route takes {route.method}", "WRONG_METHOD").reply(route.path)
            reply.headers["Allow"] = route.method
            return reply
        if route.needs_key:
            access.check_key(query, headers)
        if method == "POST":
            try:
                await self._deadlines.within(self._read(receive, int(headers.get("content-length", 0)), body))
            except TimeoutError:
                raise RefusalError(
                    408, f"the body did not come within {_BODY_SECONDS} seconds", "TIMEOUT"
                ) from None
        return await route.handle(self._service, Call(query, headers, bytes(body)))

    async def _read(self, receive: Receive, announced: int, body: bytearray) -> None:
        message: Message = {"more_body": True}
        while (size := max(announced, len(body))) <= MOST_BODY_BYTES:
            if size > _SMALL_BODY_BYTES and self._held_bytes > _MOST_HELD_BYTES:
                raise overloaded()
            if not message.get("more_body"):
                return
            message = await receive()
            if message["type"] == "http.disconnect":
                raise TimeoutError
            body += message["body"]
            self._held_bytes += len(message["body"])
        raise RefusalError(413, f"a body may hold at most {MOST_BODY_BYTES // 10**6} MB", "TOO_LARGE")
