"""The phases that take a module from an idea to its launch. They guide; none of them gates a write."""

from __future__ import annotations

import os

from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import layout

_PLAN = "prd/3-technical-plan/"
# id -> its place under the resources, the name of a file there, the skill, and the person's command that ends it.
_PHASES = {
    "requirements": ("prd/1-product-requirements/", "01-requirements.md", "writing-requirements", ""),
    "product-design": (
        "prd/2-product-design/",
        "1-feature-specs/{module}-01-feature-specs.md",
        "designing-the-product",
        "",
    ),
    "architecture": (_PLAN + "1-architecture/", "01-architecture-overview.md", "designing-the-architecture", ""),
    "scenarios": (_PLAN + "2-scenario-implementation/", "{scenario}-NAME.md", "modelling-scenarios", ""),
    "api": ("api/", "api.yaml", "designing-api-and-database", ""),
    "database": ("database/", "schema.sql", "designing-api-and-database", ""),
    "deployment-plan": (_PLAN + "3-deployment/", "01-deployment-plan.md", "deploying", ""),
    "test-cases": ("test/", "{scenario}-test-cases.md", "writing-test-cases", ""),
    "orchestration-tests": ("scenario/", "{scenario}-NAME.json", "writing-test-cases", ""),
    "code": ("implementation/", "implementation-manifest.md", "implementing", ""),
    "acceptance": ("verify/acceptance-report.md", "", "implementing", "verify"),
    "deployment": ("verify/deployment-report.md", "", "deploying", "deploy-done"),
    "smoke": ("verify/smoke-report.md", "", "deploying", "smoke"),
}
_SKIPS = {"api": "api", "database": "database", "scenario": "orchestration-tests"}  # as `skip_phases` spells them
_BEFORE_ADOPTION = ("requirements", "product-design", "architecture")
_NEVER_PASSED_OVER = ("deployment-plan", "acceptance", "deployment", "smoke")


class Phase:
    def __init__(self, name: str, module: layout.Module) -> None:
        place, file, self.skill, self.command = _PHASES[name]
        self.name = name
        self.module: str = module["id"]
        self.place = f"{layout.RESOURCES}/{place}"
        self._file = file if not file or "{module}" in file else "{module}-" + file
        self.missing: list[str] = []  # the scenarios that have no file here yet
        # done | current | pending | skipped, as the module says | empty, while a later phase is done
        self.state = "pending"

    @property
    def file(self) -> str:
        """The one to write next, from the root."""
        return self.place + self._file.format(module=self.module, scenario=next(iter(self.missing), "S01"))

    @property
    def is_open(self) -> bool:
        return self.state not in ("done", "skipped")


def of(project: layout.Project, module: layout.Module) -> list[Phase]:
    found, skipped = [Phase(name, module) for name in _PHASES], _skipped(module)
    for phase in found:
        if phase.name in skipped:
            phase.state = "skipped"
        elif _is_done(project, module, phase):
            phase.state = "done"
    last = max((index for index, phase in enumerate(found) if phase.state == "done"), default=0)
    for phase in found[:last]:
        if phase.state == "pending" and phase.name not in _NEVER_PASSED_OVER:
            phase.state = "empty"
    if first := next((phase for phase in found if phase.state == "pending"), None):
        first.state = "current"
    return found


def modules(project: layout.Project) -> list[layout.Module]:
    """Those that are not launched. A project that lists none is one module."""
    if not project.modules:
        return [] if project.launched else [layout.plain_module(layout.FIRST_MODULE)]
    return [module for module in project.modules if module["lifecycle"] == "initial"]


def current(project: layout.Project, module: layout.Module) -> Phase | None:
    return next((phase for phase in of(project, module) if phase.state == "current"), None)


def next_command(project: layout.Project, module: layout.Module) -> str:
    phase = current(project, module)
    return f"shellhook {phase.command}" if phase and phase.command else _launch(project, module)


def next_move(project: layout.Project, module: layout.Module) -> str:
    """In one sentence for the person."""
    phase, command = current(project, module), next_command(project, module)
    if phase is None:
        return tr("run `{command}` to put changes under proposals", command=command)
    if phase.command:
        return {
            "acceptance": tr("run `{command}` to run the tests", command=command),
            "deployment": tr("deploy by the deployment plan, then run `{command}`", command=command),
            "smoke": tr("run `{command}` to test what was deployed", command=command),
        }[phase.name]
    return tr(
        "have the agent write {what}: {file} (skill {skill})", what=_work(phase), file=phase.file, skill=phase.skill
    )


def way_round(project: layout.Project, module: layout.Module) -> str:
    """For a module that has no use for its current phase."""
    phase = current(project, module)
    if phase is None:
        return ""
    words = {"deployment": "deployment", "smoke": "deployment", **{name: word for word, name in _SKIPS.items()}}
    if phase.name in words:
        return tr(
            "If {module} has no use for this phase, add `{word}` to its `skip_phases` in {file}.",
            module=phase.module,
            word=words[phase.name],
            file=layout.MANIFEST,
        )
    return tr("The phases only guide: `{command}` works at any of them.", command=_launch(project, module))


def _launch(project: layout.Project, module: layout.Module) -> str:
    return "shellhook launch" + f" {module['id']}" * (len(project.modules) > 1)


def _work(phase: Phase) -> str:
    scenario = next(iter(phase.missing), "S01")
    return {
        "requirements": tr("the requirements"),
        "product-design": tr("the product design"),
        "architecture": tr("the architecture"),
        "scenarios": tr("the sequence of scenario {scenario}", scenario=scenario),
        "api": tr("the API"),
        "database": tr("the database schema"),
        "deployment-plan": tr("the deployment plan"),
        "test-cases": tr("the test cases of scenario {scenario}", scenario=scenario),
        "orchestration-tests": tr("the API orchestration tests"),
        "code": tr("the code and its tests, and then list them"),
    }[phase.name]


def _skipped(module: layout.Module) -> set[str]:
    names = {_SKIPS[word] for word in module["skip_phases"] if word in _SKIPS}
    names.update(_BEFORE_ADOPTION if module["adopted"] else ())
    if module["deployment_required"] is False or "deployment" in module["skip_phases"]:
        names.update(("deployment", "smoke"))
    return names | ({"smoke"} if module["smoke_required"] is False else set())


def _is_done(project: layout.Project, module: layout.Module, phase: Phase) -> bool:
    if phase.command:
        return has_report(project, phase.place)
    paths = [
        path
        for path in layout.files_below(project, phase.place.rstrip("/"))
        if not is_within(path, layout.SMOKE_CASES)
        and os.path.isfile(project.path(path))
        and os.path.getsize(project.path(path))
    ]
    names = [os.path.basename(path).lower() for path in paths]
    if len(project.modules) > 1:
        names = [name for name in names if name.startswith(f"{phase.module.lower()}-")]
    if phase.name not in ("scenarios", "test-cases") or not module["scenarios"]:
        return bool(names)
    words = {word for name in names for word in name.replace(".", "-").replace("_", "-").split("-")}
    phase.missing = [scenario for scenario in module["scenarios"] if not words.issuperset(scenario.lower().split("-"))]
    return not phase.missing


def has_report(project: layout.Project, name: str) -> bool:
    """One that tells of a failure does not count."""
    if name == layout.SMOKE_REPORT and isinstance(smoke := project.config.get("smoke"), dict):
        name = str(smoke.get("report_path") or name)
    if not os.path.isfile(project.path(name)):
        return False
    with open(project.path(name), "rb") as file:
        report = file.read()
    return bool(report.strip()) and b"| **FAIL** |" not in report
