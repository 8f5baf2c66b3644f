"""`shellhook rules`."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from shellhook import gate
from shellhook.cli import common, labels
from shellhook.core import i18n
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Request
from shellhook.effects import rulebook
from shellhook.settings import PROJECT_FILE

Rule = dict[str, Any]


@click.command("rules")
@click.argument("rule_id", metavar="[ID | test]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the rules as JSON.")
def rules_command(rule_id: str | None, as_json: bool) -> None:
    """List the rules, show one, or test them.

    An ID may be the start of several, such as `git`. `shellhook rules test` runs every rule's examples, your own
    included, and exits 1 if one fails.
    """
    settings = common.current_settings()
    rules, problems = rulebook.read(settings)
    for problem in problems:
        common.complain(problem)
    if rule_id == "test":
        sys.exit(_test(rules, len(problems) + len(settings.problems)))
    chosen = [rule for rule in rules if not rule_id or rule["id"].startswith(rule_id.rstrip(".") + ".")]
    if rule_id and not chosen:
        rule = rulebook.find(rule_id, settings)
        (common.print_json if as_json else _show)(rule)
    elif as_json:
        common.print_json(chosen)
    else:
        rows = [[rule["id"], labels.of(risk_of(rule)), meaning(rule)] for rule in chosen]
        common.print_table([tr("Rule"), tr("Risk"), tr("It")], rows)


def risk_of(rule: Rule) -> str:
    effect = rule.get("effect")
    return str(rule.get("risk") or ("by place" if effect in FILE_CHANGES else "none" if effect == "read" else "low"))


def meaning(rule: Rule) -> str:
    message = str(rule.get(i18n.language()) or rule["message"]).replace("{action}", tr("changes"))
    return message.replace("{target}", "…").replace("{program}", "…").replace("{empty}", "…")


def _show(rule: Rule) -> None:
    common.say(f"{rule['id']} · {labels.of(risk_of(rule))} · {labels.of(rule['origin'])}\n  {meaning(rule)}")
    lines = [(tr("safer"), rule["safer"])] if "safer" in rule else []
    lines += [(tr("found in"), example) for example in rule.get("match", ())]
    lines += [(tr("not in"), example) for example in rule.get("no_match", ())]
    for label, line in lines:
        common.say("  " + tr("{name}: {detail}", name=label, detail=line))


def failed_examples(rule: Rule) -> Iterator[str]:
    """A project's examples are judged in that project, and all others in an ordinary folder."""
    cwd = os.path.dirname(rule["origin"]) if rule["origin"].endswith(PROJECT_FILE) else common.ordinary_folder()
    language = i18n.language()
    for key, expected in (("match", True), ("no_match", False)):
        for example in rule.get(key, ()):
            verdict = gate.check(Request(example, cwd=cwd, static=True))
            i18n.use(language, {})  # the gate chose that of `cwd`
            found = {finding.rule for finding in verdict.findings}
            found |= {effect.rule["id"] for effect in verdict.effects if effect.rule}
            if verdict.failure or (rule["id"] in found) != expected:
                outcome = verdict.failure or (tr("should match") if expected else tr("should not match"))
                yield f"{rule['id']} ({rule['origin']}) {outcome}: {example}"


def _test(rules: list[Rule], unreadable: int) -> bool:
    """What could not be read counts as failed."""
    failures = [failure for rule in rules for failure in failed_examples(rule)]
    for failure in failures:
        common.say(failure)
    examples = sum(len(rule.get(key, ())) for rule in rules for key in ("match", "no_match"))
    counts = {"rules": len(rules), "examples": examples, "failed": len(failures) + unreadable}
    common.say(tr("{rules} rules, {examples} examples, {failed} failed", **counts))
    return bool(counts["failed"])
