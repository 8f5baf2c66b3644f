"""Whether a change is to be deployed and smoke-tested, as its proposal, its tasks and its module say.

After the merge an agent may edit the first two. So what a person approved is recorded where no agent may write, and
an edit can only add to it.
"""

from __future__ import annotations

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, plan

_FORMAT_VERSION = 1
_DEPLOYMENT = ("deployment required", "是否需要部署")
_SMOKE = ("smoke required", "是否需要 smoke")


class _Deployment:
    def __init__(self, items: list[str], smoke: bool) -> None:
        self.items = items
        self.smoke = smoke


def is_due(project: layout.Project) -> bool:
    return bool(_approved(project) or plan.tagged(project, "deploy"))


def step(project: layout.Project, markers: set[str]) -> str:
    """Of a change that has passed `verify`."""
    if not is_due(project) or conflicts(project):
        return "verify-passed"
    if "DEPLOY_DONE" not in markers or not all(item.done for item in plan.tagged(project, "deploy")):
        return "ready-to-deploy"
    if "SMOKE_FAIL" in markers:
        return "smoke-failed"
    if "SMOKE_PASS" in markers:
        return "smoke-passed"
    approved = _approved(project)
    return "ready-to-smoke" if (approved and approved.smoke) or _needs_smoke(project) else "deploy-done"


def conflicts(project: layout.Project) -> list[str]:
    """Where the proposal and the tasks disagree, nobody has decided."""
    wanted, has_tasks = plan.answer(project, _DEPLOYMENT), bool(plan.tagged(project, "deploy"))
    if wanted and not has_tasks:
        return [tr("proposal.md says that a deployment is required, but tasks.md has no [deploy] item")]
    if wanted is False and has_tasks:
        return [tr("proposal.md says that no deployment is required, but tasks.md has [deploy] items")]
    return []


def record(project: layout.Project, anew: bool) -> str:
    """What DEPLOY_PLAN is to hold; empty if nothing is to be deployed. Unless `anew`, what was approved stays."""
    found = [each for each in (None if anew else _approved(project), _planned(project)) if each]
    items = list(dict.fromkeys(item for each in found for item in each.items))
    fields = {"version": _FORMAT_VERSION, "items": items, "smoke": any(each.smoke for each in found)}
    return files.compact_json(fields) + "\n" if found else ""


def dropped(project: layout.Project) -> list[str]:
    """What was approved, and is no longer in the proposal and the tasks."""
    approved, planned = _approved(project), _planned(project)
    if not approved:
        return []
    present = set(planned.items if planned else ())
    gone = [item for item in approved.items if item not in present]
    if not (gone or planned):
        gone.append(tr("the deployment"))
    return gone + [tr("the smoke test")] * (approved.smoke and not (planned and planned.smoke))


def _planned(project: layout.Project) -> _Deployment | None:
    items = [item.text for item in plan.tagged(project, "deploy")]
    return _Deployment(items, _needs_smoke(project)) if items or plan.answer(project, _DEPLOYMENT) else None


def _approved(project: layout.Project) -> _Deployment | None:
    name = f"{project.folder}/{layout.DEPLOY_PLAN}"
    content = layout.read_file(project.root, name)
    if content is None:
        return None
    fields = layout.parse_object(content, name)
    if fields.get("version") != _FORMAT_VERSION:
        raise layout.BrokenStateError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=name))
    if not isinstance(fields.get("items"), list):
        raise layout.BrokenStateError(tr("{path} is damaged; delete it and try again", path=name))
    return _Deployment(list(map(str, fields["items"])), bool(fields.get("smoke")))


def _needs_smoke(project: layout.Project) -> bool:
    wanted = plan.answer(project, _SMOKE)
    if wanted is None and plan.answer(project, _DEPLOYMENT) is None:
        wanted = next((module["smoke_required"] for module in project.modules if module["id"] == project.module), None)
    return bool(layout.files_below(project, layout.SMOKE_CASES)) if wanted is None else wanted
