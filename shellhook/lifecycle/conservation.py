"""What a delta may not do to a spec: drop an id unasked, overwrite its own work, or repeat a heading."""

from collections import Counter

from shellhook.core.i18n import tr
from shellhook.lifecycle import ids
from shellhook.lifecycle.blocks import Block, BlockError, error
from shellhook.lifecycle.markdown import Heading, Outline


class Ledger:
    """Sees that an id leaves the spec only on purpose. It may move to another block's section."""

    def __init__(self, outline: Outline) -> None:
        self._trails, self._ids = _trails(outline.headings), ids.defined(outline)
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
        old, new = self._ids, ids.defined(after)
        self._ids = new
        self._gained += new - old
        if block.action == "MODIFIED" or block.revises:
            self._dropped.append((block, old - new))
        elif block.action == "REMOVED-ITEMS":
            self._named.append((block, ids.listed(block.body)))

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
