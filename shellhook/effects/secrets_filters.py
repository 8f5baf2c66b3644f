"""What of its input a text tool prints. `grep -c`, `cut -d= -f1` and `sed 's/=.*//'` show no value; `grep KEY` may."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable

    from shellhook.core.model import Call

    Change = Callable[[list[str]], list[str]]

SEARCHERS = ("grep", "rg", "ag")
# They print what they are given, whole or in another form. Any other program is taken to use its input.
_PRINTERS = frozenset(
    {
        *("cat", "head", "tail", "less", "bat", "sort", "shuf", "uniq", "cut", "tr", "tac", "rev", "diff", "od", "xxd"),
        *("base64", "zcat", "iconv", "jq", "yq", "sed", "awk", "tee", "dd", "envsubst", "json_pp", *SEARCHERS),
    }
)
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
_NOTHING_BUT_NAMES = ("keys", "keys_unsorted", "keys[]", "length", "type", "empty", "paths")


class Filter:
    """One that `selects` only chooses among lines, so it proves nothing about a text that we do not have."""

    def __init__(self, change: Change, selects: bool = False) -> None:
        self.change = change
        self.selects = selects


def of(call: Call) -> list[Filter] | None:
    """None if the call prints nothing of its input. What is not understood lets everything through."""
    flags = call.flags
    if call.name not in _PRINTERS:
        return [] if "json.tool" in call.argv else None
    if call.name in SEARCHERS:
        is_listing = not _NO_TEXT.isdisjoint(flags) or "--files-without-match" in flags
        return None if is_listing or ("-L" in flags and call.name != "rg") else _search(call)
    if call.name == "diff":
        return None if call.program == "cmp" or "-q" in flags or "--brief" in flags else []
    if call.name in ("sed", "yq") and "-i" in flags:
        return None
    if call.name == "dd" and any(word.startswith("of=") for word in call.operands):
        return None
    reader = {"sed": _sed, "awk": _awk, "cut": _cut, "head": _ends, "tail": _ends, "jq": _query, "yq": _query}
    return reader[call.name](call) if call.name in reader and call.known else []


def file_words(call: Call, operands: list[str]) -> list[str]:
    """The operands that name its input."""
    if call.name == "dd":
        return [word[3:] for word in operands if word.startswith("if=")]
    if call.name in ("tr", "tee"):
        return []
    if call.name in ("jq", "yq", "sed", "awk", *SEARCHERS) and "-f" not in call.flags:
        return operands if "-e" in call.flags and call.name not in ("jq", "yq") else operands[1:]
    return operands


def may_pick_variables(selector: str) -> bool:
    """Whether a Go template or a jq query may leave a container's variables in what `docker inspect` prints."""
    fields = [piece for piece in selector.split(".")[1:] if piece[:1].isalpha()]
    return not fields or "Env" in selector or any(each.rstrip("} |") == "Config" for each in fields[-1:])


def _compiled(pattern: str, is_extended: bool, ignores_case: bool = False) -> re.Pattern[str] | None:
    import re
    import warnings

    if not is_extended:
        pattern = re.sub(r"\\.|[(){}|+?]", _as_extended, pattern)
    for name, members in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    repeats = max(part.count("*") + part.count("+") + part.count("{") for part in pattern.split("|"))
    if repeats > _MOST_REPEATS or re.search(r"(?<!\\)\)[*+{]", pattern):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern.replace(r"\<", r"\b").replace(r"\>", r"\b"), re.IGNORECASE * ignores_case)
    except (re.error, OverflowError, RecursionError):
        return None


def _as_extended(found: re.Match[str]) -> str:
    return "\\" + found[0] if len(found[0]) == 1 else found[0][1] if found[0][1] in "(){}|+?" else found[0]


def matching(pattern: str) -> Filter:
    """For an agent's search tool."""
    return Filter(lambda lines: _chosen(lines, _compiled(pattern, True, True)), selects=True)


def _chosen(lines: list[str], regex: re.Pattern[str] | None, inverts: bool = False, around: int = 0) -> list[str]:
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
        import re

        is_fixed = "-F" in flags or "--fixed-strings" in flags or call.program == "fgrep"
        pattern = "|".join(map(re.escape, patterns)) if is_fixed else ("|" if is_extended else "\\|").join(patterns)
        return _compiled(pattern, is_extended or is_fixed, not {"-i", "--ignore-case", "-S"}.isdisjoint(flags))

    def only_matches(lines: list[str]) -> list[str]:
        compiled = regex()
        return [found[0] for line in lines for found in compiled.finditer(line[:_LONGEST_LINE])] if compiled else lines

    def chosen(lines: list[str]) -> list[str]:
        """Most searches of a project are for plain words that no secret's file has, and need no `re` to tell."""
        words = [word for pattern in patterns for word in pattern.lower().replace("\\|", "|").split("|")]
        is_plain = not inverts and all(
            word.replace("_", "").replace(" ", "").replace("-", "").isalnum() for word in words
        )
        text = "\n".join(lines).lower()
        return [] if is_plain and not any(word in text for word in words) else _chosen(lines, regex(), inverts, around)

    if "-o" in flags or "--only-matching" in flags:
        return [Filter(only_matches)]
    return [Filter(chosen, selects=True)]


def _ends(call: Call) -> list[Filter]:
    digits = [word[1:] for word in call.argv[1:] if word[:1] == "-" and word[1:].isdecimal()]
    count = [*digits, *call.flags.get("-n", ()), *call.flags.get("-c", ()), "10"][0]
    if not count.isdecimal() or len(call.operands) > 1:
        return []
    kept = slice(int(count[:9])) if call.name == "head" else slice(-int(count[:9]), None)
    if "-c" in call.flags:
        return [Filter(lambda lines: "\n".join(lines)[kept].split("\n"))]
    return [Filter(lambda lines: lines[kept], selects=True)]


def _cut(call: Call) -> list[Filter]:
    flags = call.flags
    first, dash, last = [*flags.get("-f", ()), *flags.get("-c", ()), *flags.get("-b", ()), ""][0].partition("-")
    last = last if dash else first
    if not (first + last).isdecimal() or "--complement" in flags:
        return []
    kept = slice(int(first[:9] or 1) - 1, int(last[:9]) if last else None)
    mark = flags.get("-d", [""])[-1] or "\t"
    return [
        Filter(lambda lines: [mark.join(line.split(mark)[kept]) if "-f" in flags else line[kept] for line in lines])
    ]


def _awk(call: Call) -> list[Filter]:
    import re

    script = re.sub(r"length\([^()]*\)", "", "".join(call.operands[:1]))
    guard = re.fullmatch(r"\s*(?:/([^/]+)/)?[^{}]*(?:\{([^{}]*)\})?\s*", script)
    if guard is None or "-f" in call.flags:
        return []
    found = (
        [Filter(lambda lines: _chosen(lines, _compiled(guard[1], True)), True)]
        if guard[1] and "||" not in script
        else []
    )
    printed = re.findall(r"\bprintf?\b([^;]*)", guard[2] or "print")
    if all(part.strip() and not re.search(r"\$(?!1\b)", part) for part in printed):
        mark = call.flags.get("-F", [""])[-1].strip("[]")[:1] or None
        found.append(Filter(lambda lines: ["".join(line.split(mark)[:1]) for line in lines]))
    return found


def _sed(call: Call) -> list[Filter]:
    import re

    rest = ";".join(call.flags.get("-e") or call.operands[:1]).strip()
    is_extended, is_quiet = not {"-E", "-r", "--regexp-extended"}.isdisjoint(call.flags), "-n" in call.flags
    if is_quiet and (lines := re.fullmatch(r"(\d{1,9})(?:,(\d{1,9}))?p", rest)):
        return [Filter(lambda given: given[int(lines[1]) - 1 : int(lines[2] or lines[1])], selects=True)]
    found: list[Filter] = []
    step = re.compile(
        r"(?:/((?:[^/\\]|\\.)*+)/([dp])|s(\W)((?:(?!\3)[^\\]|\\.)*+)\3((?:(?!\3)[^\\]|\\.)*+)\3(\w*))[;\s]*"
    )
    while rest and "-f" not in call.flags:
        command = step.match(rest)
        if command is None:
            return []
        rest, prints = rest[command.end() :], "p" in (command[2] or command[6])
        regex = _compiled(command[1] or command[4] or "", is_extended, "i" in (command[6] or "").lower())
        if regex is None or (prints and (rest or not is_quiet)):
            return []
        if prints or command[2]:
            found.append(Filter(lambda given, regex=regex, inverts=not prints: _chosen(given, regex, inverts), True))  # type: ignore[misc]
        if not command[2]:
            found.append(_replacing(regex, command[5], "g" in command[6]))
    return found


def _replacing(regex: re.Pattern[str], replacement: str, is_global: bool) -> Filter:
    import re

    def filled(found: re.Match[str]) -> str:
        groups = {f"\\{number}": text for number, text in enumerate(found.groups(""), 1)}
        return re.sub(r"\\.|&", lambda part: {"&": found[0], **groups}.get(part[0], part[0][1:]), replacement)

    return Filter(lambda lines: [regex.sub(filled, line[:_LONGEST_LINE], not is_global) for line in lines])


def _query(call: Call) -> list[Filter]:
    query = "".join(call.operands[:1])
    last = query.rpartition("|")[2].strip()
    if "," not in query and (last in _NOTHING_BUT_NAMES or last.startswith("has(")):
        return [Filter(lambda lines: [])]
    if query[:1] != "." or not query.replace(".", "").replace("_", "").isalnum():
        return []

    def field(lines: list[str]) -> list[str]:
        import json

        try:
            value = json.loads("\n".join(lines))
            for name in query[1:].split("."):
                value = value.get(name)
        except (ValueError, AttributeError, RecursionError):
            return lines
        return json.dumps(value, ensure_ascii=False).split("\n")

    return [Filter(field, selects=not query.startswith(".metadata"))]
