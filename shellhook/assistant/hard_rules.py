"""What a generated command may never be run with, in any mode. The person can still copy it."""

from collections.abc import Iterator

from shellhook import places
from shellhook.assistant.situation import Situation, user_name
from shellhook.core.i18n import tr
from shellhook.core.model import ELEVATING, Call, Effect, Risk
from shellhook.core.verdict import Verdict
from shellhook.reach.links import real_path

_BY_HAND = frozenset({"mkfs", "mke2fs", "mkdosfs", "newfs", "dd", "gdd", "shutdown", "reboot", "halt", "poweroff"})
_POWER_WORDS = {
    "systemctl": {"reboot", "poweroff", "halt", "kexec", "soft-reboot"},
    "init": {"0", "6"},
    "telinit": {"0", "6"},
}


def broken(situation: Situation, verdict: Verdict, risk: Risk) -> list[str]:
    """Each rule that the command breaks, in words."""
    # The shell's aliases and functions can hide a call from one reading, and add a call to it.
    as_written = situation.read(verdict.request.command)
    calls = [*as_written.calls, *(call for call in verdict.calls if not call.nested)]
    effects = [*as_written.effects, *(e for e in verdict.effects if e.call and not e.call.nested)]
    reasons = [reason for call in calls for reason in _of_call(call, situation)]
    if any(_is_forceful_rm(call) and not _has_absolute_paths(call, effects, situation.cwd) for call in calls):
        reasons.append(tr("rm with -r or -f needs an absolute path"))
    reasons += [reason for effect in effects for reason in _of_effect(effect, verdict.request.home)]
    if risk == Risk.CRITICAL:
        reasons.append(tr("its risk is critical"))
    elif verdict.action == "deny":
        reasons.append(tr("the gate denies it"))
    if verdict.failure or verdict.line.limit:
        reasons.append(tr("the gate could not check it"))
    return list(dict.fromkeys(reasons))


def _is_forceful_rm(call: Call) -> bool:
    return call.name == "rm" and ("-r" in call.flags or "-f" in call.flags)


def _has_absolute_paths(call: Call, effects: list[Effect], cwd: str) -> bool:
    """Written out, or handed on by a `find` that starts from absolute paths."""
    if all(word.startswith("/") for word in call.operands):
        return True
    deletions = [effect for effect in effects if effect.call is call and effect.kind == "delete"]
    are_found = all(effect.bulk and effect.resolved and effect.path and not effect.relative for effect in deletions)
    return bool(deletions) and are_found and call.cwd == cwd


def _of_call(call: Call, situation: Situation) -> Iterator[str]:
    if call.listed_as(_BY_HAND) or call.program.startswith("newfs_"):
        yield tr("{program} has to be typed by a person", program=call.program)
    for word in _POWER_WORDS.get(call.program, set()).intersection(call.operands[:1]):
        yield tr("{program} has to be typed by a person", program=f"{call.program} {word}")
    if call.program == "git" and call.operands[:1] == ["push"]:
        yield tr("{program} has to be typed by a person", program="git push")
    for program in sorted(ELEVATING.intersection((*call.wrappers, call.program))):
        if user_name() not in situation.settings["ask.sudo_users"]:
            yield tr("it uses {program}, and {user} is not in ask.sudo_users", program=program, user=user_name())


def _of_effect(effect: Effect, home: str) -> Iterator[str]:
    if effect.kind == "unreadable":
        yield tr("part of it cannot be read without running it")
    elif _is_redirect(effect) and effect.target.startswith("/"):
        spellings = (effect.target, real_path(effect.target, follow=True))
        if any(_is_critical(path, effect.kind, home) for path in spellings):
            yield tr("it redirects onto {path}", path=effect.target)


def _is_redirect(effect: Effect) -> bool:
    """`tee` counts: it is how a redirect is written under sudo."""
    if effect.kind not in ("write", "overwrite") or effect.call is None or effect.sources or effect.replaces:
        return False
    return effect.call.program == "tee" or (effect.rule is None and ">" in effect.call.text)


def _is_critical(path: str, kind: str, home: str) -> bool:
    if places.is_system(path, home) or places.is_disk(path) or places.grants_access(path, kind):
        return True
    return kind == "overwrite" and (places.is_credential(path) or places.is_shell_startup(path, home))
