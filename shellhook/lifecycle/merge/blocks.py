"""Reads a Markdown delta as a run of blocks."""

import difflib
import re
from dataclasses import dataclass

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project.markdown import Heading, Outline, split_heading

_ACTIONS = ("REMOVED-ITEMS", "ADDED", "MODIFIED", "REMOVED")
_BLOCK = re.compile(rf"({'|'.join(_ACTIONS)})( ?(?:[—–]+|-+|[:：]) ?)(.*)", re.IGNORECASE)
_NEAR_BLOCK = re.compile(r"([A-Z][A-Z_-]{2,20})(?: |[:：—–]|$)")
# Emphasis around the action, the action and its dash, or the whole heading.
_EMPHASIS = re.compile(r"([*_]{1,3}|`)(.+?)\1(?![*_])(.*)")
_DECORATION = re.compile(r"</?\w+>|[^\w\s:：—–-]|(?<![A-Za-z])_|_(?![A-Za-z])")
_FOREIGN_ACTIONS = ("ADD", "MODIFY", "CHANGED", "UPDATED", "DELETED", "RENAMED", "REPLACED", "MOVED")


@dataclass(frozen=True)
class Block:
    action: str
    title: str
    level: int  # of the title's own `#` marks; 0 without them
    body: list[str]
    line: int  # counted from 1
    revises: bool = False  # ADDED: an earlier merge of this change has added the section


class BlockError(Exception):
    """Why a block does not apply."""


def parse(text: str, name: str) -> list[Block]:
    """Text before the first block is the delta's own introduction."""
    lines = text.split("\n")
    outline = Outline(lines)
    if outline.unclosed is not None:
        raise error(name, outline.unclosed + 1, tr("this code fence or comment is never closed"))
    starts = [(heading, found) for heading in outline.headings if (found := _block_start(heading, name))]
    ends = [*(heading.line for heading, _ in starts), len(lines)][1:]
    blocks = []
    for (heading, (action, written)), end in zip(starts, ends, strict=True):
        level, title = split_heading(written)
        if action == "ADDED" and title.startswith("[") and title.find("]") == len(title) - 1:
            raise error(name, heading.line + 1, tr("the title is still a placeholder"))
        blocks.append(Block(action, title, level, trimmed(lines[heading.body : end]), heading.line + 1))
    return blocks


def error(name: str, line: int, reason: str) -> UserError:
    return UserError(tr("{file}, line {line}: {reason}", file=name, line=line, reason=reason))


def _block_start(heading: Heading, name: str) -> tuple[str, str] | None:
    """The action and the title. A heading that is nearly one would otherwise slip into the spec as text."""
    emphasised = _EMPHASIS.fullmatch(heading.title)
    match = _BLOCK.fullmatch(emphasised[2] + emphasised[3] if emphasised else heading.title)
    # `## Added-value services` and `### Added: search` are a spec's own headings.
    if match and match[3] and heading.level == 2 and (match[1].isupper() or match[2] != "-"):
        return match[1].upper(), match[3]
    bare = " ".join(_DECORATION.sub("", heading.title).split())
    numbered = _BLOCK.fullmatch(bare.lstrip("0123456789 "))
    is_shouted = bool(numbered and numbered[1].isupper())
    near = _NEAR_BLOCK.match(bare)
    is_slip = near and (near[1] in _FOREIGN_ACTIONS or difflib.get_close_matches(near[1], _ACTIONS, cutoff=0.85))
    if is_shouted or (is_slip and heading.level == 2):
        raise error(
            name, heading.line + 1, tr("write `## ADDED — TITLE`, `## MODIFIED — TITLE` or `## REMOVED — TITLE`")
        )
    return None


def trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
