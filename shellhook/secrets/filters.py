"""Works out how much of its input a text tool prints.

Searches and ranges of lines are evaluated, and a few idioms that keep only the names are recognised. Whatever else a
tool is asked to do, all of its input is taken to get through.
"""

import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from shellhook.core.model import Call
from shellhook.effects.languages import sed

Change = Callable[[list[str]], list[str]]

SEARCHERS = ("grep", "rg", "ag")
_TEXT_TOOLS = frozenset({
    "cat", "head", "tail", "less", "bat", "sort", "shuf", "uniq", "cut", "tr", "tac", "rev", "diff", "od", "xxd",
    "base64", "zcat", "iconv", "jq", "yq", "sed", "awk", "tee", "dd", "envsubst", "json_pp", *SEARCHERS,
})  # fmt: skip
_NO_TEXT = frozenset({"-q", "--quiet", "--silent", "-c", "--count", "-l", "--files-with-matches", "--files"})
_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
    "blank": r" \t",
}
_MOST_REPEATS = 4  # in one alternative of a pattern; more could take too long to try
_LONGEST_LINE = 400
# Parts of sed scripts.
_LINE_RANGE = r"(\d{1,9})(?:,(\d{1,9}))?"
_MATCHES_VALUE = r"=\.[*+]\$?"  # s/=.*/=***/
_CAPTURES_NAME = r"\^?\\?\(\[\^=\][*+]=?\\?\)=?\.\*\$?"  # s/^([^=]+)=.*/\1/
_FIXED_TEXT = r"[^&\\$]*"
# Whole scripts of awk and jq.
_PRINTS_FIRST_FIELD = r'(?:/[^/]*/)?\s*\{\s*print\s+\$1\s*(?:,?\s*"[^"]*"\s*)?;?\s*\}'
_LISTS_KEYS = r"(?:[\w.\[\]]+\s*\|\s*)?(?:keys|keys_unsorted|length|has\([^()]*\))(?:\[\])?"


class Filter(NamedTuple):
    """What a tool does to the lines of its input."""

    change: Change
    selects: bool = False  # it only chooses among lines, so it proves nothing about a text that we do not have


def is_text_tool(call: Call) -> bool:
    """Return whether the program's purpose is to print its input, whole or in another form."""
    is_line_loop = call.name in ("perl", "ruby") and "-e" in call.flags and ("-p" in call.flags or "-n" in call.flags)
    return call.name in _TEXT_TOOLS or is_line_loop


def for_call(call: Call) -> list[Filter] | None:
    """Return the filters that a text tool applies, or None if it prints nothing of its input."""
    flags = call.flags
    if call.name in SEARCHERS:
        is_listing = not _NO_TEXT.isdisjoint(flags) or "--files-without-match" in flags
        return None if is_listing or ("-L" in flags and call.name != "rg") else _search(call)
    if call.name == "diff":
        return None if call.program == "cmp" or "-q" in flags or "--brief" in flags else []
    if call.name in ("sed", "yq", "perl", "ruby") and "-i" in flags:
        return None
    if call.name == "dd" and any(word.startswith("of=") for word in call.operands):
        return None
    if not call.known:
        return []
    if call.name in ("head", "tail"):
        return _head_or_tail(call)
    return _cut(call) if call.name == "cut" else _script_idiom(call)


def file_words(call: Call, operands: list[str]) -> list[str]:
    """Return the operands that name a text tool's input."""
    if call.name == "dd":
        return [word[3:] for word in operands if word.startswith("if=")]
    if call.name in ("tr", "tee"):
        return []
    if call.name in ("jq", "yq", "sed", "awk", *SEARCHERS) and "-f" not in call.flags:
        return operands if "-e" in call.flags and call.name not in ("jq", "yq") else operands[1:]
    return operands


def keep_before(separator: str) -> Filter:
    """Return a filter that keeps each line up to the separator."""
    return Filter(lambda lines: [line.partition(separator)[0] for line in lines])


def _head_or_tail(call: Call) -> list[Filter]:
    digits = [word[1:] for word in call.argv[1:] if word.startswith("-") and word[1:].isdecimal()]
    count = [*digits, *call.flags.get("-n", ()), *call.flags.get("-c", ()), "10"][0]
    if not count.isdecimal() or len(call.operands) > 1:
        return []
    kept = slice(int(count[:9])) if call.name == "head" else slice(-int(count[:9]), None)
    if "-c" in call.flags:
        return [Filter(lambda lines: "\n".join(lines)[kept].split("\n"))]
    return [Filter(lambda lines: lines[kept], selects=True)]


def _cut(call: Call) -> list[Filter]:
    """Recognise `cut -d= -f1`, and `cut -c1-4` for a glimpse."""
    flags = call.flags
    first, _, last = "".join(flags.get("-c", ())).partition("-")
    if "--complement" in flags:
        return []
    if first in ("", "1") and last.isdecimal():
        return [Filter(lambda lines: [line[: int(last[:9])] for line in lines])]
    return [keep_before(flags.get("-d", [""])[-1] or "\t")] if flags.get("-f") == ["1"] else []


def _script_idiom(call: Call) -> list[Filter]:
    if call.name not in ("sed", "perl", "awk", "jq", "yq") or "-f" in call.flags:
        return []
    flags = call.flags
    script = ";".join(call.flags.get("-e") or call.operands[:1]).strip()
    if call.name in ("jq", "yq"):
        return [Filter(lambda lines: [])] if re.fullmatch(_LISTS_KEYS, script) else []
    if call.name == "awk":
        return [keep_before("=")] if flags.get("-F") == ["="] and re.fullmatch(_PRINTS_FIRST_FIELD, script) else []
    commands, is_complete = sed.parse(script)
    if not (commands and is_complete):
        return []
    first, *others = commands
    if "-n" in flags and first.name == "p" and not others and (span := re.fullmatch(_LINE_RANGE, first.address)):
        return [Filter(lambda lines: lines[max(int(span[1]) - 1, 0) : int(span[2] or span[1])], selects=True)]
    adds_nothing = all(each.name == "s" and re.fullmatch(_FIXED_TEXT, each.replacement) for each in others)
    return [keep_before("=")] if _drops_values(first) and adds_nothing else []


def _drops_values(command: sed.Command) -> bool:
    """Return whether the command leaves only the name of every `name=value` line."""
    if command.name != "s" or command.address or command.flags not in ("", "g"):
        return False
    if re.fullmatch(_MATCHES_VALUE, command.pattern):
        return bool(re.fullmatch(_FIXED_TEXT, command.replacement))
    keeps_name = re.fullmatch(r"\\1" + _FIXED_TEXT, command.replacement)
    return bool(keeps_name and re.fullmatch(_CAPTURES_NAME, command.pattern))


def may_pick_variables(selector: str) -> bool:
    """Return whether a Go template or a jq query may leave variables in what `docker inspect` prints."""
    fields = [piece for piece in selector.split(".")[1:] if piece[:1].isalpha()]
    return not fields or "Env" in selector or any(each.rstrip("} |") == "Config" for each in fields[-1:])


def _compile(pattern: str, is_extended: bool, ignores_case: bool = False) -> re.Pattern[str] | None:
    """Compile a POSIX regular expression, or return None if it is invalid or could take too long."""
    if not is_extended:
        pattern = sed.to_extended(pattern)
    for name, members in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    repeats = max(part.count("*") + part.count("+") + part.count("{") for part in pattern.split("|"))
    if repeats > _MOST_REPEATS or re.search(r"(?<!\\)\)[*+{]", pattern):
        return None
    flags = re.IGNORECASE if ignores_case else re.NOFLAG
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern.replace(r"\<", r"\b").replace(r"\>", r"\b"), flags)
    except (re.error, OverflowError, RecursionError):
        return None


def keep_matching(pattern: str) -> Filter:
    """Return the filter of an agent's search tool."""
    return Filter(lambda lines: _matching_lines(lines, _compile(pattern, True, True)), selects=True)


def _matching_lines(
    lines: list[str], regex: re.Pattern[str] | None, inverts: bool = False, around: int = 0
) -> list[str]:
    if regex is None:
        return lines
    hits = [bool(regex.search(line[:_LONGEST_LINE])) != inverts for line in lines]
    return [line for index, line in enumerate(lines) if any(hits[max(0, index - around) : index + around + 1])]


def _search(call: Call) -> list[Filter]:
    flags = call.flags
    patterns = flags.get("-e") or call.operands[:1]
    if "-f" in flags or not patterns:
        return []
    is_extended = call.name != "grep" or call.program == "egrep" or not {"-E", "-P"}.isdisjoint(flags)
    counts = [*(value for name in ("-A", "-B", "-C", "--context") for value in flags.get(name, ())), "0"]
    around = max(int(count[:6]) for count in counts if count.isdecimal())
    inverts = "-v" in flags or "--invert-match" in flags

    def regex() -> re.Pattern[str] | None:
        is_fixed = "-F" in flags or "--fixed-strings" in flags or call.program == "fgrep"
        pattern = "|".join(map(re.escape, patterns)) if is_fixed else ("|" if is_extended else "\\|").join(patterns)
        return _compile(pattern, is_extended or is_fixed, not {"-i", "--ignore-case", "-S"}.isdisjoint(flags))

    def only_matches(lines: list[str]) -> list[str]:
        compiled = regex()
        return [found[0] for line in lines for found in compiled.finditer(line[:_LONGEST_LINE])] if compiled else lines

    def chosen(lines: list[str]) -> list[str]:
        return _matching_lines(lines, regex(), inverts, around)

    if "-o" in flags or "--only-matching" in flags:
        return [Filter(only_matches)]
    return [Filter(chosen, selects=True)]
