"""Our reading of find's tests, against find itself."""

import os
import subprocess
import time

import pytest

from shellhook.core.model import Risk
from tests.support import check, write

EXPRESSIONS = [
    "logs -type f -mtime +7",
    "logs -type f -mtime -2",
    "logs -type f -mtime 7",
    "logs -type f -mmin +90",
    "logs -type f -mmin -90",
    ". -name '*.log'",
    ". -iname '*.LOG' -not -path './logs/old/*'",
    "logs/ -path 'logs/old/*' -type f",
    "./logs -name '[^ab]*' -type f",
    "logs -maxdepth 1 -type f",
    "logs -mindepth 2 ! -type d",
    "logs -type f -size +1k",
    "logs -type f -size -2",
    "logs -size 3000c",
    "logs -type f -empty",
    "logs -type l",
    "logs -type f -newer logs/b.log",
    "logs -type f -perm 600",
    "logs -type f -perm -044",
    f"logs -type f -user {os.getuid()} -name 'a*'",
    r"logs \( -name '*.txt' -o -name 'a*' \) -a -type f",
    "logs -name '*.txt' -o -name 'a*'",
    "logs -name old -prune -o -type f",
]


@pytest.fixture
def logs(home):
    folder = home / "site"
    files = {
        "a.log": (0.01, 0),
        "b.log": (1.5, 10),
        "c.LOG": (7.5, 3000),
        "old/a.txt": (8.5, 600),
        "old/d.log": (40, 1),
    }
    for name, (days, size) in files.items():
        moment = time.time() - days * 86400
        os.utime(write(folder / "logs" / name, "x" * size), (moment, moment))
    (folder / "logs/b.log").chmod(0o600)
    (folder / "logs/latest").symlink_to("old")
    return folder


def counted(command, folder):
    impact = check(command, folder).impact
    assert impact.complete, command
    return {path for path, _ in impact.listing()}


def found(expression, folder):
    printed = subprocess.run(f"find {expression}", shell=True, cwd=folder, capture_output=True, text=True, check=True)
    paths = [os.path.normpath(folder / line) for line in printed.stdout.splitlines()]
    return {path for path in paths if os.path.islink(path) or not os.path.isdir(path)}


def test_we_choose_what_find_chooses(logs):
    for expression in EXPRESSIONS:
        chosen = found(expression + " -print", logs)
        assert chosen, expression
        assert counted(f"find {expression} -exec rm {{}} +", logs) == chosen, expression
        assert counted(f"find {expression} | xargs rm", logs) == found(expression, logs), expression


def test_old_files_come_with_a_count(logs):
    verdict = check("find logs -type f -mtime +7 -delete", logs)
    assert verdict.risk == Risk.MEDIUM
    assert verdict.impact.summary.startswith("deletes 2 files (601 B) in logs/old/")


def test_a_chosen_folder_is_taken_whole_only_by_a_recursive_command(logs):
    assert len(counted("find logs -name old -exec rm -r {} +", logs)) == 2
    assert not counted("find logs -name old -delete", logs)


def test_what_is_chosen_decides_the_risk(dirty):
    write(dirty / "src/__pycache__/app.pyc")
    assert check("find . -name '*.pyc' -delete", dirty).risk == Risk.LOW
    assert check("find . -name __pycache__ -exec rm -rf {} +", dirty).risk == Risk.LOW
    assert check("find data -mmin -5 -delete", dirty).risk == Risk.HIGH


@pytest.mark.parametrize("command", ["find docs -regex '.*md' -delete", "find docs -type f | grep u | xargs rm"])
def test_a_choice_that_is_not_understood_proves_nothing(clean, command):
    verdict = check(command, clean)
    assert (verdict.risk, verdict.impact.complete) == (Risk.MEDIUM, False)
    assert "up to" in verdict.impact.summary


def test_xargs_splitting_a_name_proves_nothing(dirty):
    write(dirty / "notes 1.pyc")
    assert check("find . -name '*.pyc' | xargs rm -rf", dirty).risk == Risk.MEDIUM
    assert check("find . -name '*.pyc' -print0 | xargs -0 rm -rf", dirty).risk == Risk.LOW


def test_each_find_of_a_line_is_read_in_its_own_folder(dirty):
    line = "find . -path './src/*' | xargs rm"
    for command in (line, f"{line}; cd docs; {line}", f"cd {dirty} && {line}"):
        verdict = check(command, dirty)
        assert (verdict.risk, verdict.impact.files, verdict.impact.unrecoverable) == (Risk.HIGH, 2, 1), command


def test_names_that_are_used_in_another_folder_prove_nothing(clean):
    assert check("find . -name '*.pyc' | (cd docs; xargs rm)", clean).risk == Risk.MEDIUM
