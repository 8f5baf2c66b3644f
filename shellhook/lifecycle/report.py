"""Where a project stands, as the data behind `status`, `next` and `flow`."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from shellhook.lifecycle.project import delivery, hotfix, layout, phases, plan, steps
from shellhook.lifecycle.verify import reports

# Steps that a change passes through only now and then; the flow shows one when the change is at it.
_DETOURS = ("merge-generated", "verify-failed", "deploy-done", "smoke-failed")
# Those of a change that is deployed.
_DELIVERY = ("ready-to-deploy", "ready-to-smoke", "smoke-passed")


def position(project: layout.Project) -> dict[str, Any]:
    return {
        "lifecycle": project.lifecycle,
        "active_change": project.change or None,
        "proposal_step": project.step or None,
        "next": steps.next_command(project),
        "hint": steps.next_move(project),
        "outstanding": steps.outstanding(project),
        "test_output": reports.kept_failure_output(project) or None,
        "phases": [_phases(project, module) for module in phases.modules(project)],
    }


def _phases(project: layout.Project, module: layout.Module) -> dict[str, Any]:
    current = phases.current(project, module)
    return {
        "module": module["id"],
        "current": current and current.name,
        "write": current.file if current and not current.command else None,
        "skill": current and current.skill,
        "next": phases.next_command(project, module),
        "hint": phases.next_move(project, module),
        "phases": [
            {"id": phase.name, "state": phase.state, "path": phase.place, "missing": phase.missing}
            for phase in phases.of(project, module)
        ],
    }


def status(project: layout.Project) -> dict[str, Any]:
    hotfixes = hotfix.active(project.root)
    items = plan.items(project) if project.change else []
    return {
        **position(project),
        "writable": [*steps.writable(project), *steps.free_paths(project), *hotfixes],
        "name": project.name,
        "root": project.root,
        "module": project.module or None,
        "modules": project.modules,
        "tasks": {
            tag: {
                "done": sum(item.done for item in items if item.tag == tag),
                "total": sum(item.tag == tag for item in items),
            }
            for tag in dict.fromkeys(item.tag for item in items if item.tag)
        },
        "hotfixes": [
            {"path": pattern, "until": datetime.fromtimestamp(until, UTC).isoformat(timespec="seconds")}
            for pattern, until in hotfixes.items()
        ],
    }


def flow(project: layout.Project) -> dict[str, Any]:
    rows: list[tuple[str, tuple[str, ...], str]] = [
        ("initial", (steps.EVERYTHING,), "launch"),
        ("launched", (), "change"),
    ]
    is_deployed = project.change and delivery.is_due(project)
    hidden = {*_DETOURS, *(("verify-passed",) if is_deployed else _DELIVERY)}
    hidden.update(("ready-to-smoke", "smoke-passed") if project.step == "deploy-done" else ())
    rows += [(step, *row) for step, row in steps.TABLE.items() if step not in hidden or step == project.step]
    current = project.step or project.lifecycle
    reached = [step for step, _, _ in rows].index(current)
    listed = [
        {
            "id": step,
            "state": "done" if index < reached else "current" if index == reached else "pending",
            "writable": [pattern.format(change=f"{layout.CHANGES}/{project.change or 'SLUG'}") for pattern in writable],
            "command": f"shellhook {command}",
        }
        for index, (step, writable, command) in enumerate(rows)
    ]
    return {**position(project), "current": current, "steps": listed}
