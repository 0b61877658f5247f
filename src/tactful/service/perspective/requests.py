"""Perspective's requests, as its clients really write them."""

import re
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct, field

from tactful.service.bodies import parser
from tactful.service.refusals import RefusalError

MOST_COMMENT_BYTES = 20_480
_MOST_BODY_BYTES, _MOST_TOKENS = 2_000_000, 5000
# A string in either quotes or a bare word, and the colon that makes it a key. None can fail part-way.
_TOKEN = re.compile(
    rb"""(?:"((?:[^"\\]++|\\.)*+)"?|'((?:[^'\\]++|\\.)*+)'?|([A-Za-z_][\w@]*+))(\s*+:)?""", re.DOTALL
)
_SNAKE_JOINT = re.compile(rb"(?<=[a-z])_([a-z])")
_IN_SINGLE_QUOTES = re.compile(rb'\\.|"', re.DOTALL)


class _Message(Struct, rename="camel"):
    pass


class Comment(_Message):
    text: str | None = None


class Parameters(_Message):
    score_type: str | None = None
    score_threshold: float | None = None


class _Request(_Message):
    comment: Comment = field(default_factory=Comment)
    languages: str | list[str] | None = None
    client_token: str | None = None
    do_not_store: bool | None = None

    def text(self) -> str:
        if not self.comment.text:
            raise comment_empty()
        if len(self.comment.text.encode()) > MOST_COMMENT_BYTES:
            raise _comment_too_long()
        return self.comment.text

    def echoed(self) -> dict[str, str]:
        return {"clientToken": self.client_token} if self.client_token else {}


class Analysis(_Request):
    # PHP writes an empty object as a list.
    requested_attributes: dict[str, Parameters | Annotated[list[None], Meta(max_length=0)] | None] | None = (
        None
    )
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None


class Score(_Message):
    value: Annotated[float, Meta(ge=0, le=1)] = 0.0


class Scores(_Message):
    summary_score: Score | None = None


class Suggestion(_Request):
    attribute_scores: dict[str, Scores] | None = None
    community_id: str | None = None


def comment_empty() -> RefusalError:
    return RefusalError(400, "Comment must be non-empty.", "COMMENT_EMPTY")


def _comment_too_long() -> RefusalError:
    return RefusalError(
        400, f"Comment text is too long: at most {MOST_COMMENT_BYTES} bytes.", "COMMENT_TOO_LONG"
    )


def lenient_parser[T](kind: type[T]) -> Callable[[bytes], T]:
    """It takes keys in snake_case or without quotes, and strings in single quotes."""
    parse = parser(kind)

    def parse_leniently(body: bytes) -> T:
        if len(body) > _MOST_BODY_BYTES:
            raise _comment_too_long()
        return parse(_TOKEN.sub(_as_json, body, _MOST_TOKENS))

    return parse_leniently


def _as_json(token: re.Match[bytes]) -> bytes:
    double, single, bare, colon = token.groups()
    if single is not None:
        double = _IN_SINGLE_QUOTES.sub(
            lambda mark: {b"\\'": b"'", b'"': b'\\"'}.get(mark[0], mark[0]), single
        )
    if not colon:
        return token[0] if single is None else b'"%s"' % double
    return b'"%s":' % _SNAKE_JOINT.sub(lambda joint: joint[1].upper(), bare or double)
