"""Applies a Markdown delta to the text of a spec. What is not certain is an error, never a guess."""

import difflib
import re
from dataclasses import dataclass

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.markdown import Heading, Outline, split_heading

_ACTIONS = ("REMOVED-ITEMS", "ADDED", "MODIFIED", "REMOVED")
_BLOCK = re.compile(rf"({'|'.join(_ACTIONS)})( ?(?:[—–]+|-+|[:：]) ?)(.*)", re.IGNORECASE)
_NEAR_BLOCK = re.compile(r"([A-Z][A-Z_-]{2,20})(?: |[:：—–]|$)")
_FOREIGN_ACTIONS = ("ADD", "MODIFY", "CHANGED", "UPDATED", "DELETED", "RENAMED", "REPLACED", "MOVED")


@dataclass(frozen=True)
class Block:
    action: str
    title: str
    level: int  # of the title's own `#` marks; 0 without them
    body: list[str]
    line: int  # counted from 1


class _BlockError(Exception):
    pass


def parse(text: str, name: str) -> list[Block]:
    """Text before the first block is the delta's own introduction."""
    lines = text.split("\n")
    outline = Outline(lines)
    if outline.unclosed is not None:
        raise _error(name, outline.unclosed + 1, tr("this code fence or comment is never closed"))
    starts = [(heading, found) for heading in outline.headings if (found := _block_start(heading, name))]
    ends = [*(heading.line for heading, _ in starts), len(lines)][1:]
    blocks = []
    for (heading, (action, written)), end in zip(starts, ends, strict=True):
        level, title = split_heading(written)
        blocks.append(Block(action, title, level, _trimmed(lines[heading.body : end]), heading.line + 1))
    return blocks


def apply(blocks: list[Block], spec: str, name: str) -> str:
    lines = spec.removesuffix("\n").split("\n") if spec else []
    before = list(lines)
    for block in blocks:
        try:
            if block.action == "ADDED":
                _add(block, lines)
            elif block.action == "MODIFIED":
                _modify(block, lines)
            elif block.action == "REMOVED":
                _remove(block, lines)
        except _BlockError as error:
            raise _error(name, block.line, str(error)) from None
    return spec if lines == before else "".join(line + "\n" for line in lines)


def _error(name: str, line: int, reason: str) -> UserError:
    return UserError(tr("{file}, line {line}: {reason}", file=name, line=line, reason=reason))


def _block_start(heading: Heading, name: str) -> tuple[str, str] | None:
    """The action and the title. A heading that is nearly one would otherwise slip into the spec as text."""
    match = _BLOCK.fullmatch(heading.title)
    is_shouted = bool(match and match[1].isupper())
    # `## Added-value services` and `### Added: search` are a spec's own headings.
    if match and match[3] and heading.level == 2 and (is_shouted or match[2] != "-"):
        return match[1].upper(), match[3]
    near = _NEAR_BLOCK.match(heading.title)
    is_slip = near and (near[1] in _FOREIGN_ACTIONS or difflib.get_close_matches(near[1], _ACTIONS, cutoff=0.85))
    if is_shouted or (is_slip and heading.level == 2):
        raise _error(
            name, heading.line + 1, tr("write `## ADDED — TITLE`, `## MODIFIED — TITLE` or `## REMOVED — TITLE`")
        )
    return None


def _add(block: Block, lines: list[str]) -> None:
    outline = Outline(lines)
    if outline.unclosed is not None:
        raise _BlockError(tr("the spec has a code fence or comment that is never closed"))
    title, level, end = block.title, block.level, len(lines)
    parent, _, child = title.rpartition(" > ")
    if parent and _matches(outline.headings, parent):
        start = _find(outline.headings, parent, 0)
        title, end = split_heading(child)[1], _section_end(outline.headings, start, lines)
        level = min(start.level + 1, 6)
    first = _first_heading(block.body)
    if first and _same(first.title, title):
        section = _shifted(block.body, (level or first.level) - first.level)
    else:
        section = _trimmed([f"{'#' * (level or 2)} {title}", "", *block.body])
    if _trimmed(lines[:end])[-len(section) :] != section:  # an agent that began the merge may have added it
        _splice(lines, end, end, section)


def _modify(block: Block, lines: list[str]) -> None:
    headings = Outline(lines).headings
    start = _find(headings, block.title, block.level)
    first = _first_heading(block.body)
    if not block.body:
        raise _BlockError(tr("the block is empty; to delete a section, write REMOVED"))
    if first and (_same(first.title, start.title) or first.level == start.level):
        section = _shifted(block.body, start.level - first.level)
    elif first and first.level < start.level:
        raise _BlockError(
            tr("the body starts with a higher heading than {title}, which it replaces", title=start.title)
        )
    else:
        gap = [""] if lines[start.body : start.body + 1] in ([""], []) else []
        section = [*lines[start.line : start.body], *gap, *block.body]
    _splice(lines, start.line, _section_end(headings, start, lines), section)


def _remove(block: Block, lines: list[str]) -> None:
    headings = Outline(lines).headings
    start = _find(headings, block.title, block.level)
    _splice(lines, start.line, _section_end(headings, start, lines), [])


def _splice(lines: list[str], start: int, end: int, section: list[str]) -> None:
    """Put a section in place of lines, with a blank line between it and its neighbours."""
    before = [""] if section and start == end and start and lines[start - 1].strip() else []
    after = [""] if section and end < len(lines) else []
    is_last = end == len(lines)
    lines[start:end] = [*before, *section, *after]
    while is_last and lines and not lines[-1].strip():
        lines.pop()


def _find(headings: list[Heading], title: str, level: int) -> Heading:
    found = _matches(headings, title)
    found = [heading for heading in found if heading.level == level] or found
    if len(found) > 1:
        places = ", ".join(str(heading.line + 1) for heading in found[:10])
        raise _BlockError(
            tr("'{title}' names the headings on lines {lines}; write `Parent > Child`", title=title, lines=places)
        )
    if found:
        return found[0]
    if close := difflib.get_close_matches(title[:200], [heading.title for heading in headings], n=1):
        raise _BlockError(tr("the spec has no heading '{title}'; did you mean '{close}'?", title=title, close=close[0]))
    raise _BlockError(tr("the spec has no heading '{title}'", title=title))


def _matches(headings: list[Heading], title: str) -> list[Heading]:
    """A title as it stands, else as `Parent > Child`; in its own letter case, else in any."""
    readings = ([title], [split_heading(part.strip())[1] for part in title.split(" > " if " > " in title else ">")])
    for fold in (str, str.casefold):
        for *parents, child in readings:
            found, trail = [], list[Heading]()
            for heading in headings:
                trail = [above for above in trail if above.level < heading.level]
                ancestors = (fold(above.title) for above in trail)
                if fold(heading.title) == fold(child) and all(fold(parent) in ancestors for parent in parents):
                    found.append(heading)
                trail.append(heading)
            if found:
                return found
    return []


def _section_end(headings: list[Heading], start: Heading, lines: list[str]) -> int:
    return next(
        (other.line for other in headings if other.line > start.line and other.level <= start.level), len(lines)
    )


def _first_heading(body: list[str]) -> Heading | None:
    return next((heading for heading in Outline(body).headings[:1] if heading.line == 0), None)


def _shifted(body: list[str], by: int) -> list[str]:
    """With every heading `by` levels deeper, so that the section keeps its place in the spec."""
    shifted = list(body)
    for heading in reversed(Outline(body).headings if by else []):
        shifted[heading.line : heading.body] = [f"{'#' * max(1, min(heading.level + by, 6))} {heading.title}"]
    return shifted


def _same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def _trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
