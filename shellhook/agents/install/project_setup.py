"""Sets up a project's hosts: their hooks, the skills, and a block of instructions in AGENTS.md.

Everything is staged in the caller's transaction, which then commits all of it or nothing.
"""

import codecs
import json
import re
from pathlib import Path

from shellhook import __version__
from shellhook.agents import hosts
from shellhook.agents.hosts import Host
from shellhook.agents.install import hook_files, plugin
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import scaffold
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.project import layout

# Lists the files that shellhook has put into the plugin's and the skills' folders. Any other file there is the user's.
STAMP = "logos/.shellhook-sync.json"
_STAMP_FORMAT = 1

_INSTRUCTIONS_FILE = "AGENTS.md"
_BEGIN = b"<!-- SHELLHOOK:BEGIN -->"
_END = b"<!-- SHELLHOOK:END -->"
# A marker has a line to itself, so prose that mentions one is left alone.
_MARKER = re.compile(rb"(?<![^\r\n])(?:\xef\xbb\xbf)?[ \t]*(%b|%b)[ \t]*(?![^\r\n])" % (_BEGIN, _END))


def hosts_of(config: dict[str, object]) -> list[Host]:
    """Return the hosts that a project's configuration names. Tools that only OpenLogos serves are left out."""
    names = scaffold.listed_hosts(config)
    return [host for host in hosts.every() if host.name in names]


def stage(tx: Transaction, root: Path, lifecycle: str) -> list[Host]:
    """Stage the files for all the project's hosts, and return those hosts."""
    owned_before = _read_stamp(tx)
    config = layout.parse_object(SavedText(tx.read(layout.CONFIG), layout.CONFIG).text, layout.CONFIG)
    project_hosts = hosts_of(config)

    def read_staged(path: Path) -> bytes | None:
        return tx.read(str(path.relative_to(root)))

    owned: dict[str, bytes] = {}
    for host in project_hosts:
        for path, content in hook_files.project_files(host, root, read_staged).items():
            name = str(path.relative_to(root))
            if _is_in_owned_folder(name):
                owned[name] = content
            else:
                tx.write(name, content)
        owned |= plugin.skills(host)
    if not any(host.takes_plugin for host in project_hosts):
        # Like any host that is no longer listed, WorkBuddy keeps its hook, and so its plugin.
        owned_before = [name for name in owned_before if f"/{plugin.FOLDER}/" not in name]
    _stage_owned_files(tx, owned, owned_before)

    instructions = _instructions(lifecycle, project_hosts)
    tx.write(_INSTRUCTIONS_FILE, _with_block(tx.read(_INSTRUCTIONS_FILE) or b"", instructions))
    stamp = {"format": _STAMP_FORMAT, "version": __version__, "lifecycle": lifecycle, "plugin_files": list(owned)}
    tx.write(STAMP, json.dumps(stamp, indent=2) + "\n", last=True)
    return project_hosts


def _read_stamp(tx: Transaction) -> list[str]:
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


def _is_in_owned_folder(name: str) -> bool:
    return f"/{plugin.FOLDER}/" in name or f"/skills/{plugin.SKILL_PREFIX}" in name


def _stage_owned_files(tx: Transaction, wanted: dict[str, bytes], owned_before: list[str]) -> None:
    """Write the plugin's and the skills' files, and remove those that only an earlier version had."""
    for name, content in wanted.items():
        is_new_name = owned_before and name not in owned_before
        if is_new_name and tx.read(name) not in (None, content):
            raise UserError(tr("{path} is your own file, and the plugin now needs that name; rename it", path=name))
        tx.write(name, content)
    for name in owned_before:
        if name not in wanted and _is_in_owned_folder(name) and tx.read(name) is not None:
            tx.remove(name)


def _instructions(lifecycle: str, project_hosts: list[Host]) -> str:
    text = plugin.asset("notes/instructions.md").replace("{{lifecycle}}", plugin.asset(f"notes/{lifecycle}.md").strip())
    if [host.name for host in project_hosts] == ["workbuddy"]:
        text += "\n" + plugin.asset("notes/workbuddy.md")
    return text


def _with_block(content: bytes, instructions: str) -> bytes:
    """Return AGENTS.md with the instructions between its markers, or else at its end. Every other byte stays."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=_INSTRUCTIONS_FILE))
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    block = (_BEGIN + b"\n" + instructions.encode() + _END).replace(b"\n", newline)
    if not content:
        return block + newline
    markers = list(_MARKER.finditer(content))
    if not markers:
        gap = newline if content.endswith(b"\n") else newline + newline
        return content + gap + block + newline
    if [marker[1] for marker in markers] != [_BEGIN, _END]:
        raise UserError(
            tr(
                "{path} must hold one {begin} line and then one {end} line, or neither."
                " Nothing was changed; repair it and try again",
                path=_INSTRUCTIONS_FILE,
                begin=_BEGIN.decode(),
                end=_END.decode(),
            )
        )
    return content[: markers[0].start(1)] + block + content[markers[1].end(1) :]
