"""`shellhook rules`, which lists, shows and tests the rules."""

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
from shellhook.effects.rules import rulebook
from shellhook.settings import PROJECT_FILE

WrittenRule = dict[str, Any]  # as it stands in its file, with its examples


@click.command("rules")
@click.argument("rule_id", metavar="[ID | test]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print the rules as JSON.")
def rules_command(rule_id: str | None, as_json: bool) -> None:
    """List the rules, show one, or test them.

    An ID may be the start of several, such as `git`. `shellhook rules test` runs every rule's examples, your own
    included, and exits 1 if one fails.
    """
    settings = common.current_settings()
    rules, problems = rulebook.list_rules(settings)
    for problem in problems:
        common.complain(problem)
    if rule_id == "test":
        sys.exit(_test_examples(rules, len(problems) + len(settings.problems)))
    chosen = [rule for rule in rules if not rule_id or rule["id"].startswith(rule_id.rstrip(".") + ".")]
    if rule_id and not chosen:
        rule = rulebook.find_rule(rule_id, settings)
        if as_json:
            common.print_json(rule)
        else:
            _show(rule)
    elif as_json:
        common.print_json(chosen)
    else:
        rows = [[rule["id"], labels.for_display(usual_risk(rule)), general_message(rule)] for rule in chosen]
        common.print_table([tr("Rule"), tr("Risk"), tr("It")], rows)


def usual_risk(rule: WrittenRule) -> str:
    """Return the rule's risk as a word, or "by place" if it depends on the path."""
    if "risk" in rule:
        return str(rule["risk"])
    if rule.get("effect") in FILE_CHANGES:
        return "by place"
    return "none" if rule.get("effect") == "read" else "low"


def general_message(rule: WrittenRule) -> str:
    """Return the rule's message, with an ellipsis for each value that a command would fill in."""
    message = i18n.rule_message(rule).replace("{action}", tr("changes"))
    return message.replace("{target}", "…").replace("{program}", "…").replace("{empty}", "…")


def _show(rule: WrittenRule) -> None:
    common.say(f"{rule['id']} · {labels.for_display(usual_risk(rule))} · {labels.for_display(rule['origin'])}")
    common.say(f"  {general_message(rule)}")
    lines = [(tr("safer"), rule["safer"])] if "safer" in rule else []
    lines += [(tr("found in"), example) for example in rule.get("match", ())]
    lines += [(tr("not in"), example) for example in rule.get("no_match", ())]
    for label, line in lines:
        common.say("  " + tr("{name}: {detail}", name=label, detail=line))


def failed_examples(rule: WrittenRule) -> Iterator[str]:
    """Describe each of a rule's examples that fails. A project's are judged in it, and others in a made-up folder."""
    cwd = os.path.dirname(rule["origin"]) if rule["origin"].endswith(PROJECT_FILE) else common.ordinary_folder()
    language = i18n.language()
    for key, expected in (("match", True), ("no_match", False)):
        for example in rule.get(key, ()):
            verdict = gate.check(Request(example, cwd=cwd, static=True))
            i18n.use(language, {})  # the gate has switched to the language for `cwd`
            found = {finding.rule for finding in verdict.findings}
            found |= {effect.rule["id"] for effect in verdict.effects if effect.rule}
            if verdict.failure or (rule["id"] in found) != expected:
                outcome = verdict.failure or (tr("should match") if expected else tr("should not match"))
                yield f"{rule['id']} ({rule['origin']}) {outcome}: {example}"


def _test_examples(rules: list[WrittenRule], unreadable: int) -> int:
    """Judge every example, and return the exit status. Each file or setting that could not be read is a failure."""
    failures = [failure for rule in rules for failure in failed_examples(rule)]
    for failure in failures:
        common.say(failure)
    examples = sum(len(rule.get(key, ())) for rule in rules for key in ("match", "no_match"))
    counts = {"rules": len(rules), "examples": examples, "failed": len(failures) + unreadable}
    common.say(tr("{rules} rules, {examples} examples, {failed} failed", **counts))
    return 1 if counts["failed"] else 0
