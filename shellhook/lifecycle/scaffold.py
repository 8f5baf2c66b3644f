"""Stages the lifecycle's own files for `init`, `adopt` and `launch`: the config, the manifest and the settings."""

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from shellhook import settings
from shellhook.core import files, i18n
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.project import layout, manifest, suites
from shellhook.lifecycle.project.layout import CONFIG, FIRST_MODULE, MANIFEST, Module
from shellhook.lifecycle.verify import detect
from shellhook.settings import edit, schema, trust

_SPEC_CATEGORIES = ("prd", "api", "database", "scenario", "test", "decisions", "verify")


class CreatedProject(NamedTuple):
    launched: bool
    name: str
    test_command: str  # empty if none is set and none was found


def create(
    tx: Transaction, *, launched: bool, name: str = "", locale: str = "", new_hosts: Sequence[str] = ()
) -> CreatedProject:
    """Make the root a project, or fill in what an existing project lacks."""
    is_new = tx.read(CONFIG) is None
    config = {} if is_new else _read_config(tx)
    config.setdefault("name", name or os.path.basename(tx.root))
    config.setdefault("locale", locale or i18n.language())
    _add_hosts(config, new_hosts)
    test_command = _complete_test_command(config, tx.root)
    if is_new:
        for category in _SPEC_CATEGORIES:
            tx.make_folder(f"{layout.RESOURCES}/{category}")
        tx.make_folder(f"{layout.CHANGES}/archive")
    is_launched = _complete_manifest(tx, config, launched)
    _write_config(tx, config, last=is_new)  # the config marks the root, so a new project appears whole
    return CreatedProject(is_launched, str(config["name"]), test_command)


def launch(tx: Transaction, module_id: str = "") -> str:
    """Launch a module, or the only one that is not launched yet, and return its id."""
    config = _read_config(tx)
    saved = SavedText(tx.read(MANIFEST), MANIFEST)
    modules = manifest.parse_modules(saved.text)
    if not modules:
        module_id = module_id or FIRST_MODULE
        _add_first_module(tx, saved, config, module_id, lifecycle="launched")
        return module_id
    named = [find_module(modules, module_id)] if module_id else modules
    waiting = [module for module in named if module["lifecycle"] == "initial"]
    if not waiting:
        raise UserError(tr("already launched; open a change with `shellhook change SLUG`"))
    if len(waiting) > 1:
        raise UserError(tr("name the module: `shellhook launch MODULE`, out of {ids}", ids=list_ids(waiting)))
    tx.write(MANIFEST, saved.encode(manifest.with_launched(saved.text, waiting[0]["id"])), last=True)
    return waiting[0]["id"]


def set_test_command(tx: Transaction, command: str) -> None:
    config = _read_config(tx)
    config["verify"] = {**(config.get("verify") or {}), "pre_run_command": command}
    _write_config(tx, config)


def listed_hosts(config: dict[str, Any]) -> list[str]:
    """Return the names in the config's `aiTool`. Some may be of hosts that only OpenLogos knows."""
    listed = config.get("aiTool") or []
    if not isinstance(listed, list):
        listed = [listed]
    return [str(name).strip().lower() for name in listed]


def find_module(modules: list[Module], module_id: str) -> Module:
    for module in modules:
        if module["id"] == module_id:
            return module
    raise UserError(tr("there is no module {name}; this project has {ids}", name=module_id, ids=list_ids(modules)))


def list_ids(modules: list[Module]) -> str:
    return ", ".join(module["id"] for module in modules)


def stage_settings(tx: Transaction, *, scoped: bool) -> bool:
    """List the test and build commands in `.shellhook.toml`. Return whether `trust_settings` may follow the commit.

    It may not if the file holds settings that the person has not trusted, since those came with the repository.
    """
    name = settings.PROJECT_FILE
    saved = SavedText(tx.read(name), name)
    present = schema.flatten(files.parse_toml(saved.text, name))
    changes: dict[str, Any] = {"agent.shell": "scoped"} if scoped else {}
    if "agent.commands" not in present and (commands := detect.all_commands(tx.root)):
        changes["agent.commands"] = commands
    if changes:
        content, comments_kept = edit.with_values(saved.text, changes, name)
        if not comments_kept:
            raise UserError(tr("{file} would lose its comments; set {keys} there", file=name, keys=", ".join(changes)))
        tx.write(name, saved.encode(content))
    return not present or trust.is_trusted(os.path.join(tx.root, name), saved.text)


def trust_settings(root: str) -> None:
    path = os.path.join(root, settings.PROJECT_FILE)
    if os.path.isfile(path) and not trust.is_trusted(path, content := files.read_text(path)):
        trust.grant(path, content)


def _add_hosts(config: dict[str, Any], added: Sequence[str]) -> None:
    listed = listed_hosts(config)
    if not set(added).issubset(listed):
        names = list(dict.fromkeys([*listed, *added]))
        config["aiTool"] = names[0] if len(names) == 1 else names


def _complete_test_command(config: dict[str, Any], root: str) -> str:
    """Give the config a test command if it has none and one can be found. Return the command that it then has."""
    verify = config.get("verify") or {}
    if not isinstance(verify, dict):
        raise UserError(tr("{file}: `{key}` must be an object", file=CONFIG, key="verify"))
    if command := suites.describe_commands(verify):
        return command
    if command := detect.test_command(root):
        config["verify"] = {**verify, "pre_run_command": command}
    return command


def _complete_manifest(tx: Transaction, config: dict[str, Any], launched: bool) -> bool:
    """Write a manifest if there is none, and launch its modules if asked. Return whether the project is launched."""
    saved = SavedText(tx.read(MANIFEST), MANIFEST)
    modules = manifest.parse_modules(saved.text)
    if modules and layout.is_launched(tx.root, modules):
        return True
    is_empty = not saved.text.strip()
    if not launched and not (is_empty and layout.has_legacy_launch(config)):
        if is_empty:
            _add_first_module(tx, saved, config, FIRST_MODULE, lifecycle="initial")
        return layout.is_launched(tx.root, modules)
    if modules:
        text = saved.text
        for module in modules:
            text = manifest.with_launched(text, module["id"])
        tx.write(MANIFEST, saved.encode(text), last=True)
    else:
        _add_first_module(tx, saved, config, FIRST_MODULE, lifecycle="launched", bootstrap="adopted")
    return True


def _add_first_module(tx: Transaction, saved: SavedText, config: dict[str, Any], module_id: str, **fields: str) -> None:
    name = str(config.get("name") or module_id)
    entry = {"id": module_id, "name": name, **fields}
    tx.write(MANIFEST, saved.encode(manifest.with_first_module(saved.text, name, entry)), last=True)


def _read_config(tx: Transaction) -> dict[str, Any]:
    return layout.parse_object(SavedText(tx.read(CONFIG), CONFIG).text, CONFIG)


def _write_config(tx: Transaction, config: dict[str, Any], last: bool = False) -> None:
    before = tx.read(CONFIG)
    if before is None or _read_config(tx) != config:
        text = json.dumps(config, indent=2, ensure_ascii=False) + "\n"
        # A folder's name may not be UTF-8. In JSON, the escapes that this leaves mean the same.
        text = text.encode(errors="backslashreplace").decode()
        tx.write(CONFIG, SavedText(before, CONFIG).encode(text), last=last)
