"""Says where a project stands and what keeps it there. This is the data behind `status`, `next` and `flow`."""

from datetime import UTC, datetime
from typing import Any

from shellhook.core.i18n import tr
from shellhook.lifecycle.enforce import hotfix
from shellhook.lifecycle.merge import baseline
from shellhook.lifecycle.project import deployment, layout, phases, plan, steps
from shellhook.lifecycle.project.layout import Project, Step
from shellhook.lifecycle.verify import fingerprint

_MOST_NAMED = 5
# A change passes through these only now and then, so `flow` shows one only while the change is at it.
_OCCASIONAL_STEPS = (Step.MERGE_GENERATED, Step.VERIFY_FAILED, Step.DEPLOY_DONE, Step.SMOKE_FAILED)
_SMOKE_STEPS = (Step.READY_TO_SMOKE, Step.SMOKE_PASSED)


def outstanding(project: Project) -> list[str]:
    """Say what stands between the present step and the next."""
    if project.step == Step.WRITING:
        return plan.unfilled_parts(project)
    if project.step == Step.READY_TO_DELTA:
        return deployment.conflicts(project)
    if project.step == Step.DELTA_WRITING:
        return plan.work_left(project, "delta")
    if project.step == Step.CODING:
        return plan.work_left(project, "code")
    if project.step not in layout.VERIFIED_STEPS:
        return []
    obstacles = [*unverified_changes(project), *deployment.conflicts(project), *plan.work_left(project, "deploy")]
    if project.step == Step.READY_TO_DEPLOY:
        for item in deployment.dropped_items(project):
            obstacles.append(tr("{item} (taken out of the plan, but still due)", item=item))
    return obstacles


def unverified_changes(project: Project) -> list[str]:
    """Say why the change's pass no longer holds. The list is empty if it does."""
    if (changed := fingerprint.changes_since_verify(project)) is not None:
        return [tr("{names} changed since the last verify; run `shellhook verify` again", names=first_few(changed))]
    if changed := baseline.spec_changes(project).names:  # OpenLogos gives a pass even if the specs have changed
        return [tr("{names} changed since the merge; `shellhook verify` shows how", names=first_few(changed))]
    return []


def first_few(names: list[str]) -> str:
    """Name some files in a message. With no names, speak of project files in general."""
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], "…"]
    return ", ".join(names) or tr("project files")


def next_fields(project: Project) -> dict[str, Any]:
    """Return the JSON of `next`, which is also a part of `status` and `flow`."""
    return {
        "lifecycle": project.lifecycle,
        "active_change": project.change or None,
        "proposal_step": project.step,
        "next": steps.next_command(project),
        "hint": steps.next_move(project),
        "outstanding": outstanding(project),
        "test_output": steps.failure_output(project) or None,
        "phases": [_phase_fields(project, module) for module in phases.unlaunched_modules(project)],
    }


def status_fields(project: Project) -> dict[str, Any]:
    return {
        **next_fields(project),
        "writable": all_writable(project),
        "name": project.name,
        "root": project.root,
        "module": project.module or None,
        "modules": project.modules,
        "tasks": task_counts(project),
        "hotfixes": [
            {"path": pattern, "until": datetime.fromtimestamp(until, UTC).isoformat(timespec="seconds")}
            for pattern, until in hotfix.active(project.root).items()
        ],
    }


def flow_fields(project: Project) -> dict[str, Any]:
    return {**next_fields(project), "current": project.step or project.lifecycle, "steps": flow_steps(project)}


def all_writable(project: Project) -> list[str]:
    """Return the globs that an agent may write now: the step's, those of unlaunched modules, and the hotfixes."""
    return [*steps.writable(project), *steps.free_paths(project), *hotfix.active(project.root)]


def task_counts(project: Project) -> dict[str, dict[str, int]]:
    """Return how many of the active change's tasks are `done`, and their `total`, for each tag."""
    if not project.change:
        return {}
    counts: dict[str, dict[str, int]] = {}
    for task in plan.tasks(project):
        if task.tag:
            count = counts.setdefault(task.tag, {"done": 0, "total": 0})
            count["total"] += 1
            if task.done:
                count["done"] += 1
    return counts


def flow_steps(project: Project) -> list[dict[str, Any]]:
    """List the steps that the active change goes through, each marked as done, current or pending."""
    rows = {"initial": steps.StepRow((steps.EVERYTHING,), "launch"), "launched": steps.StepRow((), "change")}
    hidden = _steps_to_hide(project)
    rows |= {step: row for step, row in steps.TABLE.items() if step not in hidden}
    folder = f"{layout.CHANGES}/{project.change or 'SLUG'}"
    current = project.step or project.lifecycle
    listed = []
    state = "done"
    for name, row in rows.items():
        if name == current:
            state = "current"
        elif state == "current":
            state = "pending"
        writable = [pattern.format(change=folder) for pattern in row.writable]
        listed.append({"id": name, "state": state, "writable": writable, "command": f"shellhook {row.command}"})
    return listed


def _steps_to_hide(project: Project) -> set[Step]:
    hidden = set(_OCCASIONAL_STEPS)
    if project.change and deployment.is_due(project):
        hidden.add(Step.VERIFY_PASSED)
    else:
        hidden.update((Step.READY_TO_DEPLOY, *_SMOKE_STEPS))
    if project.step == Step.DEPLOY_DONE:  # it needs no smoke test
        hidden.update(_SMOKE_STEPS)
    return {step for step in hidden if step != project.step}


def _phase_fields(project: Project, module: layout.Module) -> dict[str, Any]:
    current = phases.current(project, module)
    return {
        "module": module["id"],
        "current": current.name if current else None,
        "write": current.next_file if current and not current.command else None,
        "skill": current.skill if current else None,
        "next": phases.next_command(project, module),
        "hint": phases.next_move(project, module),
        "phases": [
            {"id": phase.name, "state": phase.state, "path": phase.place, "missing": phase.missing}
            for phase in phases.of_module(project, module)
        ],
    }
