import os
from pathlib import Path
from typing import Annotated

from typer import Option

from tactful.cli import options
from tactful.errors import InputError
from tactful.extras import require_extra


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    model: options.Model = "default",
    allow: options.Allow = None,
    block: options.Block = None,
    key_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="Holds the API key; else TACTFUL_API_KEY does, if it is set."),
    ] = None,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="The address that clients see, behind a proxy.")
    ] = None,
    feedback: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", help="Append Perspective's suggestscore calls to this file."),
    ] = None,
    queue: Annotated[int, Option(min=1, metavar="N", help="Answer 429 when this many requests wait.")] = 256,
    threads: options.Threads = None,
) -> None:
    """Serve a JSON API, Perspective's and OpenAI's moderation protocols, and a page to try them."""
    require_extra("serve", "tactful serve")
    from tactful.cli.models import open_detector
    from tactful.service import server

    key = (
        os.environ.get(server.KEY_VARIABLE)
        if key_file is None
        else key_file.read_text("utf-8-sig", "replace")
    )
    if key is not None and not ((key := key.strip()) and key.isascii() and key.isprintable()):
        raise InputError(f"{key_file or server.KEY_VARIABLE} must hold a key: one line of ASCII")
    server.serve(open_detector(model, allow, block, threads), host, port, key, public_url, queue, feedback)
