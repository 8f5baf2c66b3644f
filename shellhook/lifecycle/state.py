"""Finds a project and reads its state from disk. Nothing is remembered past an edit of the files."""

from __future__ import annotations

import os

from shellhook.core import cache, files, jsonlite
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Module = dict[str, Any]  # id, name, lifecycle, paths

CONFIG = "logos/logos.config.json"
MANIFEST = "logos/logos-project.yaml"
GUARD = "logos/.openlogos-guard"
RESOURCES = "logos/resources"
CHANGES = "logos/changes"
WORK_FOLDER = ".shellhook-transaction"
JOURNAL = WORK_FOLDER + "/journal.json"

# Markers that settle the step by themselves. The first that is present wins.
_VERDICT_MARKERS = {
    "VERIFY_FAIL": "verify-failed",
    "SMOKE_PASS": "smoke-passed",
    "DEPLOY_DONE": "ready-to-smoke",
    "VERIFY_PASS": "verify-passed",
}
MARKERS = (*_VERDICT_MARKERS, "SMOKE_FAIL", "SPEC_MERGED", "MERGED", "MERGE_PROMPT.md", "PLAN_APPROVED", "ABANDONED")
VERIFIED_STEPS = ("verify-passed", "ready-to-smoke", "smoke-passed")
MERGED_STEPS = ("coding", "ready-to-verify", "verify-failed", *VERIFIED_STEPS)
LONGEST_SLUG = 100


class BrokenStateError(UserError):
    """The project's files cannot be read, or contradict one another."""


class Project:
    change = ""  # the active change's slug
    module = ""  # the active change's module
    _step = ""

    def __init__(self, root: str, config: dict[str, Any], modules: list[Module]) -> None:
        self.root = root  # with links resolved
        self.config = config
        self.modules = modules
        self.name = str(config.get("name") or os.path.basename(root))
        self.locale = locale_of(config)
        self.launched = is_launched(config, modules)
        self.lifecycle = "launched" if self.launched else "initial"

    @property
    def step(self) -> str:
        """Empty with no active change. Worked out on first use, since a read-only command never needs it."""
        if self.change and not self._step:
            self._step = _step_on_disk(self)
        return self._step

    @property
    def folder(self) -> str:
        """The active change's folder, from the root."""
        return f"{CHANGES}/{self.change}"

    @property
    def position(self) -> str:
        """Differs for each project, change and step."""
        return f"{self.root}:{self.change}:{self.step or self.lifecycle}"

    def has_folder(self) -> bool:
        return os.path.isdir(self.path(self.folder)) and not os.path.islink(self.path(self.folder))

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)


def find(folder: str) -> str | None:
    """The root of the project that holds the absolute `folder`, where it really is or else as it is spelled."""
    real = os.path.realpath(folder)
    root = files.find_upwards(real, CONFIG)
    if root or real == folder:
        return root
    root = files.find_upwards(os.path.normpath(folder), CONFIG)
    return root and os.path.realpath(root)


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
        from shellhook.lifecycle import manifest

        return manifest.read(root)

    return Project(root, *cache.cached(f"project:{root}", [f"{root}/{CONFIG}", f"{root}/{MANIFEST}"], parse))


def read_guard(root: str) -> tuple[str, str]:
    """The active change's slug and module; empty if there is none."""
    content = read_file(root, GUARD)
    if content is None:
        return "", ""
    try:
        guard = parse_object(content, GUARD)
        slug = guard.get("activeChange")
        if not isinstance(slug, str) or not is_slug(slug):
            raise BrokenStateError(tr("{file}: `activeChange` must be a slug, such as add-login", file=GUARD))
    except BrokenStateError as error:
        told = tr("{reason}; correct that file, or delete it to leave no change active", reason=error)
        raise BrokenStateError(told) from None
    return slug, str(guard.get("module") or "")


def read_file(root: str, name: str) -> str | None:
    """The text of one of the project's files; None if there is no such name."""
    path = f"{root}/{name}"
    if not os.path.isfile(path):
        if os.path.lexists(path):
            raise BrokenStateError(tr("{file} is not a regular file", file=name))
        return None
    try:
        return files.read_text(path).replace("\r", "\n")
    except UserError as error:
        raise BrokenStateError(str(error)) from None
    except OSError as error:
        raise BrokenStateError(f"{name}: {error.strerror}") from None


def parse_object(content: str, name: str) -> dict[str, Any]:
    try:
        value = jsonlite.loads(content)
    except ValueError as error:
        raise BrokenStateError(tr("{file} is not valid JSON: {reason}", file=name, reason=error)) from None
    if not isinstance(value, dict):
        raise BrokenStateError(tr("{file} must hold a JSON object", file=name))
    return value


def is_slug(word: str) -> bool:
    is_plain = word.isascii() and word == word.lower() and all(part.isalnum() for part in word.split("-"))
    return is_plain and len(word) <= LONGEST_SLUG and word != "archive"


def locale_of(config: dict[str, Any]) -> str:
    return "zh" if str(config.get("locale")).strip().lower().startswith("zh") else "en"


def is_launched(config: dict[str, Any], modules: list[Module]) -> bool:
    if modules:
        return any(module["lifecycle"] == "launched" for module in modules)
    return str(config.get("lifecycle")).strip().lower() in ("active", "launched")


def delta_files(project: Project) -> list[str]:
    """The active change's deltas, from its `deltas/` folder. Hidden files and folders do not count."""
    top = project.path(project.folder + "/deltas")
    found = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "."]
        links = [name for name in folders if os.path.islink(f"{folder}/{name}")]
        found += [f"{folder}/{name}"[len(top) + 1 :] for name in names + links if name[0] != "."]
    return sorted(found)


def _step_on_disk(project: Project) -> str:
    folder = project.path(project.folder)
    present = {name for name in MARKERS if os.access(f"{folder}/{name}", os.F_OK)}
    for marker, step in _VERDICT_MARKERS.items():
        if marker in present:
            return step
    from shellhook.lifecycle import plan

    if "SPEC_MERGED" in present or "MERGED" in present:
        return "coding" if plan.open_items(project, "code") else "ready-to-verify"
    if "MERGE_PROMPT.md" in present:
        return "merge-generated"
    if "PLAN_APPROVED" in present or delta_files(project):
        return "delta-writing" if plan.open_items(project, "delta") else "ready-to-merge"
    return "writing" if plan.gaps(project) else "ready-to-delta"
