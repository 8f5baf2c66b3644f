"""Whether a change is to be deployed and smoke-tested, as its proposal, its tasks and its module say."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.lifecycle import layout, plan

_DEPLOYMENT = ("deployment required", "是否需要部署")
_SMOKE = ("smoke required", "是否需要 smoke")


def step(project: layout.Project, markers: set[str]) -> str:
    """Of a change that has passed `verify`."""
    tasks = [item for item in plan.items(project) if item.tag == "deploy"]
    if not tasks or conflicts(project):
        return "verify-passed"
    if "DEPLOY_DONE" not in markers or not all(item.done for item in tasks):
        return "ready-to-deploy"
    if "SMOKE_FAIL" in markers:
        return "smoke-failed"
    if "SMOKE_PASS" in markers:
        return "smoke-passed"
    return "ready-to-smoke" if _needs_smoke(project) else "deploy-done"


def conflicts(project: layout.Project) -> list[str]:
    """Where the proposal and the tasks disagree, nobody has decided."""
    wanted, has_tasks = plan.answer(project, _DEPLOYMENT), any(item.tag == "deploy" for item in plan.items(project))
    if wanted and not has_tasks:
        return [tr("proposal.md says that a deployment is required, but tasks.md has no [deploy] item")]
    if wanted is False and has_tasks:
        return [tr("proposal.md says that no deployment is required, but tasks.md has [deploy] items")]
    return []


def _needs_smoke(project: layout.Project) -> bool:
    wanted = plan.answer(project, _SMOKE)
    if wanted is None and plan.answer(project, _DEPLOYMENT) is None:
        wanted = next((module["smoke_required"] for module in project.modules if module["id"] == project.module), None)
    return bool(layout.files_below(project, layout.SMOKE_CASES)) if wanted is None else wanted
