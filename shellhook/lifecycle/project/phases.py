"""The phases that take a module from an idea to its launch. They only guide: none of them limits what is written."""

import os
import re
from enum import StrEnum
from typing import NamedTuple

from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import layout
from shellhook.lifecycle.project.layout import Module, Project

_PLAN = "prd/3-technical-plan/"
# name: (its place under the resources, the file to suggest there, the agent's skill)
_PHASES = {
    "requirements": ("prd/1-product-requirements/", "{module}-01-requirements.md", "writing-requirements"),
    "product-design": (
        "prd/2-product-design/",
        "1-feature-specs/{module}-01-feature-specs.md",
        "designing-the-product",
    ),
    "architecture": (_PLAN + "1-architecture/", "{module}-01-architecture-overview.md", "designing-the-architecture"),
    "scenarios": (_PLAN + "2-scenario-implementation/", "{module}-{scenario}-NAME.md", "modelling-scenarios"),
    "api": ("api/", "{module}-api.yaml", "designing-api-and-database"),
    "database": ("database/", "{module}-schema.sql", "designing-api-and-database"),
    "deployment-plan": (_PLAN + "3-deployment/", "{module}-01-deployment-plan.md", "deploying"),
    "test-cases": ("test/", "{module}-{scenario}-test-cases.md", "writing-test-cases"),
    "orchestration-tests": ("scenario/", "{module}-{scenario}-NAME.json", "writing-test-cases"),
    "code": ("implementation/", "{module}-implementation-manifest.md", "implementing"),
    "acceptance": ("verify/acceptance-report.md", "", "implementing"),
    "deployment": ("verify/deployment-report.md", "", "deploying"),
    "smoke": ("verify/smoke-report.md", "", "deploying"),
}
# These phases end when the person's command writes its report.
_COMMANDS = {"acceptance": "verify", "deployment": "deploy-done", "smoke": "smoke"}
# A phase that can be skipped, and the word for it in `skip_phases`.
_SKIP_WORDS = {
    "api": "api",
    "database": "database",
    "orchestration-tests": "scenario",
    "deployment": "deployment",
    "smoke": "deployment",
}
_SKIPPED_IF_ADOPTED = ("requirements", "product-design", "architecture")
_NEVER_PASSED_OVER = ("deployment-plan", "acceptance", "deployment", "smoke")
_ONE_FILE_PER_SCENARIO = ("scenarios", "test-cases")
_FIRST_SCENARIO = "S01"


class PhaseState(StrEnum):
    DONE = "done"
    CURRENT = "current"
    PENDING = "pending"
    SKIPPED = "skipped"  # the module has no use for it
    EMPTY = "empty"  # passed over, since a later phase is done


class Phase(NamedTuple):
    """One phase of one module."""

    name: str
    state: PhaseState
    place: str  # its folder or report, relative to the root
    next_file: str  # the file to write next, relative to the root
    skill: str
    command: str  # the person's command that ends the phase, if there is one
    missing: list[str]  # the scenarios that have no file here yet


def unlaunched_modules(project: Project) -> list[Module]:
    """Return the modules that are still going through the phases. A project that lists none is one module."""
    if not project.modules:
        return [] if project.launched else [layout.default_module(layout.FIRST_MODULE)]
    return [module for module in project.modules if module["lifecycle"] == "initial"]


def of_module(project: Project, module: Module) -> list[Phase]:
    """Return all of a module's phases, in order."""
    phases = [_read_phase(project, module, name) for name in _PHASES]
    last_done = max((index for index, phase in enumerate(phases) if phase.state == PhaseState.DONE), default=0)
    has_current = False
    for index, phase in enumerate(phases):
        if phase.state != PhaseState.PENDING:
            continue
        if index < last_done and phase.name not in _NEVER_PASSED_OVER:
            phases[index] = phase._replace(state=PhaseState.EMPTY)
        elif not has_current:
            phases[index] = phase._replace(state=PhaseState.CURRENT)
            has_current = True
    return phases


def current(project: Project, module: Module) -> Phase | None:
    return next((phase for phase in of_module(project, module) if phase.state == PhaseState.CURRENT), None)


def next_command(project: Project, module: Module) -> str:
    phase = current(project, module)
    return f"shellhook {phase.command}" if phase and phase.command else _launch_command(project, module)


def next_move(project: Project, module: Module) -> str:
    """Say what the person should do next, in words that can follow "Next:"."""
    phase = current(project, module)
    command = next_command(project, module)
    if phase is None:
        return tr("run `{command}` to put changes under proposals", command=command)
    if phase.command:
        return {
            "acceptance": tr("run `{command}` to run the tests", command=command),
            "deployment": tr("deploy by the deployment plan, then run `{command}`", command=command),
            "smoke": tr("run `{command}` to test what was deployed", command=command),
        }[phase.name]
    return tr(
        "have the agent write {what}: {file} (skill {skill})",
        what=_describe_work(phase),
        file=phase.next_file,
        skill=phase.skill,
    )


def how_to_skip(project: Project, module: Module) -> str:
    """Say how to get past the current phase if the module has no use for it."""
    phase = current(project, module)
    if phase is None:
        return ""
    if phase.name in _SKIP_WORDS:
        return tr(
            "If {module} has no use for this phase, add `{word}` to its `skip_phases` in {file}.",
            module=module["id"],
            word=_SKIP_WORDS[phase.name],
            file=layout.MANIFEST,
        )
    return tr("The phases only guide: `{command}` works at any of them.", command=_launch_command(project, module))


def has_report(project: Project, name: str) -> bool:
    """Return whether the report is there, and does not tell of a failure."""
    if name == layout.SMOKE_REPORT and isinstance(smoke := project.config.get("smoke"), dict):
        name = str(smoke.get("report_path") or name)
    if not os.path.isfile(project.path(name)):
        return False
    with open(project.path(name), "rb") as file:
        report = file.read()
    return bool(report.strip()) and b"| **FAIL** |" not in report


def _read_phase(project: Project, module: Module, name: str) -> Phase:
    """Find out whether a phase is skipped, done or pending."""
    place, file, skill = _PHASES[name]
    place = f"{layout.RESOURCES}/{place}"
    missing = []
    if _is_skipped(module, name):
        state = PhaseState.SKIPPED
    else:
        if name in _COMMANDS:
            is_done = has_report(project, place)
        elif name in _ONE_FILE_PER_SCENARIO and module["scenarios"]:
            missing = _missing_scenarios(module, _written_files(project, module, place))
            is_done = not missing
        else:
            is_done = bool(_written_files(project, module, place))
        state = PhaseState.DONE if is_done else PhaseState.PENDING
    next_file = place + file.format(module=module["id"], scenario=missing[0] if missing else _FIRST_SCENARIO)
    return Phase(name, state, place, next_file, skill, _COMMANDS.get(name, ""), missing)


def _is_skipped(module: Module, name: str) -> bool:
    return (
        _SKIP_WORDS.get(name) in module["skip_phases"]
        or (module["adopted"] and name in _SKIPPED_IF_ADOPTED)
        or (module["deployment_required"] is False and name in ("deployment", "smoke"))
        or (module["smoke_required"] is False and name == "smoke")
    )


def _written_files(project: Project, module: Module, folder: str) -> list[str]:
    """Return the base names, in lower case, of the module's files in the folder that have any content."""
    names = [name for name in layout.files_below(project, folder) if not is_within(name, layout.SMOKE_CASES)]
    paths = [path for path in map(project.path, names) if os.path.isfile(path) and os.path.getsize(path)]
    base_names = [os.path.basename(path).lower() for path in paths]
    if len(project.modules) > 1:
        return [name for name in base_names if name.startswith(f"{module['id'].lower()}-")]
    return base_names


def _missing_scenarios(module: Module, file_names: list[str]) -> list[str]:
    words = {word for name in file_names for word in re.split(r"[-._]", name)}
    return [scenario for scenario in module["scenarios"] if not words.issuperset(scenario.lower().split("-"))]


def _launch_command(project: Project, module: Module) -> str:
    return f"shellhook launch {module['id']}" if len(project.modules) > 1 else "shellhook launch"


def _describe_work(phase: Phase) -> str:
    scenario = phase.missing[0] if phase.missing else _FIRST_SCENARIO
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
