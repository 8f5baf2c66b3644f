"""Reads the test cases in the specs, and the gaps in coverage that those files admit to."""

import re
from collections.abc import Iterator

from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, markdown
from shellhook.lifecycle.project.layout import Project

Cases = dict[str, bool]  # each case's id, and whether it is automated. A manual case needs no result.

_CASE = re.compile(r"(?:UT|ST)(?:[-.][A-Z0-9_]+)+(?![A-Z0-9_-])")
_SMOKE_CASE = re.compile(r"(?<![A-Z0-9-])SMOKE(?:[-.][A-Z0-9_]+)*-\d+[A-Z]?(?![A-Z0-9_-])")
_CRITERION = re.compile(r"S\d+-AC-\d+")
_COVERAGE_TITLES = ("三、覆盖度校验", "coverage check")
_TRACE_TITLES = ("四、验收条件追溯", "acceptance trace")


def verify_cases(project: Project) -> Cases:
    cases: Cases = {}
    for name, lines in _markdown_files(project, layout.CASES):
        # OpenLogos reads every row of a file that is named so, even inside a code fence.
        _add_table_rows(cases, _CASE, lines if name.endswith("-test-cases.md") else _prose(lines))
    return cases


def smoke_cases(project: Project, folder: str = layout.SMOKE_CASES) -> Cases:
    cases: Cases = {}
    for _, lines in _markdown_files(project, folder):
        if not _add_table_rows(cases, _SMOKE_CASE, lines):  # smoke cases may be written as headings or as a list
            for case in _SMOKE_CASE.findall("\n".join(lines).upper()):
                cases.setdefault(case, True)
    return cases


def coverage_gaps(project: Project) -> list[str]:
    """Name the unticked items of each coverage check, and the acceptance criteria that are traced to no case."""
    gaps = []
    for name, lines in _markdown_files(project, layout.CASES):
        outline = markdown.Outline(lines)
        for line in _section(outline, _COVERAGE_TITLES):
            if (box := markdown.checkbox(line)) and not box.is_ticked:
                gaps.append(tr("{file}: the coverage check is not ticked: {item}", file=name, item=box.text))
        for line in _section(outline, _TRACE_TITLES):
            if (criterion := _CRITERION.match(markdown.first_cell(line))) and not _CASE.search(line.upper()):
                gaps.append(tr("{file}: {criterion} is traced to no test case", file=name, criterion=criterion[0]))
    return gaps


def _add_table_rows(cases: Cases, pattern: re.Pattern[str], lines: list[str]) -> bool:
    """Add the rows whose first cell is a case's id. Return whether there were any."""
    rows = [(match[0], line) for line in map(str.upper, lines) if (match := pattern.match(markdown.first_cell(line)))]
    for case, line in rows:
        is_manual = "[MANUAL]" in line.replace("\\", "")
        cases[case] = cases.get(case, True) and not is_manual
    return bool(rows)


def _markdown_files(project: Project, folder: str) -> Iterator[tuple[str, list[str]]]:
    for name in layout.files_below(project, folder):
        if layout.is_markdown(name):
            yield name, project.read(name).split("\n")


def _prose(lines: list[str]) -> list[str]:
    """Return the lines outside code fences. A fence that is never closed must not hide the cases after it."""
    outline = markdown.Outline(lines)
    prose = list(outline.prose.values())
    if outline.unclosed is not None:
        prose += lines[outline.unclosed :]
    return prose


def _section(outline: markdown.Outline, titles: tuple[str, ...]) -> list[str]:
    """Return the prose under the first heading that starts with one of the titles."""
    heading = next((each for each in outline.headings if each.title.lower().startswith(titles)), None)
    if heading is None:
        return []
    end = outline.section_end(heading)
    return [line for number, line in outline.prose.items() if heading.body <= number < end]
