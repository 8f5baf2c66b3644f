"""What an agent may properly do in place of a command that the shell denied."""

from __future__ import annotations

from shellhook.core.model import FILE_CHANGES
from shellhook.effects import roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.kinds import BreachKind
    from shellhook.core.model import Line

_WRITES: frozenset[BreachKind] = frozenset({"scope", "outside", "control", "modules", "unresolved"})
_FOR_KIND: dict[BreachKind, str] = {
    "git": (
        "name the paths and leave logos/ out (`git stash push -- src`, `git restore src`), commit logos/ in a call of "
        "its own first, or look at another commit with `git worktree add`"
    ),
    "unresolved": "spell out the path, and make links in a command of their own",
    "modules": "edit the other parts of that file with a file tool, by an exact and unique replacement",
}


def for_denial(line: Line, kinds: set[BreachKind]) -> list[str]:
    ways = [way for kind, way in _FOR_KIND.items() if kind in kinds]
    if "strict" in kinds:
        ways += _in_strict(line, may_write=kinds.isdisjoint(_WRITES))
    elif "unproven" in kinds:
        ways += filter(None, map(roles.local_way, line.calls))
    return list(dict.fromkeys(ways))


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
        ways.append("leave out redirects and variables; for a pattern, use `rg -e one -e other` or your search tool")
    return ways
