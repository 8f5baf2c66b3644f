"""Which code a change or a branch has touched, and whether a verified change and its Scope answer for it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from shellhook.agents import hosts
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.project import controls, fingerprint, globs, layout, manifest, markdown, steps, suites
from shellhook.places import disposable

_GIT_SECONDS = 120
_VERIFIED = re.compile(rf"({layout.CHANGES}/(?:archive/(?:\d{{8}}-\d{{4}}-)?)?([^/]+))/VERIFY_PASS")
_SCOPE_TITLES = ("scope", "变更范围")
_SENTENCE_END = re.compile(r"[.;](?:\s|$)|[。；]")
_EXCLUSION = re.compile(r"\W*(?:(?:not|no|except|excluded|out of scope|left out)\b|不)", re.IGNORECASE)
_WORD = re.compile(r"`([^`]+)`|((?:[\w.*?/@+-]|\{[^{}\s]*\})+)", re.ASCII)
_LOOKS_LIKE_A_PATH = re.compile(r"/|\*\.|\w\w\.[A-Za-z]\w*$")


@dataclass(frozen=True)
class Branch:
    """How the work tree differs from a base."""

    code: list[str]  # the launched code that differs
    verified: list[str]  # the folders of the verified changes among the differences
    outside_scope: list[str]


def of_branch(project: layout.Project, ref: str) -> Branch:
    try:
        base = _base(project, ref)
        names = _differing(project, base)
    except (git.GitError, OverBudget):
        raise UserError(tr("git cannot compare this project with {ref}", ref=ref)) from None
    # By the base's modules, so that a branch cannot free its own code by editing them.
    earlier = _committed_text(project, base, layout.MANIFEST)
    modules = (manifest.modules(earlier) if earlier else []) or project.modules
    is_launched = layout.is_launched(project.root, modules)
    free = steps.WriteScope.of_modules(modules)
    code = [name for name in _code(project, names) if is_launched and not free.allows(name)]
    matches = filter(None, map(_VERIFIED.fullmatch, names))
    verified = [match[1] for match in matches if _is_newly_verified(project, base, match[1], match[2])]
    return Branch(code, verified, _outside_scope(project, verified, code))


def outside_active_scope(project: layout.Project) -> list[str]:
    """Return the code that has changed since the active change was opened, and that its Scope does not name."""
    opened = _opening_time(project)

    def is_touched(name: str) -> bool:
        return not os.path.lexists(path := project.path(name)) or os.lstat(path).st_mtime > opened

    try:
        base = _ask(project, "rev-list", "-1", "--first-parent", f"--min-age={int(opened)}", "HEAD").strip()
        names = _differing(project, base) if base else fingerprint.project_files(project)
    except (git.GitError, OverBudget):
        names = fingerprint.project_files(project)
    free = steps.WriteScope.of_modules(project.modules)
    code = [name for name in _code(project, names) if is_touched(name) and not free.allows(name)]
    return _outside_scope(project, [project.folder], code)


def _ask(project: layout.Project, *arguments: str) -> str:
    return git.ask(project.root, arguments, Deadline(_GIT_SECONDS))


def _base(project: layout.Project, ref: str) -> str:
    """Return the commit at which the branch left `ref`, or `ref` itself in a clone too shallow to tell."""
    _ask(project, "rev-parse", "--git-dir")
    try:
        commit = _ask(project, "rev-parse", "--verify", "--end-of-options", ref + "^{commit}").strip()
    except git.GitError:
        raise UsageError(tr("git has no commit {ref} here; a shallow clone must fetch it first", ref=ref)) from None
    with suppress(git.GitError):
        return _ask(project, "merge-base", commit, "HEAD").strip()
    return commit


def _differing(project: layout.Project, base: str) -> list[str]:
    """From the root. Uncommitted and new files count."""
    changed = _ask(project, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", base, "--")
    untracked = _ask(project, "ls-files", "-z", "--others", "--exclude-standard")
    return sorted({*git.names(changed), *(name for name in git.names(untracked) if not disposable.is_cache(name))})


def _committed_text(project: layout.Project, commit: str, name: str) -> str | None:
    with suppress(git.GitError, OverBudget):
        return _ask(project, "cat-file", "blob", f"{commit}:./{name}").removeprefix("\ufeff")
    return None


def _is_newly_verified(project: layout.Project, base: str, folder: str, slug: str) -> bool:
    """A pass that the base already had, and that was only archived since, answers for no new code."""
    passed = layout.read_file(project.root, f"{folder}/VERIFY_PASS")
    if passed is None or any(
        os.path.lexists(project.path(f"{folder}/{name}")) for name in ("ABANDONED", "VERIFY_FAIL")
    ):
        return False
    earlier = _committed_text(project, base, f"{layout.CHANGES}/{slug}/VERIFY_PASS")
    return earlier is None or earlier.split() != passed.split()


def _code(project: layout.Project, names: Iterable[str]) -> list[str]:
    """Leave out what the lifecycle and `shellhook sync` write."""
    own = ["logos", "AGENTS.md", ".coverage", *suites.outputs(project)]
    for host in hosts.every():
        own += [f"{host.folder}/{name}" for name in (host.settings_file, host.script, hosts.LAUNCHER) if name]
    return [name for name in names if not (controls.is_control(name) or any(is_within(name, each) for each in own))]


def _opening_time(project: layout.Project) -> float:
    written = os.stat(project.path(layout.GUARD)).st_mtime  # a checkout renews this one
    guard = layout.parse_object(layout.read_file(project.root, layout.GUARD) or "{}", layout.GUARD)
    with suppress(ValueError):
        return min(written, datetime.fromisoformat(str(guard.get("createdAt"))).timestamp())
    return written


def _outside_scope(project: layout.Project, folders: list[str], code: list[str]) -> list[str]:
    """A Scope that names no path sets no bounds."""
    scopes = [_scope(project, folder) for folder in folders]
    if not scopes or not all(scopes):
        return []
    patterns = [f"**/{pattern}" for scope in scopes for pattern in scope]
    return [name for name in code if not any(globs.covers(pattern, name) for pattern in patterns)]


def _scope(project: layout.Project, folder: str) -> list[str]:
    """Return the files, folders and globs under a proposal's Scope, less those in a sentence such as "Not `a.py`"."""
    lines = (layout.read_file(project.root, f"{folder}/proposal.md") or "").split("\n")
    outline = markdown.Outline(lines)
    start = next(
        (each for each in outline.headings if each.title.lower().strip("0123456789.、:： ") in _SCOPE_TITLES), None
    )
    section = lines[start.body : outline.section_end(start)] if start else []
    sentences = (each for line in section for each in _SENTENCE_END.split(line) if not _EXCLUSION.match(each))
    found = []
    for quoted, bare in (pair for sentence in sentences for pair in _WORD.findall(sentence)):
        word = (quoted.partition(":")[0] or bare.removeprefix("**").removesuffix("**")).strip()
        if not word.strip("./*"):
            continue
        if os.path.isfile(project.path(word)) or (quoted and os.path.isdir(project.path(word))):
            found.append(globs.escape(word))
        elif _LOOKS_LIKE_A_PATH.search(word):
            found.append(word)
    return found
