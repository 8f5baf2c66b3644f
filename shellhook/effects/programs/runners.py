"""Handlers for the programs that run a project's named tasks. They find which tasks a call names."""

from fnmatch import fnmatchcase

from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.shell import paths
from shellhook.effects.shell.state import Stream
from shellhook.effects.tasks import packages
from shellhook.effects.tasks.justfiles import Justfile
from shellhook.effects.tasks.makefiles import Makefile
from shellhook.effects.tasks.packages import Package

_RUNNING = ("run", "run-script", "rum", "urn")
_NPM_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}
_INSTALLING = ("install", "i", "ci")
_ON_INSTALL = ("preinstall", "install", "postinstall", "prepare")
# A script of one of these names is not what `pnpm NAME` runs.
_OWN_COMMANDS = frozenset({
    *_INSTALLING,
    "add", "remove", "rm", "update", "upgrade", "link", "unlink", "publish", "pack", "init", "create", "exec", "dlx",
    "list", "ls", "why", "info", "audit", "outdated", "prune", "config", "cache", "version", "help",
})  # fmt: skip
_JUSTFILES = ("justfile", "Justfile", ".justfile", "JUSTFILE")


def package_manager(run: Invocation) -> Stream:
    output = follow_rules(run)
    package_scripts(run)
    return output


def package_scripts(run: Invocation) -> bool:
    """Walk the scripts that npm, pnpm, yarn or bun would run, and say whether the call names one."""
    if "--help" in run.flags and not run.operands[1:] and set(run.operands) <= _OWN_COMMANDS:
        return False
    manager = run.program["name"]
    words = list(zip(run.operands, run.arguments.positions, strict=True))
    chosen = [*run.flags.get("--workspace", ()), *run.flags.get("--filter", ())]
    if manager == "yarn" and run.subcommand == "workspace":
        chosen = run.operands[1:2]
        words = words[2:]
    default = "install" if manager == "yarn" and not run.flags else ""
    command = words[0][0] if words else default
    if command in ("create", "init") and words[1:]:
        starter = "create-" + words[1][0].partition("@")[0]
        if run.walker.catalog.program(starter):
            run.command([starter, *(word for word in run.argv[words[1][1] + 1 :] if word != "--")])
        return False
    package = packages.nearest_package(run)
    if package is None:
        return False
    hooks = "--ignore-scripts" not in run.flags
    if command in _INSTALLING:
        if hooks and len(words) < 2:
            for name in _ON_INSTALL:
                package.run(run, name, hooks=False)
        return False
    words = _script_and_arguments(manager, command, words)
    if not words:
        return False
    name, position = words[0]
    passed = [word for word, _ in words[1:]] if manager == "npm" else run.argv[position + 1 :]
    for each in _chosen_packages(run, package, chosen):
        each.run(run, name, [word for word in passed if word != "--"], hooks)
    return name in package.scripts


def _script_and_arguments(manager: str, command: str, words: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Given the operands with their positions, return them from the script's name on, or none if none is named."""
    if command in _RUNNING:
        return words[1:]
    if manager == "npm":
        return [(_NPM_SHORTHANDS[command], words[0][1]), *words[1:]] if command in _NPM_SHORTHANDS else []
    is_own = command in _OWN_COMMANDS or (manager == "bun" and command in ("test", "build"))
    return [] if is_own else words


def _chosen_packages(run: Invocation, package: Package, names: list[str]) -> list[Package]:
    if "--workspaces" in run.flags or "--recursive" in run.flags:
        return package.members(run)
    if not names:
        return [package]

    def is_named(member: Package, name: str) -> bool:
        own = str(member.content.get("name"))
        return fnmatchcase(own, name) or own.endswith("/" + name) or fnmatchcase(member.folder, run.absolute(name))

    return [member for member in package.members(run) if any(is_named(member, run.walker.shown(n)) for n in names)]


def script_lists(run: Invocation) -> None:
    """Follow npm-run-all and the like, which take the names of scripts, and concurrently, which takes commands too."""
    run.emit("program.change")
    package = packages.nearest_package(run)
    for word in run.operands:
        if run.program["name"] == "concurrently" and not word.startswith(("npm:", "pnpm:", "yarn:", "bun:")):
            run.script(word)
        elif package:
            pattern = run.walker.shown(word.partition(":")[2] if run.program["name"] == "concurrently" else word)
            for name in package.scripts:
                if fnmatchcase(name, pattern.partition(" ")[0]):
                    package.run(run, name)


def make(run: Invocation) -> Stream:
    output = follow_rules(run)
    named = [[word] for word in run.flags.get("-f", ())] or [["GNUmakefile", "makefile", "Makefile"]]
    found = [source for words in named if (source := sources.read(run, *words))]
    if not found or run.has_flag("--help", "--version", "-q", "-t"):
        return output

    def follow() -> None:
        makefile = Makefile(run.inside(), [word for word in run.operands if "=" in word])
        for source in found:
            makefile.read(source)
        makefile.make([word for word in run.operands if "=" not in word and not word.isdecimal()])

    sources.follow(run, " ".join([found[0].path, *run.operands]), follow)
    return output


def just(run: Invocation) -> Stream:
    output = follow_rules(run)
    source = sources.read(
        run, *(run.flags.get("-f") or (f"{at}/{name}" for at in paths.upwards(run.cwd) for name in _JUSTFILES))
    )
    if source is None or run.has_flag("--help", "--version", "-n", "--list"):
        return output
    words = list(run.operands)
    given = {run.flag("--set"): words.pop(0)} if "--set" in run.flags and words else {}
    while words and "=" in words[0]:
        name, _, value = words.pop(0).partition("=")
        given[name] = value

    def follow() -> None:
        Justfile(run.inside(), source, given).call(words)

    sources.follow(run, " ".join([source.path, *run.operands]), follow)
    return output
