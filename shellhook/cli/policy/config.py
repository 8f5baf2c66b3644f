"""`shellhook config`, which reads and changes settings."""

import os

import click

from shellhook import settings
from shellhook.cli import common
from shellhook.cli.recovering import undo_store
from shellhook.core import files, folders
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.settings import edit, layers, schema, trust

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
    key = key.lower()
    path = _file(project)
    _require_text(value)
    wanted = schema.from_words(key, value, layers.defaults(), "config set")
    _report(key, wanted, path, project, edit.set_values(path, {key: wanted}))


@config_command.command(context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@_project_option
def add(key: str, values: tuple[str, ...], project: bool) -> None:
    """Add to a list, and keep what is in it. Each VALUE is one item, commas and all."""
    items = _current_items(key.lower(), values, project, "config add")
    _save_list(key.lower(), list(dict.fromkeys([*items, *values])), project)


@config_command.command(context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@_project_option
def remove(key: str, values: tuple[str, ...], project: bool) -> None:
    """Take items out of a list."""
    items = _current_items(key.lower(), values, project, "config remove")
    for value in values:
        if value not in items:
            raise UserError(
                tr(
                    "{path}: {key} has no item '{value}'; it is {items}",
                    path=_file(project),
                    key=key.lower(),
                    value=value,
                    items=edit.inline(items),
                )
            )
    _save_list(key.lower(), [item for item in items if item not in values], project)


def _current_items(key: str, values: tuple[str, ...], project: bool, origin: str) -> list[str]:
    """Check the arguments, and return the list as the file has it, or else the list that the file's would replace."""
    common.choose_language()
    defaults = layers.defaults()
    schema.require_key(key, defaults, origin)
    if not isinstance(defaults[key], list):
        raise UsageError(tr("{key} is not a list; change it with `shellhook config set`", key=key))
    for value in values:
        _require_text(value)
        if not value.strip():
            raise UsageError(tr("an item cannot be empty"))
    is_merged = project and key in schema.GUARD_LISTS  # the project's items are added to the user's
    paths = [_file(project)]
    if project and not is_merged:
        paths.append(settings.user_file())
    for path in paths:
        written = schema.flatten(files.read_toml(path)) if os.path.exists(path) else {}
        if key in written:
            return list(schema.validate(key, written[key], defaults, path))
    return [] if is_merged else list(defaults[key])


def _save_list(key: str, items: list[str], project: bool) -> None:
    """Write a list. A project's file that was trusted stays trusted, since the person has made the only change."""
    path = _file(project)
    was_trusted = project and os.path.exists(path) and trust.is_trusted(path, files.read_text(path))
    backup = edit.set_values(path, {key: items})
    if was_trusted:
        trust.grant(path, files.read_text(path))
    _report(key, items, path, project, backup)


def _require_text(value: str) -> None:
    if value != value.encode(errors="replace").decode():
        raise UsageError(tr("a setting must be UTF-8 text"))


def _report(key: str, wanted: object, path: str, project: bool, backup: str | None) -> None:
    """Show the new value, and say so if it does not take effect here."""
    folders.record()
    current = common.current_settings()
    common.say(f"{key} = {edit.inline(wanted)}")
    if key.startswith("undo."):  # copies that are now excluded, or over a cap, are dropped at once
        undo_store.tidy(current, is_forced=True)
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
