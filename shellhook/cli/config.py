"""`shellhook config`."""

import os

import click

from shellhook import settings
from shellhook.cli import common
from shellhook.core import files, folders
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.settings import edit, merge, schema

_project_option = click.option("--project", is_flag=True, help="Use the project's .shellhook.toml, not your own file.")


@click.group("config")
def config_command() -> None:
    """Read and change settings."""


@config_command.command()
@click.argument("key", required=False)
def get(key: str | None) -> None:
    """Print a setting as it applies in this folder, or all of them with where each comes from."""
    current = common.current_settings()
    if key is None:
        rows = [[name, edit.inline(value), current.origins.get(name, "")] for name, value in current.values.items()]
        common.print_table([tr("Setting"), tr("Value"), tr("Set by")], rows)
        return
    schema.require_key(key.lower(), current.values, "config get")
    value = current[key.lower()]
    common.say(value if isinstance(value, str) else edit.inline(value))


@config_command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@_project_option
def set_value(key: str, value: str, project: bool) -> None:
    """Change a setting. Write a list as a,b,c or as TOML."""
    common.choose_language()
    key, path = key.lower(), _file(project)
    if value != value.encode(errors="replace").decode():
        raise UsageError(tr("a setting must be UTF-8 text"))
    wanted = schema.from_words(key, value, merge.defaults(), "config set")
    backup = edit.set_values(path, {key: wanted})
    folders.record()
    current = common.current_settings()
    common.say(f"{key} = {edit.inline(wanted)}")
    if backup:
        common.say(tr("The file had to be written anew. The old one, with its comments, is {path}", path=backup))
    if project and key in current.untrusted:
        common.say(tr("It loosens the gate, so it counts only after `shellhook trust`."))
    elif current[key] != wanted and current.origins.get(key, path) != path:
        common.say(tr("Here it is overruled by {origin}.", origin=current.origins[key]))


@config_command.command()
@_project_option
def path(project: bool) -> None:
    """Print where the settings file is."""
    common.say(_file(project))


def _file(project: bool) -> str:
    if not project:
        return settings.user_file()
    cwd = common.working_folder()
    folder = files.find_upwards(cwd, settings.PROJECT_FILE) or files.find_upwards(cwd, ".git") or cwd
    return os.path.join(folder, settings.PROJECT_FILE)
