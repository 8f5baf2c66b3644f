"""A project as it lies on disk: the names of its files, and what is read from them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings

Module = dict[str, Any]  # with the keys of `plain_module`

CONFIG = "logos/logos.config.json"
MANIFEST = "logos/logos-project.yaml"
GUARD = "logos/.openlogos-guard"
RESOURCES = "logos/resources"
CASES = RESOURCES + "/test"
SMOKE_CASES = CASES + "/smoke"
REPORTS = RESOURCES + "/verify"
ACCEPTANCE_REPORT = REPORTS + "/acceptance-report.md"
DEPLOYMENT_REPORT = REPORTS + "/deployment-report.md"
SMOKE_REPORT = REPORTS + "/smoke-report.md"
TEST_OUTPUT = REPORTS + "/test-output.log"
SMOKE_OUTPUT = REPORTS + "/smoke-output.log"
CHANGES = "logos/changes"
WORK_FOLDER = ".shellhook-transaction"
JOURNAL = WORK_FOLDER + "/journal.json"

FIRST_MODULE = "core"

# In a change's folder.
PROMPT = "MERGE_PROMPT.md"
BASELINE = "SPEC_BASELINE"
DEPLOY_PLAN = "DEPLOY_PLAN"
MERGED_DELTAS = "MERGED_DELTAS"
MERGE_MARKERS = (PROMPT, "MERGE_PROMPT_GENERATED", "SPEC_MERGED", "MERGED")
PROOF_MARKERS = ("VERIFY_PASS", "VERIFY_FAIL", "DEPLOY_DONE", "SMOKE_PASS", "SMOKE_FAIL")
MARKERS = (
    *("PLAN_APPROVED", "SLICES_APPROVED", BASELINE, MERGED_DELTAS, DEPLOY_PLAN, "ABANDONED"),
    *MERGE_MARKERS,
    *PROOF_MARKERS,
)
DEPLOYED_STEPS = ("deploy-done", "ready-to-smoke", "smoke-failed", "smoke-passed")
VERIFIED_STEPS = ("verify-passed", "ready-to-deploy", *DEPLOYED_STEPS)
FINISHED_STEPS = ("verify-passed", "deploy-done", "smoke-passed")
MERGED_STEPS = ("coding", "ready-to-verify", "verify-failed", *VERIFIED_STEPS)
_ROOT_CATEGORIES = ("spec", "skills")
LONGEST_SLUG = 100


class BrokenStateError(UserError):
    """The project's files cannot be read, or contradict one another."""


class Project:
    change = ""  # the active change's slug
    module = ""  # the active change's module
    _step = ""

    def __init__(
        self, root: str, config: dict[str, Any], modules: list[Module], find_step: Callable[[Project], str]
    ) -> None:
        self._find_step = find_step
        self.root = root  # with links resolved
        self.config = config
        self.modules = modules
        self.name = str(config.get("name") or os.path.basename(root))
        self.locale = locale_of(config)
        self.launched = is_launched(root, modules)
        self.lifecycle = "launched" if self.launched else "initial"

    @property
    def step(self) -> str:
        """Empty with no active change. Worked out on first use, since a read-only command never needs it."""
        if self.change and not self._step:
            self._step = self._find_step(self)
        return self._step

    @property
    def folder(self) -> str:
        """The active change's folder, from the root."""
        return f"{CHANGES}/{self.change}"

    @property
    def position(self) -> str:
        """Differs for each project, change and step."""
        return f"{self.root}:{self.change}:{self.step or self.lifecycle}"

    def has_grounds(self, settings: Settings) -> bool:
        """Whether agents may also use temporary folders and work trees."""
        return not self.launched or settings["agent.shell"] == "scoped"

    def runs_programs(self, settings: Settings) -> bool:
        """Whether the shell is open to programs that the gate cannot read, under a checkpoint."""
        return settings["agent.shell"] == "scoped" and self.launched

    def has_folder(self) -> bool:
        return os.path.isdir(self.path(self.folder)) and not os.path.islink(self.path(self.folder))

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)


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
        value = files.parse_json(content)
    except ValueError as error:
        raise BrokenStateError(tr("{file} is not valid JSON: {reason}", file=name, reason=error)) from None
    if not isinstance(value, dict):
        raise BrokenStateError(tr("{file} must hold a JSON object", file=name))
    return value


def is_change_name(word: str) -> bool:
    """OpenLogos takes any folder's name for a slug, such as `Fix_Login`."""
    is_one_name = word.strip(". ") != "" and "/" not in word and min(word) >= " "
    return is_one_name and word.lower() != "archive"


def is_slug(word: str) -> bool:
    """The names that we give."""
    is_plain = word.isascii() and word == word.lower() and all(part.isalnum() for part in word.split("-"))
    return is_plain and len(word) <= LONGEST_SLUG and word != "archive"


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def locale_of(config: dict[str, Any]) -> str:
    return "zh" if str(config.get("locale")).strip().lower().startswith("zh") else "en"


def plain_module(module_id: str) -> Module:
    return {
        "id": module_id,
        "name": module_id,
        "lifecycle": "initial",
        "paths": [],
        "adopted": False,
        "skip_phases": [],
        "deployment_required": None,
        "smoke_required": None,
        "scenarios": [],
    }


def is_launched(root: str, modules: list[Module]) -> bool:
    """As OpenLogos reads it: an older project, which lists no modules, is launched while a change is active."""
    if modules:
        return any(module["lifecycle"] == "launched" for module in modules)
    return os.path.lexists(f"{root}/{GUARD}")


def is_quick(project: Project) -> bool:
    """Whether the active change was opened with --quick, and has not been reopened."""
    return merge_record(project).get("quick") is True


def merge_record(project: Project) -> dict[str, Any]:
    """What the active change's SPEC_MERGED says. An agent that merges for OpenLogos leaves it empty."""
    name = f"{project.folder}/SPEC_MERGED"
    try:
        return parse_object(read_file(project.root, name) or "", name)
    except BrokenStateError:
        return {}


def was_active(config: dict[str, Any]) -> bool:
    """Whether an early OpenLogos launched the project. Today's no longer goes by that."""
    return str(config.get("lifecycle")).strip().lower() in ("active", "launched")


def files_below(project: Project, folder: str) -> list[str]:
    """From the root. Hidden files and folders do not count, and a folder that links reach twice is read once."""
    found, seen = [], set()
    for path, folders, names in os.walk(project.path(folder), followlinks=True):
        seen.add(os.path.realpath(path))
        folders[:] = [name for name in folders if name[0] != "." and os.path.realpath(f"{path}/{name}") not in seen]
        found += [os.path.relpath(f"{path}/{name}", project.root) for name in names if name[0] != "."]
    return sorted(found)


def delta_targets(project: Project) -> dict[str, str]:
    """Each delta, and the file that it changes, from the root. `reference/` holds material that is never merged."""
    categories = {name: name.partition("/")[0] for name in delta_files(project)}
    return {
        name: name if category in _ROOT_CATEGORIES else f"{RESOURCES}/{name}"
        for name, category in categories.items()
        if category != "reference"
    }


def delta_files(project: Project) -> list[str]:
    """The active change's deltas, from its `deltas/` folder. Hidden files and folders do not count."""
    top = project.path(project.folder + "/deltas")
    found = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "."]
        links = [name for name in folders if os.path.islink(f"{folder}/{name}")]
        found += [f"{folder}/{name}"[len(top) + 1 :] for name in names + links if name[0] != "."]
    return sorted(found)
