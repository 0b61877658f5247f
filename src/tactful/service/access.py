"""Who may call the server."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from tactful.service.refusals import RefusalError


@lru_cache(maxsize=256)
def _host_name(authority: str) -> str | None:
    try:
        return urlsplit(f"//{authority}").hostname
    except ValueError:
        return None


@lru_cache(maxsize=256)
def is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    key: str | None = None
    checks_host: bool = True
    #: The address that clients see, where a proxy stands in front.
    public_url: str | None = None

    def check_origin(self, method: str, headers: Mapping[str, str]) -> None:
        """Any web page can make its visitor's browser call a port on loopback."""
        host = headers.get("host", "")
        if self.checks_host and not self._is_own(_host_name(host)):
            raise RefusalError(403, "the Host header is not this server's; see --public-url", "WRONG_HOST")
        if self.key is None and method == "POST" and (origin := headers.get("origin")):
            authority = origin.partition("://")[2]
            if authority not in (host, self.public_url and urlsplit(self.public_url).netloc):
                raise RefusalError(403, "another site's page may not call this server", "WRONG_ORIGIN")

    def _is_own(self, name: str | None) -> bool:
        return is_loopback(name) or bool(self.public_url and name == urlsplit(self.public_url).hostname)

    def check_key(self, query: str, headers: Mapping[str, str]) -> None:
        if self.key is None:
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = [token.strip() if scheme.lower() == "bearer" else "", headers.get("x-goog-api-key", "")]
        offered += parse_qs(query).get("key", ())
        # By their hashes, so that not even the key's length shows in the time.
        if not any(hmac.compare_digest(_digest(key), _digest(self.key)) for key in offered):
            raise RefusalError(401, "the API key is missing or wrong", "INVALID_API_KEY")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
