"""Make HTTP requests through the person's proxy, under one deadline.

This is the only module that reaches a model's server. httpx is slow to import, so import it only when sending.
"""

import ipaddress
import json
import re
import ssl
import threading
import time
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from shellhook.effects.addresses import is_loopback

_LARGEST_REPLY = 1 << 20


class ReplyTooLargeError(Exception):
    """The server sent more than 1 MiB."""


class Response(NamedTuple):
    status: int
    body: str
    retry_after: str  # the header, as it came

    def seconds_to_wait(self) -> float | None:
        """Return the pause that the Retry-After header asks for, whether it is a number or a date."""
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", self.retry_after):
            return float(self.retry_after)
        date = parsedate_tz(self.retry_after)
        return max(0.0, mktime_tz(date) - time.time()) if date else None


def send(url: str, headers: dict[str, str], body: dict[str, Any] | None, deadline: float) -> Response:
    """POST a JSON body, or GET if there is none. Raise TimeoutError when `time.monotonic()` passes the deadline.

    The request runs in a thread, because no socket timeout covers a name look-up or a server that drips blank lines.
    """
    outcome: Future[Response] = Future()

    def run() -> None:
        try:
            outcome.set_result(_exchange(url, headers, body, deadline))
        except httpx.TimeoutException:
            outcome.set_exception(TimeoutError())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(timeout=max(0.0, deadline - time.monotonic()))


def open_client(url: str, timeout: float, follow_redirects: bool = False) -> httpx.Client:
    """Return a client that reaches this address through the right proxy."""
    is_local = is_loopback(url)
    # Root certificates are slow to load, and plain HTTP to this machine needs none. Without them, any TLS would fail.
    needs_no_roots = is_local and url.startswith("http:") and not follow_redirects
    route = httpx.HTTPTransport(
        proxy=None if is_local else proxy_for(url),  # a proxy cannot reach this machine
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if needs_no_roots else True,
    )
    return httpx.Client(transport=route, timeout=timeout, follow_redirects=follow_redirects)


def proxy_for(url: str) -> str | None:
    """Return the proxy for an address, if any. httpx's own choice fails on a `no_proxy` that has an IPv6 range."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    configured = getproxies()
    proxy = configured.get(parts.scheme) or configured.get("all")
    exemptions = configured.get("no", "").lower().replace(",", " ").split()
    if not proxy or any(_exempts(entry, host, parts.port) for entry in exemptions):
        return None
    if not exemptions and proxy_bypass(host):  # the exceptions in a Mac's network settings
        return None
    if "://" not in proxy:
        return "http://" + proxy
    return proxy.replace("socks://", "socks5://", 1)


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Return whether an entry of `no_proxy` covers the host."""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.removesuffix(f":{port}").lstrip("*.")
        return entry == "*" or f".{host}".endswith(f".{domain}")


def _exchange(url: str, headers: dict[str, str], body: dict[str, Any] | None, deadline: float) -> Response:
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    received = bytearray()
    with (
        open_client(url, timeout=max(0.001, deadline - time.monotonic())) as client,
        client.stream(method, url, headers=headers, content=content) as response,
    ):
        for chunk in response.iter_bytes():
            received += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(received) > _LARGEST_REPLY:
                raise ReplyTooLargeError
    return Response(response.status_code, received.decode(errors="replace"), response.headers.get("Retry-After", ""))
