import asyncio
import gzip
import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import openai
import pytest
from openai.types import ModerationCreateResponse
from prometheus_client.parser import text_string_to_metric_families
from servers import serving

from tactful.service.deadlines import Deadlines

KEY = "a-secret-key"
# A post that starts with `wait` is not scored until the file that it names exists.
HOLDING = """
import os, time
from tactful.detector import Detector
judge = Detector.judge
def held(self, texts, **options):
    for text in texts:
        if text.startswith("fail"):
            raise ValueError(text)
        if text.startswith("wait"):
            open(text.split()[1] + ".reached", "w").close()
            while not os.path.exists(text.split()[1]):
                time.sleep(0.005)
    return judge(self, texts, **options)
Detector.judge = held
"""


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.005)
    raise TimeoutError


def samples(server):
    families = text_string_to_metric_families(server.call("/metrics").body.decode())
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_verdicts_are_the_library_s(server, fast):
    texts = ["🙂 you m0r0n", "Καλημέρα σε όλους", "", None, "Ceci est une phrase en français"]
    expected = json.loads(json.dumps([asdict(fast.check(text)) for text in texts]))
    assert [server.call("/v1/check", {"text": text}).json for text in texts] == expected
    assert server.call("/v1/score", {"texts": texts, "spans": True, "categories": True}).json == {
        "results": expected
    }
    assert server.call("/v1/score", {"texts": []}).json == {"results": []}
    given = server.call("/v1/check", {"text": "hej", "language": "tr", "threshold": 0}).json
    assert (given["language"], given["offensive"]) == ("tr", True)


def test_half_an_emoji_is_no_error(server, fast):
    text = "you moron \ud83d \\ud83d 🙂"
    assert server.call("/v1/check", {"text": text}).json["score"] == fast.check(text).score


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/v1/check", {"txt": "a"}, 400, "txt"),
        ("/v1/check", {"text": 1}, 400, "$.text"),
        ("/v1/check", {"text": "a", "language": "fr"}, 400, "$.language"),
        ("/v1/check", b'{"text": "\xff"}', 400, "UTF-8"),
        ("/v1/score", {"texts": ["a"] * 1001}, 400, "1000"),
        ("/v1/moderations", {"input": ["a"] * 1001}, 400, "1000"),
        ("/v1/moderations", b'{"a":' + b"[" * 1_000_000, 400, "too deep"),
        ("/v1alpha1/comments:analyze", b'{"context":' + b"[" * 1_000_000, 400, "too deep"),
        ("/v1/check", None, 405, "POST"),
        ("/nothing", None, 404, "/docs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests(server, path, body, status, message):
    answer = server.call(path, body)
    assert answer.status == status
    assert message in answer.json["error"]["message"]


@pytest.mark.parametrize(
    "framing", [b"Content-Length: 10000001\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n"]
)
def test_a_body_over_the_limit_is_refused_before_its_end(server, framing):
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.sendall(b"POST /v1/check HTTP/1.1\r\nHost: localhost\r\n" + framing)
        if b"chunked" in framing:
            connection.sendall(b"ffffffff\r\n" + bytes(10_000_001))
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_cannot_call_a_loopback_server(server, headers, status):
    assert server.call("/v1/check", {"text": "a"}, headers).status == status


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--key-file", "blank"], "must hold a key"),
        (["--key-file", "missing"], "missing"),
        (["--public-url", "example.org"], "whole address"),
        (["--port", "0", "--feedback", "a.csv"], "JSON Lines"),
        (["--port", "0", "--feedback", "no/a.jsonl"], "cannot write"),
    ],
)
def test_what_is_unsafe_or_wrong_does_not_start(run, write, monkeypatch, options, message):
    monkeypatch.delenv("TACTFUL_API_KEY", raising=False)
    monkeypatch.setattr("uvicorn.Server", None)
    write("blank", "\n")
    assert message in run("serve", *options).error


def test_a_taken_port(run, server):
    assert "cannot listen" in run("serve", "--port", server.port).error


def test_the_key_is_needed_and_neither_it_nor_a_post_is_logged(write):
    with serving("--key-file", write("key", f"\ufeff{KEY}\r\n"), before=HOLDING) as server:
        post = {"text": "a private post"}
        for path, body in [
            ("/v1/check", post),
            ("/v1/check?key=wrong", post),
            ("/metrics", None),
            ("/page/file", b"a"),
        ]:
            assert server.call(path, body).status == 401
        assert server.call(f"/v1/check?key={KEY}", post).status == 200
        assert server.call("/v1/check", post, {"Authorization": f"Bearer {KEY}"}).status == 200
        assert server.call("/health").status == server.call("/").status == 200
        assert server.call(f"/v1/check?key={KEY}", {"text": "fail on a private post"}).status == 500
        assert server.call(f"/private/{KEY}").status == 404
        metrics = server.call(f"/metrics?key={KEY}").body.decode()
        log = server.stop()
    assert "ValueError" in log
    assert not any(secret in text for secret in (KEY, "private") for text in (log, metrics))


def test_batching_overload_and_a_graceful_end(tmp_path):
    long_gate, gate = tmp_path / "long", tmp_path / "short"
    with serving("--queue", "3", before=HOLDING) as server, ThreadPoolExecutor(5) as clients:

        def send(text):
            return clients.submit(server.call, "/v1/check", {"text": text})

        long = send(f"wait {long_gate} " + "word " * 1000)
        until(Path(f"{long_gate}.reached").exists)
        assert send("a short post passes a long one").result().status == 200

        first = send(f"wait {gate}")
        until(Path(f"{gate}.reached").exists)
        waiting = [send(text) for text in ("you moron", "nice weather", "you idiot")]
        until(lambda: samples(server)["tactful_waiting_requests", "short"] == 3)
        refused = server.call("/v1/check", {"text": "one too many"})
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")

        gate.touch()
        assert [answer.result().json["offensive"] for answer in (first, *waiting)] == [
            False,
            True,
            False,
            True,
        ]
        counts = samples(server)
        assert (counts["tactful_batches_total",], counts["tactful_posts_total",]) == (3, 5)
        assert counts["tactful_request_seconds_count", "/v1/check", "429"] == 1

        server.process.terminate()
        until(lambda: socket.socket().connect_ex(("127.0.0.1", server.port)))
        long_gate.touch()
        assert long.result().status == 200
        assert server.process.wait(30) == 0


def moderated(server, given):
    client = openai.OpenAI(
        base_url=f"{server.url}/v1", api_key="any", http_client=openai.DefaultHttpxClient(trust_env=False)
    )
    answer = client.moderations.with_raw_response.create(input=given, model="omni-moderation-latest")
    return ModerationCreateResponse.model_validate_json(answer.text, strict=True).results


def test_openai_s_client(server):
    assert [result.flagged for result in moderated(server, ["you moron", "nice weather", ""])] == [
        True,
        False,
        False,
    ]
    [result] = moderated(server, [{"type": "text", "text": "hello"}, {"type": "text", "text": "you moron"}])
    assert result.flagged
    assert len(result.categories.model_fields_set) == len(result.category_scores.model_fields_set) == 13
    with pytest.raises(openai.BadRequestError, match="no images") as refusal:
        moderated(server, [{"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}])
    assert (refusal.value.type, refusal.value.code) == ("invalid_request_error", "unsupported_input")


def test_openai_s_categories_are_those_that_the_model_has(server_with_categories):
    [result] = moderated(server_with_categories, "the threat")
    assert {name for name, is_so in result.categories if is_so} == {"harassment", "harassment_threatening"}
    checked = {name for name, types in result.category_applied_input_types if types}
    assert checked == {"harassment", "harassment_threatening", "hate", "hate_threatening"}


def test_a_small_upload_that_unpacks_to_much_is_refused(server):
    answer = server.call("/page/file?name=../a.txt.gz", gzip.compress(b"a\n" * 50_000_000, 1))
    assert "50,000 rows" in answer.json["error"]["message"]


def test_schemathesis_finds_no_fault(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = "--checks", checks, "--max-examples", "40", "--seed", "0"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *options]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout[-4000:]


def test_a_wait_past_its_deadline_ends_and_others_go_on():
    async def waits():
        deadlines = Deadlines(0.05)
        late, cancelled = (asyncio.create_task(deadlines.within(asyncio.sleep(60))) for _ in range(2))
        assert await deadlines.within(asyncio.sleep(0, "done")) == "done"
        cancelled.cancel()
        return await asyncio.gather(late, cancelled, return_exceptions=True)

    assert list(map(type, asyncio.run(waits()))) == [TimeoutError, asyncio.CancelledError]
