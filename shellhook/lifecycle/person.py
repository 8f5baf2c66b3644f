"""Reminds a person when a typed command writes outside the step's scope. Tests, builds and git work are left alone."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES
from shellhook.lifecycle import commands, layout, targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call, Effect, Verdict
    from shellhook.lifecycle.scope import Projects

_MOST_PLACES = 200
_TOOLS = frozenset(
    {
        *("git", "gh", "glab", "make", "gmake", "just", "cmake", "ctest", "ninja", "meson", "bazel", "mvn", "mvnw"),
        *("gradle", "gradlew", "cargo", "rustc", "go", "cc", "gcc", "g++", "c++", "clang", "clang++", "javac", "tsc"),
        *("npm", "npx", "pnpm", "yarn", "bun", "deno", "jest", "vitest", "mocha", "vite", "webpack", "esbuild"),
        *("pytest", "unittest", "tox", "nox", "coverage", "pip", "pip3", "uv", "poetry", "dotnet", "mix", "swift"),
        *("bundle", "rake", "rspec", "phpunit", "composer"),
    }
)
_LOCAL_ENDINGS = (".log", ".out", ".tmp", ".pid", "/.coverage", "/.env", "/.env.local")


def warn(verdict: Verdict, projects: Projects) -> None:
    for effect in verdict.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.assumed or _is_routine_work(verdict, effect):
            continue
        for path, _ in zip(targets.places(effect), range(_MOST_PLACES), strict=False):
            try:
                found = projects.around(path if effect.bulk else os.path.dirname(path))
                if found and found[0].launched and (name := _name_out_of_scope(verdict, found[0], effect, path)):
                    _remind(verdict, found[0], effect, name)
                    return
            except layout.BrokenStateError:
                return  # this may be the very command that repairs it


def _name_out_of_scope(verdict: Verdict, project: layout.Project, effect: Effect, place: str) -> str:
    from shellhook.lifecycle import hotfix, steps

    chosen = None if project.step in layout.MERGED_STEPS else targets.chosen(verdict, effect, place)
    for path in [place] if chosen is None else chosen[:_MOST_PLACES]:
        name = targets.name_in(project, path)
        if name is None or steps.allows(project, name) or _is_by_product(verdict, name):
            continue
        if not hotfix.opens(project.root, name):
            return name or "."
    return ""


def _is_by_product(verdict: Verdict, name: str) -> bool:
    generated = {".git", *places.BUILD_FOLDERS, *verdict.settings["evidence.rebuildable"]}
    return places.is_cache(name) or f"/{name}".endswith(_LOCAL_ENDINGS) or not generated.isdisjoint(name.split("/"))


def _is_routine_work(verdict: Verdict, effect: Effect) -> bool:
    call = effect.call
    if call is None or call.nested:
        return True  # a script's own business
    if call.program == "tee":
        return any(_is_tool(verdict, other) for other in verdict.calls)
    return _is_tool(verdict, call)


def _is_tool(verdict: Verdict, call: Call) -> bool:
    is_module = call.program.startswith("python") and call.argv[1:2] == ["-m"]
    if not _TOOLS.isdisjoint([call.program, *call.wrappers, *(call.argv[2:3] if is_module else ())]):
        return True
    return bool(commands.listed_entry(call, verdict))


def _remind(verdict: Verdict, project: layout.Project, effect: Effect, name: str) -> None:
    from shellhook.lifecycle import steps
    from shellhook.policy import findings

    command = steps.next_command(project)
    if project.step:
        what = tr(
            "{path}, outside the scope of step {step}; next: {command}", path=name, step=project.step, command=command
        )
    else:
        what = tr("{path} with no active change; open one: {command}", path=name, command=command)
    verdict.findings.append(
        findings.named("lifecycle.person", what, effect, action=verdict.settings["lifecycle.person"])
    )
    verdict.step = project.position
