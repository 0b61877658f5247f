"""Connecting to a Ray cluster, or starting one that nothing outside this machine can reach."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tactful.errors import InputError

LOCAL = "local"


@contextmanager
def private_environment() -> Iterator[None]:
    """A Ray that is started in it listens on loopback alone, and opens no outside connection."""
    with tempfile.TemporaryDirectory() as home:
        # Without this file, Ray asks the clouds' metadata services where it runs, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        changes = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "PYTHONUSERBASE": site.getuserbase(),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
            "HOME": home,
            "USERPROFILE": home,
        }
        before = dict(os.environ)
        os.environ.update(changes)
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Gives the module `ray`, which must not have been imported before."""
    with private_environment() if address == LOCAL else nullcontext():
        import ray
        import ray.data

        for name in ("ray", "ray.data"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        options: dict[str, Any] = {"include_dashboard": False} if address == LOCAL else {}
        try:
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise InputError(
                f"cannot reach Ray at {address}: {str(error).strip().splitlines()[0]}"
            ) from error
        try:
            yield ray
        finally:
            ray.shutdown()
