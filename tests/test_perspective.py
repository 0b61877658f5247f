import json

import httplib2
import numpy as np
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import serving

from tactful.categories import ATTRIBUTES
from tactful.scorers.scales import Scale

ANALYZE, SUGGEST = "/v1alpha1/comments:analyze?key=any", "/v1alpha1/comments:suggestscore?key=any"


def asking(text="you moron", attributes=("TOXICITY",), **more):
    return {"comment": {"text": text}, "requestedAttributes": {name: {} for name in attributes}, **more}


def toxicity(answer):
    return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def google_client(server, key="any"):
    url, http = f"{server.url}/$discovery/rest?version=v1alpha1", httplib2.Http(proxy_info=None)
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        http,
        url,
        developerKey=key,
        static_discovery=False,
        cache_discovery=False,
    )


def in_batch(client, requests):
    answers = {}
    batch = client.new_batch_http_request(lambda id, answer, error: answers.update({id: answer or error}))
    for id, body in requests.items():
        batch.add(client.comments().analyze(body=body), request_id=id)
    batch.execute()
    return answers


def test_the_answer_has_its_fields_in_order_on_perspective_s_scale(server, fast):
    score = {
        "value": fast.manifest.perspective_scales["TOXICITY"](fast.check("you moron").score),
        "type": "PROBABILITY",
    }
    expected = {
        "attributeScores": {
            "TOXICITY": {"summaryScore": score, "spanScores": [{"begin": 0, "end": 9, "score": score}]}
        },
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "t",
    }
    body = asking(clientToken="t", doNotStore=True, sessionId="s", communityId="c", context={"entries": []})
    assert json.dumps(google_client(server).comments().analyze(body=body).execute()) == json.dumps(expected)
    assert server.call(f"{ANALYZE}&alt=json&prettyPrint=true&fields=x&quotaUser=y", body).json == expected


def test_google_s_batches_with_a_key_and_ids_that_are_folded():
    long_id = "a long id with spaces, " * 3
    requests = {long_id: asking("Είσαι ηλίθιος"), "empty": asking("")} | {
        str(n): asking("hi") for n in range(300)
    }
    with serving(key="secret") as server:
        answers = in_batch(google_client(server, "secret"), requests)
        refused = in_batch(google_client(server, "wrong"), {"a": asking()})
    assert toxicity(answers.pop(long_id)) > 0.5
    assert answers.pop("empty").error_details[0]["errorType"] == "COMMENT_EMPTY"
    assert [toxicity(answer) < 0.5 for answer in answers.values()] == [True] * 300
    assert refused["a"].status_code == 401


def test_the_root_url_is_the_one_that_the_client_sees(server):
    forwarded = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "a.example, b",
        "X-Forwarded-Prefix": "/mod",
    }
    assert server.call("/$discovery/rest").json["rootUrl"] == f"{server.url}/"
    assert server.call("/%24discovery/rest", headers=forwarded).json["rootUrl"] == "https://a.example/mod/"
    with serving("--public-url", "https://b.example/mod") as proxied:
        answer = proxied.call("/$discovery/rest", headers={"Host": "b.example"})
    assert answer.json["rootUrl"] == "https://b.example/mod/"


@pytest.mark.parametrize(
    "body",
    [
        b'{"comment": {"text": "it\'s a_b: \\"you\\" moron"},'
        b'"requested_attributes": {"TOXICITY": {"score_type": "PROBABILITY"}}}',
        b'{comment: {text: "it\'s a_b: \\"you\\" moron"},\n'
        b'languages: ["en"], requestedAttributes: {TOXICITY:{}} }',
        b"{'comment': {'text': 'it\\'s a_b: \"you\" moron'}, 'requestedAttributes': {'TOXICITY': null}}",
        asking('it\'s a_b: "you" moron', languages="en") | {"requestedAttributes": {"TOXICITY": []}},
    ],
)
def test_requests_as_real_callers_write_them(server, body):
    assert server.call(ANALYZE, body).json == server.call(ANALYZE, asking('it\'s a_b: "you" moron')).json


def test_languages_are_only_a_hint(server):
    hinted = server.call(ANALYZE, asking("Så er det slut for i dag", languages=["en"])).json
    assert (hinted["languages"], hinted["detectedLanguages"]) == (["en"], ["da"])
    assert toxicity(hinted) < 0.5


@pytest.mark.parametrize(
    "text", ["k", "🙂", "https://a.example/b", "?!", "123", "é" * 10_240, "cut \ud83d"], ids=len
)
def test_any_short_text_gets_a_score(server, text):
    assert 0 <= toxicity(server.call(ANALYZE, asking(text)).json) <= 1


def test_spans_are_sentences_in_utf16_units(server):
    body = asking("Nice 🙂 version 1.5 today. You moron!\nSee you", spanAnnotations=True)
    spans = server.call(ANALYZE, body).json["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"], span["score"]["value"] > 0.5) for span in spans] == [
        (0, 27, False),
        (27, 38, True),
        (38, 45, False),
    ]
    body["requestedAttributes"]["TOXICITY"] = {"scoreThreshold": 0.5}
    assert server.call(ANALYZE, body).json["attributeScores"]["TOXICITY"]["spanScores"] == spans[1:2]
    assert server.call(ANALYZE, body | {"comment": {"text": "Nice day."}}).json["attributeScores"] == {}


def test_the_default_model_answers_all_six_attributes():
    names = ["TOXICITY", *ATTRIBUTES]
    with serving() as server:
        threat, greeting = (
            google_client(server).comments().analyze(body=asking(text, names)).execute()["attributeScores"]
            for text in ("I am going to kill you", "Thank you for the lovely evening")
        )
    assert list(threat) == names
    assert max(ATTRIBUTES, key=lambda name: threat[name]["summaryScore"]["value"]) == "THREAT"
    assert max(score["summaryScore"]["value"] for score in greeting.values()) < 0.2


def test_attributes_come_from_the_model_or_are_refused(server_with_categories):
    names = ["THREAT@6", "INSULT_EXPERIMENTAL", "IDENTITY_ATTACK"]
    scores = server_with_categories.call(ANALYZE, asking("the threat", names)).json["attributeScores"]
    own = server_with_categories.call("/v1/check", {"text": "the threat"}).json["categories"]
    assert {name: score["summaryScore"]["value"] for name, score in scores.items()} == dict(
        zip(names, (own["threat"], own["insult"], own["hate"]), strict=True)
    )
    body = asking("the threat", ["TOXICITY", "PROFANITY", "SPAM"])
    assert "no attribute PROFANITY" in server_with_categories.call(ANALYZE, body).json["error"]["message"]
    dropped = server_with_categories.call(ANALYZE, body | {"dropUnsupportedAttributes": True})
    assert list(dropped.json["attributeScores"]) == ["TOXICITY"]


@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        (asking(""), "COMMENT_EMPTY"),
        (asking(" \n"), "COMMENT_EMPTY"),
        (asking("é" * 10_241), "COMMENT_TOO_LONG"),
        (asking(attributes=()), "NO_REQUESTED_ATTRIBUTES"),
        (asking("Это обычное предложение на русском языке"), "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        (asking() | {"requestedAttributes": {"TOXICITY": {"scoreType": "RAW"}}}, "INVALID_REQUEST"),
        ({"comment": "text"}, "INVALID_REQUEST"),
    ],
)
def test_errors(server, body, error_type):
    with pytest.raises(HttpError) as refusal:
        google_client(server).comments().analyze(body=body).execute()
    error = json.loads(refusal.value.content)["error"]
    [detail] = error["details"]
    assert (refusal.value.status_code, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert (detail["@type"], detail["errorType"]) == (
        "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
        error_type,
    )
    if error_type.startswith("LANGUAGE"):
        assert detail["languageNotSupportedByAttributeError"] == {
            "attribute": "TOXICITY",
            "detectedLanguages": ["und"],
        }


def test_suggestions_are_kept_only_in_a_named_file_that_train_reads(run, server, toy_rows, write):
    def suggestion(text, value, attribute="TOXICITY"):
        return {"comment": {"text": text}, "attributeScores": {attribute: {"summaryScore": {"value": value}}}}

    assert server.call(SUGGEST, suggestion("a", 1) | {"clientToken": "t"}).json == {"clientToken": "t"}
    path = write("feedback.jsonl", '{"text": "typed in", "label": 0}')
    with serving("--feedback", path) as keeping:
        comments = google_client(keeping).comments()
        for text, label in toy_rows(rows=40).iter_rows():
            comments.suggestscore(body=suggestion(text, int(label == "rude"))).execute()
        keeping.call(SUGGEST, suggestion("no threat", 0, "THREAT"))
        keeping.call(SUGGEST, suggestion("private", 0) | {"doNotStore": True})
    assert [json.loads(line)["label"] for line in path.read_text().splitlines()] == [0, *[0, 1] * 20, None]
    assert run("train", path, "-o", "model").status == 0


PIECES = [
    "{",
    "}",
    '"',
    "'",
    ":",
    "\\",
    "comment",
    "--b",
    "--",
    "\n",
    "\r\n\r\n",
    "POST /x ",
    "Content-ID: é",
    "\0",
]


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from([ANALYZE, SUGGEST, "/batch"])
)
def test_no_body_is_a_server_error(server, body, path):
    content = f"--b\n{body}\n--b--" if path == "/batch" else body
    assert server.call(path, content.encode(), {"Content-Type": "multipart/mixed; boundary=b"}).status in (
        200,
        400,
    )


def test_a_scale_rises_and_flags_as_many_as_the_other_scorer():
    own = np.random.default_rng(0).random(1000)
    scale = Scale.fitted(own**3, own)
    assert [scale(score**3) for score in (0, 0.5, 0.8, 1)] == pytest.approx([0, 0.5, 0.8, 1], abs=0.01)
    assert np.all(np.diff([scale(score) for score in np.sort(own)]) > 0)
    with pytest.raises(ValueError, match="must rise"):
        Scale([0, 0.6, 0.5, 1], [0, 0.1, 0.2, 1])
