"""Why a request is not served, in the words of the protocol that it was made in."""

from typing import Any

from starlette.responses import Response

from tactful.service.replies import json_reply

_PERSPECTIVE_PATHS, _OPENAI_PATH = ("/v1alpha1/", "/$discovery/", "/batch"), "/v1/moderations"
_GOOGLE_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
_OPENAI_TYPES = {429: "rate_limit_error", 500: "server_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 413: {"Connection": "close"}, 429: {"Retry-After": "1"}}


class RefusalError(Exception):
    def __init__(self, status: int, message: str, code: str = "INVALID_REQUEST", **details: Any) -> None:
        super().__init__(message)
        self.status, self.message, self.code, self.details = status, message, code, details

    def reply(self, path: str) -> Response:
        error: dict[str, Any]
        if path.startswith(_PERSPECTIVE_PATHS):
            detail = {
                "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
                "errorType": self.code,
            }
            error = {
                "code": self.status,
                "message": self.message,
                "status": _GOOGLE_STATUSES.get(self.status, "INVALID_ARGUMENT"),
                "details": [detail | self.details],
            }
        elif path == _OPENAI_PATH:
            kind = _OPENAI_TYPES.get(self.status, "invalid_request_error")
            error = {"message": self.message, "type": kind, "param": None, "code": self.code.lower()}
        else:
            error = {"code": self.code.lower(), "message": self.message}
        return json_reply({"error": error}, self.status, _HEADERS.get(self.status))


def overloaded() -> RefusalError:
    return RefusalError(429, "the server is busy; try again in a second", "OVERLOADED")
