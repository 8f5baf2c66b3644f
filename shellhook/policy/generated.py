"""The policy for commands that the assistant proposes. It comes on top of the gate's verdict, and never loosens it.

A hard rule bars a command from running in any mode, though the person can still copy it. The rule files name the
programs, with the keys `typed_only`, `needs_absolute_paths` and `acts_as_redirect`. For the commands that may run, the
`ask.mode` setting decides which are confirmed first.
"""

from collections.abc import Iterator

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Line, Risk
from shellhook.core.rule_types import Program
from shellhook.core.verdict import Verdict
from shellhook.effects import surroundings
from shellhook.effects.rules import catalog
from shellhook.reach.links import real_path


def broken_hard_rules(verdict: Verdict, as_written: Line, risk: Risk, user: str) -> list[str]:
    """Describe each hard rule that a command breaks.

    The shell's aliases and functions can both hide a call and add one, so two readings count: the verdict's, and
    `as_written`, which was made without them. `risk` is the higher of the gate's and the one that the writer gave.
    """
    calls = [*as_written.calls, *(call for call in verdict.calls if not call.nested)]
    effects = [*as_written.effects, *(effect for effect in verdict.effects if effect.call and not effect.is_nested)]
    may_elevate = user in verdict.settings["ask.sudo_users"]
    reasons = []
    for call in calls:
        if name := _typed_only_name(call):
            reasons.append(tr("{program} has to be typed by a person", program=name))
        if not may_elevate:
            reasons += _elevations(call, user)
    if any(_lacks_absolute_paths(call, effects, verdict.request.cwd) for call in calls):
        reasons.append(tr("rm with -r or -f needs an absolute path"))
    for effect in effects:
        if effect.kind == "unreadable":
            reasons.append(tr("part of it cannot be read without running it"))
        elif _redirects_onto_critical_file(effect, verdict.request.home):
            reasons.append(tr("it redirects onto {path}", path=effect.target))
    if risk == Risk.CRITICAL:
        reasons.append(tr("its risk is critical"))
    elif verdict.action == "deny":
        reasons.append(tr("the gate denies it"))
    if verdict.failure or verdict.line.limit:
        reasons.append(tr("the gate could not check it"))
    return list(dict.fromkeys(reasons))


def needs_reason(verdict: Verdict) -> bool:
    """Return whether the person must give a reason for the log, as for an upgrade of the system."""
    return any(effect.rule and "upgrades_system" in effect.rule for effect in verdict.effects)


def needs_confirming(verdict: Verdict, risk: Risk, *, is_doubtful: bool, is_batch: bool, has_warnings: bool) -> bool:
    """Return whether the person is asked before the command runs. Each ask mode confirms all that a looser one does.

    `is_doubtful` means that the command may not be what was asked for, and `is_batch` that it renames several files or
    signals processes by name.
    """
    deletes = any(effect.kind in ("delete", "discard", "destroy") for effect in verdict.effects)
    is_listed = any(call.listed_as(verdict.settings["safe.programs"]) for call in verdict.calls)
    in_auto = verdict.action == "confirm" or is_doubtful or needs_reason(verdict)
    in_normal = in_auto or risk >= Risk.HIGH or is_batch or deletes
    in_safe = in_normal or risk >= Risk.MEDIUM or verdict.action != "allow" or is_listed or has_warnings
    return {"auto": in_auto, "normal": in_normal, "safe": in_safe, "manual": True}[verdict.settings["ask.mode"]]


def _entry(name: str) -> Program:
    """Return a program's built-in entry, so that no user's rule can lift a hard rule."""
    return catalog.load(None).entry(name)


def _typed_only_name(call: Call) -> str:
    """Return a name such as `dd` or `git push` if only a person may type this call, and otherwise ""."""
    for name in (call.program, call.family, call.name):
        typed_only = _entry(name).get("typed_only", "")
        if typed_only is True:
            return call.program
        if typed_only and call.operands and call.operands[0] in typed_only.split("|"):
            return f"{call.program} {call.operands[0]}"
    return ""


def _elevations(call: Call, user: str) -> Iterator[str]:
    for program in surroundings.elevations(call):
        yield tr("it uses {program}, and {user} is not in ask.sudo_users", program=program, user=user)


def _lacks_absolute_paths(call: Call, effects: list[Effect], cwd: str) -> bool:
    """Return whether a call needs absolute paths, and neither is given them nor gets them from a `find`."""
    options = _entry(call.name).get("needs_absolute_paths", "").split("|")
    if not any(option in call.flags for option in options) or all(word.startswith("/") for word in call.operands):
        return False
    deletions = [effect for effect in effects if effect.call is call and effect.kind == "delete"]
    are_found = all(effect.bulk and effect.resolved and effect.path and not effect.relative for effect in deletions)
    return not (deletions and are_found and call.cwd == cwd)


def _redirects_onto_critical_file(effect: Effect, home: str) -> bool:
    if effect.kind not in ("write", "overwrite") or effect.call is None or effect.sources or effect.replaces:
        return False
    is_redirect = "acts_as_redirect" in _entry(effect.call.program) or (effect.rule is None and ">" in effect.call.text)
    if not is_redirect or not effect.target.startswith("/"):
        return False
    return any(_is_critical(path, effect, home) for path in (effect.target, real_path(effect.target, follow=True)))


def _is_critical(path: str, effect: Effect, home: str) -> bool:
    if places.is_system(path, home) or places.is_disk(path) or places.grants_access(path, effect.kind):
        return True
    return effect.kind == "overwrite" and (places.is_credential(path) or places.is_shell_startup(path, home))
