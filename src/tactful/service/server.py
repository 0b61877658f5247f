"""Opening the port, once the model is warm, and serving until told to stop."""

import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from tactful.detector import Detector
from tactful.errors import InputError
from tactful.service.access import Access, is_loopback
from tactful.service.app import App
from tactful.terminal import notify

KEY_VARIABLE = "TACTFUL_API_KEY"
_WARMING_POSTS = ["you moron", "Καλημέρα σε όλους", "يا حقير", "hav en god dag " * 100]
_LAST_REQUESTS_SECONDS = 60


def serve(
    detector: Detector,
    host: str,
    port: int,
    key: str | None,
    public_url: str | None,
    most_waiting: int,
    feedback: Path | None,
) -> None:
    if public_url and not (public_url.startswith(("http://", "https://")) and urlsplit(public_url).hostname):
        raise InputError("--public-url must be a whole address, such as https://example.org/moderation")
    with _bound(host, port, key is not None) as listener:
        address, port = listener.getsockname()[:2]
        app = App(detector, Access(key, is_loopback(address), public_url), most_waiting, feedback)
        detector.judge(_WARMING_POSTS, threshold=0, spans=True, categories=True)
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            # A request's line holds Perspective's key.
            access_log=False,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=65,  # Over a proxy's usual minute, or it would reuse a closed connection.
            timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
        )
        server = uvicorn.Server(config)
        for stop in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises it again when it has finished.
            signal.signal(stop, server.handle_exit)
        listener.listen(config.backlog)
        notify(f"serving {detector.model} at http://{f'[{address}]' if ':' in address else address}:{port}")
        server.run([listener])


def _bound(host: str, port: int, has_key: bool) -> socket.socket:
    """It is not listening yet."""
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, kind, protocol, _, address = min(found, key=lambda option: option[0] != socket.AF_INET)
        if not has_key and not is_loopback(str(address[0])):
            raise InputError(
                f"other machines can reach {host}, so it needs a key; set {KEY_VARIABLE} or --key-file"
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}") from error
    return listener
