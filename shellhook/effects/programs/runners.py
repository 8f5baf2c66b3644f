"""Programs that run a project's named tasks: which tasks each call names."""

from __future__ import annotations

from fnmatch import fnmatchcase

from shellhook.effects import paths, sources
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream
from shellhook.effects.tasks import packages
from shellhook.effects.tasks.justfiles import Justfile
from shellhook.effects.tasks.makefiles import Makefile
from shellhook.effects.tasks.packages import Package

_RUNNING = ("run", "run-script", "rum", "urn")
_NPM_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}
_INSTALLING = ("install", "i", "ci")
_ON_INSTALL = ("preinstall", "install", "postinstall", "prepare")
# A script of one of these names is not what `pnpm NAME` runs.
_OWN_COMMANDS = frozenset(
    {"add", "remove", "rm", "update", "upgrade", "link", "unlink", "publish", "pack", "init", "create", "exec", "dlx"}
    | {"list", "ls", "why", "info", "audit", "outdated", "prune", "config", "cache", "version", "help", *_INSTALLING}
)
_JUSTFILES = ("justfile", "Justfile", ".justfile", "JUSTFILE")


def package_manager(run: Invocation) -> Stream:
    output = run.follow_rules()
    package_scripts(run)
    return output


def package_scripts(run: Invocation) -> bool:
    """Walk the scripts that npm, pnpm, yarn or bun would run, and say whether the call names one."""
    if "--help" in run.flags and not run.operands[1:] and set(run.operands) <= _OWN_COMMANDS:
        return False
    manager, words = run.program["name"], list(zip(run.operands, run.arguments.positions, strict=True))
    chosen = [*run.flags.get("--workspace", ()), *run.flags.get("--filter", ())]
    if manager == "yarn" and run.operands[:1] == ["workspace"]:
        chosen, words = run.operands[1:2], words[2:]
    command = words[0][0] if words else "install" * (manager == "yarn" and not run.flags)
    if command in ("create", "init") and words[1:]:
        starter = "create-" + words[1][0].partition("@")[0]
        if run.walker.catalog.program(starter):
            run.command([starter, *(word for word in run.argv[words[1][1] + 1 :] if word != "--")])
        return False
    package = packages.nearest(run)
    if package is None:
        return False
    hooks = "--ignore-scripts" not in run.flags
    if command in _INSTALLING:
        for name in _ON_INSTALL if hooks and not words[1:] else ():
            package.run(run, name, hooks=False)
        return False
    if command in _RUNNING:
        words = words[1:]
    elif manager == "npm":
        words = [(_NPM_SHORTHANDS[command], words[0][1]), *words[1:]] if command in _NPM_SHORTHANDS else []
    elif command in _OWN_COMMANDS or (manager == "bun" and command in ("test", "build")):
        return False
    if not words:
        return False
    name, position = words[0]
    passed = [word for word, _ in words[1:]] if manager == "npm" else run.argv[position + 1 :]
    for each in _chosen(run, package, chosen):
        each.run(run, name, [word for word in passed if word != "--"], hooks)
    return name in package.scripts


def _chosen(run: Invocation, package: Package, names: list[str]) -> list[Package]:
    if "--workspaces" in run.flags or "--recursive" in run.flags:
        return package.members(run)
    if not names:
        return [package]

    def is_named(member: Package, name: str) -> bool:
        own = str(member.content.get("name"))
        return fnmatchcase(own, name) or own.endswith("/" + name) or fnmatchcase(member.folder, run.absolute(name))

    return [member for member in package.members(run) if any(is_named(member, run.walker.shown(n)) for n in names)]


def script_lists(run: Invocation) -> None:
    """npm-run-all and its kind take the names of scripts. concurrently takes commands, or `npm:NAME`."""
    run.emit("program.change")
    package = packages.nearest(run)
    for word in run.operands:
        if run.program["name"] == "concurrently" and not word.startswith(("npm:", "pnpm:", "yarn:", "bun:")):
            run.script(word)
        elif package:
            pattern = run.walker.shown(word.partition(":")[2] if run.program["name"] == "concurrently" else word)
            for name in package.scripts:
                if fnmatchcase(name, pattern.partition(" ")[0]):
                    package.run(run, name)


def make(run: Invocation) -> Stream:
    output = run.follow_rules()
    named = [[word] for word in run.flags.get("-f", ())] or [["GNUmakefile", "makefile", "Makefile"]]
    found = [source for words in named if (source := sources.read(run, *words))]
    if not found or not {"--help", "--version", "-q", "-t"}.isdisjoint(run.flags):
        return output

    def follow() -> None:
        makefile = Makefile(run.inside(), [word for word in run.operands if "=" in word])
        for source in found:
            makefile.read(source)
        makefile.make([word for word in run.operands if "=" not in word and not word.isdecimal()])

    sources.follow(run, " ".join([found[0].path, *run.operands]), follow)
    return output


def just(run: Invocation) -> Stream:
    output = run.follow_rules()
    source = sources.read(
        run, *(run.flags.get("-f") or (f"{at}/{name}" for at in paths.upwards(run.cwd) for name in _JUSTFILES))
    )
    if source is None or not {"--help", "--version", "-n", "--list"}.isdisjoint(run.flags):
        return output
    words = list(run.operands)
    given = {run.flag("--set"): words.pop(0)} if "--set" in run.flags and words else {}
    while words and "=" in words[0]:
        name, _, given[name] = words.pop(0).partition("=")

    def follow() -> None:
        Justfile(run.inside(), source, given).call(words)

    sources.follow(run, " ".join([source.path, *run.operands]), follow)
    return output
