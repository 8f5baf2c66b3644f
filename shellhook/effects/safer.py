"""Fits a rule's safer way to one call. One that would do another job than the call's is not offered."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.kinds import Program, Rule
from shellhook.core.model import Call
from shellhook.effects.arguments import Arguments, of_subcommand


def fitted(rule: Rule, call: Call, program: Program, works_elsewhere: bool) -> Rule:
    """`works_elsewhere`: an option such as `git -C` has given the call a folder of its own."""
    tables = [program["options"], *(of_subcommand(program, word)[0] for word in call.operands[:3])]
    named = {name for flags in rule.get("flags", ()) for name, _ in flags}
    named |= {spelling for table in tables for name in named & table.keys() for spelling in table[name][0]}
    if rule["safer"] == "{unflagged}":
        kept = [word for word in call.argv if word.partition("=")[0] not in named]
        is_plain = call.known and named.isdisjoint(Arguments(kept, program).flags) and "{" not in "".join(kept)
        return offering(rule, " ".join(map(text.quoted, kept)) if is_plain else "")
    if "{command}" in rule["safer"] or rule.get("origin") != "built in":
        return rule
    # An option's value says what to act on, and the suggestion would leave it out.
    loses_values = any(any(values) for name, values in call.flags.items() if name != "--" and name not in named)
    return offering(rule, "") if works_elsewhere or loses_values else rule


def offering(rule: Rule, safer: str) -> Rule:
    other = rule.copy()
    other["safer"] = safer
    return other
