"""Turns the rule files into the form that `catalog` looks up. `docs/rule-format.md` describes what is written."""

import marshal
from typing import Any

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.model import FILE_CHANGES, RISKS
from shellhook.effects import rule_schema
from shellhook.effects.arguments import ATTACHED, DRY_RUN_FLAGS, END, SWITCH, VALUE

Table = dict[str, Any]
RuleSet = tuple[str, bool, Table]

_STEERED_HANDLERS = ("finders.f", "texttools.", "transfers.")
_WILD_WORDS = {"**": None, "$": END}
_DIGITS = " ".join(f"-{digit}" for digit in range(10))
_EXAMPLE_KEYS = ("match", "no_match")


def read_all(built_in_files: list[str], rule_sets: list[RuleSet]) -> tuple[dict[str, Table], list[Table], list[str]]:
    """Programs and rules as they were written, each rule with its `origin`, and what was wrong with the user's."""
    programs: dict[str, Table] = {}
    rules: dict[str, Table] = {}
    problems: list[str] = []
    secret_options: list[tuple[str, str]] = []
    for path in built_in_files:
        tables = files.read_toml(path)
        _add(programs, rules, path, tables, built_in=True, trusted=True)
        secret_options += tables.get("secret_options", {}).items()
    for path, trusted, tables in rule_sets:
        try:
            rule_schema.validate(tables, path)
            _add(programs, rules, path, tables, built_in=False, trusted=trusted)
            secret_options += [
                pair for pair in tables.get("secret_options", {}).items() if trusted or pair[0] in programs
            ]
        except UserError as error:
            problems.append(str(error))
    _add_secret_options(programs, secret_options)
    return programs, list(rules.values()), problems


def _add(
    programs: dict[str, Table], rules: dict[str, Table], path: str, tables: Table, built_in: bool, trusted: bool
) -> None:
    taken = (
        set() if trusted else {alias for name, entry in programs.items() for alias in (name, *entry.get("also", ()))}
    )
    for name, entry in tables.get("program", {}).items():
        if trusted:
            earlier = programs.get(name, {})
            options = f"{earlier.get('options', '')} {entry.get('options', '')}"
            programs[name] = {**earlier, **entry, "options": options}
        elif name not in taken:
            kept = {key: value for key, value in entry.items() if key in ("options", "wraps", "summary")}
            programs[name] = {**kept, "unproven": True, "verbs": True}
    for rule in tables.get("rule", ()):
        if rule["id"] in rules:
            raise UserError(f"{path}: the rule id '{rule['id']}' is taken; `shellhook allow` makes an exception")
        rules[rule["id"]] = {**rule, "origin": "built in" if built_in else path, "additive": not trusted}


def _add_secret_options(programs: dict[str, Table], declared: list[tuple[str, str]]) -> None:
    names = {alias: name for name, entry in programs.items() for alias in entry.get("also", ())}
    for name, options in declared:
        entry = programs.setdefault(name if name in programs else names.get(name, name), {"verbs": True})
        entry["secret_options"] = f"{entry.get('secret_options', '')} {options}".strip()


def compile_all(built_in_files: list[str], rule_sets: list[RuleSet]) -> dict[str, Any]:
    programs, rules, problems = read_all(built_in_files, rule_sets)
    compiled: dict[str, Any] = {"#problems": problems}
    tables = [files.read_toml(path).get("consumes", {}) for path in built_in_files]
    for table in [*tables, {name: entry["consumes"] for name, entry in programs.items() if "consumes" in entry}]:
        for names, items in table.items():
            compiled.update({"<" + name: f"{compiled.get('<' + name, '')} {items}" for name in names.split()})
    for name, entry in programs.items():
        compiled.update({"$" + alias: name for alias in entry.get("also", ())})
    for name, entry in programs.items():
        compiled["$" + name] = _program(name, entry)
    for written in rules:
        rule = compiled["@" + written["id"]] = _rule(written)
        for name in listed(written.get("program", [])):
            program = compiled.setdefault("$" + name, _program(name, {"verbs": True}))
            _attach(compiled["$" + program] if isinstance(program, str) else program, rule)
    for key, program in compiled.items():
        if key[0] == "$" and isinstance(program, dict):
            _settle_harmless(program, programs.get(key[1:], {}))
            _pack_subcommands(program)
    return compiled


def _pack_subcommands(program: Table) -> None:
    harmless = program.pop("harmless_of", {})
    for word, options in program.pop("options_of", {}).items():
        program.setdefault("subcommands", {})[word] = marshal.dumps((options, harmless.get(word, frozenset())))


def _settle_harmless(program: Table, entry: Table) -> None:
    """Which options leave a proof standing. Those that only `harmless` names are parsed as it says."""
    written = entry.get("harmless")
    if isinstance(written, str):
        program["harmless"] = _known(program["options"], written)
    elif written is None and entry.get("read_only") is True and "steerable" not in program:
        program["harmless"] = True  # it has no form that writes
    elif written is None and ("read_only" in entry or all("command" in wrap for wrap in entry.get("wraps", ()))):
        pretending = {name for flag in (*DRY_RUN_FLAGS, entry.get("dry_run")) for name in _spellings(program, flag)}
        program["harmless"] = frozenset(program["options"]) - pretending
    if "harmless_of" in entry:
        program["harmless_of"] = {}
        for words, own in entry["harmless_of"].items():
            for word in words.split("|"):
                options = program.setdefault("options_of", {}).setdefault(word, {})
                known = _known(options, own, program["options"])
                program["harmless_of"][word] = known.union(program["harmless_of"].get(word, ()))


def _known(options: Table, written: str, general: Table | None = None) -> frozenset[str]:
    """Every spelling of the written options, which are added to `options` where they are new."""
    listed = _options(written.replace("-#", _DIGITS))
    for name, option in listed.items():
        if name not in (general or ()):
            options.setdefault(name, option)
    return frozenset(spelling for name in listed for spelling in (options.get(name) or listed[name])[0])


def _spellings(program: Table, flag: str | None) -> tuple[str, ...]:
    spellings: tuple[str, ...] = program["options"].get(flag, ((),))[0]
    return spellings


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _program(name: str, entry: Table) -> Table:
    program = {key: value for key, value in entry.items() if value is not False and key != "also"}
    program["name"] = name
    if "writes" in entry or entry.get("handler", "").startswith(_STEERED_HANDLERS):
        program["steerable"] = True  # an option can make it write or run something
    program["options"] = _options(entry.get("options", ""))
    if "options_of" in entry:
        program["options_of"] = {
            word: _options(own) for words, own in entry["options_of"].items() for word in words.split("|")
        }
    for key in ("read_only", "lists_names"):
        if isinstance(entry.get(key), list):
            program[key] = _commands(entry[key])
    if "wraps" in entry:
        program["wraps"] = [_conditions(wrap) for wrap in entry["wraps"]]
    return program


def _attach(program: Table, rule: Table) -> None:
    """File the rule under the first words of its subcommands, so that more rules do not slow a check."""
    firsts = [command[0] if command else None for command in rule.get("command", [()])]
    words = {""} if any(first is None or first[1] for first in firsts) else {w for f in firsts if f for w in f[0]}
    for word in words:
        program.setdefault("rules", {}).setdefault(word, []).append(rule)
    if rule["additive"]:
        return
    if "read_only" in program:
        program["steerable"] = True
    for conditions in (*rule.get("flags", ()), rule.get("unless", ())):
        for name, patterns in conditions:
            if name not in program["options"]:
                program["inferred"] = {*program.get("inferred", ()), *([name] if patterns is None else [])}
                program["options"][name] = ((name,), SWITCH if patterns is None else VALUE)


def _rule(written: Table) -> Table:
    rule = {key: value for key, value in _conditions(written).items() if key not in _EXAMPLE_KEYS}
    rule["risk"] = RISKS.index(written.get("risk", "low"))
    if "agent_risk" in written:
        rule["agent_risk"] = RISKS.index(written["agent_risk"])
    rule.setdefault("effect", "destroy" if "program" in written else "change")
    rule["by_place"] = rule["effect"] in FILE_CHANGES or rule["effect"] == "read"
    return rule


def _conditions(written: Table) -> Table:
    compiled = dict(written)
    if "command" in written:
        compiled["command"] = _commands(listed(written["command"]))
    if "flags" in written:
        compiled["flags"] = [_flags(flags) for flags in listed(written["flags"])]
    if "unless" in written:
        compiled["unless"] = _flags("|".join(listed(written["unless"])))
    for key in ("operands", "unless_operands", "only"):
        if key in written:
            compiled[key] = _patterns("|".join(listed(written[key])))
    return compiled


def _options(written: str) -> dict[str, tuple[tuple[str, ...], int]]:
    options = {}
    for option in written.split():
        takes = ATTACHED if option.endswith("[=]") else VALUE if option.endswith("=") else SWITCH
        spellings = tuple(option.removesuffix("[=]").removesuffix("=").split("|"))
        options.update(dict.fromkeys(spellings, (spellings, takes)))
    return options


def _commands(written: list[str]) -> list[list[Any]]:
    return [
        [_WILD_WORDS[word] if word in _WILD_WORDS else _patterns(word) for word in command.split()]
        for command in written
    ]


def _flags(written: str) -> list[tuple[str, Any]]:
    pairs = (flag.partition("=") for flag in written.split("|"))
    return [(name, _patterns(value) if equals else None) for name, equals, value in pairs]


def _patterns(written: str) -> tuple[frozenset[str], tuple[tuple[str, ...], ...]]:
    words = written.split("|")
    return frozenset(w for w in words if "*" not in w), tuple(tuple(w.split("*")) for w in words if "*" in w)
