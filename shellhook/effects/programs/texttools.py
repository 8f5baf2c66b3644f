"""Handlers for sed and awk, whose scripts can write files and run commands."""

import re

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.languages.sed import parse as parse_sed
from shellhook.effects.rules.arguments import SWITCH
from shellhook.effects.shell.texts import text_of
from shellhook.syntax import marks

_AWK_STRING_OR_PATTERN = r'"(?:[^"\\\n]|\\.)*+"?|(?:(?<=[~(!{};,&|])|^) ?/(?:[^/\\\n]|\\.){1,300}+/'
# In these two, a string has been replaced by its number in quotes.
_AWK_COMMAND = r'\bsystem\s*\(\s*(?:"(\d+)")?\s*(\)?)|\|&?\s*(?:"(\d+)")?|@'
_AWK_REDIRECT = r'\bprintf?\b(?:[^;{}()>\n]|\([^;{}\n]{0,300}?\)){0,300}+(>>?)\s*(?:"(\d+)"\s*[;}\n])?'


def _scripts_and_files(run: Invocation, operands: list[str]) -> tuple[list[str | None], list[str]]:
    """Return the scripts, with None for one that cannot be read, and the files that they are run on."""
    scripts: list[str | None] = [text_of(run, run.contents(word)) for word in run.flags.get("-f", ())]
    scripts += run.flags.get("-e", ())
    return (scripts, operands) if scripts else (list(operands[:1]), operands[1:])


def sed(run: Invocation) -> None:
    if "-i" not in run.flags and run.only_pretends():  # BSD takes a late `--help` for a file
        return
    if "-l" in run.flags and not run.flag("-l").isdecimal():  # BSD's takes no value
        run.read_arguments(run.argv, {**run.program, "options": {**run.program["options"], "-l": (("-l",), SWITCH)}})
    operands = run.operands
    in_place = "-i" in run.flags
    if in_place and len(operands) > 1:  # BSD's `-i` takes its suffix as a word of its own
        first = operands[0]
        if not first or (first.startswith(".") and "/" not in first and "-e" not in run.flags):
            operands = operands[1:]
    scripts, files = _scripts_and_files(run, operands)
    for word in files:
        run.file("write" if in_place else "read", word, replaces=in_place and "--follow-symlinks" not in run.flags)
    if in_place and (not files or "/" in run.flag("-i")):
        run.emit("program.unknown")
    script = "\n".join(each or "" for each in scripts)  # the text of an `a\` may be the next `-e`
    if not _read_sed(run, marks.without_globs(script)) or None in scripts or not marks.is_known(script):
        run.emit("program.unknown")


def _read_sed(run: Invocation, script: str) -> bool:
    """Record what the script writes and runs, and return whether it could be read to its end."""
    commands, is_complete = parse_sed(script)
    for command in commands:
        if command.name in ("w", "W"):
            run.file("overwrite", command.argument)
        elif command.name == "e":
            run.emit("program.unknown" if command.argument else "shell.unreadable")
            run.script(command.argument)
    return is_complete


def awk(run: Invocation) -> None:
    if run.only_pretends():
        return
    scripts, files = _scripts_and_files(run, run.operands)
    in_place = "inplace" in run.flags.get("-i", ())
    for word in files:
        if "=" not in word:
            run.file("write" if in_place else "read", word, replaces=in_place)
    if run.has_flag("-l", "-E", "-o", "-p", "-d") or ("-i" in run.flags and not in_place):
        run.emit("program.unknown")
    for script in scripts:
        if script is None or not marks.is_known(script):
            run.emit("program.unknown")
        elif "system" in script or "|" in script or ">" in script or "@" in script:
            _read_awk(run, marks.without_globs(script))


def _read_awk(run: Invocation, script: str) -> None:
    """Record the commands that an awk script runs, and the files that it prints to."""
    strings: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        strings.append(found[0][1:-1].replace('\\"', '"'))
        return f'"{len(strings) - 1}"' if found[0][0] == '"' else "R"

    bare = re.sub(_AWK_STRING_OR_PATTERN, set_aside, script)
    bare = bare.replace("||", " or ")
    for found in re.finditer(_AWK_COMMAND, bare):
        run.emit("program.unknown")
        if literal := found[1] or found[3]:
            computed = found[1] and not found[2]
            each = run.expander().unknown("each line", many=True) if computed else ""
            run.script(strings[int(literal)] + each)
        elif found[0].startswith("system"):
            run.emit("shell.unreadable")
    for found in re.finditer(_AWK_REDIRECT, bare):
        target = strings[int(found[2])] if found[2] else run.expander().unknown("a file named by awk")
        run.file("write" if found[1] == ">>" else "overwrite", target)
