"""Handlers for network clients: what they send, and where what they fetch ends up."""

from shellhook.effects.addresses import is_loopback
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import Stream

_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_METHODS = (*_READING_METHODS, "POST", "PUT", "PATCH", "DELETE")
_BODY_FLAGS = (
    "--data", "--data-raw", "--data-binary", "--data-urlencode", "--data-ascii", "--json", "--form", "--form-string",
    "--post-data", "--body-data",
)  # fmt: skip
_FILE_FLAGS = ("--upload-file", "--post-file", "--body-file")
_SEARCH_ENDPOINTS = ("_search", "_count", "_msearch", "_mget", "_analyze", "_validate", "_explain")
_SEARCH_PORTS = (":9200", ":7700", ":8108", ":6333", ":8983")


def fetch(run: Invocation) -> Stream | None:
    """Judge curl and wget."""
    if run.only_pretends():
        return None
    urls = [*run.operands, *run.flags.get("--url", ())]
    bodies = [value for name in _BODY_FLAGS for value in run.flags.get(name, ())]
    uploads = [value for name in _FILE_FLAGS for value in run.flags.get(name, ())]
    for body in bodies:
        if body.startswith("@") or "=@" in body or "=<" in body:
            uploads.append(body.replace("=<", "@").partition("@")[2].partition(";")[0])
        elif (unknown := run.walker.unknown_in(body)) and unknown.stream and unknown.stream.verbatim:
            run.read_paths += tuple(unknown.stream.paths)
    for word in uploads:
        run.file("read", word)
    sends = bool(bodies or uploads) and "--get" not in run.flags
    method = (run.flag("--request") or run.flag("--method") or ("POST" if sends else "GET")).upper()
    output = _request(run, method, urls, sends)
    for word in _saved_files(run, urls):
        for effect in run.file("overwrite", word):
            run.walker.written[effect.target] = output
    for word in run.arguments.select(run.program["writes"], []):
        if word != "-":
            run.file("overwrite", word)
    return output


def _saved_files(run: Invocation, urls: list[str]) -> list[str]:
    named = run.flags.get("--output") or run.flags.get("--output-document")
    uses_remote_name = "--remote-name" in run.flags or run.program["name"] == "wget"
    if named is None and uses_remote_name and "--spider" not in run.flags:
        folder = run.flag("--directory-prefix") or run.flag("--output-dir") or "."
        return [f"{folder}/{url.partition('?')[0].rpartition('/')[2] or 'index.html'}" for url in urls]
    return [word for word in named or () if word != "-"]


def httpie(run: Invocation) -> Stream | None:
    if run.only_pretends() or not run.operands:
        return None
    words = run.operands
    method = words[0].upper() if words[0].upper() in _METHODS else ""
    if method:
        words = words[1:]
    urls = words[:1]
    items = words[1:]
    for item in items:
        if "@" in item and "=" not in item.partition("@")[0].rstrip("="):
            run.file("read", item.partition("@")[2])
    sends = run.stdin is not None or any(("=" in item and "==" not in item) or "@" in item for item in items)
    for word in run.flags.get("--output", ()):
        run.file("overwrite", word)
    return _request(run, method or ("POST" if sends else "GET"), urls, sends)


def raw_connection(run: Invocation) -> None:
    """Judge netcat."""
    host = run.operands[0] if run.operands and "-l" not in run.flags else ""
    if "-e" in run.flags or "-c" in run.flags:
        run.emit("net.remote-shell", host)
    elif run.stdin is not None and not is_loopback(host) and "-z" not in run.flags:
        run.emit("net.send", host)
    else:
        run.emit("program.change")


def _request(run: Invocation, method: str, urls: list[str], sends: bool) -> Stream:
    """Record a request, and return the stream of its response."""
    remote = [url for url in urls if not is_loopback(url)]
    mutates = method not in _READING_METHODS
    for url in urls:
        if "_delete_by_query" in url or (method == "DELETE" and _names_search_index(url)):
            run.emit("search.delete-index", url)
    if remote and method == "DELETE":
        run.emit("net.http-delete", remote[0])
    elif remote and (mutates or sends) and not any(endpoint in remote[0] for endpoint in _SEARCH_ENDPOINTS):
        run.emit("net.http-send", remote[0])
    else:
        run.emit("program.change" if mutates else "net.fetch", " ".join(urls))
    return Stream(producer=run.call, downloaded=bool(remote) or not urls)


def _names_search_index(url: str) -> bool:
    whole_index = not any(part in url for part in ("/_doc/", "/documents/", "/_search/", "/_pit"))
    return whole_index and any(port in url for port in _SEARCH_PORTS)
