"""The stable ids in a spec, which other files refer to: test cases, scenarios, decisions and section numbers."""

import re
from collections import Counter

from shellhook.lifecycle.markdown import Outline

_ID = re.compile(r"(?:(?:UT|ST|SMOKE|EX)(?:[-.]\w+)+|S\d+-AC-\d+|[SD]\d+)(?![\w-])", re.ASCII)
_NUMBER = re.compile(r"\d+(?:\.\d+)+[A-Za-z]?(?![\w-])", re.ASCII)
_DECORATION = " \t*`_["


def defined(outline: Outline) -> Counter[str]:
    """Those that start a heading or a table row. A mention in prose defines nothing."""
    found = [_leading(heading.title) for heading in outline.headings]
    found += [match[0] for line in outline.prose.values() if (match := _ID.match(first_cell(line)))]
    return Counter(filter(None, found))


def listed(lines: list[str]) -> set[str]:
    """Those that a list names, each item up to its reason: `- UT-S01-02, UT-S01-03 — no longer offered`."""
    heads = (re.split(r" [—–-]+ |—|[:：(（]", line.strip().lstrip("-*+| "))[0] for line in lines)
    return {found for head in heads for word in re.split(r"[\s,，、|]+", head) if (found := _leading(word))}


def first_cell(line: str) -> str:
    """Empty if the line is no table row."""
    return line.strip().removeprefix("|").partition("|")[0].strip(_DECORATION) if "|" in line else ""


def _leading(text: str) -> str:
    text = text.strip(_DECORATION)
    match = _ID.match(text) or _NUMBER.match(text)
    return match[0] if match else ""
