"""Finds the code that a change or a git branch has touched, and whether a proposal's Scope covers it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from shellhook.agents import hosts
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.project import controls, globs, inventory, layout, manifest, markdown, steps, suites
from shellhook.lifecycle.project.layout import Project
from shellhook.places import disposable

_GIT_SECONDS = 120
_PASS_MARKER = re.compile(
    rf"(?P<folder>{layout.CHANGES}/(?:archive/(?:\d{{8}}-\d{{4}}-)?)?(?P<slug>[^/]+))/VERIFY_PASS"
)
_SCOPE_TITLES = ("scope", "变更范围")
_SENTENCE_END = re.compile(r"[.;](?:\s|$)|[。；]")
_EXCLUSION = re.compile(r"\W*(?:(?:not|no|except|excluded|out of scope|left out)\b|不)", re.IGNORECASE)
_QUOTED_OR_BARE_WORD = re.compile(r"`([^`]+)`|((?:[\w.*?/@+-]|\{[^{}\s]*\})+)", re.ASCII)
_LOOKS_LIKE_A_PATH = re.compile(r"/|\*\.|\w\w\.[A-Za-z]\w*$")


class BranchChanges(NamedTuple):
    """How the work tree differs from the commit at which its branch began."""

    code: list[str]  # the launched code that differs
    verified: list[str]  # the folders of the changes that were verified in the branch
    outside_scope: list[str]  # the code that the Scopes of those changes do not name


def compare_branch(project: Project, ref: str) -> BranchChanges:
    try:
        base = _branch_point(project, ref)
        names = _differing_files(project, base)
    except (git.GitError, OverBudget):
        raise UserError(tr("git cannot compare this project with {ref}", ref=ref)) from None
    # The base's modules count, so that a branch cannot free its own code by editing them.
    base_manifest = _committed_text(project, base, layout.MANIFEST)
    modules = manifest.parse_modules(base_manifest or "") or project.modules
    code = _launched_code(project, modules, names) if layout.is_launched(project.root, modules) else []
    passes = filter(None, map(_PASS_MARKER.fullmatch, names))
    verified = [each["folder"] for each in passes if _is_newly_verified(project, base, each["folder"], each["slug"])]
    return BranchChanges(code, verified, _outside_scopes(project, verified, code))


def outside_active_scope(project: Project) -> list[str]:
    """List the code that has changed since the active change was opened, and that its Scope does not name."""
    opened_at = _opening_time(project)

    def is_touched(name: str) -> bool:
        path = project.path(name)
        return not os.path.lexists(path) or os.lstat(path).st_mtime > opened_at

    try:
        base = _ask_git(project, "rev-list", "-1", "--first-parent", f"--min-age={int(opened_at)}", "HEAD").strip()
        names = _differing_files(project, base) if base else inventory.project_files(project)
    except (git.GitError, OverBudget):
        names = inventory.project_files(project)
    return _outside_scopes(
        project, [project.folder], _launched_code(project, project.modules, filter(is_touched, names))
    )


def _ask_git(project: Project, *arguments: str) -> str:
    return git.ask(project.root, arguments, Deadline(_GIT_SECONDS))


def _branch_point(project: Project, ref: str) -> str:
    """Return the commit at which the branch left `ref`, or `ref` itself in a clone too shallow to tell."""
    _ask_git(project, "rev-parse", "--git-dir")  # outside git, the error should not blame the ref
    try:
        commit = _ask_git(project, "rev-parse", "--verify", "--end-of-options", ref + "^{commit}").strip()
    except git.GitError:
        raise UsageError(tr("git has no commit {ref} here; a shallow clone must fetch it first", ref=ref)) from None
    with suppress(git.GitError):
        return _ask_git(project, "merge-base", commit, "HEAD").strip()
    return commit


def _differing_files(project: Project, base: str) -> list[str]:
    """List the files that differ from a commit, relative to the root. Uncommitted and new files count."""
    changed = _ask_git(project, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", base, "--")
    untracked = _ask_git(project, "ls-files", "-z", "--others", "--exclude-standard")
    return sorted(
        {*git.split_names(changed), *(name for name in git.split_names(untracked) if not disposable.is_cache(name))}
    )


def _committed_text(project: Project, commit: str, name: str) -> str | None:
    try:
        return _ask_git(project, "cat-file", "blob", f"{commit}:./{name}").removeprefix("\ufeff")
    except (git.GitError, OverBudget):
        return None


def _is_newly_verified(project: Project, base: str, folder: str, slug: str) -> bool:
    """Return whether a change passed in this branch. A pass that the base had, and that was only archived, is old."""
    marker = layout.read_file(project.root, f"{folder}/VERIFY_PASS")
    is_void = any(os.path.lexists(project.path(f"{folder}/{name}")) for name in ("ABANDONED", "VERIFY_FAIL"))
    if marker is None or is_void:
        return False
    earlier = _committed_text(project, base, f"{layout.CHANGES}/{slug}/VERIFY_PASS")
    return earlier is None or earlier.split() != marker.split()


def _launched_code(project: Project, modules: list[layout.Module], names: Iterable[str]) -> list[str]:
    """Leave out the files of modules that are not launched, and what the lifecycle and `shellhook sync` write."""
    ours = ["logos", "AGENTS.md", ".coverage", *suites.outputs(project)]
    for host in hosts.every():
        ours += [f"{host.folder}/{name}" for name in (host.settings_file, host.script, hosts.LAUNCHER) if name]
    always_open = steps.WriteScope.without_change(modules)
    return [
        name
        for name in names
        if not (controls.is_control(name) or any(is_within(name, each) for each in ours) or always_open.allows(name))
    ]


def _opening_time(project: Project) -> float:
    written = os.stat(project.path(layout.GUARD)).st_mtime  # a checkout renews this time, so `createdAt` counts too
    guard = layout.parse_object(project.read(layout.GUARD) or "{}", layout.GUARD)
    try:
        return min(written, datetime.fromisoformat(str(guard.get("createdAt"))).timestamp())
    except ValueError:
        return written


def _outside_scopes(project: Project, change_folders: list[str], code: list[str]) -> list[str]:
    """List the code that none of these changes has in its Scope. A Scope that names no path sets no bounds."""
    scopes = [_scope_patterns(project, folder) for folder in change_folders]
    if not scopes or not all(scopes):
        return []
    patterns = [f"**/{pattern}" for scope in scopes for pattern in scope]
    return [name for name in code if not any(globs.covers(pattern, name) for pattern in patterns)]


def _scope_patterns(project: Project, folder: str) -> list[str]:
    """Return the files, folders and globs under a proposal's Scope, less those in a sentence such as "Not `a.py`"."""
    lines = project.read(f"{folder}/proposal.md").split("\n")
    outline = markdown.Outline(lines)
    heading = next((each for each in outline.headings if each.bare_title in _SCOPE_TITLES), None)
    if heading is None:
        return []
    section = lines[heading.body : outline.section_end(heading)]
    sentences = [each for line in section for each in _SENTENCE_END.split(line) if not _EXCLUSION.match(each)]
    words = [pair for sentence in sentences for pair in _QUOTED_OR_BARE_WORD.findall(sentence)]
    patterns = []
    for quoted, bare in words:
        word = (quoted.partition(":")[0] or bare.removeprefix("**").removesuffix("**")).strip()
        if not word.strip("./*"):
            continue
        if os.path.isfile(project.path(word)) or (quoted and os.path.isdir(project.path(word))):
            patterns.append(globs.escape(word))
        elif _LOOKS_LIKE_A_PATH.search(word):
            patterns.append(word)
    return patterns
