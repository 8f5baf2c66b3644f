"""Refuses a Markdown delta that would lose something: an id, an earlier block's work, or a heading's uniqueness.

Ids are what other files refer to: test cases, scenarios, criteria, exceptions, decisions and section numbers.
"""

import functools
import re
from collections import Counter

from shellhook.core.i18n import tr
from shellhook.lifecycle.merge.blocks import Block, BlockAction, error_at
from shellhook.lifecycle.project import markdown
from shellhook.lifecycle.project.markdown import Heading, Outline

_Trail = tuple[str, ...]  # the titles that lead to a heading, and its own

_ID = re.compile(r"(?:(?:UT|ST|SMOKE|EX)(?:[-.]\w+)+|S\d+-AC-\d+|[SD]\d+)(?![\w-])", re.ASCII)
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+[A-Za-z]?(?![\w-])", re.ASCII)
_START_OF_REASON = re.compile(r" [—–-]+ |—|[:：(（]")


class LossCheck:
    """Follows one spec while the blocks of the delta `name` are applied to it. Each method may raise UserError."""

    def __init__(self, outline: Outline, name: str) -> None:
        self._name = name
        self._trails = heading_trails(outline.headings)
        self._ids = _defined_ids(outline)
        self._replaced: set[_Trail] = set()
        self._gained: Counter[str] = Counter()
        self._dropped: list[tuple[Block, Counter[str]]] = []
        self._listed: list[tuple[Block, set[str]]] = []  # by the REMOVED-ITEMS blocks

    def before_replacing(self, block: Block, heading: Heading) -> None:
        """Refuse to replace a section that holds one which an earlier block has replaced."""
        trail = self._trails[heading]
        if any(earlier[: len(trail)] == trail for earlier in self._replaced):
            reason = tr("this block would undo an earlier one that changes '{title}'", title=heading.title)
            raise error_at(self._name, block.line, reason)
        self._replaced.add(trail)

    def after_block(self, block: Block, outline: Outline) -> None:
        """Refuse a repeated heading, and note which ids came and went. `outline` is the spec's after the block."""
        trails = heading_trails(outline.headings)
        if block.action != BlockAction.REMOVED and (repeated := _repeats(trails) - _repeats(self._trails)):
            title = min(repeated, key=len)[-1]
            reason = tr("the spec would have the heading '{title}' twice; give it a MODIFIED block", title=title)
            raise error_at(self._name, block.line, reason)
        ids = _defined_ids(outline)
        self._gained += ids - self._ids
        if block.action == BlockAction.MODIFIED or block.revises:
            self._dropped.append((block, self._ids - ids))
        elif block.action == BlockAction.REMOVED_ITEMS:
            self._listed.append((block, _listed_ids(block.body)))
        self._trails = trails
        self._ids = ids

    def finish(self) -> None:
        """Refuse an id that was dropped but neither listed nor moved to another block, or that was listed but stays."""
        all_listed = {item for _, listed in self._listed for item in listed}
        for block, dropped in self._dropped:
            if lost := [item for item in dropped - self._gained if item not in all_listed]:
                reason = tr(
                    "the block drops {ids}; keep them, or list them under `## REMOVED-ITEMS — {title}`",
                    ids=", ".join(lost),
                    title=block.title,
                )
                raise error_at(self._name, block.line, reason)
            self._gained -= dropped
        kept = self._ids.keys() - {item for _, dropped in self._dropped for item in dropped}
        for block, listed in self._listed:
            if staying := sorted(listed & kept):
                reason = tr("{ids} would stay; leave them out of a MODIFIED block", ids=", ".join(staying))
                raise error_at(self._name, block.line, reason)


def heading_trails(headings: list[Heading]) -> dict[Heading, _Trail]:
    """Map each heading to the titles of the headings that it stands under, followed by its own."""
    trails: dict[Heading, _Trail] = {}
    parents: list[Heading] = []
    for heading in headings:
        while parents and parents[-1].level >= heading.level:
            parents.pop()
        above = trails[parents[-1]] if parents else ()
        trails[heading] = (*above, heading.title)
        parents.append(heading)
    return trails


def _repeats(trails: dict[Heading, _Trail]) -> Counter[_Trail]:
    """Count the headings that stand more than once under one parent. No block's title could tell those apart."""
    return Counter({trail: count - 1 for trail, count in Counter(trails.values()).items() if count > 1})


def _defined_ids(outline: Outline) -> Counter[str]:
    """Count the ids that start a heading or a table row. A mention in prose defines nothing."""
    ids = Counter(map(_leading_id, (heading.title for heading in outline.headings)))
    ids.update(map(_row_id, outline.prose.values()))
    del ids[""]
    return ids


def _listed_ids(lines: list[str]) -> set[str]:
    """Return the ids that list items name before their reason: `- UT-S01-02, UT-S01-03 — no longer offered`."""
    heads = (_START_OF_REASON.split(line.strip().lstrip("-*+| "))[0] for line in lines)
    return {found for head in heads for word in re.split(r"[\s,，、|]+", head) if (found := _leading_id(word))}


@functools.cache  # the whole spec is read again after each block, and few of its lines have changed
def _row_id(line: str) -> str:
    match = _ID.match(markdown.first_cell(line))
    return match[0] if match else ""


def _leading_id(text: str) -> str:
    text = text.strip(markdown.DECORATION)
    match = _ID.match(text) or _SECTION_NUMBER.match(text)
    return match[0] if match else ""
