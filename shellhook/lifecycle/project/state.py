"""Finds a project and reads its state from disk. Nothing is remembered past an edit of the files."""

from __future__ import annotations

import os
from typing import Any

from shellhook.core import cache, files
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import delivery, manifest, plan
from shellhook.lifecycle.project.layout import (
    CONFIG,
    GUARD,
    JOURNAL,
    MANIFEST,
    MARKERS,
    PROMPT,
    BrokenStateError,
    Module,
    Project,
    is_change_name,
    parse_object,
    read_file,
)
from shellhook.system import spellings


def find(folder: str) -> str | None:
    """The root of the project that holds the absolute `folder`, where it really is or else as it is spelled."""
    real = spellings.real_path(folder)
    root = files.find_upwards(real, CONFIG)
    if root or real == folder:
        return root
    root = files.find_upwards(os.path.normpath(folder), CONFIG)
    return root and spellings.real_path(root)


def read(root: str) -> Project:
    project = read_without_change(root)
    slug, module = read_guard(root)
    if slug and project.launched:
        project.change, project.module = slug, module
        if not project.has_folder():
            raise BrokenStateError(
                tr(
                    "{file} names a change that has no folder, {folder}; `shellhook archive --abandon` drops it",
                    file=GUARD,
                    folder=project.folder,
                )
            )
    return project


def read_without_change(root: str) -> Project:
    if os.access(f"{root}/{JOURNAL}", os.F_OK):
        raise BrokenStateError(
            tr("a shellhook command is under way or was cut short; `shellhook status` recovers from it")
        )

    def parse() -> tuple[dict[str, Any], list[Module]]:
        return manifest.read(root)

    return Project(
        root, *cache.cached(f"project-2:{root}", [f"{root}/{CONFIG}", f"{root}/{MANIFEST}"], parse), _step_on_disk
    )


def read_guard(root: str) -> tuple[str, str]:
    """The active change's slug and module; empty if there is none."""
    content = read_file(root, GUARD)
    if content is None:
        return "", ""
    try:
        guard = parse_object(content, GUARD)
        slug = guard.get("activeChange")
        if not isinstance(slug, str) or not is_change_name(slug):
            raise BrokenStateError(tr("{file}: `activeChange` must be a slug, such as add-login", file=GUARD))
    except BrokenStateError as error:
        told = tr("{reason}; correct that file, or drop it with `shellhook archive --abandon`", reason=error)
        raise BrokenStateError(told) from None
    return slug, str(guard.get("module") or "")


def _step_on_disk(project: Project) -> str:
    folder = project.path(project.folder)
    present = {name for name in MARKERS if os.access(f"{folder}/{name}", os.F_OK)}
    if "VERIFY_FAIL" in present:
        return "verify-failed"
    if "VERIFY_PASS" in present:
        return delivery.step(project, present)
    if "SPEC_MERGED" in present or "MERGED" in present:
        return "coding" if plan.work_left(project, "code") else "ready-to-verify"
    if PROMPT in present or "MERGE_PROMPT_GENERATED" in present:
        return "merge-generated"
    if "PLAN_APPROVED" in present or plan.has_begun_deltas(project):
        return "delta-writing" if plan.work_left(project, "delta") else "ready-to-merge"
    return "writing" if plan.gaps(project) else "ready-to-delta"
