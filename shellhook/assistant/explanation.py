"""A command taken apart: each program with its options, its effects and its risk. No model is needed."""

from dataclasses import dataclass
from typing import Any

from shellhook.assistant import display, manuals
from shellhook.assistant.manuals.roff import Page
from shellhook.core.i18n import tr
from shellhook.core.kinds import Program
from shellhook.core.model import Call, Effect, Risk
from shellhook.core.text import printable, shorten
from shellhook.core.verdict import Finding, Verdict
from shellhook.effects import catalog
from shellhook.effects.arguments import of_subcommand
from shellhook.policy import wording
from shellhook.terminal import render

_MOST_EFFECTS = 12


@dataclass
class Part:
    call: Call
    summaries: dict[str, str]  # each wrapper, then the program -> what it is
    options: list[str]
    effects: list[Effect]
    findings: list[Finding]
    manual: list[manuals.Explained]  # its options, if it has a page
    subcommand: str  # what the subcommand's own page says of it

    @property
    def purpose(self) -> str:
        """The manual's words for what it is asked to do: of its subcommand, or of the option that chooses its mode."""
        return self.subcommand or next((each.meaning for each in self.manual if each.is_mode), "")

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
            "manual": [{"option": each.written, "meaning": each.meaning or None} for each in self.manual],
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


def parts(verdict: Verdict) -> list[Part]:
    """In the order that they would run. A bare redirect is a part too."""
    known = catalog.load(verdict.settings)
    found: dict[Call, Part] = {}
    for call in (*verdict.calls, *(effect.call for effect in verdict.effects if effect.call and not effect.assumed)):
        if call not in found:
            summaries = {name: known.entry(name).get("summary", "") for name in (*call.wrappers, call.program)}
            page = manuals.page_of(call)
            subcommand = page.summary if page and page.is_of_subcommand else ""
            if page and not summaries[call.program]:
                summaries[call.program] = page.summary
            explained = manuals.explain(_own_words(call, page), page) if page else []
            found[call] = Part(
                call, summaries, _options(call, known.entry(call.program)), [], [], explained, subcommand
            )
    for effect in verdict.effects:
        if effect.call in found and not effect.assumed:
            found[effect.call].effects.append(effect)
    # What would happen if a variable were empty is found on a second reading of the same text, with calls of its own.
    by_span = {part.call.span: part for part in found.values()}
    for finding in verdict.findings:
        if (
            finding.effect
            and finding.effect.call
            and (part := found.get(finding.effect.call, by_span.get(finding.span)))
        ):
            part.findings.append(finding)
    return list(found.values())


def describe(verdict: Verdict, colour: bool) -> str:
    """Escaped, and with a final newline."""
    blocks = [
        f"{number}. {printable(shorten(_title(part.call), 300))}\n{display.table(_rows(part), colour)}"
        for number, part in enumerate(parts(verdict), 1)
    ]
    actions = {
        "allow": tr("the gate lets it run"),
        "warn": tr("the gate warns, and lets it run"),
        "confirm": tr("the gate asks first"),
        "deny": tr("the gate refuses it"),
    }
    overall = (tr("overall"), f"{render.risk_name(verdict.risk)}: {actions[verdict.action]}", verdict.risk)
    return "\n".join([*blocks, display.table([overall, *display.risk_details(verdict)], colour)])


def _title(call: Call) -> str:
    """Inside `find -exec` or `xargs` the text is the wrapper's, so the call's own words stand for it."""
    if not {"find", "fd", "xargs", "parallel"}.intersection(call.wrappers):
        return call.text
    return " ".join(call.argv) if call.known else " ".join([call.program, *_dashed(call.argv), "…"])


def _rows(part: Part) -> list[display.Row]:
    call = part.call
    programs = [f"{name}: {summary}" if summary else name for name, summary in part.summaries.items() if name]
    effects = list(dict.fromkeys(_in_words(effect, part) for effect in part.effects)) or [tr("changes nothing")]
    if len(effects) > _MOST_EFFECTS:
        effects[_MOST_EFFECTS:] = [tr("and {count} more", count=len(effects) - _MOST_EFFECTS)]
    rules = ", ".join(dict.fromkeys(finding.rule for finding in part.findings if finding.risk == part.risk))
    return [
        *((tr("program") * (not index), words, None) for index, words in enumerate(programs)),
        (tr("runs on"), call.host, None),
        *((tr("options") * (not index), words, None) for index, words in enumerate(_options_in_words(part))),
        *((tr("effects") * (not index), words, None) for index, words in enumerate(effects)),
        (tr("risk"), render.risk_name(part.risk) + (f" ({rules})" if rules else ""), part.risk),
        *((tr("why") * (not index), words, None) for index, words in enumerate(_moves(part))),
    ]


def _options_in_words(part: Part) -> list[str]:
    if not any(each.meaning for each in part.manual):
        return [", ".join(part.options)]
    lines = []
    for written, spellings, meaning, _ in part.manual:
        longs = [name for name in spellings if name.startswith("--") and not written.startswith("--")]
        is_negatable = any("--no-" + name[2:] in longs for name in longs)  # the letter could stand for either
        other = "" if is_negatable else "".join(longs[:1])
        lines.append(f"{shorten(written, 60)}{f' ({other})' * bool(other)}: {meaning or tr('not in its manual page')}")
    return lines


def _own_words(call: Call, page: Page) -> list[str]:
    """Without the command that `find -exec` runs. tar's first word is options even with no dash."""
    words = call.argv[1:]
    if "-exec" in words:
        start = words.index("-exec") + 1
        end = next((place for place in range(start, len(words)) if words[place] in (";", "+")), len(words))
        return [*words[: start + 1], *words[end + 1 :]]
    if (
        words
        and words[0].isalpha()
        and call.flags
        and words[0] not in call.operands
        and "-" + words[0][0] in call.flags
    ):
        letters = sorted(words[0], key=lambda letter: page.takes_value("-" + letter))
        return ["-" + "".join(letters), *words[1:]]
    return words


def _moves(part: Part) -> list[str]:
    """Why each risk is not what the text alone gives."""
    moves = dict.fromkeys(move for finding in part.findings for move in finding.moves)
    return [
        tr(
            "{before} became {after}: {reason}",
            before=render.risk_name(before),
            after=render.risk_name(after),
            reason=why,
        )
        for before, after, why in list(moves)[:_MOST_EFFECTS]
    ]


def _options(call: Call, program: Program) -> list[str]:
    """Each under all its spellings, since the long one tells what it means."""
    subcommand = next((word for word in call.operands[:3] if word in program.get("subcommands", ())), "")
    declared = program.get("options", {}) | of_subcommand(program, subcommand)[0]
    if not declared:  # without its option syntax, `-name` would be read as four options
        return _dashed(call.argv)
    spelled = {
        "/".join(declared.get(name, ((name,),))[0]): values for name, values in call.flags.items() if name != "--"
    }
    return [f"{name} {value}".rstrip() for name, values in spelled.items() for value in dict.fromkeys(values)]


def _dashed(argv: list[str]) -> list[str]:
    """Up to `-exec`, after which they are another program's."""
    own = argv[1 : argv.index("-exec") + 1] if "-exec" in argv else argv[1:]
    return [word for word in own if word.startswith("-") and word.strip("-")]


def _in_words(effect: Effect, part: Part) -> str:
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
