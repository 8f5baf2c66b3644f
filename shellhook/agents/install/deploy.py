"""Stages all that a project gives its agents. The caller's transaction commits it, or nothing."""

import codecs
import json
import re
from pathlib import Path

from shellhook import __version__
from shellhook.agents.hosts import Host, every
from shellhook.agents.install import plugin, wiring
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, scaffold
from shellhook.lifecycle.project.text_files import SavedText
from shellhook.lifecycle.project.transaction import Transaction

# MERGED from agents.instructions: The managed block in AGENTS.md. Every byte outside it stays.


INSTRUCTIONS_FILE = "AGENTS.md"
BEGIN, END = b"<!-- SHELLHOOK:BEGIN -->", b"<!-- SHELLHOOK:END -->"
# A marker has a line to itself, so prose that mentions one is left alone.
_MARKER = re.compile(rb"(?<![^\r\n])(?:\xef\xbb\xbf)?[ \t]*(%b|%b)[ \t]*(?![^\r\n])" % (BEGIN, END))


def with_block(content: bytes, lifecycle: str, host_names: list[str]) -> bytes:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=INSTRUCTIONS_FILE))
    body = plugin.asset("notes/instructions.md").replace("{{lifecycle}}", plugin.asset(f"notes/{lifecycle}.md").strip())
    if host_names == ["workbuddy"]:
        body += "\n" + plugin.asset("notes/workbuddy.md")
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    block = (BEGIN + b"\n" + body.encode() + END).replace(b"\n", newline)
    markers = list(_MARKER.finditer(content))
    if not markers:
        gap = newline * (1 if content.endswith(b"\n") else 2) if content else b""
        return content + gap + block + newline
    if [marker[1] for marker in markers] != [BEGIN, END]:
        raise UserError(
            tr(
                "{path} must hold one {begin} line and then one {end} line, or neither."
                " Nothing was changed; repair it and try again",
                path=INSTRUCTIONS_FILE,
                begin=BEGIN.decode(),
                end=END.decode(),
            )
        )
    return content[: markers[0].start(1)] + block + content[markers[1].end(1) :]


# MERGED from agents.deploy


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
    present = tx.read(INSTRUCTIONS_FILE) or b""
    tx.write(INSTRUCTIONS_FILE, with_block(present, lifecycle, [host.name for host in hosts]))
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
