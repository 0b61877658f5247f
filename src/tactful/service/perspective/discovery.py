"""The document from which Google's client learns the routes."""

from typing import Any

from starlette.responses import Response

from tactful.service.perspective import comments
from tactful.service.replies import json_reply
from tactful.service.routes import Call, Route, Service

_QUERY = {name: {"type": "string", "location": "query"} for name in ("key", "alt", "fields", "quotaUser")}


def _root_url(service: Service, call: Call) -> str:
    """As the client sees it. A forged header misleads only the client that sent it."""

    def forwarded(name: str, default: str) -> str:
        return call.headers.get(f"x-forwarded-{name}", default).split(",")[0].strip()

    host = forwarded("host", call.headers.get("host", ""))
    url = service.access.public_url or f"{forwarded('proto', 'http')}://{host}{forwarded('prefix', '')}"
    return url.rstrip("/") + "/"


async def describe(service: Service, call: Call) -> Response:
    methods: dict[str, Any] = {}
    for route in comments.ROUTES:
        name = route.path.rpartition(":")[2]
        methods[name] = {
            "id": f"commentanalyzer.comments.{name}",
            "path": route.path.removeprefix("/"),
            "httpMethod": route.method,
            "parameters": {},
            "request": {"$ref": "Message"},
            "response": {"$ref": "Message"},
        }
    root = _root_url(service, call)
    document = {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "tactful",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": _QUERY | {"prettyPrint": {"type": "boolean", "location": "query"}},
        "schemas": {"Message": {"id": "Message", "type": "object", "additionalProperties": {"type": "any"}}},
        "resources": {"comments": {"methods": methods}},
    }
    return json_reply(document, headers={"Cache-Control": "no-store"})


# It needs no key, since it describes only a public protocol.
ROUTES = (Route("GET", "/$discovery/rest", describe, needs_key=False),)
