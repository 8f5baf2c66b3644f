"""The step table: what an agent may write at each step, and the person's next move."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import baseline, controls, delivery, fingerprint, globs, layout, phases, plan
from shellhook.lifecycle.project.layout import CHANGES

EVERYTHING = "**"
_MOST_NAMED = 5
_UNVERIFIED = ("coding", "ready-to-verify", "verify-failed")
_PLAN = ("{change}/proposal.md", "{change}/tasks.md")
# In the order of the flow: step -> what an agent may write, and the command that the person runs next.
TABLE = {
    "writing": (_PLAN, "approve"),
    "ready-to-delta": (_PLAN, "approve"),
    "delta-writing": (("{change}/deltas/**", "{change}/tasks.md"), "merge"),
    "ready-to-merge": ((), "merge"),
    "merge-generated": ((layout.RESOURCES + "/**", "{change}/SPEC_MERGED"), "merge"),
    "coding": ((EVERYTHING,), "verify"),
    "ready-to-verify": ((EVERYTHING,), "verify"),
    "verify-failed": ((EVERYTHING,), "verify"),
    "verify-passed": ((EVERYTHING,), "archive"),
    "ready-to-deploy": ((EVERYTHING,), "deploy-done"),
    "deploy-done": ((EVERYTHING,), "archive"),
    "ready-to-smoke": ((EVERYTHING,), "smoke"),
    "smoke-failed": ((EVERYTHING,), "smoke"),
    "smoke-passed": ((EVERYTHING,), "archive"),
}


def writable(project: layout.Project) -> list[str]:
    """The step's own scope, as globs from the root. The gate's controls are never part of it."""
    if not project.launched:
        return [EVERYTHING]
    patterns = [pattern.format(change=project.folder) for pattern in TABLE[project.step][0]] if project.step else []
    if project.step == "merge-generated":
        patterns += [name for name in layout.delta_targets(project).values() if not is_within(name, layout.RESOURCES)]
    return patterns


def free_paths(project: layout.Project) -> list[str]:
    """The paths of the modules that are not launched yet."""
    return _module_paths(project.modules, "initial") if project.launched else []


class WriteScope:
    """What a step opens, as plain data that can be stored. Paths are given from the root."""

    def __init__(self, change: str, opened: list[str], free: list[str], claimed: list[str]) -> None:
        self.change = change
        self.opened = opened  # by the step itself
        self.free = free  # the paths of the modules that are not launched
        self.claimed = claimed  # and of those that are

    @classmethod
    def of_modules(cls, modules: list[layout.Module]) -> WriteScope:
        """With no change active."""
        return cls("", [], _module_paths(modules, "initial"), _module_paths(modules, "launched"))

    @classmethod
    def of(cls, project: layout.Project) -> WriteScope:
        return cls(project.change, writable(project), free_paths(project), _module_paths(project.modules, "launched"))

    def allows(self, path: str, whole_tree: bool = False) -> bool:
        if controls.is_of_another_change(path, self.change):
            return False
        if not is_within(path, CHANGES) and any(globs.covers(pattern, path) for pattern in self.free):
            is_claimed = globs.may_reach_below if whole_tree else globs.covers
            if not any(is_claimed(pattern, path) for pattern in self.claimed):
                return True
        # Not matched as globs: a slug from OpenLogos may hold any character.
        return any(
            pattern in (EVERYTHING, path) or (pattern.endswith("/**") and is_within(path, pattern.removesuffix("/**")))
            for pattern in self.opened
        )


def allows(project: layout.Project, path: str, whole_tree: bool = False) -> bool:
    """Whether the step, or a module that is not launched, lets an agent change a path that is given from the root."""
    return not project.launched or WriteScope.of(project).allows(path, whole_tree)


def next_command(project: layout.Project) -> str:
    if project.step in _UNVERIFIED and layout.is_quick(project):
        return "shellhook verify --archive"
    if project.step:
        return "shellhook " + TABLE[project.step][1]
    if project.launched:
        return "shellhook change SLUG" + " --module MODULE" * (len(launched_modules(project)) > 1)
    return phases.next_command(project, phases.modules(project)[0])


def next_move(project: layout.Project) -> str:
    """The next confirmation point, in one sentence for the person."""
    if not project.launched:
        return phases.next_move(project, phases.modules(project)[0])
    command = next_command(project)
    if project.step == "delta-writing" and plan.is_untagged(project):
        return tr("run `{command}` once the deltas are written, or now if there are to be none", command=command)
    if project.step == "coding" and layout.is_quick(project):
        return tr("run `{command}` once the code is written", command=command)
    if project.step == "ready-to-merge" and not layout.delta_files(project):
        return tr("run `{command}` to let the code be written; this change has no deltas", command=command)
    moves = {
        "launched": tr(
            'run `{command}` to open a change proposal; for a fix that changes no spec, add `--quick "REASON"`',
            command=command,
        ),
        "writing": tr("run `{command}` once proposal.md and tasks.md are filled in", command=command),
        "ready-to-delta": tr("read proposal.md and tasks.md, then run `{command}`", command=command),
        "delta-writing": tr(
            "run `{command}` once the deltas are written and the [delta] items are ticked", command=command
        ),
        "ready-to-merge": tr(
            "read the deltas, then run `{command}`, or `shellhook reopen` to have them repaired", command=command
        ),
        "merge-generated": tr(
            "have the agent follow {file}, then run `{command}`",
            file=f"{project.folder}/{layout.PROMPT}",
            command=command,
        ),
        "coding": tr("run `{command}` once the code is written and the [code] items are ticked", command=command),
        "ready-to-verify": tr("run `{command}` to run the tests", command=command),
        "verify-failed": tr("run `{command}` again once the failures are fixed", command=command),
        "ready-to-deploy": tr("deploy by the [deploy] items, then run `{command}`", command=command),
        "ready-to-smoke": tr("run `{command}` to test what was deployed", command=command),
        "smoke-failed": tr("run `{command}` again once the failures are fixed", command=command),
        **dict.fromkeys(layout.FINISHED_STEPS, tr("run `{command}` to close the change", command=command)),
    }
    return moves[project.step or project.lifecycle]


def outstanding(project: layout.Project) -> list[str]:
    """What stands between this step and the next."""
    if project.step == "writing":
        return plan.gaps(project)
    if project.step == "ready-to-delta":
        return delivery.conflicts(project)
    if project.step in layout.VERIFIED_STEPS:
        dropped = delivery.dropped(project) if project.step == "ready-to-deploy" else []
        due = [tr("{item} (taken out of the plan, but still due)", item=item) for item in dropped]
        return [*unverified(project), *delivery.conflicts(project), *plan.work_left(project, "deploy"), *due]
    tag = {"delta-writing": "delta", "coding": "code"}.get(project.step)
    return plan.work_left(project, tag) if tag else []


def unverified(project: layout.Project) -> list[str]:
    """Why a pass no longer holds. One from OpenLogos may also have been given to specs that had been changed."""
    if (changed := fingerprint.changes_since_verify(project)) is not None:
        return [tr("{names} changed since the last verify; run `shellhook verify` again", names=some(changed))]
    if changed := baseline.drift(project).names:
        return [tr("{names} changed since the merge; `shellhook verify` shows how", names=some(changed))]
    return []


def some(names: list[str]) -> str:
    return ", ".join([*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)]) or tr("project files")


def launched_modules(project: layout.Project) -> list[layout.Module]:
    return [module for module in project.modules if module["lifecycle"] == "launched"]


def _module_paths(modules: list[layout.Module], lifecycle: str) -> list[str]:
    return [path for module in modules if module["lifecycle"] == lifecycle for path in module["paths"]]
