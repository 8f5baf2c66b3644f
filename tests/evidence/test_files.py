"""Deletes, overwrites, moves and changes of permissions."""

import os
import shutil
import subprocess
import sys

import pytest

from shellhook import gate
from shellhook.core.model import Effect, Request, Risk
from tests.support import check, git, make_repository, promise, require, shellhook, write, write_settings


def states(verdict, folder):
    return {os.path.relpath(path, folder): state for path, state in verdict.impact.listing()}


def rules(verdict):
    return [finding.rule for finding in verdict.findings]


def test_it_counts_sorts_and_names(dirty):
    verdict = check("rm -rf src notes build node_modules data", dirty)
    assert states(verdict, dirty) == {
        "src/app.py": "in git",
        "src/util.py": "unrecoverable",
        "notes/idea.txt": "unrecoverable",
        "data/customers.db": "unrecoverable",
        "build/out.js": "rebuildable",
        "node_modules/left/index.js": "rebuildable",
    }
    size = sum((dirty / name).stat().st_size for name in states(verdict, dirty))
    assert verdict.to_json()["impact"] == {"files": 6, "bytes": size, "unrecoverable": 3, "complete": True}
    lost = "src/util.py has uncommitted edits; 2 are not in git: data/customers.db, notes/idea.txt"
    assert verdict.impact.summary == f"deletes 6 files ({size} B); {lost}"


def test_the_summary_gives_the_common_prefix(home):
    for name in ("a/x.txt", "b/y.txt"):
        write(home / "papers/2024" / name, "12345")
    assert check("rm -rf papers").impact.summary.startswith("deletes 2 files (10 B) in papers/2024/; ")


def test_a_missing_target_is_said_to_be_missing(dirty):
    for line in ("rm -rf gone", "rm *.orig", "find . -name '*.orig' -delete"):
        assert check(line, dirty).impact.summary == "nothing is there at the moment"


def test_a_folder_that_we_may_not_list_is_not_said_to_be_empty(home, monkeypatch):
    """Root may list anything, so the refusal is staged."""
    (home / "shut").mkdir()
    scandir = os.scandir

    def refusing(path):
        if str(path) == str(home / "shut"):
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    for line in ("sudo sh -c 'rm shut/*.log'", "sudo find shut -name '*.log' -delete"):
        impact = check(line).impact
        assert (impact.summary, impact.complete) == ("", False)


def test_a_default_counts_where_the_shell_says_that_the_variable_is_unset(dirty):
    line = 'rm -rf "${FOLDER:-notes}"'
    assert promise(check(line, dirty, source="shell")) == "can be undone"
    assert promise(check(line, dirty)) == "can be undone, as far as it stays in this workspace"


def test_check_lists_the_files(dirty):
    listed = shellhook("check", "--list", "--", "rm -rf src", cwd=dirty).stdout
    assert f"unrecoverable\t{dirty}/src/util.py\n" in listed
    assert f"in git\t{dirty}/src/app.py\n" in listed


def test_each_command_gets_the_risk_that_the_disk_shows(dirty):
    write(dirty / "Notes", "one ordinary file")
    write(dirty / "src/app.pyc")
    write(dirty / "plans.txt/first", "a folder with a file's name")
    (dirty / "hollow/inner").mkdir(parents=True)
    expected = {
        "rm -rf build node_modules": Risk.LOW,
        "rm -rf docs": Risk.LOW,
        "rm -rf docs/*": Risk.LOW,
        "rm -rf hollow": Risk.LOW,
        "rm -rf Notes": Risk.LOW,
        "rm src/util.py": Risk.LOW,
        "echo > src/util.py": Risk.LOW,
        "rm src/*.pyc": Risk.LOW,
        "cd docs && rm *.md": Risk.LOW,
        "find docs -name '*.md' -exec sed -i s/a/b/ {} +": Risk.LOW,
        "chmod -R g+w build": Risk.LOW,
        "cp .gitignore .env.local": Risk.LOW,
        "cp src/util.py docs/guide.md": Risk.LOW,
        "sort src/util.py > sorted && mv sorted src/util.py": Risk.LOW,
        "rm -rf build && rm -rf docs": Risk.LOW,
        "rm *.nothing": Risk.LOW,
        "rm .env.local": Risk.LOW,
        "make && rm -rf build": Risk.LOW,
        "rm -rf dist": Risk.LOW,
        "rm -rf missing": Risk.LOW,
        "chmod -R g+w docs": Risk.MEDIUM,
        "rm notes/*.txt": Risk.MEDIUM,
        "mv docs/guide.md notes/idea.txt": Risk.MEDIUM,
        "rm -rf plans.txt": Risk.HIGH,
        "rm -rf data": Risk.HIGH,
        "rm data/*": Risk.HIGH,
        "rm src/*.py": Risk.HIGH,
        "echo > .env": Risk.HIGH,
        "mv .env .env.local; echo > .env.local": Risk.HIGH,
        "cp docs/guide.md src/util.py": Risk.HIGH,
        "mv docs/guide.md src/util.py": Risk.HIGH,
        "mv notes build/ && rm -rf build": Risk.HIGH,
        "mv notes node_modules; rm -rf node_modules": Risk.HIGH,
        "mkdir /tmp/gone && mv notes /tmp/gone && rm -rf /tmp/gone": Risk.HIGH,
        "echo new > docs/new.md; rm -rf docs": Risk.HIGH,
        "./generate && rm -rf docs": Risk.HIGH,
        "shopt -s dotglob; rm -rf docs/*": Risk.HIGH,
    }
    assert {command: check(command, dirty).risk for command in expected} == expected


def test_static_and_typing_never_look(dirty):
    for options in ({"static": True}, {"partial": True}):
        verdict = check("rm -rf docs", dirty, **options)
        assert (verdict.risk, verdict.impact) == (Risk.HIGH, None)


def test_a_link_is_not_its_target(dirty, home):
    (dirty / "link").symlink_to("notes")
    (dirty / "away").symlink_to(home)
    (dirty / "users").symlink_to("/etc/passwd")
    (dirty / "settings").symlink_to(".env")
    (dirty / "dist").symlink_to("notes")
    assert list(states(check("rm -rf link", dirty), dirty)) == ["link"]
    assert list(states(check("rm -rf link/", dirty), dirty)) == ["notes/idea.txt"]
    expected = {
        "rm -rf link": Risk.LOW,
        "rm -rf away": Risk.LOW,
        "rm users": Risk.LOW,
        "rm -rf link/": Risk.HIGH,
        "rm -rf dist/": Risk.HIGH,
        "echo > settings": Risk.HIGH,
        "rm -rf away/": Risk.CRITICAL,
        "echo > users": Risk.CRITICAL,
    }
    assert {command: check(command, dirty, source="shell").risk for command in expected} == expected


def test_globs_and_variables_resolve_as_in_the_shell(home):
    for name in ("a1", "b2", "cc", ".hidden", "x[1]", "deep/er/a3"):
        write(home / "logs" / name)
    env = {**os.environ, "WHERE": "logs"}
    for word, names in {
        "$WHERE/?[[:digit:]]": ["a1", "b2"],
        "logs/[^ad]*": ["b2", "cc", "x[1]"],
        "logs/.h*": [".hidden"],
        "'logs/x[1]'": ["x[1]"],
        "logs/{a1,cc}": ["a1", "cc"],
        "~/logs/*/*/a?": ["deep/er/a3"],
    }.items():
        assert list(states(check(f"rm {word}", env=env), home / "logs")) == names, word


def test_being_ignored_does_not_make_a_file_disposable(dirty):
    write(dirty / "build/signing.key", "secret")
    verdict = check("rm -rf build", dirty)
    assert (verdict.risk, rules(verdict)) == (Risk.HIGH, ["fs.credential"])


def test_a_build_folder_needs_proof(clean, home):
    write(clean / "dist/index.js")
    write(home / "tool/target/app")
    assert check("rm -rf dist", clean).risk == check("rm -rf tool/target").risk == Risk.MEDIUM
    write(home / "tool/target/CACHEDIR.TAG")
    assert check("rm -rf tool/target").risk == Risk.LOW


def test_a_build_must_be_ignored_for_its_own_sake(dirty):
    write(dirty / "dist/.gitignore", "*\n")
    write(dirty / "data/out/results.csv", "a month of work")
    assert (check("rm -rf dist", dirty).risk, check("rm -rf data/out", dirty).risk) == (Risk.LOW, Risk.HIGH)


def test_an_edit_to_a_committed_dependency_counts(clean):
    patched = write(clean / "node_modules/left/index.js", "as published")
    git(clean, "add", "-f", ".")
    git(clean, "commit", "-qm", "Vendor")
    assert check("rm -rf node_modules", clean, source="shell").risk == Risk.LOW
    patched.write_text("patched")
    assert rules(check("rm -rf node_modules", clean, source="shell")) == ["evidence.unsaved-work"]


def test_the_settings_name_more_rebuildable_folders(home):
    write(home / "site/generated/page.html")
    assert check("rm -rf site/generated").risk == Risk.HIGH
    write_settings('[evidence]\nrebuildable = ["generated"]')
    assert check("rm -rf site/generated").risk == Risk.LOW


def test_the_names_above_a_project_say_nothing(home):
    project = make_repository(home / ".cache/build/app", dirty=True)
    assert check("rm -rf notes", project).impact.unrecoverable == 1


def test_scratch_is_neither_a_home_nor_a_work_tree(home, tmp_path):
    write(tmp_path / "unpacked/a.txt")
    write(home / "notes/a.txt")
    project = make_repository(tmp_path / "app", dirty=True)
    assert set(states(check(f"rm -rf {tmp_path}/unpacked"), tmp_path).values()) == {"scratch"}
    assert check(f"rm -rf {home}/notes").risk == check(f"rm -rf {project}/notes").risk == Risk.HIGH


def test_a_repository_that_goes_too_keeps_nothing(clean, home):
    inner = make_repository(clean / "build/vendored")
    git(inner, "stash", "store", "-m", "idea", git(inner, "rev-parse", "HEAD").strip())
    verdict = check("rm -rf build", clean)
    assert (verdict.risk, rules(verdict)) == (Risk.HIGH, ["evidence.repository"])
    assert verdict.findings[0].message.endswith("build/vendored and its history, with 1 unpushed commit, 1 stash")
    assert states(check("rm -rf docs .git", clean), clean)["docs/guide.md"] == "unrecoverable"


def test_a_throwaway_clone_is_quiet_until_it_holds_work(clean, tmp_path):
    git(tmp_path, "clone", "-q", str(clean), "clone")
    assert check(f"rm -rf {tmp_path}/clone").risk == Risk.LOW
    write(tmp_path / "clone/idea.txt", "new")
    assert check(f"rm -rf {tmp_path}/clone").risk == Risk.HIGH


def test_a_mount_point_is_named(home):
    if not os.path.ismount("/dev/shm"):
        pytest.skip("no mount point to look at")
    (home / "build").symlink_to("/dev/shm")
    assert "evidence.mount-point" in rules(check("rm -rf build/"))


def test_a_bind_mount_of_the_same_file_system_is_one_too(home, tmp_path):
    write(home / "work/thesis.txt", "draft")
    (inside := tmp_path / "chroot/my work").mkdir(parents=True)
    sandbox = [require("bwrap"), "--dev-bind", "/", "/"]
    if subprocess.run([*sandbox, "true"]).returncode:
        pytest.skip("mounts may not be made here")
    judging = [sys.executable, "-m", "shellhook", "check", "--json", "--", f"rm -rf {inside.parent}"]
    done = subprocess.run([*sandbox, "--bind", home / "work", inside, *judging], capture_output=True, text=True)
    assert "evidence.mount-point" in done.stdout


def test_a_database_is_low_only_when_git_has_it(clean):
    fixture = write(clean / "sample.db", "rows")
    git(clean, "add", ".")
    git(clean, "commit", "-qm", "Add")
    assert check("rm sample.db", clean).risk == Risk.LOW
    fixture.write_text("more")
    assert check("rm sample.db", clean).risk == Risk.HIGH


def test_a_merge_of_folders_overwrites_only_what_both_have(dirty):
    for name in ("util.py", "fresh.py"):
        write(dirty / "incoming" / name, "new")
    for command in ("cp -r incoming/. src", "cp incoming/* src", "rsync -a incoming/ src"):
        assert list(states(check(command, dirty), dirty)) == ["src/util.py"], command


def test_deleting_many_committed_files_still_warns(clean):
    for number in range(120):
        write(clean / f"docs/{number}.md", str(number))
    git(clean, "add", ".")
    git(clean, "commit", "-qm", "Add")
    verdict = check("rm -rf docs", clean)
    assert (verdict.risk, verdict.impact.unrecoverable) == (Risk.MEDIUM, 0)


def test_an_exhausted_budget_proves_nothing(dirty, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "0")
    assert [check(command, dirty).risk for command in ("rm -rf docs", "rm -rf build")] == [Risk.HIGH, Risk.MEDIUM]
    assert check("git restore docs", dirty).risk == Risk.HIGH
    assert promise(check(f"rm -rf {dirty}/notes", dirty.parent)) != "can be undone"


def test_a_count_that_was_cut_short_says_at_least(home, monkeypatch):
    monkeypatch.setattr("shellhook.reach.contents.MOST_FILES", 5)
    for number in range(9):
        write(home / f"notes/{number}", "x")
    impact = check("rm -rf notes").impact
    assert not impact.complete
    assert impact.summary.startswith("deletes at least 4 files (4 B) in notes/")


def test_without_git_nothing_is_in_git(clean):
    write(clean / ".git/config", "[broken")
    verdict = check("rm -rf docs", clean)
    assert (verdict.risk, verdict.impact.unrecoverable) == (Risk.HIGH, 1)


def test_git_is_not_started_when_no_verdict_depends_on_it(dirty, home, monkeypatch):
    spy = write(home / "bin/git", f'#!/bin/sh\n: > "{home}/started"\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    for command in ("rm src/app.py", "date > src/app.py", "mv src lib"):
        assert check(command, dirty, source="shell").risk == Risk.LOW
    effects = [Effect.on_file("overwrite", "src/util.py", str(dirty))]
    assert gate.check(Request(cwd=str(dirty), actor="agent", effects=effects, source="codex")).action == "allow"
    assert not (home / "started").exists()
    check("rm -rf docs", dirty, source="shell")
    assert (home / "started").exists()


def test_a_server_sees_count_prefix_and_size_for_whatever_is_forced(dirty):
    write_settings('profile = "server"')
    for command, estimate in {
        "rm -rf node_modules": f"1 file, 38 B, {dirty}/node_modules/left/",
        "cp -f .gitignore docs/guide.md": f"1 file, 16 B, {dirty}/docs/",
    }.items():
        verdict = check(command, dirty, source="shell")
        assert verdict.action != "allow"
        assert f"is forced, and reaches {estimate}" in [finding.message for finding in verdict.findings]


def test_stashing_is_offered_only_where_it_would_save_the_files(dirty):
    expected = {
        "rm -rf notes": "git stash push -u -- notes",
        "rm -rf src": "git stash push -u -- src/util.py && rm -rf src",
        "cp docs/guide.md src/util.py": "git stash push -u -- src/util.py && cp docs/guide.md src/util.py",
        "rm -rf data": "",
        "rm -rf notes data": "",
    }
    assert {line: check(line, dirty).findings[0].safer for line in expected} == expected


@pytest.mark.parametrize("mode", ["normal", "safe"])
def test_a_programs_other_names_get_the_same_verdict(dirty, mode):
    write_settings(f'mode = "{mode}"')
    for command in (
        *("find src -name '*.py' -delete", "find src -type f | xargs rm", "rm docs/guide.md", "sed -i s/a/b/ src/*"),
        *("cp docs/guide.md src/util.py", "mv docs/guide.md src/util.py", "mv notes build/ && rm -rf build"),
    ):
        usual, other = check(command, dirty), check("g" + command, dirty)
        assert (other.action, rules(other), other.impact.summary) == (usual.action, rules(usual), usual.impact.summary)


def test_one_file_is_one_file_after_another_command_too(clean):
    write(clean / "app", "built")
    write(clean / "Makefile", "clean:\n\trm -rf app\n")
    assert [check(command, clean).risk for command in ("make clean", "./build; rm -rf app")] == [Risk.LOW, Risk.LOW]


def test_a_new_file_is_not_said_to_be_overwritten(clean):
    assert check("cp src/app.py app.bak", clean, source="cli").findings[0].message.startswith("makes app.bak")
