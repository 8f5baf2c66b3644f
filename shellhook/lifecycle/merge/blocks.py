"""Parses a Markdown delta into blocks. Each starts with a heading such as `## MODIFIED — Login`."""

import difflib
import re
from dataclasses import dataclass
from enum import StrEnum

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import markdown
from shellhook.lifecycle.project.markdown import Heading, Outline


class BlockAction(StrEnum):
    REMOVED_ITEMS = "REMOVED-ITEMS"  # it comes before REMOVED, so that the pattern below tries it first
    ADDED = "ADDED"
    MODIFIED = "MODIFIED"
    REMOVED = "REMOVED"


_BLOCK_LEVEL = 2
_BLOCK = re.compile(rf"(?P<action>{'|'.join(BlockAction)})(?P<dash> ?(?:[—–]+|-+|[:：]) ?)(?P<title>.*)", re.IGNORECASE)
# Emphasis around the action, around the action and its dash, or around the whole heading.
_EMPHASIS = re.compile(r"([*_]{1,3}|`)(?P<inside>.+?)\1(?![*_])(?P<after>.*)")
_DECORATION = re.compile(r"</?\w+>|[^\w\s:：—–-]|(?<![A-Za-z])_|_(?![A-Za-z])")
_WORD_IN_CAPITALS = re.compile(r"([A-Z][A-Z_-]{2,20})(?: |[:：—–]|$)")
_WRONG_ACTIONS = ("ADD", "MODIFY", "CHANGED", "UPDATED", "DELETED", "RENAMED", "REPLACED", "MOVED")


@dataclass(frozen=True)
class Block:
    action: BlockAction
    title: str
    level: int  # the number of `#` marks before the title itself, which may be 0
    body: list[str]
    line: int  # counted from 1
    revises: bool = False  # for ADDED: an earlier merge of this change has added the section


def parse(text: str, name: str) -> list[Block]:
    """Return the blocks of the delta `name`. Text before the first block is an introduction, and is dropped."""
    lines = text.split("\n")
    outline = Outline(lines)
    if outline.unclosed is not None:
        raise error_at(name, outline.unclosed + 1, tr("this code fence or comment is never closed"))
    starts = [(heading, match) for heading in outline.headings if (match := _match_block_heading(heading, name))]
    boundaries = [heading.line for heading, _ in starts] + [len(lines)]
    blocks = []
    for (heading, match), end in zip(starts, boundaries[1:], strict=True):
        action = BlockAction(match["action"].upper())
        level, title = markdown.split_heading(match["title"])
        if action == BlockAction.ADDED and markdown.is_placeholder(title):
            raise error_at(name, heading.line + 1, tr("the title is still a placeholder"))
        blocks.append(Block(action, title, level, strip_blank_lines(lines[heading.body : end]), heading.line + 1))
    return blocks


def error_at(name: str, line: int, reason: str) -> UserError:
    return UserError(tr("{file}, line {line}: {reason}", file=name, line=line, reason=reason))


def strip_blank_lines(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _match_block_heading(heading: Heading, name: str) -> re.Match[str] | None:
    """Match a heading that starts a block. One that nearly does is an error, or it would slip into the spec as text."""
    emphasis = _EMPHASIS.fullmatch(heading.title)
    match = _BLOCK.fullmatch(emphasis["inside"] + emphasis["after"] if emphasis else heading.title)
    # `### Added: search` and `## Added-value services` are a spec's own headings.
    if match and match["title"] and heading.level == _BLOCK_LEVEL:
        is_hyphenated_word = match["dash"] == "-" and not match["action"].isupper()
        if not is_hyphenated_word:
            return match
    if _is_miswritten_block(heading):
        reason = tr("write `## ADDED — TITLE`, `## MODIFIED — TITLE` or `## REMOVED — TITLE`")
        raise error_at(name, heading.line + 1, reason)
    return None


def _is_miswritten_block(heading: Heading) -> bool:
    """Return whether the heading has a real action in the wrong form, or a word that was meant for an action."""
    bare = " ".join(_DECORATION.sub("", heading.title).split())
    match = _BLOCK.fullmatch(bare.lstrip("0123456789 "))
    if match and match["action"].isupper():
        return True
    word = _WORD_IN_CAPITALS.match(bare)
    if not word or heading.level != _BLOCK_LEVEL:
        return False
    return word[1] in _WRONG_ACTIONS or bool(difflib.get_close_matches(word[1], list(BlockAction), cutoff=0.85))
