"""Surroundings that raise a medium risk to high: root over SSH, production, a protected branch."""

from __future__ import annotations

import os

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import ELEVATING, HIGH, MEDIUM
from shellhook.effects import catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call, Finding, Verdict

_MOST_SWITCHES = 20
_KUBE_FLAGS = ("--context", "--kube-context")
_NAMESPACE_FLAGS = ("-n", "--namespace")
_CLOUD_FLAGS = ("--profile", "--project", "--subscription", "--configuration", "--stack", "--stage")
_CLOUD_VARIABLES = {
    "aws": ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_VAULT"),
    "gcloud": ("CLOUDSDK_CORE_PROJECT", "CLOUDSDK_ACTIVE_CONFIG_NAME"),
    "gsutil": ("CLOUDSDK_CORE_PROJECT", "CLOUDSDK_ACTIVE_CONFIG_NAME"),
    "az": (),
}
_ANY_CLOUD_VARIABLES = ("AWS_PROFILE", "AWS_VAULT", "CLOUDSDK_CORE_PROJECT", "TF_WORKSPACE", "PULUMI_STACK")


def raise_risks(verdict: Verdict) -> None:
    reasons: dict[int, str] = {}
    switches = {call.argv[-1] for call in verdict.calls if "use-context" in call.argv or call.program == "kubectx"}
    chosen = sorted(switches)[:_MOST_SWITCHES]
    for finding in verdict.findings:
        call = finding.effect.call if finding.effect else None
        if finding.risk != MEDIUM or call is None or finding.rule.startswith("lifecycle."):
            continue
        if id(call) not in reasons:
            reasons[id(call)] = _as_root(call, verdict) or _in_production(call, verdict, chosen)
        if reason := reasons[id(call)] or _on_protected_branch(finding, verdict):
            finding.risk, finding.message = HIGH, f"{finding.message} ({reason})"


def _as_root(call: Call, verdict: Verdict) -> str:
    elevated = not ELEVATING.isdisjoint(call.wrappers)
    if "ssh" in call.wrappers:
        is_root = elevated or call.host.startswith("root@")
    else:
        logged_in = any(verdict.request.env.get(name) for name in ("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT"))
        is_root = logged_in and (elevated or os.geteuid() == 0)
    return tr("as root over SSH") if is_root else ""


def _on_protected_branch(finding: Finding, verdict: Verdict) -> str:
    if not finding.rule.startswith("git.push") or not (finding.effect and finding.effect.call):
        return ""
    from shellhook.effects.programs import git

    branch = git.protected_destination(finding.effect.call, verdict)
    return tr("{branch} is a protected branch", branch=branch) if branch else ""


def _in_production(call: Call, verdict: Verdict, chosen_contexts: list[str]) -> str:
    """`chosen_contexts` are the kube contexts that the line itself switches to."""
    programs = catalog.load(verdict.settings)
    kinds = {(programs.program(name) or {}).get("context") for name in (call.program, *call.wrappers)}
    names = chosen_contexts + _kube_names(call, verdict) if "kube" in kinds else []
    names += _cloud_names(call, verdict) if "cloud" in kinds else []
    marks = [_words(mark) for mark in verdict.settings["context.production"]]
    for name in names:
        words = _words(name)
        if any(mark in words and " non" + mark not in words and " pre" + mark not in words for mark in marks):
            return tr("{name} is production", name=name)
    return ""


def _words(name: str) -> str:
    return " " + "".join(char if char.isalpha() else " " for char in name.lower()) + " "


def _given(call: Call, flags: tuple[str, ...]) -> list[str]:
    """Read from the words themselves, since a program's entry need not list these options."""
    pairs = zip(call.argv, [*call.argv[1:], ""], strict=True)
    return [word.partition("=")[2] or following for word, following in pairs if word.partition("=")[0] in flags]


def _variable(name: str, verdict: Verdict) -> str:
    return verdict.assigned.get(name, verdict.request.env.get(name, ""))


def _kube_names(call: Call, verdict: Verdict) -> list[str]:
    contexts = _given(call, _KUBE_FLAGS)
    if not contexts:
        listed = ":".join(_given(call, ("--kubeconfig",))) or _variable("KUBECONFIG", verdict)
        paths = (listed or verdict.request.home + "/.kube/config").split(":")
        contexts = [name for path in paths if (name := _setting(os.path.join(call.cwd, path), "current-context"))][:1]
    return contexts + _given(call, _NAMESPACE_FLAGS)


def _cloud_names(call: Call, verdict: Verdict) -> list[str]:
    if given := _given(call, _CLOUD_FLAGS):
        return given
    names = [_variable(name, verdict) for name in _CLOUD_VARIABLES.get(call.name, _ANY_CLOUD_VARIABLES)]
    if call.program in ("gcloud", "gsutil") and not any(names):
        folder = verdict.request.home + "/.config/gcloud"
        active = _content(folder + "/active_config").strip() or "default"
        names = [active, _setting(f"{folder}/configurations/config_{active}", "project")]
    return [*names, _content(f"{call.cwd}/.terraform/environment").strip()]


def _setting(path: str, key: str) -> str:
    """The value on a `key: value` or `key = value` line."""
    for line in _content(path).splitlines():
        name, _, value = line.replace("=", ":", 1).partition(":")
        if name.strip(' "') == key:
            return value.strip(" \"',")
    return ""


def _content(path: str) -> str:
    try:
        return files.read_text(path) if os.path.isfile(path) else ""
    except (OSError, UserError):
        return ""
