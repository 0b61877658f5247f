"""The page's own files."""

from pathlib import Path

from starlette.responses import Response

from tactful.service.routes import Call, Route, Service

_FOLDER = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PATHS = {"index.html": "/", "docs.html": "/docs"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def _route(file: Path) -> Route:
    content = file.read_bytes()

    async def send(service: Service, call: Call) -> Response:
        return Response(content, headers=_HEADERS, media_type=_TYPES[file.suffix])

    return Route("GET", _PATHS.get(file.name, f"/{file.name}"), send, needs_key=False)


ROUTES = tuple(_route(file) for file in _FOLDER.iterdir() if file.suffix in _TYPES)
