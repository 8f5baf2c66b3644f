"""What holds for every built-in rule."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import get_args

import pytest

from shellhook.cli.checking.rules import failed_examples
from shellhook.core import files
from shellhook.core.vocabulary import BreachKind
from shellhook.effects.rules import rulebook, schema
from tests.support import ROOT, check

FILES = [Path(path) for path in rulebook.built_in_files()]
CWD = "/home/dev/project"
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


@cache
def rules_of(path):
    return [{**rule, "origin": path.name} for rule in files.read_toml(str(path)).get("rule", [])]


@each_file
def test_the_file_is_well_formed_and_translated(path):
    schema.validate(files.read_toml(str(path)), path.name, built_in=True)
    assert [rule["id"] for rule in rules_of(path) if "zh" not in rule] == []
    by_program = [rule for rule in rules_of(path) if "program" in rule]
    assert [rule["id"] for rule in by_program if not (rule.get("match") and rule.get("no_match"))] == []


@each_file
def test_examples(path):
    assert [failure for rule in rules_of(path) for failure in failed_examples(rule)] == []


@each_file
def test_a_safer_way_is_less_risky(path):
    no_safer = []
    for example in (example for rule in rules_of(path) for example in rule.get("match", ())):
        for finding in check(example, CWD, static=True).findings:
            if finding.safer and check(finding.safer, CWD, static=True).risk >= finding.risk:
                no_safer.append((finding.rule, finding.safer))
    assert no_safer == []


@pytest.mark.parametrize(
    ("command", "safer"),
    [
        ("docker compose -p shop down -v", "docker compose -p shop down"),
        ("prisma db push --schema a.prisma --accept-data-loss", "prisma db push --schema a.prisma"),
        ("git checkout -- a.py 'b c.py'", "git stash push -- a.py 'b c.py'"),
        ("git reset --hard HEAD~2", "git stash && git reset --keep 'HEAD~2'"),
        ("git checkout v1 -- a.py", ""),
        ("git restore --source v1 a.py", ""),
        ("git -C other reset --hard", ""),
        ("terraform destroy -target module.web", ""),
        ("crontab -r", ""),
    ],
)
def test_a_safer_way_does_the_same_job(command, safer):
    assert check(command, CWD, static=True).findings[0].safer == safer


def test_no_name_belongs_to_two_programs():
    programs = rulebook.load([]).programs
    names = Counter(name for main, entry in programs.items() for name in (main, *entry.get("also", ())))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_rule_without_a_program_is_applied_by_code():
    source = "".join(path.read_text() for path in (ROOT / "shellhook").rglob("*.py"))
    ids = [rule["id"] for path in FILES for rule in rules_of(path) if "program" not in rule and "match" not in rule]
    by_breach = {f"lifecycle.{kind}" for kind in get_args(BreachKind)}
    assert [rule_id for rule_id in ids if f'"{rule_id}"' not in source and rule_id not in by_breach] == []
