"""The managed block in AGENTS.md. Every byte outside it stays."""

import codecs
import re

from shellhook.agents import plugin
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

FILE = "AGENTS.md"
BEGIN, END = b"<!-- SHELLHOOK:BEGIN -->", b"<!-- SHELLHOOK:END -->"
# A marker has a line to itself, so prose that mentions one is left alone.
_MARKER = re.compile(rb"(?<![^\r\n])(?:\xef\xbb\xbf)?[ \t]*(%b|%b)[ \t]*(?![^\r\n])" % (BEGIN, END))


def with_block(content: bytes, lifecycle: str, host_names: list[str]) -> bytes:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=FILE))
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
                path=FILE,
                begin=BEGIN.decode(),
                end=END.decode(),
            )
        )
    return content[: markers[0].start(1)] + block + content[markers[1].end(1) :]
