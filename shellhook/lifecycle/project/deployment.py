"""Decides whether a change is to be deployed and smoke-tested, from its proposal, its tasks and its module.

After the merge an agent may edit the proposal and the tasks. So what a person approved is recorded in DEPLOY_PLAN,
which no agent may write, and an edit can only add to it.
"""

from typing import Any, NamedTuple

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, plan
from shellhook.lifecycle.project.layout import Project

_FORMAT_VERSION = 1
_DEPLOYMENT_LABELS = ("deployment required", "是否需要部署")
_SMOKE_LABELS = ("smoke required", "是否需要 smoke")


class _Deployment(NamedTuple):
    items: list[str]
    needs_smoke: bool


def is_due(project: Project) -> bool:
    return bool(_approved(project) or plan.tagged_tasks(project, "deploy"))


def is_smoke_due(project: Project) -> bool:
    approved = _approved(project)
    return bool(approved and approved.needs_smoke) or _plan_needs_smoke(project)


def conflicts(project: Project) -> list[str]:
    """Say where the proposal and the tasks disagree about deploying. A person must settle that."""
    is_wanted = plan.proposal_answer(project, _DEPLOYMENT_LABELS)
    has_tasks = bool(plan.tagged_tasks(project, "deploy"))
    if is_wanted and not has_tasks:
        return [tr("proposal.md says that a deployment is required, but tasks.md has no [deploy] item")]
    if is_wanted is False and has_tasks:
        return [tr("proposal.md says that no deployment is required, but tasks.md has [deploy] items")]
    return []


def record_text(project: Project, keep_approved: bool) -> str:
    """Return what DEPLOY_PLAN is to hold, or "" if nothing is to be deployed."""
    approved = _approved(project) if keep_approved else None
    deployments = [each for each in (approved, _planned(project)) if each]
    if not deployments:
        return ""
    items = list(dict.fromkeys(item for each in deployments for item in each.items))
    needs_smoke = any(each.needs_smoke for each in deployments)
    return files.compact_json({"version": _FORMAT_VERSION, "items": items, "smoke": needs_smoke}) + "\n"


def dropped_items(project: Project) -> list[str]:
    """List what was approved, but has since been taken out of the proposal and the tasks."""
    approved = _approved(project)
    planned = _planned(project)
    if not approved:
        return []
    if planned:
        dropped = [item for item in approved.items if item not in planned.items]
    else:
        dropped = list(approved.items) or [tr("the deployment")]
    if approved.needs_smoke and not (planned and planned.needs_smoke):
        dropped.append(tr("the smoke test"))
    return dropped


def _planned(project: Project) -> _Deployment | None:
    """Return the deployment that the proposal and the tasks describe now."""
    items = [task.text for task in plan.tagged_tasks(project, "deploy")]
    if items or plan.proposal_answer(project, _DEPLOYMENT_LABELS):
        return _Deployment(items, _plan_needs_smoke(project))
    return None


def _approved(project: Project) -> _Deployment | None:
    def convert(fields: dict[str, Any]) -> _Deployment:
        if not isinstance(fields["items"], list):
            raise TypeError("`items` must be a list")
        return _Deployment(list(map(str, fields["items"])), bool(fields.get("smoke")))

    return layout.read_record(project, layout.DEPLOY_PLAN, _FORMAT_VERSION, convert)


def _plan_needs_smoke(project: Project) -> bool:
    """Go by the proposal. If that is silent, go by the module, and then by whether there are smoke cases."""
    answer = plan.proposal_answer(project, _SMOKE_LABELS)
    if answer is None and plan.proposal_answer(project, _DEPLOYMENT_LABELS) is None:
        answer = next((module["smoke_required"] for module in project.modules if module["id"] == project.module), None)
    if answer is None:
        return bool(layout.files_below(project, layout.SMOKE_CASES))
    return answer
