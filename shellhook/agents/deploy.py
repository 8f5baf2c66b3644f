"""Stages all that a project gives its agents. The caller's transaction commits it, or nothing."""

import json
from pathlib import Path

from shellhook import __version__
from shellhook.agents import instructions, plugin, wiring
from shellhook.core.errors import UserError
from shellhook.core.hosts import Host, every
from shellhook.core.i18n import tr
from shellhook.lifecycle import layout, scaffold
from shellhook.lifecycle.saved import SavedText
from shellhook.lifecycle.transaction import Transaction

STAMP = "logos/.shellhook-sync.json"
_STAMP_FORMAT = 1


def hosts_of(config: dict[str, object]) -> list[Host]:
    """The project may also name tools that only OpenLogos serves."""
    names = scaffold.hosts(config)
    return [host for host in every() if host.name in names]


def stage(tx: Transaction, root: Path, lifecycle: str) -> list[Host]:
    """Returns the project's hosts."""

    def read(path: Path) -> bytes | None:
        return tx.read(str(path.relative_to(root)))

    before = _stamped_files(tx)
    hosts = hosts_of(layout.parse_object(SavedText(tx.read(layout.CONFIG), layout.CONFIG).text, layout.CONFIG))
    ours: dict[str, bytes] = {}
    for host in hosts:
        for path, content in wiring.for_project(host, root, read).items():
            name = str(path.relative_to(root))
            if _is_in_our_folders(name):
                ours[name] = content
            else:
                tx.write(name, content)
        ours |= plugin.skills(host)
    if not any(host.takes_plugin for host in hosts):  # a host that is no longer listed keeps its hook
        before = [name for name in before if f"/{plugin.FOLDER}/" not in name]
    _stage_ours(tx, ours, before)
    present = tx.read(instructions.FILE) or b""
    tx.write(instructions.FILE, instructions.with_block(present, lifecycle, [host.name for host in hosts]))
    stamp = {"format": _STAMP_FORMAT, "version": __version__, "lifecycle": lifecycle, "plugin_files": list(ours)}
    tx.write(STAMP, json.dumps(stamp, indent=2) + "\n", last=True)
    return hosts


def _is_in_our_folders(name: str) -> bool:
    return f"/{plugin.FOLDER}/" in name or f"/skills/{plugin.SKILL_PREFIX}" in name


def _stage_ours(tx: Transaction, wanted: dict[str, bytes], before: list[str]) -> None:
    for name, content in wanted.items():
        if before and name not in before and tx.read(name) not in (None, content):
            raise UserError(tr("{path} is your own file, and the plugin now needs that name; rename it", path=name))
        tx.write(name, content)
    for name in before:
        if name not in wanted and _is_in_our_folders(name) and tx.read(name) is not None:
            tx.remove(name)


def _stamped_files(tx: Transaction) -> list[str]:
    """What the last deployment put in the plugin's and the skills' folders. Anything else there is the user's."""
    content = tx.read(STAMP)
    if content is None:
        return []
    try:
        stamp = json.loads(content)
        if stamp["format"] != _STAMP_FORMAT:
            raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=STAMP))
        return [name for name in stamp["plugin_files"] if ".." not in name.split("/")]
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UserError(tr("{path} is damaged; delete it and try again", path=STAMP)) from None
