"""Who may call the server."""

from __future__ import annotations

import hmac
import ipaddress
import re
import socket
from collections.abc import Collection
from dataclasses import dataclass, field

from fastapi import Response
from starlette.datastructures import Headers

from .problems import problem

MIN_TOKEN_LENGTH = 16

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d{1,5})?")


@dataclass(frozen=True)
class Access:
    """A `ValueError` refuses settings under which another machine could call without a token."""

    host: str = "127.0.0.1"
    """Where the server listens."""
    token: str | None = field(default=None, repr=False)
    names: Collection[str] = ()
    """Further names by which callers reach it."""

    def __post_init__(self) -> None:
        advice = "Set VSS_TOKEN, for example to the output of `openssl rand -hex 16`"
        if self.token is None and not _is_loopback(self.host):
            raise ValueError(f"host: other machines could reach {self.host!r}, so it needs a token. {advice}")
        if self.token is None and self.names:
            raise ValueError(f"allow-host: a proxy lets other machines in, so it needs a token. {advice}")
        if self.token is not None and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", self.token):
            raise ValueError(
                f"token: it needs {MIN_TOKEN_LENGTH} or more ASCII characters, no spaces. {advice}"
            )
        for name in self.names:
            if not _name_in(name):
                raise ValueError(f"allow-host: {name!r} is not a host name, such as vss.example.org")

    def refusal(self, headers: Headers, *, public: bool) -> Response | None:
        host = headers.get("host", "").lower()
        if not self._answers_to(_name_in(host)):
            return problem(
                "foreign_host", f"Host: {host!r} is not this server. Add the name with --allow-host."
            )
        # A browser names the page that made the request. Programs send no Origin.
        if (origin := headers.get("origin")) not in (None, f"http://{host}", f"https://{host}"):
            return problem("foreign_origin", f"Origin: pages of {origin!r} may not call this server.")
        if self.token is None or public:
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode()):
            return None
        message = "Authorization: send `Bearer` and the server's token."
        return problem("token_required", message, {"WWW-Authenticate": "Bearer"})

    def _answers_to(self, name: str) -> bool:
        """A web page can point its own name at this machine, but it cannot do so with an address."""
        if _is_loopback(name) or name in map(_name_in, self.names):
            return True
        own_names = (self.host.lower(), socket.gethostname().lower())
        return not _is_loopback(self.host) and (_address(name) is not None or name in filter(None, own_names))


def _name_in(host: str) -> str:
    """Without its port and brackets. Empty if it is no host."""
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]) if match else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"
