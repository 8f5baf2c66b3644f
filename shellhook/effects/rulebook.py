"""The rules as they were written, examples included, for listing and testing. Checking uses `catalog`."""

from typing import Any

from shellhook.core import text
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.effects import catalog, compiler
from shellhook.settings import Settings


def read(settings: Settings) -> tuple[list[dict[str, Any]], list[str]]:
    """Every rule, by id, and what was wrong with the user's own."""
    _, rules, problems = compiler.read_all(catalog.built_in_files(), settings.rule_sets)
    return sorted(rules, key=lambda rule: rule["id"]), problems


def find(rule_id: str, settings: Settings) -> dict[str, Any]:
    rules = {rule["id"]: rule for rule in read(settings)[0]}
    if rule_id not in rules:
        raise UsageError(
            tr("there is no rule '{rule}'; did you mean '{near}'?", rule=rule_id, near=text.nearest(rule_id, rules))
        )
    return rules[rule_id]
