"""Reading a file that is dropped on the page. It may unpack to any size, so another process does that."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl

import msgspec
from starlette.responses import Response

from tactful.service.refusals import RefusalError, overloaded
from tactful.service.routes import Call, Route, Service

_SECONDS = 60  # The first run compiles.
_LEAN = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
_turn = asyncio.Lock()


async def read_file(service: Service, call: Call) -> Response:
    given = dict(parse_qsl(call.query))
    name = re.sub(r"[^\w. -]", "_", given.get("name", ""))[-50:].lstrip(". -") or "file"
    options = msgspec.json.encode(
        [name, given.get("sheet"), given.get("encoding", "utf-8"), given.get("text_column")]
    )
    if _turn.locked():
        raise overloaded()
    async with _turn:
        with tempfile.TemporaryDirectory() as folder:
            await asyncio.to_thread(Path(folder, name).write_bytes, call.body)
            status, output = await _read(folder, options)
    if status == 0:
        return Response(output, media_type="application/json")
    message = (
        output.decode()
        if status == 2 and output
        else "the file is too large for this page; use tactful score"
    )
    raise RefusalError(400, message)


async def _read(folder: str, options: bytes) -> tuple[int | None, bytes]:
    pipe, command = (
        asyncio.subprocess.PIPE,
        (sys.executable, "-P", "-m", "tactful.service.upload_reader", folder),
    )
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, env=os.environ | _LEAN
    )
    try:
        output = (await asyncio.wait_for(process.communicate(options), _SECONDS))[0]
    except TimeoutError:
        return None, b""
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    return process.returncode, output


ROUTES = (Route("POST", "/page/file", read_file),)
