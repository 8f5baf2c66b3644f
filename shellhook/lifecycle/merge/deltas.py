"""Applies the blocks of a Markdown delta to the text of a spec. What is not certain is an error, never a guess."""

import difflib
import re
from typing import NamedTuple

from shellhook.core.i18n import tr
from shellhook.lifecycle.merge.blocks import Block, BlockAction, error_at, strip_blank_lines
from shellhook.lifecycle.merge.loss_check import LossCheck, heading_trails
from shellhook.lifecycle.project.markdown import DEEPEST_LEVEL, Heading, Outline, split_heading

_NUMBERED = re.compile(r"(?P<prefix>(?:EX-)?(?:\d+\.)+)(?P<last>\d{1,6})(?![\w.])", re.ASCII)  # 2.7, or EX-2.1
_QUOTES = (("「", "」"), ("“", "”"), ('"', '"'))
_DEFAULT_LEVEL = 2  # of a new section, and of a block's own heading


class _BlockError(Exception):
    """Why a block does not apply."""


class _Position(NamedTuple):
    """Where an ADDED block goes."""

    title: str
    level: int  # 0 if nothing settles it
    line: int
    within: range  # the lines of its parent's section, or of the whole spec


def apply(blocks: list[Block], spec: str, name: str) -> str:
    """Return the spec after the blocks of the delta `name`. Raise UserError for the first that does not apply."""
    original = spec.removesuffix("\n").split("\n") if spec else []
    lines = list(original)
    outline = Outline(lines)
    check = LossCheck(outline, name)
    for block in blocks:
        try:
            if block.action == BlockAction.ADDED:
                _add(block, lines, outline)
            elif block.action == BlockAction.MODIFIED:
                heading = _find_heading(outline.headings, block.title, block.level)
                check.before_replacing(block, heading)
                _splice(lines, heading.line, outline.section_end(heading), _modified_section(block, lines, heading))
            elif block.action == BlockAction.REMOVED:
                heading = _find_heading(outline.headings, block.title, block.level)
                _splice(lines, heading.line, outline.section_end(heading), [])
        except _BlockError as error:
            raise error_at(name, block.line, str(error)) from None
        outline = Outline(lines)
        check.after_block(block, outline)
    check.finish()
    return spec if lines == original else "".join(line + "\n" for line in lines)


def _add(block: Block, lines: list[str], outline: Outline) -> None:
    if outline.unclosed is not None:
        raise _BlockError(tr("the spec has a code fence or comment that is never closed"))
    position = _position_for(block, outline, len(lines))
    section = _added_section(block, position, is_new_spec=not outline.headings)
    if block.revises and (earlier := _earlier_version(outline, position.within, section)):
        _splice(lines, earlier.start, earlier.stop, section)
    elif not _has_section(lines, outline, position.within, section):  # an agent that began the merge may have added it
        _splice(lines, position.line, position.line, section)


def _position_for(block: Block, outline: Outline, length: int) -> _Position:
    """Place a new section at the end of its named parent, or else by its number, or else at the end of the spec."""
    parent_title, _, child = block.title.rpartition(" > ")
    if parent_title and _matching_headings(outline.headings, parent_title):
        parent = _find_heading(outline.headings, parent_title, 0)
        end = outline.section_end(parent)
        return _Position(split_heading(child)[1], _level_below(parent), end, range(parent.line, end))
    if neighbour := _numbered_neighbour(outline.headings, block.title):
        heading, level = neighbour
        return _Position(block.title, block.level or level, outline.section_end(heading), range(length))
    return _Position(block.title, block.level, length, range(length))


def _numbered_neighbour(headings: list[Heading], title: str) -> tuple[Heading, int] | None:
    """Return the section at whose end a numbered title goes, and the level that it gets there.

    `2.7 Limits` follows `2.6`, or the nearest number before that. With no such sibling, it ends section `2`.
    """
    own = _NUMBERED.match(title)
    if not own:
        return None
    earlier_siblings = {}
    for heading in headings:
        other = _NUMBERED.match(heading.title)
        if other and other["prefix"] == own["prefix"] and int(other["last"]) <= int(own["last"]):
            earlier_siblings[int(other["last"])] = heading
    if earlier_siblings:
        sibling = earlier_siblings[max(earlier_siblings)]
        return sibling, sibling.level
    parents = [heading for heading in headings if heading.title.partition(" ")[0].rstrip(".") + "." == own["prefix"]]
    return (parents[0], _level_below(parents[0])) if len(parents) == 1 else None


def _added_section(block: Block, position: _Position, is_new_spec: bool) -> list[str]:
    """Return the lines of a new section. It gets a heading, unless the block's body starts with its own."""
    title = position.title
    level = position.level
    if first := _opening_heading(block.body):
        is_whole_document = first.level == 1 and (block.revises or is_new_spec)
        if is_whole_document or _is_same_title(first.title, title):
            return _shift_headings(block.body, (level or first.level) - first.level)
        if any(f"{left}{first.title}{right}" in title for left, right in _QUOTES):
            raise _BlockError(
                tr("the title only describes where '{title}' goes; write `Parent > Child`", title=first.title)
            )
    # The body's headings were written to stand below the block's own. They must stay below the new section's.
    body = block.body
    top_level = min((heading.level for heading in Outline(body).headings), default=0)
    if _DEFAULT_LEVEL < top_level <= level:
        body = _shift_headings(body, level + 1 - top_level)
    return strip_blank_lines([_heading_line(level or _DEFAULT_LEVEL, title), "", *body])


def _earlier_version(outline: Outline, within: range, section: list[str]) -> range | None:
    """Return the lines that an earlier merge added for this section, which may be several sections side by side."""
    first, *others = Outline(section).headings
    sibling_titles = {heading.title for heading in others if heading.level <= first.level}
    candidates = [
        heading
        for heading in outline.headings
        if heading.line in within and heading.level == first.level and _is_same_title(heading.title, first.title)
    ]
    if not candidates:
        return None
    start = _find_heading(candidates, first.title, first.level)
    end = outline.section_end(start)
    for heading in outline.headings:
        if heading.line == end and heading.title in sibling_titles:
            end = outline.section_end(heading)
    return range(start.line, end)


def _has_section(lines: list[str], outline: Outline, within: range, section: list[str]) -> bool:
    """Return whether the spec has these lines already, apart from blank ones."""
    wanted = list(filter(str.strip, section))
    starts = (heading.line for heading in outline.headings if heading.line in within)
    return any(
        lines[start] == wanted[0] and list(filter(str.strip, lines[start : within.stop]))[: len(wanted)] == wanted
        for start in starts
    )


def _modified_section(block: Block, lines: list[str], heading: Heading) -> list[str]:
    """Return the lines that replace a section. It keeps its heading, unless the block's body starts with a new one."""
    if not block.body:
        raise _BlockError(tr("the block is empty; to delete a section, write REMOVED"))
    first = _opening_heading(block.body)
    if first and (_is_same_title(first.title, heading.title) or first.level == heading.level):
        return _shift_headings(block.body, heading.level - first.level)
    if first and first.level < heading.level:
        raise _BlockError(
            tr("the body starts with a higher heading than {title}, which it replaces", title=heading.title)
        )
    section = lines[heading.line : heading.body]
    if heading.body == len(lines) or lines[heading.body] == "":
        section.append("")
    return section + block.body


def _splice(lines: list[str], start: int, end: int, section: list[str]) -> None:
    """Put a section in place of `lines[start:end]`, with a blank line between it and its neighbours."""
    is_at_end = end == len(lines)
    is_inserted_after_text = start == end and start > 0 and lines[start - 1].strip()
    if section and is_inserted_after_text:
        section = ["", *section]
    if section and not is_at_end:
        section = [*section, ""]
    lines[start:end] = section
    while is_at_end and lines and not lines[-1].strip():
        lines.pop()


def _find_heading(headings: list[Heading], title: str, level: int) -> Heading:
    """Return the one heading that a block's title names. Of several, those of the given level are preferred."""
    found = _matching_headings(headings, title)
    found = [heading for heading in found if heading.level == level] or found
    if len(found) > 1:
        numbers = ", ".join(str(heading.line + 1) for heading in found[:10])
        raise _BlockError(
            tr("'{title}' names the headings on lines {lines}; write `Parent > Child`", title=title, lines=numbers)
        )
    if found:
        return found[0]
    if close := difflib.get_close_matches(title[:200], [heading.title for heading in headings], n=1):
        raise _BlockError(tr("the spec has no heading '{title}'; did you mean '{close}'?", title=title, close=close[0]))
    raise _BlockError(tr("the spec has no heading '{title}'", title=title))


def _matching_headings(headings: list[Heading], title: str) -> list[Heading]:
    """Match a title as it stands, or else as `Parent > Child`. Letter case counts, unless nothing matches that way."""
    separator = " > " if " > " in title else ">"
    as_path = [split_heading(part.strip())[1] for part in title.split(separator)]
    trails = heading_trails(headings)
    for fold in (str, str.casefold):
        for path in ([title], as_path):
            *parents, child = path
            found = [
                heading
                for heading in headings
                if fold(heading.title) == fold(child)
                and _is_subsequence(list(map(fold, parents)), list(map(fold, trails[heading][:-1])))
            ]
            if found:
                return found
    return []


def _is_subsequence(wanted: list[str], titles: list[str]) -> bool:
    remaining = iter(titles)
    return all(title in remaining for title in wanted)


def _opening_heading(body: list[str]) -> Heading | None:
    headings = Outline(body).headings
    return headings[0] if headings and headings[0].line == 0 else None


def _shift_headings(body: list[str], by: int) -> list[str]:
    """Make every heading `by` levels deeper, so that the section keeps its place in the spec."""
    shifted = list(body)
    if by:
        for heading in reversed(Outline(body).headings):
            level = max(1, min(heading.level + by, DEEPEST_LEVEL))
            shifted[heading.line : heading.body] = [_heading_line(level, heading.title)]
    return shifted


def _heading_line(level: int, title: str) -> str:
    return f"{'#' * level} {title}"


def _level_below(parent: Heading) -> int:
    return min(parent.level + 1, DEEPEST_LEVEL)


def _is_same_title(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()
