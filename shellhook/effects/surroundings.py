"""Says what a call acts on beyond its arguments: which user on which machine, which cluster, which cloud account."""

import os

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.model import Call, Line, Settings
from shellhook.effects.rules import catalog

ELEVATING = frozenset({"sudo", "sudoedit", "doas", "su", "pkexec", "run0"})  # programs that act as another user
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


def elevations(call: Call) -> list[str]:
    """Return the programs, such as sudo, by which the call acts as another user."""
    return sorted(ELEVATING.intersection((*call.wrappers, call.program)))


def is_root_over_ssh(call: Call, line: Line) -> bool:
    elevated = bool(elevations(call))
    if "ssh" in call.wrappers:
        return elevated or call.host.startswith("root@")
    logged_in = any(line.request.env.get(name) for name in ("SSH_CONNECTION", "SSH_TTY", "SSH_CLIENT"))
    return logged_in and (elevated or os.geteuid() == 0)


def is_production(name: str, settings: Settings) -> bool:
    """Return whether a name holds one of the words of `context.production`, and not after `non` or `pre`."""
    words = _words(name)
    marks = map(_words, settings["context.production"])
    return any(mark in words and " non" + mark not in words and " pre" + mark not in words for mark in marks)


def _words(name: str) -> str:
    """Return the name's letters in lower case, with blanks around each word."""
    return " " + "".join(char if char.isalpha() else " " for char in name.lower()) + " "


def chosen_contexts(line: Line) -> list[str]:
    """Return the kube contexts that the line itself switches to."""
    switches = {call.argv[-1] for call in line.calls if "use-context" in call.argv or call.program == "kubectx"}
    return sorted(switches)[:_MOST_SWITCHES]


def context_names(call: Call, line: Line, chosen: list[str]) -> list[str]:
    """Return the contexts, namespaces, profiles and projects that the call may act on, given `chosen_contexts`."""
    programs = catalog.load(line.settings)
    kinds = {programs.entry(name).get("context") for name in (call.program, *call.wrappers)}
    found = chosen + _kube_names(call, line) if "kube" in kinds else []
    return found + (_cloud_names(call, line) if "cloud" in kinds else [])


def _given(call: Call, flags: tuple[str, ...]) -> list[str]:
    """Return the flags' values from the words themselves, since a program's entry need not list these options."""
    pairs = zip(call.argv, [*call.argv[1:], ""], strict=True)
    return [word.partition("=")[2] or following for word, following in pairs if word.partition("=")[0] in flags]


def _variable(name: str, line: Line) -> str:
    return line.assigned.get(name, line.request.env.get(name, ""))


def _kube_names(call: Call, line: Line) -> list[str]:
    contexts = _given(call, _KUBE_FLAGS)
    if not contexts:
        listed = ":".join(_given(call, ("--kubeconfig",))) or _variable("KUBECONFIG", line)
        paths = (listed or line.request.home + "/.kube/config").split(":")
        contexts = [name for path in paths if (name := _setting(os.path.join(call.cwd, path), "current-context"))][:1]
    return contexts + _given(call, _NAMESPACE_FLAGS)


def _cloud_names(call: Call, line: Line) -> list[str]:
    if given := _given(call, _CLOUD_FLAGS):
        return given
    names = [_variable(name, line) for name in _CLOUD_VARIABLES.get(call.name, _ANY_CLOUD_VARIABLES)]
    if call.program in ("gcloud", "gsutil") and not any(names):
        folder = line.request.home + "/.config/gcloud"
        active = text_or_empty(folder + "/active_config").strip() or "default"
        names = [active, _setting(f"{folder}/configurations/config_{active}", "project")]
    return [*names, text_or_empty(f"{call.cwd}/.terraform/environment").strip()]


def _setting(path: str, key: str) -> str:
    """Return the value on a file's `key: value` or `key = value` line."""
    for line in text_or_empty(path).splitlines():
        name, _, value = line.replace("=", ":", 1).partition(":")
        if name.strip(' "') == key:
            return value.strip(" \"',")
    return ""


def text_or_empty(path: str) -> str:
    """Return a file's text, or the empty string if it cannot be read."""
    try:
        return files.read_text(path) if os.path.isfile(path) else ""
    except (OSError, UserError):
        return ""
