"""Where a project stands, as the data behind `status`, `next` and `flow`."""

from datetime import UTC, datetime
from typing import Any

from shellhook.lifecycle import hotfix, layout, plan, steps

# Steps that a change passes through only now and then; the flow shows one when the change is at it.
_DETOURS = ("merge-generated", "verify-failed", "ready-to-smoke", "smoke-passed")


def position(project: layout.Project) -> dict[str, Any]:
    return {
        "lifecycle": project.lifecycle,
        "active_change": project.change or None,
        "proposal_step": project.step or None,
        "next": steps.next_command(project),
        "hint": steps.next_move(project),
        "outstanding": steps.outstanding(project),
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
    rows += [(step, *row) for step, row in steps.TABLE.items() if step not in _DETOURS or step == project.step]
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
