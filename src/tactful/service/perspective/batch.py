"""Several calls in one `multipart/mixed` request."""

import asyncio
import re
import secrets
from email.message import Message
from email.parser import BytesHeaderParser
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

from starlette.responses import Response

from tactful.service.bodies import MOST_POSTS, off_the_loop
from tactful.service.perspective import comments
from tactful.service.refusals import RefusalError
from tactful.service.routes import Call, Route, Service

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_REQUEST_LINE = re.compile(rb"([A-Z]+) ([^\s?]*)\??(\S*)[^\n]*\n?")
_MOST_HEADER_BYTES = 4000
# So that one batch does not fill the queue and turn its own calls away.
_AT_ONCE = 16


class _Part(NamedTuple):
    content_id: str
    method: str
    path: str
    call: Call


async def run_batch(service: Service, call: Call) -> Response:
    header = Message()
    header["Content-Type"] = call.headers.get("content-type", "")
    if header.get_content_type() != "multipart/mixed" or not (boundary := header.get_boundary()):
        raise RefusalError(400, "A batch must be multipart/mixed, with a boundary.")
    parts = await off_the_loop(lambda body: _parts(body, boundary.encode("latin-1", "replace")), call.body)
    replies: list[Response] = []
    for start in range(0, len(parts), _AT_ONCE):
        replies += await asyncio.gather(
            *(_answer(service, call, part) for part in parts[start : start + _AT_ONCE])
        )
    mark = f"batch_{secrets.token_hex(16)}"
    content = b"".join(_framed(mark, part, reply) for part, reply in zip(parts, replies, strict=True))
    return Response(content + f"--{mark}--\r\n".encode(), media_type=f"multipart/mixed; boundary={mark}")


def _parts(body: bytes, boundary: bytes) -> list[_Part]:
    pieces = (b"\n" + body).split(b"\n--" + boundary, MOST_POSTS + 2)[1:]
    if len(pieces) > MOST_POSTS + 1:
        raise RefusalError(400, f"A batch may hold at most {MOST_POSTS} calls.")
    if len(pieces) < 2 or not pieces[-1].startswith(b"--"):
        raise RefusalError(400, "The batch is empty or cut short.")
    return [_part(piece) for piece in pieces[:-1]]


def _part(piece: bytes) -> _Part:
    sections = _BLANK_LINE.split(piece, 2)
    line = _REQUEST_LINE.match(sections[1]) if len(sections) > 1 else None
    if line is None or max(map(len, sections[:2])) > _MOST_HEADER_BYTES:
        raise RefusalError(400, "A part of the batch is no HTTP request.")
    own, inner = (
        BytesHeaderParser().parsebytes(lines.lstrip()) for lines in (sections[0], sections[1][line.end() :])
    )
    method, path, query = (field.decode("latin-1") for field in line.groups())
    headers = {name.lower(): str(value) for name, value in inner.items()}
    content_id = re.sub(r"[\r\n]", "", str(own.get("Content-ID", ""))).strip("<> \t")
    return _Part(content_id, method, unquote(path), Call(query, headers, b"".join(sections[2:])))


async def _answer(service: Service, outer: Call, part: _Part) -> Response:
    try:
        # Google's client puts the key on each call, and none on the batch.
        service.access.check_key(f"{part.call.query}&{outer.query}", {**outer.headers, **part.call.headers})
        for route in comments.ROUTES:
            if part.method == route.method and part.path.endswith(
                route.path
            ):  # After any prefix of a proxy's.
                return await route.handle(service, part.call)
        raise RefusalError(404, "No such method.")
    except RefusalError as refusal:
        return refusal.reply("/batch")


def _framed(mark: str, part: _Part, reply: Response) -> bytes:
    lines = [
        f"--{mark}",
        "Content-Type: application/http",
        *[f"Content-ID: <response-{part.content_id}>"] * bool(part.content_id),
        "",
        f"HTTP/1.1 {reply.status_code} {HTTPStatus(reply.status_code).phrase}",
        *(f"{name}: {value}" for name, value in reply.headers.items()),
        "",
    ]
    return "".join(f"{line}\r\n" for line in lines).encode(errors="replace") + bytes(reply.body) + b"\r\n"


ROUTES = (Route("POST", "/batch", run_batch, needs_key=False),)
