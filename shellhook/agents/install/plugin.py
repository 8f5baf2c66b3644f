"""The plugin's files, made from the packaged assets. They hold no path of the machine, so a team can commit them."""

import json
from pathlib import Path

from shellhook import __version__
from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.agents.install import hook_settings
from shellhook.core import installation, text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.enforce import briefing

NAME = "shellhook"
ID = f"{NAME}@{NAME}"  # it is its own marketplace
FOLDER = f"plugins/{NAME}"
MANIFEST = ".workbuddy-plugin/plugin.json"
_ASSETS = Path(installation.CONFIG, "plugin")
SKILL_PREFIX = f"{NAME}-"  # in a folder that other tools' skills share
_PARTS = (".workbuddy-plugin", "hooks", "skills", "commands", "agents")


def asset(name: str) -> str:
    """No note depends on a project: a host keeps one copy of the plugin, and uses it in all of them."""
    content = (_ASSETS / name).read_text(encoding="utf-8").replace("{{version}}", __version__)
    content = content.replace("{{program}}", briefing.IF_NOT_FOUND)
    for note in ("state", "language", "phase"):
        if (mark := "{{" + note + "}}") in content:
            content = content.replace(mark, asset(f"notes/{note}.md").strip())
    return content


def contents(host: Host) -> dict[str, bytes]:
    """By path in the plugin's folder. The manifest, which says whose the folder is, comes first.

    The user's plugin has all that a project's has: WorkBuddy keeps the first copy of a version, and uses it everywhere.
    """
    found = (path for part in _PARTS for path in sorted((_ASSETS / part).rglob("[!.]*")) if path.is_file())
    names = [MANIFEST, *(path.relative_to(_ASSETS).as_posix() for path in found)]
    made = {name: asset(name) for name in names}
    hooks = hook_settings.entries(host, f'/bin/sh "$CODEBUDDY_PLUGIN_ROOT/{LAUNCHER}"')
    made["hooks/hooks.json"] = json.dumps({"hooks": hooks}, indent=2) + "\n"
    return {name: content.encode() for name, content in made.items()}


def skills(host: Host) -> dict[str, bytes]:
    """For a host that loads skills but not our plugin, by path from the project's root."""
    if not host.skills_folder:
        return {}
    folder, made = host.skills_folder, {}
    for path in sorted(_ASSETS.glob("skills/*/*.md")):
        content = asset(path.relative_to(_ASSETS).as_posix())
        renamed = content.replace("---\nname: ", f"---\nname: {SKILL_PREFIX}", 1)
        made[f"{folder}/{SKILL_PREFIX}{path.parent.name}/{path.name}"] = renamed.encode()
    return made


def is_ours(folder: Path) -> bool:
    return _owner(folder) == NAME


def _owner(folder: Path) -> object:
    try:
        return json.loads((folder / MANIFEST).read_bytes())["name"]
    except (OSError, ValueError, TypeError, KeyError):
        return None


def require_free_or_ours(folder: Path) -> None:
    is_taken = any(not path.is_dir() for path in (folder, *folder.rglob("*")) if path.exists())
    if is_taken and not is_ours(folder):
        if owner := _owner(folder):
            reason = tr("belongs to the plugin '{owner}'", owner=owner)
        else:
            reason = tr("is incomplete: it has no readable {file}", file=MANIFEST)
        raise UserError(
            tr("{folder} {reason}. Nothing was changed; move it away and try again", folder=folder, reason=reason)
        )


def typed_steps(folder: Path) -> list[str]:
    return [f"  /plugin marketplace add {folder}", f"  /plugin install {ID}"]


def registration(host: Host, folder: Path) -> list[str]:
    return [
        tr("{host} does not load this plugin until it is registered. Type these in {host}, once:", host=host.title),
        *typed_steps(folder),
        tr(
            "With the CodeBuddy CLI, this does as well: codebuddy --plugin-dir {folder}",
            folder=text.quoted(str(folder)),
        ),
    ]
