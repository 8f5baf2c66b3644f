"""Take a command apart for `shellhook explain`: each program with its options, effects and risk. No model is needed."""

from dataclasses import dataclass, field
from typing import Any

from shellhook.assistant.dialogue import display
from shellhook.assistant.explanation import manuals
from shellhook.assistant.explanation.manuals import ExplainedOption
from shellhook.assistant.explanation.roff import ManualPage
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Risk
from shellhook.core.rule_types import Program
from shellhook.core.text import printable, shorten
from shellhook.core.verdict import Finding, Verdict
from shellhook.effects.rules import catalog
from shellhook.effects.rules.arguments import subcommand_options
from shellhook.policy import wording
from shellhook.terminal import render

_MOST_LISTED = 12
_RUN_FOR_EACH_FILE = frozenset({"find", "fd", "xargs", "parallel"})


@dataclass
class ExplainedCall:
    """One program that the command would start, or a bare redirect."""

    call: Call
    summaries: dict[str, str]  # what each wrapper is, and then the program
    options: list[str]  # as the gate's rules spell them
    manual: list[ExplainedOption] = field(default_factory=list)  # the options again, if the program has a page
    subcommand_summary: str = ""  # from the subcommand's own page
    effects: list[Effect] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def purpose(self) -> str:
        """The manual's words for the subcommand, or for the option that chooses the program's mode."""
        return self.subcommand_summary or next((option.meaning for option in self.manual if option.is_mode), "")

    @property
    def risk(self) -> Risk:
        return max((finding.risk for finding in self.findings), default=Risk.NONE)

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.call.text,
            "program": self.call.program,
            "wrappers": list(self.call.wrappers),
            "summary": self.summaries.get(self.call.program, ""),
            "options": self.options,
            "manual": [{"option": option.written, "meaning": option.meaning or None} for option in self.manual],
            "operands": self.call.operands,
            "effects": [effect.to_json() for effect in self.effects],
            "rules": list(dict.fromkeys(finding.rule for finding in self.findings)),
            "risk": self.risk.label,
            "moves": [
                {"rule": finding.rule, "from": before.label, "to": after.label, "reason": reason}
                for finding in self.findings
                for before, after, reason in finding.moves
            ],
        }


def explain_calls(verdict: Verdict) -> list[ExplainedCall]:
    """Explain the command's calls, in the order in which they would run."""
    programs = catalog.load(verdict.settings)
    explained: dict[Call, ExplainedCall] = {}
    calls_of_effects = [effect.call for effect in verdict.effects if effect.call and not effect.assumed]
    for call in dict.fromkeys([*verdict.calls, *calls_of_effects]):
        summaries = {name: programs.entry(name).get("summary", "") for name in (*call.wrappers, call.program)}
        part = explained[call] = ExplainedCall(call, summaries, _declared_options(call, programs.entry(call.program)))
        if page := manuals.page_for(call):
            summaries[call.program] = summaries[call.program] or page.summary
            part.manual = manuals.explain_options(_own_arguments(call, page), page)
            part.subcommand_summary = page.summary if page.is_of_subcommand else ""
    for effect in verdict.effects:
        if effect.call and not effect.assumed:
            explained[effect.call].effects.append(effect)
    # To see what an empty variable would do, the gate reads the text again. Those findings have calls of their own.
    by_span = {call.span: part for call, part in explained.items()}
    for finding in verdict.findings:
        its_call = finding.effect.call if finding.effect else None
        if its_call and (owner := explained.get(its_call) or by_span.get(finding.span)):
            owner.findings.append(finding)
    return list(explained.values())


def describe(verdict: Verdict, colour: bool) -> str:
    """Return the explanation as text that is safe for a terminal, with a final newline."""
    blocks = [
        f"{number}. {printable(shorten(_title(part.call), 300))}\n{display.table(_rows(part), colour)}"
        for number, part in enumerate(explain_calls(verdict), 1)
    ]
    actions = {
        "allow": tr("the gate lets it run"),
        "warn": tr("the gate warns, and lets it run"),
        "confirm": tr("the gate asks first"),
        "deny": tr("the gate refuses it"),
    }
    overall = (tr("overall"), f"{render.risk_name(verdict.risk)}: {actions[verdict.action]}", verdict.risk)
    return "\n".join([*blocks, display.table([overall, *display.risk_details(verdict)], colour)])


def _own_arguments(call: Call, page: ManualPage) -> list[str]:
    """Return the arguments without those of a command that `find -exec` runs, and with a dash for `tar xzf`."""
    words = call.argv[1:]
    if "-exec" in words:
        start = words.index("-exec") + 1
        end = next((index for index in range(start, len(words)) if words[index] in (";", "+")), len(words))
        return words[: start + 1] + words[end + 1 :]
    first = words[0] if words else ""
    if first.isalpha() and first not in call.operands and f"-{first[0]}" in call.flags:
        letters = sorted(first, key=lambda letter: page.takes_value(f"-{letter}"))  # the one with a value goes last
        return ["-" + "".join(letters), *words[1:]]
    return words


def _declared_options(call: Call, program: Program) -> list[str]:
    """Return each option under all its spellings, since the long one tells what it means."""
    subcommand = next((word for word in call.operands[:3] if word in program.get("subcommands", ())), "")
    declared = program.get("options", {}) | subcommand_options(program, subcommand)[0]
    if not declared:  # without the program's syntax, `-name` would be read as four options
        return _words_with_dashes(call.argv)
    options = []
    for name, values in call.flags.items():
        if name != "--":
            spellings = "/".join(declared[name][0]) if name in declared else name
            options += [f"{spellings} {value}".rstrip() for value in values]
    return list(dict.fromkeys(options))


def _words_with_dashes(argv: list[str]) -> list[str]:
    """Return what looks like an option, up to `-exec`, after which the options are another program's."""
    own = argv[1 : argv.index("-exec") + 1] if "-exec" in argv else argv[1:]
    return [word for word in own if word.startswith("-") and word.strip("-")]


def _title(call: Call) -> str:
    """Return the call's text. Inside `find -exec` or `xargs` that is the wrapper's text, so its own words are used."""
    if _RUN_FOR_EACH_FILE.isdisjoint(call.wrappers):
        return call.text
    return " ".join(call.argv if call.known else [call.program, *_words_with_dashes(call.argv), "…"])


def _rows(part: ExplainedCall) -> list[display.Row]:
    programs = [f"{name}: {summary}" if summary else name for name, summary in part.summaries.items() if name]
    effects = list(dict.fromkeys(_describe_effect(effect, part) for effect in part.effects)) or [tr("changes nothing")]
    if len(effects) > _MOST_LISTED:
        effects[_MOST_LISTED:] = [tr("and {count} more", count=len(effects) - _MOST_LISTED)]
    rules = ", ".join(dict.fromkeys(finding.rule for finding in part.findings if finding.risk == part.risk))
    risk = render.risk_name(part.risk)
    return [
        *_labelled(tr("program"), programs),
        (tr("runs on"), part.call.host, None),
        *_labelled(tr("options"), _describe_options(part)),
        *_labelled(tr("effects"), effects),
        (tr("risk"), f"{risk} ({rules})" if rules else risk, part.risk),
        *_labelled(tr("why"), _describe_risk_changes(part)),
    ]


def _labelled(label: str, lines: list[str]) -> list[display.Row]:
    """Return one row for each line, with the label on the first."""
    return [(label if index == 0 else "", line, None) for index, line in enumerate(lines)]


def _describe_options(part: ExplainedCall) -> list[str]:
    if not any(option.meaning for option in part.manual):
        return [", ".join(part.options)]
    lines = []
    for option in part.manual:
        name = shorten(option.written, 60)
        long_forms = [spelling for spelling in option.spellings if spelling.startswith("--")]
        can_be_negated = any(f"--no-{form[2:]}" in long_forms for form in long_forms)  # the letter could mean either
        if long_forms and not can_be_negated and not option.written.startswith("--"):
            name += f" ({long_forms[0]})"
        lines.append(f"{name}: {option.meaning or tr('not in its manual page')}")
    return lines


def _describe_risk_changes(part: ExplainedCall) -> list[str]:
    """Say why each risk differs from what the command's text alone would give."""
    moves = list(dict.fromkeys(move for finding in part.findings for move in finding.moves))
    name = render.risk_name
    return [
        tr("{before} became {after}: {reason}", before=name(before), after=name(after), reason=reason)
        for before, after, reason in moves[:_MOST_LISTED]
    ]


def _describe_effect(effect: Effect, part: ExplainedCall) -> str:
    target = effect.target
    if effect.bulk:
        target = tr("some files in {path}", path=target)
    elif effect.recursive and effect.kind in ("delete", "permissions"):
        target = tr("{path} and all below it", path=target)
    on_files = {
        "read": tr("reads {target}", target=target),
        "create": tr("creates {target}", target=target),
        "write": tr("writes to {target}", target=target),
        "overwrite": tr("creates or replaces {target}", target=target),
        "delete": tr("deletes {target}", target=target),
        "move": tr("moves {target}", target=target),
        "permissions": tr("changes the permissions or the owner of {target}", target=target),
    }
    if effect.kind in on_files:
        return on_files[effect.kind]
    if effect.kind == "change" and part.risk <= Risk.LOW and part.purpose:
        return tr("changes something: {purpose}", purpose=part.purpose)
    return wording.message(effect.rule, effect.target, effect) if effect.rule else f"{effect.kind} {target}"
