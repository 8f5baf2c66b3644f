"""The step table: what an agent may write at each step of a change, and what the person does next."""

import os
from dataclasses import dataclass
from typing import NamedTuple, Self

from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import controls, globs, layout, phases, plan
from shellhook.lifecycle.project.layout import Module, Project, Step


class StepRow(NamedTuple):
    writable: tuple[str, ...]  # globs, in which {change} is the active change's folder
    command: str  # the command that the person runs next


EVERYTHING = "**"
_PLAN = ("{change}/proposal.md", "{change}/tasks.md")
_CODE = (EVERYTHING,)
TABLE = {
    Step.WRITING: StepRow(_PLAN, "approve"),
    Step.READY_TO_DELTA: StepRow(_PLAN, "approve"),
    Step.DELTA_WRITING: StepRow(("{change}/deltas/**", "{change}/tasks.md"), "merge"),
    Step.READY_TO_MERGE: StepRow((), "merge"),
    Step.MERGE_GENERATED: StepRow((layout.RESOURCES + "/**", "{change}/SPEC_MERGED"), "merge"),
    Step.CODING: StepRow(_CODE, "verify"),
    Step.READY_TO_VERIFY: StepRow(_CODE, "verify"),
    Step.VERIFY_FAILED: StepRow(_CODE, "verify"),
    Step.VERIFY_PASSED: StepRow(_CODE, "archive"),
    Step.READY_TO_DEPLOY: StepRow(_CODE, "deploy-done"),
    Step.DEPLOY_DONE: StepRow(_CODE, "archive"),
    Step.READY_TO_SMOKE: StepRow(_CODE, "smoke"),
    Step.SMOKE_FAILED: StepRow(_CODE, "smoke"),
    Step.SMOKE_PASSED: StepRow(_CODE, "archive"),
}
_FAILURE_OUTPUTS = {Step.VERIFY_FAILED: layout.TEST_OUTPUT, Step.SMOKE_FAILED: layout.SMOKE_OUTPUT}


@dataclass
class WriteScope:
    """What an agent may write in a launched project. Holds store these fields, so their names must not change."""

    change: str
    opened: list[str]  # what the step itself opens
    free: list[str]  # the paths of the modules that are not launched
    claimed: list[str]  # the paths of the modules that are launched

    @classmethod
    def for_project(cls, project: Project) -> Self:
        return cls(project.change, writable(project), free_paths(project), _module_paths(project.modules, "launched"))

    @classmethod
    def without_change(cls, modules: list[Module]) -> Self:
        return cls("", [], _module_paths(modules, "initial"), _module_paths(modules, "launched"))

    def allows(self, name: str, whole_tree: bool = False) -> bool:
        """Return whether a path may be changed. With `whole_tree`, all that is below it changes too."""
        if controls.is_of_another_change(name, self.change):
            return False
        return self._is_free(name, whole_tree) or any(_step_opens(pattern, name) for pattern in self.opened)

    def _is_free(self, name: str, whole_tree: bool) -> bool:
        """Return whether the path belongs only to modules that are not launched."""
        if is_within(name, layout.CHANGES) or not any(globs.covers(pattern, name) for pattern in self.free):
            return False
        claims = globs.may_reach_below if whole_tree else globs.covers
        return not any(claims(pattern, name) for pattern in self.claimed)


def allows(project: Project, name: str, whole_tree: bool = False) -> bool:
    """Return whether the step, or a module that is not launched, lets an agent change a path."""
    return not project.launched or WriteScope.for_project(project).allows(name, whole_tree)


def writable(project: Project) -> list[str]:
    """Return the globs that the present step opens. The controls stay closed, whatever these say."""
    if not project.launched:
        return [EVERYTHING]
    if project.step is None:
        return []
    patterns = [pattern.format(change=project.folder) for pattern in TABLE[project.step].writable]
    if project.step == Step.MERGE_GENERATED:
        patterns += [name for name in layout.delta_targets(project).values() if not is_within(name, layout.RESOURCES)]
    return patterns


def free_paths(project: Project) -> list[str]:
    """Return the globs that stay open in a launched project, because their modules are not launched yet."""
    return _module_paths(project.modules, "initial") if project.launched else []


def launched_modules(project: Project) -> list[Module]:
    return [module for module in project.modules if module["lifecycle"] == "launched"]


def next_command(project: Project) -> str:
    if project.step in layout.UNVERIFIED_STEPS and layout.is_quick(project):
        return "shellhook verify --archive"
    if project.step:
        return "shellhook " + TABLE[project.step].command
    if not project.launched:
        return phases.next_command(project, phases.unlaunched_modules(project)[0])
    if len(launched_modules(project)) > 1:
        return "shellhook change SLUG --module MODULE"
    return "shellhook change SLUG"


def next_move(project: Project) -> str:
    """Say what the person should do next, in words that can follow "Next:"."""
    if not project.launched:
        return phases.next_move(project, phases.unlaunched_modules(project)[0])
    step = project.step
    command = next_command(project)
    if step is None:
        return tr(
            'run `{command}` to open a change proposal; for a fix that changes no spec, add `--quick "REASON"`',
            command=command,
        )
    if step == Step.DELTA_WRITING and plan.is_untagged(project):
        return tr("run `{command}` once the deltas are written, or now if there are to be none", command=command)
    if step == Step.CODING and layout.is_quick(project):
        return tr("run `{command}` once the code is written", command=command)
    if step == Step.READY_TO_MERGE and not layout.delta_files(project):
        return tr("run `{command}` to let the code be written; this change has no deltas", command=command)
    if step in layout.FINISHED_STEPS:
        return tr("run `{command}` to close the change", command=command)
    return {
        Step.WRITING: tr("run `{command}` once proposal.md and tasks.md are filled in", command=command),
        Step.READY_TO_DELTA: tr("read proposal.md and tasks.md, then run `{command}`", command=command),
        Step.DELTA_WRITING: tr(
            "run `{command}` once the deltas are written and the [delta] items are ticked", command=command
        ),
        Step.READY_TO_MERGE: tr(
            "read the deltas, then run `{command}`, or `shellhook reopen` to have them repaired", command=command
        ),
        Step.MERGE_GENERATED: tr(
            "have the agent follow {file}, then run `{command}`",
            file=f"{project.folder}/{layout.PROMPT}",
            command=command,
        ),
        Step.CODING: tr("run `{command}` once the code is written and the [code] items are ticked", command=command),
        Step.READY_TO_VERIFY: tr("run `{command}` to run the tests", command=command),
        Step.VERIFY_FAILED: tr("run `{command}` again once the failures are fixed", command=command),
        Step.READY_TO_DEPLOY: tr("deploy by the [deploy] items, then run `{command}`", command=command),
        Step.READY_TO_SMOKE: tr("run `{command}` to test what was deployed", command=command),
        Step.SMOKE_FAILED: tr("run `{command}` again once the failures are fixed", command=command),
    }[step]


def failure_output(project: Project) -> str:
    """Return the file with the output of the failed run that keeps the change at its step, or "" if there is none."""
    if project.step in _FAILURE_OUTPUTS and os.path.isfile(project.path(_FAILURE_OUTPUTS[project.step])):
        return _FAILURE_OUTPUTS[project.step]
    return ""


def _step_opens(pattern: str, name: str) -> bool:
    """Match a pattern of the table, but not as a glob: a slug from OpenLogos may hold any character."""
    if pattern in (EVERYTHING, name):
        return True
    return pattern.endswith("/**") and is_within(name, pattern.removesuffix("/**"))


def _module_paths(modules: list[Module], lifecycle: str) -> list[str]:
    return [path for module in modules if module["lifecycle"] == lifecycle for path in module["paths"]]
