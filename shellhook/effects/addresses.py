"""Tells whether a network address leads to this machine."""

import re

_LOOPBACK_NAMES = ("localhost", "::1", "0.0.0.0", "")


def is_loopback(address: str) -> bool:
    """Return whether a URL or a host, with or without a user and a port, names this machine."""
    host = _host(address)
    is_loopback_number = host.startswith("127.") and host.replace(".", "").isdecimal()
    return is_loopback_number or host in _LOOPBACK_NAMES or host.endswith(".localhost")


def _host(address: str) -> str:
    authority = re.split(r"[/?#\\]", address.split("://", 1)[-1], maxsplit=1)[0]
    host = authority.rpartition("@")[2].lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
