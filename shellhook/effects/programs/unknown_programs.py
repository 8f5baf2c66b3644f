"""Examines programs that no entry speaks for: a name that cannot be known, or a local script."""

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.programs import code
from shellhook.effects.shell.state import Stream
from shellhook.syntax import marks

_MOST_ALTERNATIVES = 4
# Variables that by custom name a harmless tool.
_TOOL_VARIABLES = frozenset(
    {"EDITOR", "VISUAL", "PAGER", "BROWSER", "CC", "CXX", "MAKE", "PYTHON", "PIP", "NODE", "NPM", "GO", "CARGO", "JAVA"}
)


def examine(run: Invocation, has_entry: bool) -> Stream | None:
    """Judge the program itself. Return its output if that settles the call, or None to go on to its name's rules."""
    word = run.argv[0]
    if not marks.is_plain(word.rpartition("/")[2]):
        return _unknown_name(run, word)
    if "/" in word:
        code.run_executable(run, word)
    if has_entry:
        run.emit("program.unknown", word)  # only its name is familiar
    return None


def _unknown_name(run: Invocation, word: str) -> Stream:
    run.read_arguments(run.argv)
    run.walker.calls.append(run.call)
    unknown = run.walker.unknown_in(word.rpartition("/")[2])
    variable = unknown.source.strip('${}"').partition(":")[0] if unknown else ""
    if unknown and unknown.is_choice and len(word) == 1 and all(map(marks.is_known, unknown.alternatives)):
        run.is_followed = True
        for value in unknown.alternatives:
            run.command([*filter(None, value.split(marks.SPLIT)), *run.argv[1:]], stdin=run.stdin)
        run.emit("program.unknown", word)
        return run.output()
    if variable == "SHELL":
        return run.command(["sh", *run.argv[1:]], stdin=run.stdin)
    if variable in _TOOL_VARIABLES:
        run.emit("program.unknown", word)
    elif unknown and unknown.stream:
        code.run_stream(run, unknown.stream, run.inner_scope(), as_file=False)
    else:
        run.emit("shell.unreadable", word)
    alternatives = unknown.alternatives if unknown and len(word) == 1 else ()
    for value in alternatives[:_MOST_ALTERNATIVES]:
        run.command([*value.replace(marks.SPLIT, " ").split(), *run.argv[1:]], stdin=run.stdin)
    if len(word) == 1 and run.argv[1:] and run.walker.catalog.program(run.argv[1]):
        run.command(run.argv[1:], stdin=run.stdin)  # `$SUDO rm …`
    return run.output()
