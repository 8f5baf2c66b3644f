"""Handlers for interpreters, which find the code that each is given: in its words, a file or standard input."""

from collections.abc import Sequence

from shellhook.effects.addresses import is_loopback
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import apply_rules, follow_rules
from shellhook.effects.languages import following, python_proof, unread
from shellhook.effects.programs import databases, runners
from shellhook.effects.shell.state import Stream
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
            words = argv[position + 1 :]
            if len(option) > 1:  # the value is attached
                words.insert(0, option[1:])
            value, *rest = words or [""]
            return _inline(run, "python", value, rest) if option[0] == "c" else _module(run, value, rest)
    return _script(run, "python", run.operands)


def _module(run: Invocation, name: str, arguments: list[str]) -> Stream | None:
    is_plain = len(arguments) < 2 and all(marks.is_plain(word) and not word.startswith("-") for word in arguments)
    if name == "json.tool" and is_plain and python_proof.has_real_library(run):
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
        if package := packages.nearest_package(run):
            package.run(run, run.flag("--run"), run.operands, hooks=False)
        return None
    if "-p" in run.flags and "-e" not in run.flags and run.operands:
        return _inline(run, "js", run.operands[0], run.operands[1:])
    return _interpret(run, "js")


def bun(run: Invocation) -> Stream | None:
    subcommand, *rest = run.operands or [""]
    if subcommand == "exec" and rest:
        return run.script(" ".join(rest))
    if subcommand and "-e" not in run.flags and runners.package_scripts(run):
        return follow_rules(run)
    if "-e" in run.flags or "-p" in run.flags or subcommand in ("", "-") or "." in subcommand:
        return node(run)
    if subcommand == "run" and rest and (rest[0] == "-" or "." in rest[0] or _has_rules(run, rest[0])):
        return _script(run, "js", run.argv[run.arguments.positions[1] :])
    if _has_rules(run, subcommand) and subcommand not in ("install", "link", "rm", "unlink", "patch"):
        return _script(run, "js", run.argv[run.arguments.positions[0] :])
    return follow_rules(run)


def deno(run: Invocation) -> Stream | None:
    subcommand, *rest = run.operands or [""]
    if subcommand == "eval" and rest:
        return _inline(run, "js", rest[0], rest[1:])
    skipped = 1 if subcommand in ("run", "x") else 0
    if len(run.operands) <= skipped or not (skipped or subcommand == "-" or "." in subcommand or ":" in subcommand):
        return follow_rules(run) if run.operands else _script(run, "js", [])
    script, *arguments = run.argv[run.arguments.positions[skipped] :]
    if script.startswith(_REMOTE):
        run.emit("program.unknown" if is_loopback(script) else "net.run-downloaded", script)
        return None
    return _script(run, "js", [script.removeprefix("npm:"), *arguments])


def perl(run: Invocation) -> Stream | None:
    return _line_editor(run, "perl")


def ruby(run: Invocation) -> Stream | None:
    return _line_editor(run, "ruby")


def php(run: Invocation) -> Stream | None:
    if "-f" in run.flags:
        return _script(run, "php", [run.flag("-f"), *run.operands])
    return _interpret(run, "php")


def lua(run: Invocation) -> Stream | None:
    return _interpret(run, "lua")


def r(run: Invocation) -> Stream | None:
    return _interpret(run, "r")


def applescript(run: Invocation) -> Stream | None:
    apply_rules(run)
    return _interpret(run, "js" if run.flag("-l") == "JavaScript" else "applescript")


def expect(run: Invocation) -> None:
    """Follow the programs that a Tcl script starts, which are written much as in a shell."""
    run.emit("program.unknown")
    for script in [*run.flags.get("-c", ()), (run.stdin and run.stdin.text) or ""]:
        for statement in script.replace(";", "\n").splitlines():
            verb, _, command = statement.strip().partition(" ")
            if verb in ("spawn", "exec", "system") and "$" not in command and command.count('"') % 2 == 0:
                run.script(command.removeprefix("-noecho"))


def console(run: Invocation) -> Stream:
    """Judge a framework's own command, which can also run code beside the application's models."""
    language = {"rails": "ruby", "artisan": "php"}.get(run.program["name"], "python")
    subcommand, *rest = run.operands or [""]
    if subcommand in ("runner", "r") and rest:
        _follow_code(run, language, rest[0])
    elif subcommand in ("shell", "shell_plus", "tinker", "console", "c"):
        piped = run.stdin.text if run.stdin else None
        _follow_code(run, language, run.flag("--command") or run.flag("--execute") or piped or "")
    elif subcommand in ("dbshell", "dbconsole", "db"):
        return databases.standard(run)
    return follow_rules(run)


def _line_editor(run: Invocation, language: str) -> Stream | None:
    """Judge Perl or Ruby, which can loop over files as sed does, and edit them in place."""
    if "-i" in run.flags or "-n" in run.flags or "-p" in run.flags:
        in_place = "-i" in run.flags
        files = run.operands if "-e" in run.flags else run.operands[1:]
        for word in files:
            run.file("write" if in_place else "read", word, replaces=in_place)
    return _interpret(run, language)


def _interpret(run: Invocation, language: str) -> Stream | None:
    """Follow inline code or a script. The program's entry must give its option for code the spelling `-e`."""
    if "-e" in run.flags:
        return _inline(run, language, "\n".join(run.flags["-e"]), run.operands)
    if "--check" in run.flags:
        run.emit("program.unknown")
        return None
    return _script(run, language, run.operands)


def _inline(run: Invocation, language: str, code: str, arguments: list[str]) -> Stream | None:
    if not _only_reads(run, language, code):
        run.emit("program.unknown")
    _follow_code(run, language, code, arguments)
    return None


def _only_reads(run: Invocation, language: str, code: str) -> bool:
    if language != "python":
        return False
    return python_proof.only_reads(run, code)


def _has_rules(run: Invocation, name: str) -> bool:
    return "rules" in (run.walker.catalog.entry(name))


def _script(run: Invocation, language: str, operands: list[str]) -> Stream | None:
    """Follow a script that is on disk, or that the line itself writes, fetches or pipes in."""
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
        _follow_code(run, language, stream.text or stream.sample, arguments)
    elif stream.producer and not stream.verbatim:
        unread.judge_by_origin(run, stream)
    elif stream.verbatim:
        endings = _IMPLIED_ENDINGS.get(language, ())
        _follow_file(run, language, [path + ending for path in stream.paths for ending in ("", *endings)], arguments)
    name = word.rpartition("/")[2]
    return run.command([name, *arguments], stdin=run.stdin) if _has_rules(run, name) else None


def _follow_code(run: Invocation, language: str, code: str, arguments: Sequence[str] = ()) -> None:
    run.code = marks.without_globs(code)
    run.is_inline = True
    if language == "js" and ("-p" in run.flags or "-pe" in run.argv):
        run.code = f"console.log({run.code})"
    following.judge(run, language, code, arguments)


def _follow_file(run: Invocation, language: str, words: list[str], arguments: Sequence[str]) -> bool:
    """Follow the first of the files that is there, and return whether one is."""
    source = sources.read(run, *words)
    if (
        source
        and len(source.text) <= _LARGEST_SCRIPT
        and disposable.INSTALLED_FOLDERS.isdisjoint(source.path.split("/"))
    ):
        run.code = source.text
        sources.follow(run, source.path, lambda: following.judge_file(run.inside(), language, source, arguments))
    return source is not None
