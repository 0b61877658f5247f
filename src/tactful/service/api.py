"""tactful's own routes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.responses import Response

from tactful.results import Verdict
from tactful.service.batching import Options
from tactful.service.bodies import MOST_POSTS, off_the_loop, parser
from tactful.service.replies import json_reply
from tactful.service.routes import Call, Route, Service


class _Asking(Struct, kw_only=True, forbid_unknown_fields=True):
    language: Annotated[
        Literal["ar", "da", "en", "el", "tr", "auto"] | None,
        Meta(description="Else it is identified for each post."),
    ] = None
    threshold: Annotated[float, Meta(ge=0, le=1, description="In place of the model's own.")] | None = None


class Post(_Asking, kw_only=True):
    text: str | None
    spans: bool = True
    categories: bool = True


class Posts(_Asking, kw_only=True):
    texts: Annotated[list[str | None], Meta(max_length=MOST_POSTS)]
    spans: bool = False
    categories: bool = False


class Verdicts(Struct):
    results: list[Verdict]


class Model(Struct):
    model: str
    labels: Annotated[list[str], Meta(description="The clean one first.")]
    categories: list[str]
    languages: list[str]
    thresholds: Annotated[dict[str, float], Meta(description="By language.")]


class Health(Struct):
    status: str


_parse_post, _parse_posts = parser(Post), parser(Posts)


async def check(service: Service, call: Call) -> Response:
    """The verdict on one post."""
    post = await off_the_loop(_parse_post, call.body)
    [verdict] = await service.batcher.verdicts(
        [post.text], Options(post.language, post.threshold, post.spans, post.categories)
    )
    return json_reply(verdict)


async def score(service: Service, call: Call) -> Response:
    """The verdicts on up to 1,000 posts, in order."""
    posts = await off_the_loop(_parse_posts, call.body)
    options = Options(posts.language, posts.threshold, posts.spans, posts.categories)
    return json_reply(Verdicts(await service.batcher.verdicts(posts.texts, options)))


async def model(service: Service, call: Call) -> Response:
    """The model that is served."""
    detector, manifest = service.detector, service.detector.manifest
    return json_reply(
        Model(
            detector.model,
            manifest.labels,
            list(detector.categories),
            manifest.languages,
            manifest.thresholds,
        )
    )


async def health(service: Service, call: Call) -> Response:
    """Answers once the model is loaded and warm. It needs no key."""
    return json_reply(Health("ok"))


async def metrics(service: Service, call: Call) -> Response:
    return Response(
        generate_latest(service.metrics.registry), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
    )


CHECK, SCORE = Route("POST", "/v1/check", check), Route("POST", "/v1/score", score)
MODEL, HEALTH = Route("GET", "/v1/model", model), Route("GET", "/health", health, needs_key=False)
ROUTES = CHECK, SCORE, MODEL, HEALTH, Route("GET", "/metrics", metrics)
