"""Reads a change's plan: whether `proposal.md` is filled in, and which items of `tasks.md` are ticked."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.lifecycle import layout, markdown

_TAGS = ("delta", "code", "deploy")
_SECTIONS = (
    *("reason", "change type", "scope", "deployment impact", "summary"),
    *("变更原因", "变更类型", "变更范围", "部署影响", "变更概述"),
)


class Item:
    __slots__ = ("done", "line", "tag", "text")

    def __init__(self, tag: str, line: int, done: bool, text: str) -> None:
        self.tag = tag  # empty outside the tagged sections
        self.line = line  # counted from 0
        self.done = done
        self.text = text


def items(project: layout.Project) -> list[Item]:
    outline = markdown.Outline(_lines(project, "tasks.md"))
    headings = {heading.line: heading for heading in outline.headings}
    found, tag, level = [], "", 0
    for number, line in outline.prose.items():
        if heading := headings.get(number):
            named = heading.title[1:].partition("]")[0].strip().lower() if heading.title[:1] == "[" else ""
            if named in _TAGS:
                tag, level = named, heading.level
            elif heading.level <= level:
                tag, level = "", 0
        elif box := _checkbox(line):
            found.append(Item(tag, number, *box))
    return found


def open_items(project: layout.Project, tag: str) -> list[Item]:
    return [item for item in items(project) if item.tag == tag and not item.done]


def gaps(project: layout.Project) -> list[str]:
    """What is still to be filled in before the plan can be approved."""
    tasks = items(project)
    found = _proposal_gaps(_lines(project, "proposal.md"))
    found += _placeholders("tasks.md", [item.line for item in tasks if not item.text or _is_placeholder(item.text)])
    if not any(item.tag for item in tasks):
        found.append(tr("tasks.md has no `- [ ]` item under `## [delta]`, `## [code]` or `## [deploy]`"))
    return found


def _proposal_gaps(lines: list[str]) -> list[str]:
    outline = markdown.Outline(lines)
    titles = {number for heading in outline.headings for number in range(heading.line, heading.body)}
    if not any(line and number not in titles for number, line in outline.prose.items()):
        return [tr("proposal.md is empty")]
    found, seen = [], set()
    for index, heading in enumerate(outline.headings):
        name = heading.title.lower().strip("0123456789.、:： ")
        if name in _SECTIONS and name not in seen:
            seen.add(name)
            end = next((other.line for other in outline.headings[index + 1 :] if other.level <= heading.level), None)
            body = lines[heading.body : end]
            if not any(line.strip() and not line.lstrip().startswith("<!--") for line in body):
                found.append(tr("proposal.md: the section {title} is empty", title=heading.title))
    unfilled = [number for number, line in outline.prose.items() if _is_placeholder(line.strip())]
    return found + _placeholders("proposal.md", unfilled)


def _placeholders(name: str, lines: list[int]) -> list[str]:
    numbers = ", ".join(str(line + 1) for line in lines[:10])
    return [tr("{file}, line {line}: a placeholder in square brackets", file=name, line=numbers)] if lines else []


def _is_placeholder(text: str) -> bool:
    """All in one pair of brackets, which a link or `[api] add [id]` is not."""
    return text.startswith("[") and text.find("]") == len(text) - 1


def _checkbox(line: str) -> tuple[bool, str] | None:
    """Whether a list item is ticked, and its text."""
    bullet, opened, rest = line.partition("[")
    mark, closed, text = rest.partition("]")
    bullet, mark = bullet.strip(), mark.strip()
    is_item = bullet in ("-", "*", "+") or (bullet[:-1].isdecimal() and bullet[-1] in ".)")
    if not (is_item and opened and closed) or len(mark) > 1 or (mark and text.startswith("(")):
        return None
    return mark in ("x", "X"), text.strip()


def _lines(project: layout.Project, name: str) -> list[str]:
    return (layout.read_file(project.root, f"{project.folder}/{name}") or "").split("\n")
