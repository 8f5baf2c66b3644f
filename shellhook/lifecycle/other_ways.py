"""What an agent may properly do in place of a command that the shell denied."""

from __future__ import annotations

from shellhook.core.kinds import BreachKind
from shellhook.core.model import FILE_CHANGES, Call, Line
from shellhook.effects import roles
from shellhook.lifecycle import failure_output, layout, suites

_WRITES: frozenset[BreachKind] = frozenset({"scope", "outside", "control", "modules", "unresolved"})
_FOR_KIND: dict[BreachKind, str] = {
    "git": (
        "name the paths and leave logos/ out (`git stash push -- src`), commit logos/ in a call of "
        "its own first, or look at another commit with `git worktree add`"
    ),
    "unresolved": "spell out the path, and make links in a command of their own",
    "modules": "edit the other parts of that file with a file tool, by an exact and unique replacement",
}


def for_denial(line: Line, kinds: set[BreachKind], project: layout.Project) -> list[str]:
    ways = [way for kind, way in _FOR_KIND.items() if kind in kinds]
    if "strict" in kinds:
        if any(_runs_tests(call, project) for call in line.calls):
            ways += _for_tests(project)  # a plainer spelling of the rest of the line would not help
        else:
            ways += _in_strict(line, may_write=kinds.isdisjoint(_WRITES))
    elif "unproven" in kinds and project.step in layout.MERGED_STEPS:
        ways += filter(None, map(roles.local_way, line.calls))
    return list(dict.fromkeys(ways))


def _runs_tests(call: Call, project: layout.Project) -> bool:
    table = project.config.get("verify")
    words = suites.described(table).split()[:2] if isinstance(table, dict) else []
    is_test_tool = call.name != "git" and roles.is_build_tool(call) and any("test" in word for word in call.argv[:3])
    return is_test_tool or (bool(words) and call.text.split()[: len(words)] == words)


def _for_tests(project: layout.Project) -> list[str]:
    if project.step not in layout.MERGED_STEPS:
        return []
    if output := failure_output.kept(project):
        return [f"read how the last run failed with `cat {output}`, and ask the person for another when it is fixed"]
    return ["ask the person to run `shellhook verify`, which runs the tests and keeps a failure's output for you"]


def _in_strict(line: Line, may_write: bool) -> list[str]:
    calls = [call for call in line.calls if not call.nested]
    ways = list(filter(None, map(roles.plain_way, calls)))
    changes = [effect for effect in line.effects if effect.kind in FILE_CHANGES and not effect.is_nested]
    if may_write and any(effect.kind in ("create", "write", "overwrite") for effect in changes):
        ways.append("write files with your file tools, which also make the folders")
    if line.is_read_only and len(calls) > 1:
        ways.append(
            "send one command in each call, and narrow its output with its own options (`git log -5`, `rg -m 5`)"
        )
    elif line.is_read_only and not ways:
        ways.append(
            "use a command that `shellhook status` lists, with no redirect or variable; "
            "for a pattern, use `rg -e one -e other` or your search tool"
        )
    return ways
