"""The test cases in the specs, and the gaps that their own files admit to."""

import re
from collections.abc import Iterator

from shellhook.core.i18n import tr
from shellhook.lifecycle import ids, layout, markdown

Cases = dict[str, bool]  # id -> whether it counts: a manual one does not

_CASE = re.compile(r"(?:UT|ST)(?:[-.][A-Z0-9_]+)+(?![A-Z0-9_-])")
_SMOKE_CASE = re.compile(r"(?<![A-Z0-9-])SMOKE(?:[-.][A-Z0-9_]+)*-\d+[A-Z]?(?![A-Z0-9_-])")
_CRITERION = re.compile(r"S\d+-AC-\d+")
_COVERAGE = ("三、覆盖度校验", "coverage check")
_TRACE = ("四、验收条件追溯", "acceptance trace")


def of_verify(project: layout.Project) -> Cases:
    found: Cases = {}
    for name, lines in _files(project, layout.CASES):
        # OpenLogos reads every row of a file that is named so, even inside a code fence.
        _add_rows(found, _CASE, lines if name.endswith("-test-cases.md") else _prose(lines))
    return found


def of_smoke(project: layout.Project, folder: str = layout.SMOKE_CASES) -> Cases:
    found: Cases = {}
    for _, lines in _files(project, folder):
        if not _add_rows(found, _SMOKE_CASE, lines):  # cases may be written as headings or as a list
            found.update({case: True for case in _SMOKE_CASE.findall("\n".join(lines).upper()) if case not in found})
    return found


def gaps(project: layout.Project) -> list[str]:
    """Unticked items of a coverage check, and acceptance criteria that are traced to no case."""
    found = []
    for name, lines in _files(project, layout.CASES):
        for line in _sections(lines, _COVERAGE):
            if (box := markdown.checkbox(line)) and not box[0]:
                found.append(tr("{file}: the coverage check is not ticked: {item}", file=name, item=box[1]))
        for line in _sections(lines, _TRACE):
            if (criterion := _CRITERION.match(ids.first_cell(line))) and not _CASE.search(line.upper()):
                found.append(tr("{file}: {criterion} is traced to no test case", file=name, criterion=criterion[0]))
    return found


def _add_rows(found: Cases, pattern: re.Pattern[str], lines: list[str]) -> bool:
    rows = [(match[0], line) for line in map(str.upper, lines) if (match := pattern.match(ids.first_cell(line)))]
    for case, line in rows:
        found[case] = found.get(case, True) and "[MANUAL]" not in line.replace("\\", "")
    return bool(rows)


def _files(project: layout.Project, folder: str) -> Iterator[tuple[str, list[str]]]:
    for name in layout.files_below(project, folder):
        if layout.is_markdown(name):
            yield name, (layout.read_file(project.root, name) or "").split("\n")


def _prose(lines: list[str]) -> list[str]:
    """A fence that is never closed must not hide the cases after it."""
    outline = markdown.Outline(lines)
    return [*outline.prose.values(), *(lines[outline.unclosed :] if outline.unclosed is not None else ())]


def _sections(lines: list[str], titles: tuple[str, ...]) -> Iterator[str]:
    """The lines under the first heading that has one of the titles."""
    outline = markdown.Outline(lines)
    if start := next((heading for heading in outline.headings if heading.title.lower().startswith(titles)), None):
        end = outline.section_end(start)
        yield from (line for number, line in outline.prose.items() if start.body <= number < end)
