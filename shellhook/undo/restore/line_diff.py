"""Compares two versions of a text by lines, in about linear time. difflib alone takes minutes for 25,000 lines."""

import bisect
import difflib
import io
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from shellhook.secrets import masking
from shellhook.secrets.shapes import MASK

LARGEST_TEXT = 1_000_000  # bytes; a larger file is neither compared nor merged
_LARGEST_GAP = 1_000_000  # old lines times new lines; a larger stretch with no unique line is shown as replaced


class Matcher(difflib.SequenceMatcher[Hashable]):
    """A patience diff: the lines that stand once in each version are paired first, and difflib fills the gaps."""

    def __init__(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        super().__init__(None, (), ())
        self._old = old
        self._new = new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        blocks: list[difflib.Match] = []
        start_old = start_new = 0
        for at_old, at_new in [*_anchors(old, new), (len(old), len(new))]:
            found = [
                (start_old + first, start_new + second, size)
                for first, second, size in _in_gap(old[start_old:at_old], new[start_new:at_new])
            ]
            for first, second, size in [*found, (at_old, at_new, int(at_old < len(old)))]:
                if blocks and (first - blocks[-1].size, second - blocks[-1].size) == blocks[-1][:2]:
                    blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + size)
                elif size:
                    blocks.append(difflib.Match(first, second, size))
            start_old = at_old + 1
            start_new = at_new + 1
        return [*blocks, difflib.Match(len(old), len(new), 0)]


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Return the places of the longest run of unique lines that both versions have in the same order."""
    in_old = Counter(old)
    in_new = Counter(new)
    places = {line: place for place, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[tuple[int, int]] = []  # the best last pair for a run of each length
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((place, places[line]) for place, line in enumerate(old) if line in places):
        length = bisect.bisect(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _in_gap(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int, int]]:
    """Yield the start in each version, and the length, of every stretch that they share."""
    shorter = min(len(old), len(new))
    if not shorter:
        return
    head = next((count for count in range(shorter) if old[count] != new[count]), shorter)
    tail = next((count for count in range(shorter - head) if old[-1 - count] != new[-1 - count]), shorter - head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    yield 0, 0, head
    if 1 < len(middles[0]) * len(middles[1]) <= _LARGEST_GAP:
        for first, second, size in difflib.SequenceMatcher(None, *middles).get_matching_blocks():
            yield head + first, head + second, size
    yield len(old) - tail, len(new) - tail, tail


def hunks(old: bytes, new: bytes, hides_secrets: bool = False) -> Iterator[str]:
    """Yield the lines of a unified diff, without their newlines and without the two that name the file.

    Secrets are found in each whole version, since a hunk may show only the middle of a key.
    """
    old_lines, new_lines = _lines(old), _lines(new)
    groups = Matcher(old_lines, new_lines).get_grouped_opcodes()
    if hides_secrets:
        old_lines, new_lines = masking.mask_lines(old_lines), masking.mask_lines(new_lines)
    for group in groups:
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@"
        for kind, start_old, stop_old, start_new, stop_new in group:
            if kind == "equal":
                # A line may be a secret in only one version, so show it as the version that hides more does.
                pairs = zip(old_lines[start_old:stop_old], new_lines[start_new:stop_new], strict=True)
                yield from _with_sign(" ", [max(pair, key=lambda line: line.count(MASK)) for pair in pairs])
            else:
                yield from _with_sign("-", old_lines[start_old:stop_old])
                yield from _with_sign("+", new_lines[start_new:stop_new])


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in io.BytesIO(content)]


def _with_sign(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _span(start: int, stop: int) -> str:
    return f"{start + 1 if stop > start else start},{stop - start}"
