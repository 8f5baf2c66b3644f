"""gh and glab, whose `api` reads or writes as its options say."""

from __future__ import annotations

from shellhook.effects.invocation import Invocation
from shellhook.effects.programs import git
from shellhook.effects.state import Stream
from shellhook.syntax import marks

_PLAIN_HEADERS = ("accept:", "x-github-api-version:")


def client(run: Invocation) -> Stream | None:
    if run.operands[:1] == ["api"] and len(run.operands) == 2 and _only_asks(run, run.operands[1]):
        run.apply_rules()
        return None
    branch = run.walker.shown("".join(run.operands[1:2])).partition("/git/refs/heads/")[2]
    if branch and run.flag("--method").upper() == "DELETE":  # noqa: SIM102
        if git.is_protected(run, branch):
            run.emit("git.push-delete-protected", branch)
    return run.follow_rules()


def _only_asks(run: Invocation, endpoint: str) -> bool:
    fields = [*run.flags.get("--raw-field", ()), *run.flags.get("--field", ())]
    if "://" in endpoint or any("=@" in field for field in fields):
        return False  # another host, or the content of a file
    if not all(header.lower().startswith(_PLAIN_HEADERS) for header in run.flags.get("--header", ())):
        return False
    if endpoint == "graphql":
        queries = [
            field for field in fields if field.startswith("query=") or not marks.is_known(field.partition("=")[0])
        ]
        return all(marks.is_known(query) and "mutation" not in query for query in queries)
    return (run.flag("--method") or ("POST" if fields else "GET")).upper() in ("GET", "HEAD")
