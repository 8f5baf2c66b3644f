"""Which proxy is set for an address. httpx's own reading fails on a `no_proxy` with an IPv6 range."""

import ipaddress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def for_address(address: str) -> str | None:
    parts, proxies = urlsplit(address), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    exempt = proxies.get("no", "").lower().replace(",", " ").split()
    if not proxy or any(_covers(entry, parts.hostname or "", parts.port) for entry in exempt):
        return None
    if not exempt and proxy_bypass(parts.hostname or ""):  # the exceptions in a Mac's network settings
        return None
    return (proxy if "://" in proxy else "http://" + proxy).replace("socks://", "socks5://", 1)


def _covers(entry: str, host: str, port: int | None) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.removesuffix(f":{port}").lstrip("*.")
        return entry == "*" or f".{host}".endswith(f".{domain}")
