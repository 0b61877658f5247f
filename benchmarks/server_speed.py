"""Load `tactful serve` with wrk, beside an empty route on the same stack.

Usage: python benchmarks/server_speed.py DATA [MODEL [SECONDS]]

Each request holds one of the test posts. There are 32 connections, and wrk runs on the same cores.
"""

import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tactful.data.corpora import load_corpus

EMPTY = """
import sys, uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

async def empty(request):
    return JSONResponse({})

app = Starlette(routes=[Route("/v1/check", empty, methods=["POST"])])
uvicorn.run(app, port=int(sys.argv[-1]), access_log=False, log_level="error")
"""
SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do requests[#requests + 1] = wrk.format("POST", nil, nil, body) end
end
function request() sent = sent + 1; return requests[sent % #requests + 1] end
"""


def loaded(arguments, folder, seconds):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, str(port)], stderr=subprocess.DEVNULL) as server:
        while socket.socket().connect_ex(("127.0.0.1", port)):
            assert server.poll() is None
            time.sleep(0.1)
        options = "-t1", "-c32", f"-d{seconds}s", "--latency", "-s", folder / "script.lua"
        report = subprocess.check_output(
            ["wrk", *options, f"http://127.0.0.1:{port}/v1/check", folder / "bodies"], text=True
        )
        server.terminate()
    assert "Non-2xx" not in report
    return float(re.search(r"Requests/sec:\s*(\S+)", report)[1]), re.search(r"99%\s*(\S+)", report)[1]


def main(data, model="fast", seconds=10):
    names = [f"offenseval-{language}" for language in ("ar", "da", "en", "el", "tr")]
    posts = [text for name in names for text in load_corpus(Path(data), name, "test")["text"]]
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).joinpath("script.lua").write_text(SCRIPT)
        bodies = (json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in sorted(posts, key=hash))
        (folder / "bodies").write_text("".join(bodies), encoding="utf-8")
        empty, _ = loaded(["-c", EMPTY], folder, seconds)
        rate, slowest = loaded(["-m", "tactful", "serve", "--model", model, "--port"], folder, seconds)
    print(f"empty route {empty:,.0f} a second; {model} {rate:,.0f} ({rate / empty:.0%}), p99 {slowest}")


if __name__ == "__main__":
    main(*sys.argv[1:])
