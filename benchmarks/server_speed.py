"""Load `tactful serve` with wrk, which runs on the same cores. Each request holds one of the test posts.

Usage: python benchmarks/server_speed.py DATA {fast,default,overload} [SECONDS]

`fast` is set beside an empty route, and `default` beside toxic-bert on English, with 32 connections.
`overload` offers `default` twice what it can answer.
"""

import json
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psutil

from tactful.data.corpora import load_corpus
from tactful.learn.audit import OFFICIAL

PEERS = Path(__file__).with_name("server_peers.py")
SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do requests[#requests + 1] = wrk.format("POST", nil, nil, body) end
end
function request() sent = sent + 1; return requests[sent % #requests + 1] end
"""
MANY_CONNECTIONS, WAITING = 900, 450


@contextmanager
def serving(name):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    is_peer = name in ("empty", "toxic-bert")
    arguments = [PEERS, name] if is_peer else ["-m", "tactful", "serve", "--model", name, "--port"]
    with psutil.Popen([sys.executable, *arguments, str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert server.poll() is None
                time.sleep(0.1)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def wrk(url, posts, seconds, connections=32, pause_ms=0, **options):
    with tempfile.TemporaryDirectory() as scratch:
        script, bodies = Path(scratch, "script.lua"), Path(scratch, "bodies")
        pause = f"function delay() return math.random(0, {2 * pause_ms:.0f}) end" if pause_ms else ""
        script.write_text(SCRIPT + pause)
        lines = (json.dumps({"text": text, **options}, ensure_ascii=False) + "\n" for text in posts)
        bodies.write_text("".join(lines), encoding="utf-8")
        flags = "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "--latency", "-s", script
        report = subprocess.check_output(["wrk", *flags, f"{url}/v1/check", bodies], text=True)
    assert "Socket errors" not in report, report
    assert pause_ms or "Non-2xx" not in report
    return float(re.search(r"Requests/sec:\s*(\S+)", report)[1]), re.search(r"\n\s+99%\s*(\S+)", report)[1]


def megabytes(server):
    return f"{server.memory_info().rss / 1e6:.0f} MB"


def race(model, peer, posts, seconds):
    with serving(peer) as (server, url):
        base, slowest = wrk(url, posts, seconds)
        print(f"{peer}: {base:,.0f} a second, p99 {slowest}, {megabytes(server)}")
    with serving(model) as (server, url):
        for options in ({}, {"spans": False, "categories": False}):
            rate, slowest = wrk(url, posts, seconds, **options)
            print(f"{model} {options}: {rate:,.0f} ({rate / base:.2f} x), p99 {slowest}, {megabytes(server)}")


def overload(posts, seconds, parts=5):
    with serving("default") as (server, url):
        capacity, _ = wrk(url, posts, 5)
        print(f"capacity: {capacity:,.0f} a second")
        # A connection offers nothing while it waits in the queue or in a batch.
        pause_ms = 1000 * (MANY_CONNECTIONS - WAITING) / (2 * capacity)
        for _ in range(parts):
            rate, slowest = wrk(url, posts, seconds // parts, MANY_CONNECTIONS, pause_ms)
            print(f"offered {rate:,.0f} a second, p99 {slowest}, {megabytes(server)}")
        metrics = urllib.request.urlopen(f"{url}/metrics").read().decode()
        print(
            "by status:",
            dict(re.findall(r'seconds_count\{route="/v1/check",status="(\d+)"\} (\S+)', metrics)),
        )


def main(data, kind="fast", seconds=None):
    names = ["offenseval-en"] if kind == "default" else OFFICIAL
    posts = [text for name in names for text in load_corpus(Path(data), name, "test")["text"]]
    random.Random(0).shuffle(posts)
    if kind == "overload":
        overload(posts, int(seconds or 300))
    else:
        race(kind, {"fast": "empty", "default": "toxic-bert"}[kind], posts, int(seconds or 10))


if __name__ == "__main__":
    main(*sys.argv[1:])
