"""Finds a project and reads its state from disk. An edit of its files counts on the next read."""

import os

from shellhook.core import cache, files
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import deployment, layout, manifest, plan
from shellhook.lifecycle.project.layout import CONFIG, GUARD, MANIFEST, BrokenStateError, Project, Step
from shellhook.system import spellings


def find(folder: str) -> str | None:
    """Return the root of the project that holds an absolute folder, by its real path or else as it is spelled."""
    real = spellings.real_path(folder)
    root = files.find_upwards(real, CONFIG)
    if root or real == folder:
        return root
    root = files.find_upwards(os.path.normpath(folder), CONFIG)
    return spellings.real_path(root) if root else None


def read(root: str) -> Project:
    project = read_without_change(root)
    slug, module = read_guard(root)
    if slug and project.launched:
        project.change = slug
        project.module = module
        if not project.has_change_folder():
            raise BrokenStateError(
                tr(
                    "{file} names a change that has no folder, {folder}; `shellhook archive --abandon` drops it",
                    file=GUARD,
                    folder=project.folder,
                )
            )
    return project


def read_without_change(root: str) -> Project:
    """Read only the config and the modules. This works even if the active change is broken."""
    if os.access(f"{root}/{layout.JOURNAL}", os.F_OK):
        raise BrokenStateError(
            tr("a shellhook command is under way or was cut short; `shellhook status` recovers from it")
        )
    sources = [f"{root}/{CONFIG}", f"{root}/{MANIFEST}"]
    config, modules = cache.cached(f"project-2:{root}", sources, lambda: manifest.read(root))
    return Project(root, config, modules, _find_step)


def read_guard(root: str) -> tuple[str, str]:
    """Return the active change's slug and module. Both are empty if no change is active."""
    content = layout.read_file(root, GUARD)
    if content is None:
        return "", ""
    try:
        guard = layout.parse_object(content, GUARD)
        slug = guard.get("activeChange")
        if not isinstance(slug, str) or not _is_change_name(slug):
            raise BrokenStateError(tr("{file}: `activeChange` must be a slug, such as add-login", file=GUARD))
    except BrokenStateError as error:
        message = tr("{reason}; correct that file, or drop it with `shellhook archive --abandon`", reason=error)
        raise BrokenStateError(message) from None
    return slug, str(guard.get("module") or "")


def _is_change_name(word: str) -> bool:
    """Return whether the word can name a change's folder. OpenLogos takes any name, such as `Fix_Login`."""
    is_one_name = word.strip(". ") != "" and "/" not in word
    return is_one_name and all(char >= " " for char in word) and word.lower() != "archive"


def _find_step(project: Project) -> Step:
    """Work out the active change's step from its markers and its plan. The latest step that fits wins."""
    folder = project.path(project.folder)
    markers = {name for name in layout.MARKERS if os.access(f"{folder}/{name}", os.F_OK)}
    if "VERIFY_FAIL" in markers:
        return Step.VERIFY_FAILED
    if "VERIFY_PASS" in markers:
        return _step_after_verify(project, markers)
    if "SPEC_MERGED" in markers or "MERGED" in markers:
        return Step.CODING if plan.work_left(project, "code") else Step.READY_TO_VERIFY
    if layout.PROMPT in markers or "MERGE_PROMPT_GENERATED" in markers:
        return Step.MERGE_GENERATED
    if "PLAN_APPROVED" in markers or plan.has_begun_deltas(project):
        return Step.DELTA_WRITING if plan.work_left(project, "delta") else Step.READY_TO_MERGE
    return Step.WRITING if plan.unfilled_parts(project) else Step.READY_TO_DELTA


def _step_after_verify(project: Project, markers: set[str]) -> Step:
    if not deployment.is_due(project) or deployment.conflicts(project):
        return Step.VERIFY_PASSED
    if "DEPLOY_DONE" not in markers or not all(task.done for task in plan.tagged_tasks(project, "deploy")):
        return Step.READY_TO_DEPLOY
    if "SMOKE_FAIL" in markers:
        return Step.SMOKE_FAILED
    if "SMOKE_PASS" in markers:
        return Step.SMOKE_PASSED
    return Step.READY_TO_SMOKE if deployment.is_smoke_due(project) else Step.DEPLOY_DONE
