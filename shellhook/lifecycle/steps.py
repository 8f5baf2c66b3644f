"""The step table: what an agent may write at each step, and the person's next move."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle import globs, layout
from shellhook.lifecycle.layout import CHANGES

EVERYTHING = "**"
_MOST_NAMED = 5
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
    "ready-to-smoke": ((EVERYTHING,), "archive"),
    "smoke-passed": ((EVERYTHING,), "archive"),
}


def writable(project: layout.Project) -> list[str]:
    """The step's own scope, as globs from the root. The gate's controls are never part of it."""
    if not project.launched:
        return [EVERYTHING]
    return [pattern.format(change=project.folder) for pattern in TABLE[project.step][0]] if project.step else []


def free_paths(project: layout.Project) -> list[str]:
    """The paths of the modules that are not launched yet."""
    return _module_paths(project, "initial") if project.launched else []


def allows(project: layout.Project, path: str, whole_tree: bool = False) -> bool:
    """Whether the step, or a module that is not launched, lets an agent change a path that is given from the root."""
    if not project.launched:
        return True
    if is_within(path, CHANGES):
        if not project.change or not is_within(path, project.folder):
            return False
    elif any(globs.covers(pattern, path) for pattern in free_paths(project)):
        is_claimed = globs.may_reach_below if whole_tree else globs.covers
        if not any(is_claimed(pattern, path) for pattern in _module_paths(project, "launched")):
            return True
    return any(
        globs.covers(pattern, path) if pattern.endswith(EVERYTHING) else pattern == path
        for pattern in writable(project)
    )


def next_command(project: layout.Project) -> str:
    if project.step:
        return "shellhook " + TABLE[project.step][1]
    if project.launched:
        return "shellhook change SLUG" + " --module MODULE" * (len(launched_modules(project)) > 1)
    return "shellhook launch" + " MODULE" * (len(project.modules) > 1)


def next_move(project: layout.Project) -> str:
    """The next confirmation point, in one sentence for the person."""
    command = next_command(project)
    moves = {
        "initial": tr(
            "run `{command}` once the first version is done, to put changes under proposals", command=command
        ),
        "launched": tr("run `{command}` to open a change proposal", command=command),
        "writing": tr("run `{command}` once proposal.md and tasks.md are filled in", command=command),
        "ready-to-delta": tr("read proposal.md and tasks.md, then run `{command}`", command=command),
        "delta-writing": tr(
            "run `{command}` once the deltas are written and the [delta] items are ticked", command=command
        ),
        "ready-to-merge": tr(
            "read the deltas, then run `{command}`, or `shellhook reopen` to have them repaired", command=command
        ),
        "merge-generated": tr("wait for the agent to merge the specs, or run `{command}`", command=command),
        "coding": tr("run `{command}` once the code is written and the [code] items are ticked", command=command),
        "ready-to-verify": tr("run `{command}` to run the tests", command=command),
        "verify-failed": tr("run `{command}` again once the failures are fixed", command=command),
        **dict.fromkeys(layout.VERIFIED_STEPS, tr("run `{command}` to close the change", command=command)),
    }
    return moves[project.step or project.lifecycle]


def outstanding(project: layout.Project) -> list[str]:
    """What stands between this step and the next."""
    from shellhook.lifecycle import plan

    if project.step == "writing":
        return plan.gaps(project)
    if project.step in layout.VERIFIED_STEPS:
        return _edits_since_verify(project)
    tag = {"delta-writing": "delta", "coding": "code"}.get(project.step)
    return [f"[ ] {item.text}" for item in plan.open_items(project, tag)] if tag else []


def _edits_since_verify(project: layout.Project) -> list[str]:
    from shellhook.lifecycle import fingerprint

    changed = fingerprint.changes_since_verify(project)
    if changed is None:
        return []
    names = ", ".join([*changed[:_MOST_NAMED], *["…"] * (len(changed) > _MOST_NAMED)]) or tr("project files")
    return [tr("{names} changed since the last verify; run `shellhook verify` again", names=names)]


def launched_modules(project: layout.Project) -> list[layout.Module]:
    return [module for module in project.modules if module["lifecycle"] == "launched"]


def _module_paths(project: layout.Project, lifecycle: str) -> list[str]:
    return [path for module in project.modules if module["lifecycle"] == lifecycle for path in module["paths"]]
