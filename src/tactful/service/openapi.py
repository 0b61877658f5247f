"""The OpenAPI document, made from the types that the routes read and write."""

from functools import cache
from typing import Any

import msgspec
from msgspec import Struct
from starlette.responses import Response

from tactful.results import Verdict
from tactful.service import api
from tactful.service.replies import json_reply
from tactful.service.routes import Call, Route, Service
from tactful.version import __version__


class Reason(Struct):
    code: str
    message: str


class Error(Struct):
    error: Reason


# With what each reads and what it answers.
_DESCRIBED: dict[Route, tuple[Any, Any]] = {
    api.CHECK: (api.Post, Verdict),
    api.SCORE: (api.Posts, api.Verdicts),
    api.MODEL: (None, api.Model),
    api.HEALTH: (None, api.Health),
}
_ERRORS = {
    "400": "The body is not valid.",
    "401": "The key is missing or wrong.",
    "403": "The Host or Origin header is not this server's.",
    "408": "The body came too slowly.",
    "413": "The body is over 10 MB.",
    "429": "The queue is full. Retry-After says how long to wait.",
}


def _content(kind: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}}


@cache
def _document(has_key: bool) -> dict[str, Any]:
    paths = {}
    for route, (asked, answer) in _DESCRIBED.items():
        errors = {status: {"description": text, **_content(Error)} for status, text in _ERRORS.items()}
        operation: dict[str, Any] = {
            "operationId": route.handle.__name__,
            "summary": route.handle.__doc__,
            "security": [{"key": []}] if has_key and route.needs_key else [],
            "responses": {"200": {"description": "Done.", **_content(answer)}, **errors},
        }
        body = {"requestBody": {"required": True, **_content(asked)}} if asked else {}
        paths[route.path] = {route.method.lower(): operation | body}
    kinds = [kind for pair in _DESCRIBED.values() for kind in pair if kind]
    schemas = msgspec.json.schema_components([*kinds, Error], ref_template="#/components/schemas/{name}")[1]
    # Few tools read the prefixItems that a pair is described with.
    span = {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}
    schemas["Verdict"]["properties"]["spans"] |= {
        "items": span,
        "description": "[start, end) in code points.",
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "tactful", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


async def document(service: Service, call: Call) -> Response:
    servers = {"servers": [{"url": service.access.public_url}]} if service.access.public_url else {}
    return json_reply(_document(service.access.key is not None) | servers)


ROUTES = (Route("GET", "/openapi.json", document, needs_key=False),)
