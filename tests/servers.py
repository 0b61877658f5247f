"""A real `tactful serve` on loopback, and plain calls to it."""

import http.client
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def call(self, path, body=None, headers=None, method=None):
        """A body of bytes goes as it is, with no Content-Type."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)
        content = json.dumps(body).encode() if isinstance(body, dict | list) else body
        connection.request(method or ("GET" if body is None else "POST"), path, content, headers or {})
        with connection.getresponse() as response:
            answer = Answer(response.status, response.headers, response.read())
        connection.close()
        return answer

    def stop(self):
        """Returns all that it printed after it started."""
        self.process.terminate()
        return self.process.stdout.read()


@contextmanager
def serving(*options, key=None, before=""):
    program = f"from tactful import cli\n{before}\ncli.main()"
    command = [sys.executable, "-c", program, "serve", "--port", "0", *map(str, options)]
    environment = {name: value for name, value in os.environ.items() if name != "TACTFUL_API_KEY"}
    environment |= {"TACTFUL_API_KEY": key} if key else {}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            started = re.search(r"serving \S+ at http://127.0.0.1:(\d+)", line := process.stdout.readline())
            assert started, line + process.stdout.read()
            yield Server(process, int(started[1]))
        finally:
            process.kill()
