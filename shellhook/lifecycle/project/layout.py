"""Names a project's files and steps, and reads the files.

In this package, a `name` is a path relative to the project's root, and a `path` is absolute.
"""

import os
import re
from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypedDict, TypeVar

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings

Record = TypeVar("Record")

CONFIG = "logos/logos.config.json"
MANIFEST = "logos/logos-project.yaml"
GUARD = "logos/.openlogos-guard"  # names the active change
CHANGES = "logos/changes"
RESOURCES = "logos/resources"  # the specs
CASES = RESOURCES + "/test"
SMOKE_CASES = CASES + "/smoke"
REPORTS = RESOURCES + "/verify"
ACCEPTANCE_REPORT = REPORTS + "/acceptance-report.md"
DEPLOYMENT_REPORT = REPORTS + "/deployment-report.md"
SMOKE_REPORT = REPORTS + "/smoke-report.md"
TEST_OUTPUT = REPORTS + "/test-output.log"
SMOKE_OUTPUT = REPORTS + "/smoke-output.log"
WORK_FOLDER = ".shellhook-transaction"
JOURNAL = WORK_FOLDER + "/journal.json"

# Markers are files in a change's folder that record how far it has come.
PROMPT = "MERGE_PROMPT.md"
BASELINE = "SPEC_BASELINE"
DEPLOY_PLAN = "DEPLOY_PLAN"
MERGED_DELTAS = "MERGED_DELTAS"
MERGE_MARKERS = (PROMPT, "MERGE_PROMPT_GENERATED", "SPEC_MERGED", "MERGED")
RELEASE_MARKERS = ("VERIFY_PASS", "VERIFY_FAIL", "DEPLOY_DONE", "SMOKE_PASS", "SMOKE_FAIL")
MARKERS = (
    "PLAN_APPROVED", "SLICES_APPROVED", BASELINE, MERGED_DELTAS, DEPLOY_PLAN, "ABANDONED",
    *MERGE_MARKERS, *RELEASE_MARKERS,
)  # fmt: skip

MARKER_VERSION = 1  # of the JSON in the markers that hold only a time, and perhaps a fingerprint

FIRST_MODULE = "core"
_LONGEST_SLUG = 100
_ROOT_CATEGORIES = ("spec", "skills")  # deltas for these land at the root, not under the resources


class Step(StrEnum):
    """How far a change has come. The values are those of OpenLogos's `proposal_step`."""

    WRITING = "writing"
    READY_TO_DELTA = "ready-to-delta"
    DELTA_WRITING = "delta-writing"
    READY_TO_MERGE = "ready-to-merge"
    MERGE_GENERATED = "merge-generated"
    CODING = "coding"
    READY_TO_VERIFY = "ready-to-verify"
    VERIFY_FAILED = "verify-failed"
    VERIFY_PASSED = "verify-passed"
    READY_TO_DEPLOY = "ready-to-deploy"
    DEPLOY_DONE = "deploy-done"
    READY_TO_SMOKE = "ready-to-smoke"
    SMOKE_FAILED = "smoke-failed"
    SMOKE_PASSED = "smoke-passed"


UNVERIFIED_STEPS = (Step.CODING, Step.READY_TO_VERIFY, Step.VERIFY_FAILED)
DEPLOYED_STEPS = (Step.DEPLOY_DONE, Step.READY_TO_SMOKE, Step.SMOKE_FAILED, Step.SMOKE_PASSED)
VERIFIED_STEPS = (Step.VERIFY_PASSED, Step.READY_TO_DEPLOY, *DEPLOYED_STEPS)
MERGED_STEPS = (*UNVERIFIED_STEPS, *VERIFIED_STEPS)
FINISHED_STEPS = (Step.VERIFY_PASSED, Step.DEPLOY_DONE, Step.SMOKE_PASSED)


class BrokenStateError(UserError):
    """The project's files cannot be read, or contradict one another."""


class Module(TypedDict):
    """An entry of `modules` in the manifest. It is a dict because it is cached, and printed as JSON."""

    id: str
    name: str
    lifecycle: str  # initial or launched
    paths: list[str]  # globs
    deployment_required: bool | None  # None if the manifest does not say
    smoke_required: bool | None
    skip_phases: list[str]
    adopted: bool
    scenarios: list[str]


class Project:
    """A project's state, as `state.read` found it."""

    def __init__(
        self, root: str, config: dict[str, Any], modules: list[Module], find_step: Callable[["Project"], Step]
    ) -> None:
        self.root = root  # with links resolved
        self.config = config
        self.modules = modules
        self.name = str(config.get("name") or os.path.basename(root))
        self.locale = "zh" if str(config.get("locale")).strip().lower().startswith("zh") else "en"
        self.launched = is_launched(root, modules)
        self.lifecycle = "launched" if self.launched else "initial"
        self.change = ""  # the active change's slug
        self.module = ""  # the active change's module
        self._find_step = find_step
        self._step: Step | None = None

    @property
    def step(self) -> Step | None:
        """The active change's step. It is worked out on first use, since a read-only command never needs it."""
        if self.change and self._step is None:
            self._step = self._find_step(self)
        return self._step

    @property
    def is_merged(self) -> bool:
        """Whether the active change has been merged, so that code may be written."""
        return self.step in MERGED_STEPS

    @property
    def folder(self) -> str:
        """The active change's folder, relative to the root."""
        return f"{CHANGES}/{self.change}"

    @property
    def position(self) -> str:
        """A key that differs for each project, change and step."""
        return f"{self.root}:{self.change}:{self.step or self.lifecycle}"

    def allows_other_roots(self, settings: Settings) -> bool:
        """Return whether agents may also use temporary folders and git work trees."""
        return not self.launched or settings["agent.shell"] == "scoped"

    def watches_programs(self, settings: Settings) -> bool:
        """Return whether agents may run programs that the gate cannot read, with a checkpoint to watch them."""
        return self.launched and settings["agent.shell"] == "scoped"

    def has_change_folder(self) -> bool:
        return os.path.isdir(self.path(self.folder)) and not os.path.islink(self.path(self.folder))

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def read(self, name: str) -> str:
        """Return the text of one of the project's files, or "" if there is no such file."""
        return read_file(self.root, name) or ""


def default_module(module_id: str) -> Module:
    """Return the module that stands in for one that the manifest does not list."""
    return Module(
        id=module_id,
        name=module_id,
        lifecycle="initial",
        paths=[],
        deployment_required=None,
        smoke_required=None,
        skip_phases=[],
        adopted=False,
        scenarios=[],
    )


def is_launched(root: str, modules: list[Module]) -> bool:
    """Return whether any module is launched.

    As in OpenLogos, an older project that lists no modules is launched while a change is active.
    """
    if modules:
        return any(module["lifecycle"] == "launched" for module in modules)
    return os.path.lexists(f"{root}/{GUARD}")


def has_legacy_launch(config: dict[str, Any]) -> bool:
    """Return whether the config says "launched" in the way of early OpenLogos, which no longer counts."""
    return str(config.get("lifecycle")).strip().lower() in ("active", "launched")


def is_slug(word: str) -> bool:
    """Return whether `shellhook change` takes the word for a new change's name."""
    return bool(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", word)) and len(word) <= _LONGEST_SLUG and word != "archive"


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown"))


def read_file(root: str, name: str) -> str | None:
    """Return a file's text with LF line ends, or None if nothing has that name."""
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
    """Parse the JSON object in the file `name`."""
    try:
        value = files.parse_json(content)
    except ValueError as error:
        raise BrokenStateError(tr("{file} is not valid JSON: {reason}", file=name, reason=error)) from None
    if not isinstance(value, dict):
        raise BrokenStateError(tr("{file} must hold a JSON object", file=name))
    return value


def read_record(project: Project, marker: str, version: int, convert: Callable[[Any], Record]) -> Record | None:
    """Read a marker of the active change that holds versioned JSON. Return None if there is no such marker.

    `convert` is given the JSON. If it trips over a missing or mistyped field, the marker is reported as damaged.
    """
    name = f"{project.folder}/{marker}"
    content = read_file(project.root, name)
    if content is None:
        return None
    try:
        fields = files.parse_json(content)
        if fields["version"] != version:
            raise BrokenStateError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=name))
        return convert(fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BrokenStateError(tr("{path} is damaged; delete it and try again", path=name)) from None


def marker_fields(project: Project, marker: str) -> dict[str, Any]:
    """Return the JSON in a marker of the active change. There may be none: OpenLogos leaves its markers empty."""
    name = f"{project.folder}/{marker}"
    try:
        return parse_object(project.read(name), name)
    except BrokenStateError:
        return {}


def is_quick(project: Project) -> bool:
    """Return whether the active change was opened with --quick, and has not been reopened."""
    return marker_fields(project, "SPEC_MERGED").get("quick") is True


def files_below(project: Project, folder: str) -> list[str]:
    """List the files below a folder, relative to the root. Hidden ones are left out, and links are followed once."""
    found = []
    seen = set()
    for path, folders, names in os.walk(project.path(folder), followlinks=True):
        seen.add(os.path.realpath(path))
        folders[:] = [name for name in _visible(folders) if os.path.realpath(f"{path}/{name}") not in seen]
        found += [os.path.relpath(f"{path}/{name}", project.root) for name in _visible(names)]
    return sorted(found)


def delta_files(project: Project) -> list[str]:
    """List the active change's deltas, relative to its `deltas/`. Hidden ones are left out, and no link is followed."""
    top = project.path(project.folder + "/deltas")
    found = []
    for folder, folders, names in os.walk(top):
        folders[:] = _visible(folders)
        links = [name for name in folders if os.path.islink(f"{folder}/{name}")]
        found += [f"{folder}/{name}".removeprefix(top + "/") for name in _visible(names) + links]
    return sorted(found)


def delta_targets(project: Project) -> dict[str, str]:
    """Map each delta to the spec that it changes. `reference/` holds material that is never merged."""
    targets = {}
    for name in delta_files(project):
        category = name.partition("/")[0]
        if category != "reference":
            targets[name] = name if category in _ROOT_CATEGORIES else f"{RESOURCES}/{name}"
    return targets


def _visible(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith(".")]
