"""Applies a Markdown delta to the text of a spec. What is not certain is an error, never a guess."""

import difflib
import re
from collections import Counter

from shellhook.core.i18n import tr
from shellhook.lifecycle.merge.blocks import Block, BlockError, error, trimmed
from shellhook.lifecycle.project import markdown
from shellhook.lifecycle.project.markdown import Heading, Outline, split_heading

# MERGED from lifecycle.conservation: What a delta may not do to a spec: drop an id unasked, overwrite its ow


class Ledger:
    """Sees that an id leaves the spec only on purpose. It may move to another block's section."""

    def __init__(self, outline: Outline) -> None:
        self._trails, self._ids = _trails(outline.headings), markdown.defined_ids(outline)
        self._replaced: set[tuple[str, ...]] = set()
        self._dropped: list[tuple[Block, Counter[str]]] = []
        self._gained: Counter[str] = Counter()
        self._named: list[tuple[Block, set[str]]] = []

    def replaces(self, heading: Heading) -> None:
        trail = self._trails[heading.line]
        if any(earlier[: len(trail)] == trail for earlier in self._replaced):
            raise BlockError(tr("this block would undo an earlier one that changes '{title}'", title=heading.title))
        self._replaced.add(trail)

    def note(self, block: Block, after: Outline) -> None:
        before, self._trails = self._trails, _trails(after.headings)
        if block.action != "REMOVED" and (repeated := _repeats(self._trails) - _repeats(before)):
            title = min(repeated, key=len)[-1]
            raise BlockError(
                tr("the spec would have the heading '{title}' twice; give it a MODIFIED block", title=title)
            )
        old, new = self._ids, markdown.defined_ids(after)
        self._ids = new
        self._gained += new - old
        if block.action == "MODIFIED" or block.revises:
            self._dropped.append((block, old - new))
        elif block.action == "REMOVED-ITEMS":
            self._named.append((block, markdown.listed_ids(block.body)))

    def settle(self, name: str) -> None:
        named = {item for _, items in self._named for item in items}
        for block, dropped in self._dropped:
            if lost := [item for item in dropped - self._gained if item not in named]:
                reason = tr(
                    "the block drops {ids}; keep them, or list them under `## REMOVED-ITEMS — {title}`",
                    ids=", ".join(lost),
                    title=block.title,
                )
                raise error(name, block.line, reason)
            self._gained -= dropped
        kept = self._ids.keys() - {item for _, dropped in self._dropped for item in dropped}
        for block, items in self._named:
            if staying := sorted(items & kept):
                reason = tr("{ids} would stay; leave them out of a MODIFIED block", ids=", ".join(staying))
                raise error(name, block.line, reason)


def _trails(headings: list[Heading]) -> dict[int, tuple[str, ...]]:
    """By line: the titles that lead to each heading, and its own."""
    found, trail = {}, list[Heading]()
    for heading in headings:
        trail = [*(above for above in trail if above.level < heading.level), heading]
        found[heading.line] = tuple(each.title for each in trail)
    return found


def _repeats(trails: dict[int, tuple[str, ...]]) -> Counter[tuple[str, ...]]:
    """The headings that stand twice under one parent, which no title could tell apart."""
    return Counter(trails.values()) - Counter(set(trails.values()))


# MERGED from lifecycle.deltas


_NUMBERED = re.compile(r"((?:EX-)?(?:\d+\.)+)(\d{1,6})(?![\w.])", re.ASCII)


def apply(blocks: list[Block], spec: str, name: str) -> str:
    lines = spec.removesuffix("\n").split("\n") if spec else []
    before = list(lines)
    outline = Outline(lines)
    ledger = Ledger(outline)
    for block in blocks:
        try:
            if block.action == "ADDED":
                _add(block, lines, outline)
            elif block.action == "MODIFIED":
                start = _find(outline.headings, block.title, block.level)
                ledger.replaces(start)
                _modify(block, lines, start, outline.section_end(start))
            elif block.action == "REMOVED":
                start = _find(outline.headings, block.title, block.level)
                _splice(lines, start.line, outline.section_end(start), [])
            ledger.note(block, outline := Outline(lines))
        except BlockError as fault:
            raise error(name, block.line, str(fault)) from None
    ledger.settle(name)
    return spec if lines == before else "".join(line + "\n" for line in lines)


def _add(block: Block, lines: list[str], outline: Outline) -> None:
    if outline.unclosed is not None:
        raise BlockError(tr("the spec has a code fence or comment that is never closed"))
    title, level, end, within = block.title, block.level, len(lines), range(len(lines))
    parent, _, child = title.rpartition(" > ")
    if parent and _matches(outline.headings, parent):
        start = _find(outline.headings, parent, 0)
        title, end = split_heading(child)[1], outline.section_end(start)
        level, within = min(start.level + 1, 6), range(start.line, end)
    elif neighbour := _numbered_before(outline.headings, title):
        level, end = level or neighbour[1], outline.section_end(neighbour[0])
    first = _first_heading(block.body)
    if first and (_same(first.title, title) or (first.level == 1 and (block.revises or not outline.headings))):
        section = _shifted(block.body, (level or first.level) - first.level)
    elif first and any(f"{left}{first.title}{right}" in title for left, right in ("「」", "“”", '""')):
        raise BlockError(tr("the title only describes where '{title}' goes; write `Parent > Child`", title=first.title))
    else:
        # The body's headings were written to stand below the block's own, of level 2.
        top = min((heading.level for heading in Outline(block.body).headings), default=7)
        body = _shifted(block.body, level + 1 - top) if 2 < top <= level else block.body
        section = trimmed([f"{'#' * (level or 2)} {title}", "", *body])
    if block.revises and (earlier := _earlier_version(outline, within, section)):
        _splice(lines, earlier.start, earlier.stop, section)
    elif not _holds(lines, outline, within, section):  # an agent that began the merge may have added it
        _splice(lines, end, end, section)


def _earlier_version(outline: Outline, within: range, section: list[str]) -> range | None:
    """The lines of the spec that an earlier merge added for this section, which may be several side by side."""
    first, *others = Outline(section).headings
    titles = {heading.title for heading in others if heading.level <= first.level}
    found = [
        heading
        for heading in outline.headings
        if heading.line in within and heading.level == first.level and _same(heading.title, first.title)
    ]
    if not found:
        return None
    end = outline.section_end(start := _find(found, first.title, first.level))
    for heading in outline.headings:
        if heading.line == end and heading.title in titles:
            end = outline.section_end(heading)
    return range(start.line, end)


def _holds(lines: list[str], outline: Outline, within: range, section: list[str]) -> bool:
    wanted = list(filter(str.strip, section))
    starts = (heading.line for heading in outline.headings if heading.line in within)
    return any(
        lines[start] == wanted[0] and list(filter(str.strip, lines[start : within.stop]))[: len(wanted)] == wanted
        for start in starts
    )


def _numbered_before(headings: list[Heading], title: str) -> tuple[Heading, int] | None:
    """The section that `2.7 Limits` follows or ends, and its level there: `2.6` or the nearest before, else `2`."""
    if not (own := _NUMBERED.match(title)):
        return None
    numbered = [(match, heading) for heading in headings if (match := _NUMBERED.match(heading.title))]
    earlier = {int(match[2]): heading for match, heading in numbered if match[1] == own[1]}
    if numbers := [number for number in earlier if number <= int(own[2])]:
        return earlier[max(numbers)], earlier[max(numbers)].level
    parents = [heading for heading in headings if heading.title.partition(" ")[0].rstrip(".") + "." == own[1]]
    return (parents[0], min(parents[0].level + 1, 6)) if len(parents) == 1 else None


def _modify(block: Block, lines: list[str], start: Heading, end: int) -> None:
    first = _first_heading(block.body)
    if not block.body:
        raise BlockError(tr("the block is empty; to delete a section, write REMOVED"))
    if first and (_same(first.title, start.title) or first.level == start.level):
        section = _shifted(block.body, start.level - first.level)
    elif first and first.level < start.level:
        raise BlockError(tr("the body starts with a higher heading than {title}, which it replaces", title=start.title))
    else:
        gap = [""] if lines[start.body : start.body + 1] in ([""], []) else []
        section = [*lines[start.line : start.body], *gap, *block.body]
    _splice(lines, start.line, end, section)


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
        raise BlockError(
            tr("'{title}' names the headings on lines {lines}; write `Parent > Child`", title=title, lines=places)
        )
    if found:
        return found[0]
    if close := difflib.get_close_matches(title[:200], [heading.title for heading in headings], n=1):
        raise BlockError(tr("the spec has no heading '{title}'; did you mean '{close}'?", title=title, close=close[0]))
    raise BlockError(tr("the spec has no heading '{title}'", title=title))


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
