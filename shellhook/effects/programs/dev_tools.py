"""Handlers for developers' tools that only read in some forms, which their rules alone cannot tell apart."""

import os
from collections.abc import Iterator

from shellhook.core import files
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import apply_rules, follow_rules
from shellhook.effects.programs import git
from shellhook.effects.shell import paths
from shellhook.effects.shell.state import Stream
from shellhook.effects.surroundings import text_or_empty
from shellhook.syntax import marks

_PLAIN_HEADERS = ("accept:", "x-github-api-version:")

_MOST_GO_FILES = 200  # that are opened, and folders that are listed
_GO_SKIPPED_FOLDERS = ("testdata", "vendor")
# With one of these in it, or a suffix such as `_windows` in its name, a Go file may be left out of a build.
_LEAVING_OUT = (b"go:build", b"+build", b'"C"', b"package documentation")

_GOLANGCI_FILES = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
_GOLANGCI_WRITING = frozenset(
    {"fix", "custom", "output", "cpu", "mem", "trace"}
)  # fixes, plugins, reports and profiles


def forge(run: Invocation) -> Stream | None:
    """Judge gh and glab, whose `api` reads or writes as its options say."""
    if run.subcommand == "api" and len(run.operands) == 2 and _api_only_reads(run, run.operands[1]):
        apply_rules(run)
        return None
    branch = run.walker.shown("".join(run.operands[1:2])).partition("/git/refs/heads/")[2]
    if branch and run.flag("--method").upper() == "DELETE" and git.is_protected(run, branch):
        run.emit("git.push-delete-protected", branch)
    return follow_rules(run)


def _api_only_reads(run: Invocation, endpoint: str) -> bool:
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


def go(run: Invocation) -> Stream | None:
    """Judge go. `go build` keeps what it builds only if that is one `main` package, or if `-o` asks for it."""
    if run.subcommand == "build" and (run.flag("-o") == os.devnull or _build_discards_result(run)):
        apply_rules(run)
        return None
    return follow_rules(run)


def _build_discards_result(run: Invocation) -> bool:
    patterns = run.operands[1:] or ["."]
    if "-o" in run.flags or not (run.sees_disk and run.cwd):
        return False
    folders = [run.absolute(pattern.removesuffix("/...")) for pattern in patterns]
    are_folders = all(pattern == "." or pattern.startswith(("./", "../")) for pattern in patterns)
    if not are_folders or any(not folder or "..." in folder or folder.endswith(".go") for folder in folders):
        return False
    if any(
        "ignore" in text_or_empty(f"{top}/go.mod") for each in folders if (top := files.find_upwards(each, "go.mod"))
    ):
        return False
    packages: set[str] = set()  # the folders that are one on every system
    may_be_main = False
    try:
        for count, path in enumerate(_go_sources(folders, patterns)):
            if count > _MOST_GO_FILES:
                return False
            if not path or os.path.dirname(path) in packages:
                continue
            with open(path, "rb") as file:
                text = file.read()
            if _go_package_name(text) in (b"main", b""):
                may_be_main = True
            if "_" not in os.path.basename(path) and not any(mark in text for mark in _LEAVING_OUT):
                packages.add(os.path.dirname(path))  # the folder's other files agree with it, or the build fails
            if len(packages) > 1:
                return True
    except (OSError, ValueError):
        return False
    return not may_be_main


def _go_sources(folders: list[str], patterns: list[str]) -> Iterator[str]:
    """Yield the files that the patterns take in, and an empty path for each folder, so that those count too."""
    pending = [
        (os.path.realpath(folder), each.endswith("/...")) for folder, each in zip(folders, patterns, strict=True)
    ]
    for folder, is_deep in pending:
        yield ""
        if not os.path.lexists(folder):
            continue
        for name in sorted(os.listdir(folder)):
            path = f"{folder}/{name}"
            if name.startswith((".", "_")) or name.endswith("_test.go"):
                continue
            if name.endswith(".go") and os.path.isfile(path):
                yield path
            elif is_deep and name not in _GO_SKIPPED_FOLDERS and _is_folder_of_same_module(path):
                pending.append((path, True))


def _is_folder_of_same_module(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path) and not os.path.lexists(path + "/go.mod")


def _go_package_name(text: bytes) -> bytes:
    """Return the name in a file's package clause, or nothing if more than comments comes before it."""
    text = text.lstrip()
    while text.startswith((b"//", b"/*")):
        text = text[2:].partition(b"\n" if text[1:2] == b"/" else b"*/")[2].lstrip()
    keyword, name, *_ = *text.split(None, 2), b"", b""
    return name if keyword == b"package" and name.replace(b"_", b"").isalnum() else b""


def golangci(run: Invocation) -> Stream:
    """Judge golangci-lint, which only checks unless its settings say more.

    It looks for those above its folder, above what it is given, and in the home.
    """
    if run.subcommand == "run":
        given = [run.absolute(word.removesuffix("...")) for word in run.operands[1:]]
        folders = {run.walker.home, *(above for path in (run.cwd, *given) for above in paths.upwards(path))}
        found = (sources.read(run, f"{folder}/{name}") for folder in folders for name in _GOLANGCI_FILES)
        can_look = run.walker.request.reads_disk and run.cwd and all(given)
        if not can_look or any(source and _asks_for_more(source.text) for source in found):
            run.emit("program.unknown")
    return follow_rules(run)


def _asks_for_more(settings: str) -> bool:
    lines = (line for line in settings.lower().splitlines() if not line.lstrip().startswith("#"))
    return not _GOLANGCI_WRITING.isdisjoint(
        "".join(char if char.isalpha() else " " for char in " ".join(lines)).split()
    )


def shellhook(run: Invocation) -> Stream:
    """Judge our own command. OpenLogos shares the entry, but only our `merge` is known to honour `--dry-run`."""
    if run.call.program == "shellhook" and run.subcommand == "merge" and "--dry-run" in run.flags:
        return run.output()
    return follow_rules(run)
