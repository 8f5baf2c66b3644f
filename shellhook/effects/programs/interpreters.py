"""Interpreters: finds the code that each is given, on its command line or its standard input."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.effects import sources
from shellhook.effects.addresses import is_loopback
from shellhook.effects.invocation import Invocation
from shellhook.effects.languages import following, python_proof, unread
from shellhook.effects.programs import databases, runners
from shellhook.effects.state import Stream
from shellhook.effects.tasks import packages
from shellhook.places import disposable
from shellhook.syntax import marks

_PYTHON_SWITCHES = "bBdEiIOPqRsSuvx"
_ONLY_ABOUT_ITSELF = (["--version"], ["--help"], ["-V"], ["-h"], ["-v"])
_IMPLIED_ENDINGS = {"python": ("/__main__.py",), "js": (".js", ".ts", "/index.js")}
_LARGEST_SCRIPT = 256 << 10  # a larger one is a bundle, and would take seconds
_REMOTE = ("https://", "http://")


def python(run: Invocation) -> Stream | None:
    argv = run.argv
    for position in range(1, min(run.arguments.positions[:1] or [len(argv)])):
        option = argv[position][1:].lstrip(_PYTHON_SWITCHES) if argv[position].startswith("-") else ""
        if option.startswith(("c", "m")):  # each ends Python's own options
            value, *rest = [option[1:], *argv[position + 1 :]] if option[1:] else argv[position + 1 :] or [""]
            return _inline(run, "python", value, rest) if option[0] == "c" else _module(run, value, rest)
    return _script(run, "python", run.operands)


def _module(run: Invocation, name: str, arguments: list[str]) -> Stream | None:
    if name == "json.tool" and len(arguments) < 2 and all(map(marks.is_plain, arguments)):  # noqa: SIM102
        if python_proof.has_real_library(run) and not "".join(arguments).startswith("-"):
            run.file("read", "".join(arguments))
            return None
    run.emit("program.unknown", name)  # the working folder may hold a module of that name
    program = run.walker.catalog.program(name)
    stem = name.replace(".", "/")
    if _follow_file(run, "python", [stem + "/__main__.py", stem + ".py"], arguments):
        return None
    if program is None or program.get("read_only") is True:
        return None
    return run.command([name, *arguments], stdin=run.stdin)


def node(run: Invocation) -> Stream | None:
    if "--run" in run.flags:
        run.emit("program.change")
        if package := packages.nearest(run):
            package.run(run, run.flag("--run"), run.operands, hooks=False)
        return None
    if "-p" in run.flags and "-e" not in run.flags and run.operands:
        return _inline(run, "js", run.operands[0], run.operands[1:])
    return _interpret(run, "js")


def bun(run: Invocation) -> Stream | None:
    subcommand, *rest = run.operands or [""]
    if subcommand == "exec" and rest:
        return run.script(" ".join(rest))
    if subcommand and "-e" not in run.flags:  # noqa: SIM102
        if runners.package_scripts(run):
            return run.follow_rules()
    if "-e" in run.flags or "-p" in run.flags or subcommand in ("", "-") or "." in subcommand:
        return node(run)
    if subcommand == "run" and rest and (rest[0] == "-" or "." in rest[0] or _has_rules(run, rest[0])):
        return _script(run, "js", run.argv[run.arguments.positions[1] :])
    if _has_rules(run, subcommand) and subcommand not in ("install", "link", "rm", "unlink", "patch"):
        return _script(run, "js", run.argv[run.arguments.positions[0] :])
    return run.follow_rules()


def deno(run: Invocation) -> Stream | None:
    subcommand, *rest = run.operands or [""]
    if subcommand == "eval" and rest:
        return _inline(run, "js", rest[0], rest[1:])
    skipped = int(subcommand in ("run", "x"))
    if len(run.operands) <= skipped or not (skipped or subcommand == "-" or "." in subcommand or ":" in subcommand):
        return run.follow_rules() if run.operands else _script(run, "js", [])
    script, *arguments = run.argv[run.arguments.positions[skipped] :]
    if script.startswith(_REMOTE):
        run.emit("program.unknown" if is_loopback(script) else "net.run-downloaded", script)
        return None
    return _script(run, "js", [script.removeprefix("npm:"), *arguments])


def perl(run: Invocation) -> Stream | None:
    return _filter(run, "perl")


def ruby(run: Invocation) -> Stream | None:
    return _filter(run, "ruby")


def php(run: Invocation) -> Stream | None:
    if "-f" in run.flags:
        return _script(run, "php", [run.flag("-f"), *run.operands])
    return _interpret(run, "php")


def lua(run: Invocation) -> Stream | None:
    return _interpret(run, "lua")


def r(run: Invocation) -> Stream | None:
    return _interpret(run, "r")


def applescript(run: Invocation) -> Stream | None:
    run.apply_rules()
    return _interpret(run, "js" if run.flag("-l") == "JavaScript" else "applescript")


def expect(run: Invocation) -> None:
    """What Tcl starts is written much as in a shell."""
    run.emit("program.unknown")
    for script in [*run.flags.get("-c", ()), (run.stdin and run.stdin.text) or ""]:
        for statement in script.replace(";", "\n").splitlines():
            verb, _, command = statement.strip().partition(" ")
            if verb in ("spawn", "exec", "system") and "$" not in command and command.count('"') % 2 == 0:
                run.script(command.removeprefix("-noecho"))


def console(run: Invocation) -> Stream:
    """A framework's own command, which can also run code beside the application's models."""
    language = {"rails": "ruby", "artisan": "php"}.get(run.program["name"], "python")
    subcommand, *rest = run.operands or [""]
    if subcommand in ("runner", "r") and rest:
        _follow(run, language, rest[0])
    elif subcommand in ("shell", "shell_plus", "tinker", "console", "c"):
        piped = run.stdin.text if run.stdin else None
        _follow(run, language, run.flag("--command") or run.flag("--execute") or piped or "")
    elif subcommand in ("dbshell", "dbconsole", "db"):
        return databases.standard(run)
    return run.follow_rules()


def _filter(run: Invocation, language: str) -> Stream | None:
    """Perl and Ruby can loop over files as sed does, and edit them in place."""
    if "-i" in run.flags or "-n" in run.flags or "-p" in run.flags:
        in_place = "-i" in run.flags
        for word in run.operands["-e" not in run.flags :]:
            run.file("write" if in_place else "read", word, replaces=in_place)
    return _interpret(run, language)


def _interpret(run: Invocation, language: str) -> Stream | None:
    """The program's entry gives its option for code the spelling `-e`."""
    if "-e" in run.flags:
        return _inline(run, language, "\n".join(run.flags["-e"]), run.operands)
    if "--check" in run.flags:
        run.emit("program.unknown")
        return None
    return _script(run, language, run.operands)


def _inline(run: Invocation, language: str, code: str, arguments: list[str]) -> Stream | None:
    if not _only_reads(run, language, code):
        run.emit("program.unknown")
    _follow(run, language, code, arguments)
    return None


def _only_reads(run: Invocation, language: str, code: str) -> bool:
    if language != "python":
        return False
    return python_proof.only_reads(run, code)


def _has_rules(run: Invocation, name: str) -> bool:
    return "rules" in (run.walker.catalog.entry(name))


def _script(run: Invocation, language: str, operands: list[str]) -> Stream | None:
    """A script that is on disk, or that the line itself writes, fetches or pipes in."""
    if run.argv[1:] in _ONLY_ABOUT_ITSELF:
        return None
    word, *arguments = operands or ["-"]
    stream = run.stdin if word == "-" else run.contents(word)
    is_typed = stream is not None and word == "-" and stream.producer is None
    if not (stream and is_typed and stream.text and _only_reads(run, language, stream.text)):
        run.emit("program.unknown", " ".join(operands[:1]))
    if stream is None:
        return None
    if stream.downloaded or stream.decoded:
        unread.judge_by_origin(run, stream)
    elif stream.text or stream.sample:
        _follow(run, language, stream.text or stream.sample, arguments)
    elif stream.producer and not stream.verbatim:
        unread.judge_by_origin(run, stream)
    elif stream.verbatim:
        endings = _IMPLIED_ENDINGS.get(language, ())
        _follow_file(run, language, [path + ending for path in stream.paths for ending in ("", *endings)], arguments)
    name = word.rpartition("/")[2]
    return run.command([name, *arguments], stdin=run.stdin) if _has_rules(run, name) else None


def _follow(run: Invocation, language: str, code: str, arguments: Sequence[str] = ()) -> None:
    run.code, run.is_inline = marks.without_globs(code), True
    if language == "js" and ("-p" in run.flags or "-pe" in run.argv):
        run.code = f"console.log({run.code})"
    following.judge(run, language, code, arguments)


def _follow_file(run: Invocation, language: str, words: list[str], arguments: Sequence[str]) -> bool:
    """Follow the first of the files that is there, and say whether one is."""
    source = sources.read(run, *words)
    if (
        source
        and len(source.text) <= _LARGEST_SCRIPT
        and disposable.INSTALLED_FOLDERS.isdisjoint(source.path.split("/"))
    ):
        run.code = source.text
        sources.follow(run, source.path, lambda: following.judge_file(run.inside(), language, source, arguments))
    return source is not None
