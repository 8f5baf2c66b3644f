"""sed and awk, whose scripts can write files and run commands."""

from __future__ import annotations

import re

from shellhook.effects.arguments import SWITCH
from shellhook.effects.invocation import Invocation
from shellhook.effects.texts import text_of
from shellhook.syntax import marks

_SED_FILLER = " \t\n;{}!,$~+0123456789IM"
_SED_PLAIN = "=dDgGhHlnNpPqQxzF"
_SED_TO_LINE_END = "#rR"
_SED_LABELS = ":btTv"


def _scripts_and_files(run: Invocation, operands: list[str]) -> tuple[list[str | None], list[str]]:
    scripts: list[str | None] = [text_of(run, run.contents(word)) for word in run.flags.get("-f", ())]
    scripts += run.flags.get("-e", ())
    return (scripts, operands) if scripts else (list(operands[:1]), operands[1:])


def sed(run: Invocation) -> None:
    if "-i" not in run.flags and run.only_pretends():  # BSD takes a late `--help` for a file
        return
    if "-l" in run.flags and not run.flag("-l").isdecimal():  # BSD's takes no value
        run.read_arguments(run.argv, {**run.program, "options": {**run.program["options"], "-l": (("-l",), SWITCH)}})
    operands, in_place = run.operands, "-i" in run.flags
    if in_place and operands[:1] and operands[0][:1] in ("", ".") and "/" not in operands[0] and operands[1:]:
        operands = operands[1:] if not operands[0] or "-e" not in run.flags else operands  # BSD's suffix is a word
    scripts, files = _scripts_and_files(run, operands)
    for word in files:
        run.file("write" if in_place else "read", word, replaces=in_place and "--follow-symlinks" not in run.flags)
    if in_place and (not files or "/" in run.flag("-i")):
        run.emit("program.unknown")
    script = "\n".join(each or "" for each in scripts)  # the text of an `a\` may be the next `-e`
    if not _read_sed(run, marks.without_globs(script)) or None in scripts or not marks.is_known(script):
        run.emit("program.unknown")


def _read_sed(run: Invocation, script: str) -> bool:
    """Record what the script writes and runs. False if it could not be read to its end."""
    position = 0
    while 0 <= position < len(script):
        char = script[position]
        position += 1
        if char in "/\\":
            position = _past(
                script, position + (char == "\\"), script[position : position + 1] if char == "\\" else "/"
            )
        elif char in "sy":
            delimiter = script[position : position + 1]
            position = _past(script, position + 1, delimiter)
            position = _past(script, position, delimiter, brackets=False) if position > 0 else -1
            while 0 < position < len(script) and script[position] in "gpiImM0123456789":
                position += 1
        elif char in "aic":
            end = _past(script, position, "\n", brackets=False)  # a backslash continues the text
            position = len(script) if end < 0 else end
        elif char in "wWe" + _SED_TO_LINE_END:
            end = script.find("\n", position) % (len(script) + 1)
            argument, position = script[position:end].strip(), end
            if char in "wW":
                run.file("overwrite", argument)
            elif char == "e":
                run.emit("program.unknown" if argument else "shell.unreadable")
                run.script(argument)
        elif char in _SED_LABELS:
            while script[position : position + 1] in (" ", "\t"):
                position += 1
            while position < len(script) and script[position] not in ";\n} \t":
                position += 1
        elif char not in _SED_FILLER + _SED_PLAIN:
            return False
    return position >= 0


def _past(script: str, position: int, delimiter: str, brackets: bool = True) -> int:
    """The position after the next unescaped delimiter, or -1."""
    while position < len(script):
        char = script[position]
        if char == delimiter:
            return position + 1
        if char == "[" and brackets:
            position = max(script.find("]", position + 2, position + 200), position)
        position += 2 if char == "\\" else 1
    return -1


def awk(run: Invocation) -> None:
    if run.only_pretends():
        return
    scripts, files = _scripts_and_files(run, run.operands)
    in_place = "inplace" in run.flags.get("-i", ())
    for word in files:
        if "=" not in word:
            run.file("write" if in_place else "read", word, replaces=in_place)
    if not {"-l", "-E", "-o", "-p", "-d"}.isdisjoint(run.flags) or ("-i" in run.flags and not in_place):
        run.emit("program.unknown")
    for script in scripts:
        if script is None or not marks.is_known(script):
            run.emit("program.unknown")
        elif "system" in script or "|" in script or ">" in script or "@" in script:
            _read_awk(run, marks.without_globs(script))


def _read_awk(run: Invocation, script: str) -> None:
    strings: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        strings.append(found[0][1:-1].replace('\\"', '"'))
        return f'"{len(strings) - 1}"' if found[0][0] == '"' else "R"

    bare = re.sub(r'"(?:[^"\\\n]|\\.)*+"?|(?:(?<=[~(!{};,&|])|^) ?/(?:[^/\\\n]|\\.){1,300}+/', set_aside, script)
    bare = bare.replace("||", " or ")
    for found in re.finditer(r'\bsystem\s*\(\s*(?:"(\d+)")?\s*(\)?)|\|&?\s*(?:"(\d+)")?|@', bare):
        run.emit("program.unknown")
        if literal := found[1] or found[3]:
            computed = found[1] and not found[2]
            each = run.expander().unknown("each line", many=True) if computed else ""
            run.script(strings[int(literal)] + each)
        elif found[0].startswith("system"):
            run.emit("shell.unreadable")
    for found in re.finditer(
        r'\bprintf?\b(?:[^;{}()>\n]|\([^;{}\n]{0,300}?\)){0,300}+(>>?)\s*(?:"(\d+)"\s*[;}\n])?', bare
    ):
        target = strings[int(found[2])] if found[2] else run.expander().unknown("a file named by awk")
        run.file("write" if found[1] == ">>" else "overwrite", target)
