"""Compiles the rule files into one flat table, which `catalog` caches and looks up.

`docs/rule-format.md` describes what is written, and `Program` and `Rule` in `core/vocabulary.py` what comes out.
"""

import marshal
from typing import Any

from shellhook.core.model import FILE_CHANGES, RISKS
from shellhook.core.rule_types import Option, Patterns
from shellhook.effects.rules.arguments import ATTACHED, DRY_RUN_FLAGS, END, SWITCH, VALUE
from shellhook.effects.rules.rulebook import Rulebook, Table

# The keys of the compiled table are a name after one of these.
PROGRAM = "$"  # -> its entry, or the name of the entry if this is another name for it
RULE = "@"
CONSUMES = "<"
PROBLEMS = "#problems"

_STEERABLE_HANDLERS = ("finders.f", "texttools.", "transfers.")  # an option can make these write or run something
_WILD_WORDS = {"**": None, "$": END}
_DIGIT_OPTIONS = " ".join(f"-{digit}" for digit in range(10))  # what `-#` stands for
_EXAMPLE_KEYS = ("match", "no_match")


def compile_all(book: Rulebook) -> Table:
    compiled: Table = {PROBLEMS: book.problems}
    for names, items in book.consumes:
        for name in names.split():
            compiled[CONSUMES + name] = f"{compiled.get(CONSUMES + name, '')} {items}"
    programs = {name: _compile_program(name, entry) for name, entry in book.programs.items()}
    aliases = {alias: name for name, entry in book.programs.items() for alias in entry.get("also", ())}
    for rule_id, written in book.rules.items():
        rule = compiled[RULE + rule_id] = _compile_rule(written)
        for name in _as_list(written.get("program", [])):
            if name not in programs and name not in aliases:
                programs[name] = _compile_program(name, {"verbs": True})
            _attach_rule(programs[name if name in programs else aliases[name]], rule)
    compiled.update({PROGRAM + alias: name for alias, name in aliases.items()})
    for name, program in programs.items():
        entry = book.programs.get(name, {})
        _set_harmless_options(program, entry)
        _pack_subcommands(program, entry)
        compiled[PROGRAM + name] = program
    return compiled


def _compile_program(name: str, entry: Table) -> Table:
    left_out = ("also", "options_of", "harmless_of")
    program = {key: value for key, value in entry.items() if value is not False and key not in left_out}
    program["name"] = name
    if "writes" in entry or entry.get("handler", "").startswith(_STEERABLE_HANDLERS):
        program["steerable"] = True
    program["options"] = _compile_options(entry.get("options", ""))
    for key in ("read_only", "lists_names"):
        if isinstance(entry.get(key), list):
            program[key] = _compile_commands(entry[key])
    if "wraps" in entry:
        program["wraps"] = [_compile_conditions(wrap) for wrap in entry["wraps"]]
    return program


def _attach_rule(program: Table, rule: Table) -> None:
    """Give the program the rule, and the options that only the rule names."""
    for word in _first_words(rule):
        program.setdefault("rules", {}).setdefault(word, []).append(rule)
    if rule["additive"]:
        return
    if "read_only" in program:
        program["steerable"] = True
    for conditions in (*rule.get("flags", ()), rule.get("unless", ())):
        for name, patterns in conditions:
            if name in program["options"]:
                continue
            inferred = program.setdefault("inferred", set())
            if patterns is None:
                inferred.add(name)
            program["options"][name] = ((name,), SWITCH if patterns is None else VALUE)


def _first_words(rule: Table) -> set[str]:
    """Return the words that the rule's subcommands start with, or the empty word if it may start with any.

    A rule is filed under these, so that more rules do not slow a check.
    """
    words: set[str] = set()
    for command in rule.get("command", [()]):
        if not command or command[0] is None:
            return {""}
        exact, globs = command[0]
        if globs:
            return {""}
        words |= exact
    return words


def _set_harmless_options(program: Table, entry: Table) -> None:
    """Decide with which options a call that only reads still only reads."""
    written = entry.get("harmless")
    options = program["options"]
    if isinstance(written, str):
        program["harmless"] = _declare_harmless(written, options, {})
    elif written is not None:
        return
    elif entry.get("read_only") is True and "steerable" not in program:
        program["harmless"] = True  # it has no form that writes
    elif "read_only" in entry or all("command" in wrap for wrap in entry.get("wraps", ())):
        dry_runs = [options[flag] for flag in (*DRY_RUN_FLAGS, entry.get("dry_run")) if flag in options]
        program["harmless"] = frozenset(options) - {name for spellings, _ in dry_runs for name in spellings}


def _pack_subcommands(program: Table, entry: Table) -> None:
    """Marshal each subcommand's options apart, since a line needs only one of many."""
    options_of = {
        word: _compile_options(written)
        for words, written in entry.get("options_of", {}).items()
        for word in words.split("|")
    }
    harmless_of: dict[str, frozenset[str]] = {}
    for words, written in entry.get("harmless_of", {}).items():
        for word in words.split("|"):
            harmless = _declare_harmless(written, options_of.setdefault(word, {}), program["options"])
            harmless_of[word] = harmless.union(harmless_of.get(word, ()))
    for word, options in options_of.items():
        program.setdefault("subcommands", {})[word] = marshal.dumps((options, harmless_of.get(word, frozenset())))


def _declare_harmless(written: str, options: dict[str, Option], inherited: dict[str, Option]) -> frozenset[str]:
    """Return every spelling of the written options, and add to `options` those that are not known yet."""
    listed = _compile_options(written.replace("-#", _DIGIT_OPTIONS))
    for name, option in listed.items():
        if name not in inherited:
            options.setdefault(name, option)
    return frozenset(spelling for name, option in listed.items() for spelling in options.get(name, option)[0])


def _compile_rule(written: Table) -> Table:
    rule = {key: value for key, value in _compile_conditions(written).items() if key not in _EXAMPLE_KEYS}
    rule["risk"] = RISKS.index(written.get("risk", "low"))
    if "agent_risk" in written:
        rule["agent_risk"] = RISKS.index(written["agent_risk"])
    rule.setdefault("effect", "destroy" if "program" in written else "change")
    rule["by_place"] = rule["effect"] in FILE_CHANGES or rule["effect"] == "read"
    return rule


def _compile_conditions(written: Table) -> Table:
    compiled = dict(written)
    if "command" in written:
        compiled["command"] = _compile_commands(_as_list(written["command"]))
    if "flags" in written:
        compiled["flags"] = [_compile_flags(flags) for flags in _as_list(written["flags"])]
    if "unless" in written:
        compiled["unless"] = _compile_flags("|".join(_as_list(written["unless"])))
    for key in ("operands", "unless_operands", "only"):
        if key in written:
            compiled[key] = _compile_patterns("|".join(_as_list(written[key])))
    return compiled


def _compile_options(written: str) -> dict[str, Option]:
    """Compile text such as `-f|--force -o= --color[=]`."""
    options: dict[str, Option] = {}
    for option in written.split():
        if option.endswith("[=]"):
            takes = ATTACHED
        elif option.endswith("="):
            takes = VALUE
        else:
            takes = SWITCH
        spellings = tuple(option.removesuffix("[=]").removesuffix("=").split("|"))
        options.update(dict.fromkeys(spellings, (spellings, takes)))
    return options


def _compile_commands(written: list[str]) -> list[list[Any]]:
    return [
        [_WILD_WORDS[word] if word in _WILD_WORDS else _compile_patterns(word) for word in command.split()]
        for command in written
    ]


def _compile_flags(written: str) -> list[tuple[str, Patterns | None]]:
    pieces = (flag.partition("=") for flag in written.split("|"))
    return [(name, _compile_patterns(value) if equals else None) for name, equals, value in pieces]


def _compile_patterns(written: str) -> Patterns:
    words = written.split("|")
    exact = frozenset(word for word in words if "*" not in word)
    return exact, tuple(tuple(word.split("*")) for word in words if "*" in word)


def _as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
