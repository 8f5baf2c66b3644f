"""Makes WorkBuddy's plugin, and the skills for other hosts, from the templates in `config/plugin/`.

The files name no path of this machine, so a team can commit them. Nor do they depend on a project, because WorkBuddy
keeps the first copy that it gets of each version, and uses that in every project.
"""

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
ID = f"{NAME}@{NAME}"  # PLUGIN@MARKETPLACE: the plugin is its own marketplace
FOLDER = f"plugins/{NAME}"  # in the host's folder
MANIFEST = ".workbuddy-plugin/plugin.json"
SKILL_PREFIX = f"{NAME}-"  # for skills in a folder that other tools share

_TEMPLATES = Path(installation.CONFIG, "plugin")
_PLUGIN_SUBFOLDERS = (".workbuddy-plugin", "hooks", "skills", "commands", "agents")
_SHARED_NOTES = ("state", "language", "phase")  # `{{state}}` in a template stands for `notes/state.md`, and so on


def asset(name: str) -> str:
    """Return a template, by its path in `config/plugin/`, with its `{{placeholders}}` filled in."""
    content = (_TEMPLATES / name).read_text(encoding="utf-8")
    content = content.replace("{{version}}", __version__).replace("{{program}}", briefing.IF_NOT_FOUND)
    for note in _SHARED_NOTES:
        placeholder = "{{" + note + "}}"
        if placeholder in content:
            content = content.replace(placeholder, asset(f"notes/{note}.md").strip())
    return content


def contents(host: Host) -> dict[str, bytes]:
    """Return the plugin's files, by their path in its folder. The manifest comes first: it marks the folder as ours."""
    names = [MANIFEST]
    for subfolder in _PLUGIN_SUBFOLDERS:
        paths = sorted((_TEMPLATES / subfolder).rglob("[!.]*"))
        names += [path.relative_to(_TEMPLATES).as_posix() for path in paths if path.is_file()]
    texts = {name: asset(name) for name in names}
    hooks = hook_settings.our_hooks(host, f'/bin/sh "$CODEBUDDY_PLUGIN_ROOT/{LAUNCHER}"')
    texts["hooks/hooks.json"] = json.dumps({"hooks": hooks}, indent=2) + "\n"
    return {name: content.encode() for name, content in texts.items()}


def skills(host: Host) -> dict[str, bytes]:
    """Return the skills for a host that does not take the plugin, by their path in a project."""
    if not host.skills_folder:
        return {}
    files = {}
    for path in sorted(_TEMPLATES.glob("skills/*/*.md")):
        content = asset(path.relative_to(_TEMPLATES).as_posix())
        renamed = content.replace("---\nname: ", f"---\nname: {SKILL_PREFIX}", 1)
        files[f"{host.skills_folder}/{SKILL_PREFIX}{path.parent.name}/{path.name}"] = renamed.encode()
    return files


def is_ours(folder: Path) -> bool:
    return _name_in_manifest(folder) == NAME


def require_free_or_ours(folder: Path) -> None:
    """Raise UserError if writing the plugin here could replace somebody else's files."""
    holds_files = any(path.exists() and not path.is_dir() for path in (folder, *folder.rglob("*")))
    if not holds_files or is_ours(folder):
        return
    if owner := _name_in_manifest(folder):
        reason = tr("belongs to the plugin '{owner}'", owner=owner)
    else:
        reason = tr("is incomplete: it has no readable {file}", file=MANIFEST)
    raise UserError(
        tr("{folder} {reason}. Nothing was changed; move it away and try again", folder=folder, reason=reason)
    )


def slash_commands(folder: Path) -> list[str]:
    """Return the indented lines that a person types in WorkBuddy to register the plugin in this folder."""
    return [f"  /plugin marketplace add {folder}", f"  /plugin install {ID}"]


def registration_steps(host: Host, folder: Path) -> list[str]:
    """Return the lines that tell a person how to register the plugin by hand."""
    return [
        tr("{host} does not load this plugin until it is registered. Type these in {host}, once:", host=host.title),
        *slash_commands(folder),
        tr(
            "With the CodeBuddy CLI, this does as well: codebuddy --plugin-dir {folder}",
            folder=text.quoted(str(folder)),
        ),
    ]


def _name_in_manifest(folder: Path) -> object:
    try:
        return json.loads((folder / MANIFEST).read_bytes())["name"]
    except (OSError, ValueError, TypeError, KeyError):
        return None
