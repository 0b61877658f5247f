"""Scoring a comment, and taking feedback on one."""

import re
from collections.abc import Iterator
from typing import Any

from starlette.responses import Response

from tactful.categories import ATTRIBUTES, TOXICITY
from tactful.results import Verdict
from tactful.service.batching import Options
from tactful.service.bodies import off_the_loop
from tactful.service.perspective.requests import (
    Analysis,
    Parameters,
    Suggestion,
    comment_empty,
    lenient_parser,
)
from tactful.service.refusals import RefusalError
from tactful.service.replies import json_reply
from tactful.service.routes import Call, Route, Service

_VARIANT = re.compile(r"(?:_EXPERIMENTAL)?(?:@\d+)?\Z")
# With the spaces after it. A full stop with no space after it is in a number or an address.
_SENTENCE = re.compile(r"\s*+.+?(?:(?<![.!?…؟;])[.!?…؟;]++[\"'”’»)]*+(?:\s+|\Z)|\n\s*|\Z)", re.DOTALL)
_OFFENSIVE_FROM = 0.5
_parse_analysis, _parse_suggestion = lenient_parser(Analysis), lenient_parser(Suggestion)


async def analyze(service: Service, call: Call) -> Response:
    request = await off_the_loop(_parse_analysis, call.body)
    text, wanted = request.text(), _wanted(service, request)
    [verdict] = await service.batcher.verdicts([text], Options())
    if verdict.score is None:
        raise comment_empty()
    detected = ["und" if verdict.language == "other" else verdict.language]
    if verdict.offensive is None:  # A low score would call clean what we could not read.
        if not request.drop_unsupported_attributes:
            raise _unsupported_language(next(iter(wanted)), detected)
        wanted = {}
    spans = [(text, verdict)]
    if request.span_annotations and wanted and len(sentences := _SENTENCE.findall(text)) > 1:
        # A sentence is often too short to tell its own language.
        options = Options(None if verdict.language == "other" else verdict.language)
        spans = list(zip(sentences, await service.batcher.verdicts(sentences, options), strict=True))
    scores = {name: _scores(service, *asked, verdict, spans) for name, asked in wanted.items()}
    hints = [request.languages] if isinstance(request.languages, str) else request.languages
    return json_reply(
        {
            "attributeScores": {name: found for name, found in scores.items() if found},
            "languages": hints or detected,
            "detectedLanguages": detected,
            **request.echoed(),
        }
    )


def _wanted(service: Service, request: Analysis) -> dict[str, tuple[str, float]]:
    """By the name that was asked for: the attribute, and the score under which it is left out."""
    if not request.requested_attributes:
        raise RefusalError(400, "Missing requested_attributes.", "NO_REQUESTED_ATTRIBUTES")
    known = [
        TOXICITY,
        *(name for name, category in ATTRIBUTES.items() if category in service.detector.categories),
    ]
    wanted = {}
    for name, given in request.requested_attributes.items():
        parameters = given if isinstance(given, Parameters) else Parameters()
        if parameters.score_type not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            raise RefusalError(400, "The only score type is PROBABILITY.")
        if (attribute := _VARIANT.sub("", name[:100])) in known:
            wanted[name] = attribute, parameters.score_threshold or 0
        elif not request.drop_unsupported_attributes:
            raise RefusalError(400, f"This model has no attribute {name[:100]}; it has {', '.join(known)}.")
    return wanted


def _unsupported_language(attribute: str, detected: list[Any]) -> RefusalError:
    return RefusalError(
        400,
        f"Attribute {attribute} does not support request languages: {detected[0]}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        languageNotSupportedByAttributeError={"attribute": attribute, "detectedLanguages": detected},
    )


def _scores(
    service: Service, attribute: str, least: float, whole: Verdict, spans: list[tuple[str, Verdict]]
) -> dict[str, Any]:
    scale = service.detector.manifest.perspective_scales.get(attribute)

    def score(verdict: Verdict) -> dict[str, Any] | None:
        own = verdict.score if attribute == TOXICITY else verdict.categories.get(ATTRIBUTES[attribute])
        value = own if own is None or scale is None else scale(own)
        return None if value is None or value < least else {"value": value, "type": "PROBABILITY"}

    def span_scores() -> Iterator[dict[str, Any]]:
        end = 0
        for text, verdict in spans:
            begin, end = end, end + len(text.encode("utf-16-le")) // 2
            if found := score(verdict):
                yield {"begin": begin, "end": end, "score": found}

    found = {"summaryScore": score(whole), "spanScores": list(span_scores())}
    return {name: value for name, value in found.items() if value}


async def suggest(service: Service, call: Call) -> Response:
    request = await off_the_loop(_parse_suggestion, call.body)
    text = request.text()
    if not request.attribute_scores:
        raise RefusalError(400, "Missing attribute_scores.", "NO_REQUESTED_ATTRIBUTES")
    scores = {
        _VARIANT.sub("", name[:100]): given.summary_score.value
        for name, given in request.attribute_scores.items()
        if given.summary_score
    }
    if service.feedback and not request.do_not_store:
        row = {"text": text, "label": _label(scores), "scores": scores, "community": request.community_id}
        await service.feedback.add(row)
    return json_reply(request.echoed())


def _label(scores: dict[str, float]) -> int | None:
    """That a post is no threat does not say that it is clean."""
    if any(scores.get(name, 0) >= _OFFENSIVE_FROM for name in (TOXICITY, *ATTRIBUTES)):
        return 1
    return 0 if TOXICITY in scores else None


ROUTES = (
    Route("POST", "/v1alpha1/comments:analyze", analyze),
    Route("POST", "/v1alpha1/comments:suggestscore", suggest),
)
