"""What `init`, `adopt` and `launch` write of the lifecycle itself. All is staged; the caller commits."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from shellhook import settings
from shellhook.core import files, i18n
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, manifest, suites
from shellhook.lifecycle.project.layout import CONFIG, FIRST_MODULE, MANIFEST
from shellhook.lifecycle.project.text_files import SavedText
from shellhook.lifecycle.project.transaction import Transaction
from shellhook.settings import edit, schema, trust

_CATEGORIES = ("prd", "api", "database", "scenario", "test", "decisions", "verify")


@dataclass(frozen=True)
class Created:
    launched: bool
    name: str
    test_command: str


def create(tx: Transaction, *, launched: bool, name: str = "", locale: str = "", hosts: Sequence[str] = ()) -> Created:
    """Make the root a project, or fill in what an existing one lacks."""
    existed = tx.read(CONFIG) is not None
    config = _config(tx) if existed else {}
    config.setdefault("name", name or os.path.basename(tx.root))
    config.setdefault("locale", locale or i18n.language())
    _list_hosts(config, hosts)
    verify = config.get("verify") or {}
    if not isinstance(verify, dict):
        raise UserError(tr("{file}: `{key}` must be an object", file=CONFIG, key="verify"))
    test_command = suites.described(verify)
    if not test_command and (test_command := suites.detect_commands(tx.root).test):
        config["verify"] = {**verify, "pre_run_command": test_command}
    if not existed:
        for folder in (*(f"{layout.RESOURCES}/{category}" for category in _CATEGORIES), layout.CHANGES + "/archive"):
            tx.make_folder(folder)
    is_launched = _complete_manifest(tx, config, launched)
    _write_config(tx, config, last=not existed)  # it marks the root, so a new project appears whole
    return Created(is_launched, str(config["name"]), test_command)


def set_test_command(tx: Transaction, command: str) -> None:
    config = _config(tx)
    config["verify"] = {**(config.get("verify") or {}), "pre_run_command": command}
    _write_config(tx, config)


def hosts(config: dict[str, Any]) -> list[str]:
    """The names in `aiTool`, which may be those of hosts that only OpenLogos knows."""
    listed = config.get("aiTool") or []
    return [str(name).strip().lower() for name in (listed if isinstance(listed, list) else [listed])]


def launch(tx: Transaction, module: str = "") -> str:
    """Turn on the write gate for a module, and return its id. The lifecycle is committed last."""
    config, saved = _config(tx), SavedText(tx.read(MANIFEST), MANIFEST)
    modules = manifest.modules(saved.text)
    if not modules:
        _add_first_module(tx, saved, config, module or FIRST_MODULE, launched=True)
        return module or FIRST_MODULE
    named = [choose_module(modules, module)] if module else modules
    waiting = [entry for entry in named if entry["lifecycle"] == "initial"]
    if not waiting:
        raise UserError(tr("already launched; open a change with `shellhook change SLUG`"))
    if len(waiting) > 1:
        raise UserError(tr("name the module: `shellhook launch MODULE`, out of {ids}", ids=module_ids(waiting)))
    tx.write(MANIFEST, saved.encode(manifest.with_launched(saved.text, waiting[0]["id"])), last=True)
    return str(waiting[0]["id"])


def choose_module(modules: list[layout.Module], wanted: str) -> layout.Module:
    for module in modules:
        if module["id"] == wanted:
            return module
    raise UserError(tr("there is no module {name}; this project has {ids}", name=wanted, ids=module_ids(modules)))


def module_ids(modules: list[layout.Module]) -> str:
    return ", ".join(module["id"] for module in modules)


def project_settings(tx: Transaction, *, scoped: bool) -> bool:
    """List the test and build commands in `.shellhook.toml`. Returns whether `trust_settings` may follow the commit.

    It may not if the file holds settings that the person has not trusted: those came with the repository.
    """
    name = settings.PROJECT_FILE
    saved = SavedText(tx.read(name), name)
    present = schema.flatten(files.parse_toml(saved.text, name))
    changes: dict[str, Any] = {"agent.shell": "scoped"} if scoped else {}
    if "agent.commands" not in present and (detected := suites.detect_commands(tx.root).all):
        changes["agent.commands"] = detected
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


def _complete_manifest(tx: Transaction, config: dict[str, Any], launched: bool) -> bool:
    """Returns whether the project is launched afterwards."""
    saved = SavedText(tx.read(MANIFEST), MANIFEST)
    modules = manifest.modules(saved.text)
    if modules and layout.is_launched(tx.root, modules):
        return True
    launched = launched or (not saved.text.strip() and layout.was_active(config))
    if not modules and (launched or not saved.text.strip()):
        _add_first_module(tx, saved, config, FIRST_MODULE, launched, **({"bootstrap": "adopted"} if launched else {}))
    elif launched:
        text = saved.text
        for module in modules:
            text = manifest.with_launched(text, module["id"])
        tx.write(MANIFEST, saved.encode(text), last=True)
    return launched or layout.is_launched(tx.root, modules)


def _add_first_module(
    tx: Transaction, saved: SavedText, config: dict[str, Any], module: str, launched: bool, **more: str
) -> None:
    name = str(config.get("name") or module)
    entry = {"id": module, "name": name, "lifecycle": "launched" if launched else "initial", **more}
    tx.write(MANIFEST, saved.encode(manifest.with_module(saved.text, name, entry)), last=True)


def _list_hosts(config: dict[str, Any], added: Sequence[str]) -> None:
    listed = hosts(config)
    if not set(added) <= set(listed):
        merged = list(dict.fromkeys([*listed, *added]))
        config["aiTool"] = merged[0] if len(merged) == 1 else merged


def _config(tx: Transaction) -> dict[str, Any]:
    return layout.parse_object(SavedText(tx.read(CONFIG), CONFIG).text, CONFIG)


def _write_config(tx: Transaction, config: dict[str, Any], last: bool = False) -> None:
    before = tx.read(CONFIG)
    if before is None or _config(tx) != config:
        text = json.dumps(config, indent=2, ensure_ascii=False) + "\n"
        # A folder's name may not be UTF-8; in JSON the escapes that this leaves mean the same.
        tx.write(CONFIG, SavedText(before, CONFIG).encode(text.encode(errors="backslashreplace").decode()), last=last)
