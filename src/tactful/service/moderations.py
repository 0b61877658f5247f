"""OpenAI's moderation protocol."""

import secrets
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.responses import Response

from tactful.results import Verdict
from tactful.service.batching import Options
from tactful.service.bodies import MOST_POSTS, off_the_loop, parser
from tactful.service.refusals import RefusalError
from tactful.service.replies import json_reply
from tactful.service.routes import Call, Route, Service

# Each is the lowest or the highest of some of our categories.
_CHECKED: dict[str, tuple[Any, tuple[str, ...]]] = {
    "harassment": (max, ("insult", "threat")),
    "harassment/threatening": (max, ("threat",)),
    "hate": (max, ("hate",)),
    "hate/threatening": (min, ("hate", "threat")),
}
_CATEGORIES = (
    *_CHECKED,
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)
_CATEGORY_THRESHOLD = 0.5


class _Part(Struct):
    type: str
    text: str | None = None


class _Request(Struct):
    input: str | Annotated[list[str | _Part], Meta(min_length=1, max_length=MOST_POSTS)]


_parse = parser(_Request)


async def moderate(service: Service, call: Call) -> Response:
    texts = _texts((await off_the_loop(_parse, call.body)).input)
    verdicts = await service.batcher.verdicts(texts, Options())
    if any(verdict.status == "too_long" for verdict in verdicts):
        raise RefusalError(400, "an input may hold at most 1 MB", "STRING_ABOVE_MAX_LENGTH")
    results = [_result(verdict) for verdict in verdicts]
    return json_reply(
        {"id": f"modr-{secrets.token_hex(12)}", "model": service.detector.model, "results": results}
    )


def _texts(given: str | list[str | _Part]) -> list[str]:
    """Strings are each a post, and parts are together one."""
    items = [given] if isinstance(given, str) else given
    parts = [item for item in items if isinstance(item, _Part)]
    if not parts:
        return list(map(str, items))
    if len(parts) < len(items):
        raise RefusalError(400, "input must hold either strings or parts")
    if any(part.type != "text" or part.text is None for part in parts):
        raise RefusalError(
            400, "only parts of the type text can be checked, and no images", "UNSUPPORTED_INPUT"
        )
    return ["\n".join(part.text or "" for part in parts)]


def _result(verdict: Verdict) -> dict[str, Any]:
    """No input type is applied to a category that the model lacks, or to a post that it could not read."""
    own = {} if verdict.offensive is None else verdict.categories
    scores = {
        name: combine(own[source] for source in sources if source in own)
        for name, (combine, sources) in _CHECKED.items()
        if (all if combine is min else any)(source in own for source in sources)
    }
    flagged = bool(verdict.offensive)
    return {
        "flagged": flagged,
        "categories": {name: flagged and scores.get(name, 0) >= _CATEGORY_THRESHOLD for name in _CATEGORIES},
        "category_scores": {name: scores.get(name, 0.0) for name in _CATEGORIES},
        "category_applied_input_types": {name: ["text"] * (name in scores) for name in _CATEGORIES},
    }


ROUTES = (Route("POST", "/v1/moderations", moderate),)
