"""The plugin's files, made from the packaged assets. They hold no path of the machine, so a team can commit them."""

import json
from pathlib import Path

from shellhook import __version__
from shellhook.agents import hook_settings
from shellhook.core import installation, text
from shellhook.core.errors import UserError
from shellhook.core.hosts import LAUNCHER, Host
from shellhook.core.i18n import tr

NAME = "shellhook"
ID = f"{NAME}@{NAME}"  # it is its own marketplace
FOLDER = f"plugins/{NAME}"
MANIFEST = ".workbuddy-plugin/plugin.json"
NO_PROJECT = "none"
_ASSETS = Path(installation.CONFIG, "plugin")
SKILL_PREFIX = f"{NAME}-"  # in a folder that other tools' skills share
_PARTS = (".workbuddy-plugin", "hooks", "skills", "commands", "agents")


def asset(name: str, lifecycle: str = NO_PROJECT) -> str:
    content = (_ASSETS / name).read_text(encoding="utf-8").replace("{{version}}", __version__)
    for mark, note in (("{{lifecycle}}", lifecycle), ("{{language}}", "language"), ("{{phase}}", "phase")):
        if mark in content:
            content = content.replace(mark, asset(f"notes/{note}.md", lifecycle).strip())
    return content


def contents(host: Host, lifecycle: str) -> dict[str, bytes]:
    """By path in the plugin's folder. The manifest, which says whose the folder is, comes first.

    The user's plugin has all that a project's has: WorkBuddy keeps the first copy of a version, and uses it everywhere.
    """
    found = (path for part in _PARTS for path in sorted((_ASSETS / part).rglob("[!.]*")) if path.is_file())
    names = [MANIFEST, *(path.relative_to(_ASSETS).as_posix() for path in found)]
    made = {name: asset(name, lifecycle) for name in names}
    hooks = hook_settings.entries(host, f'/bin/sh "$CODEBUDDY_PLUGIN_ROOT/{LAUNCHER}"')
    made["hooks/hooks.json"] = json.dumps({"hooks": hooks}, indent=2) + "\n"
    return {name: content.encode() for name, content in made.items()}


def skills(host: Host, lifecycle: str) -> dict[str, bytes]:
    """For a host that loads skills but not our plugin, by path from the project's root."""
    if not host.skills_folder:
        return {}
    folder, made = host.skills_folder, {}
    for path in sorted(_ASSETS.glob("skills/*/*.md")):
        content = asset(path.relative_to(_ASSETS).as_posix(), lifecycle)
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


def registration(host: Host, folder: Path) -> list[str]:
    return [
        tr("{host} does not load this plugin until it is registered. Type these in {host}, once:", host=host.title),
        f"  /plugin marketplace add {folder}",
        f"  /plugin install {ID}",
        tr(
            "With the CodeBuddy CLI, this does as well: codebuddy --plugin-dir {folder}",
            folder=text.quoted(str(folder)),
        ),
    ]
