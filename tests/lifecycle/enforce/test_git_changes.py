"""Git under the scoped shell. The commands are only checked."""

from tests.lifecycle.enforce.test_shell import agent, rules
from tests.lifecycle.projects import CHANGE
from tests.support import git, write

SPEC = "logos/resources/prd/app.md"


def judged(*commands):
    return {command: ",".join(sorted(rules(agent(command)))).replace("lifecycle.", "") for command in commands}


def expect(rule, *commands):
    assert judged(*commands) == dict.fromkeys(commands, rule)


def test_local_work_passes_after_the_merge_and_no_other(repository):
    write(repository("coding") / "src/app.py", "edited")
    expect(
        "", "git add -A && git commit -m x", "git switch -c side", "git stash -u && make; git stash pop", "git tag v1"
    )
    expect("", "git reset --hard", "git restore .", "git fetch", "git config user.name Me", "git apply my.patch")
    expect("unproven", "git push", "git pull", "git config core.hooksPath x", "git remote add a b", "git -C .. add .")
    assert "git fetch" in agent("git pull").guidance


def test_before_the_merge_only_git_work_that_changes_no_file_passes(repository):
    root = repository("writing")
    git(root, "switch", "-qc", "other")
    write(root / "src/app.py", "other")
    git(root, "commit", "-qam", "More")
    git(root, "switch", "-q", "main")
    expect("", "git commit -am x", "git switch -c side", "git checkout -b fix main", "git branch side", "git stash")
    write(root / "src/util.py", "the person's own edit")
    expect("unmerged", "git switch other", "git merge other", "git stash", "git restore src", "git apply my.patch")
    expect("", "git worktree add ../side", "git worktree add -b x .worktrees/x", "git worktree prune")
    expect("scope", "git worktree add src/side")
    expect("control", f"git worktree add {CHANGE}/deltas")


def test_uncommitted_specs_and_markers_are_left_alone(repository):
    root = repository("coding")
    write(root / CHANGE / "SLICES_APPROVED")
    expect("git", "git stash -u", "git stash --all", "git clean -fd", "git stash push --include-untracked -- logos")
    expect("", "git stash", "git clean -fd src", "cd src && git clean -fd", "git stash -u -- src")
    write(root / SPEC, "merged")
    expect("git", "git stash", "git reset --hard", "git restore .", "git checkout -- logos", "git checkout .")
    expect(
        "git",
        "git restore '*.md'",
        "git -C src restore ../logos",
        "git switch --discard-changes main",
        "git restore --source=HEAD .",
        "git restore -SW .",
    )
    expect(
        "", "git restore src", "git checkout src/app.py", "git restore --staged .", "git reset", "git stash push src"
    )
    assert SPEC in agent("git stash").findings[0].message
    assert "git stash push -- src" in agent("git stash").guidance
    git(root, "stash")
    expect("git", "git stash pop", "git stash apply 0")


def test_commits_that_differ_in_the_lifecycle_stay_out_of_the_work_tree(repository):
    root = repository("coding")
    for branch, name in (("code", "src/app.py"), ("specs", SPEC)):
        git(root, "switch", "-qc", branch, "main")
        write(root / name, "other")
        git(root, "commit", "-qam", "More")
    git(root, "switch", "-q", "main")
    forms = ("git checkout {}", "git switch -c new {}", "git merge {}", "git rebase {}", "git cherry-pick {}")
    forms += ("git reset --hard {}", "git checkout {} -- .", "git restore -s {} .", "git revert main..{}")
    expect("git", "git switch -", "git rebase main specs", *(form.format("specs") for form in forms))
    expect("", "git checkout specs -- src", "git reset --soft specs", *(form.format("code") for form in forms))
    git(root, "switch", "-q", "specs")
    expect("", "git merge code", "git rebase code")
