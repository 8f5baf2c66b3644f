"""Network addresses."""


def is_loopback(address: str) -> bool:
    """For a URL or a host, with or without a user and a port."""
    authority = address.split("://", 1)[-1]
    for separator in "/?#\\":
        authority = authority.partition(separator)[0]
    host = authority.rpartition("@")[2].lower()
    host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    is_loopback_number = host.startswith("127.") and host.replace(".", "").isdecimal()
    return is_loopback_number or host in ("localhost", "::1", "0.0.0.0", "") or host.endswith(".localhost")
