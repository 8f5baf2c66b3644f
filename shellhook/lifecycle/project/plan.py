"""Reads the active change's plan: whether `proposal.md` is filled in, and which items of `tasks.md` are ticked."""

from typing import Literal, NamedTuple

from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, markdown
from shellhook.lifecycle.project.layout import Project

Tag = Literal["delta", "code", "deploy"]  # as in the heading `## [code] Implementation`

_TAGS: tuple[Tag, ...] = ("delta", "code", "deploy")
_PROPOSAL_SECTIONS = (
    "reason", "change type", "scope", "deployment impact", "summary",
    "变更原因", "变更类型", "变更范围", "部署影响", "变更概述",
)  # fmt: skip
# What our templates and those of OpenLogos hold until somebody fills them in.
_TEMPLATE_VALUES = (
    "yes / no", "是 / 否",
    "[list]", "[列表]",
    "[explain why deployment is or is not required]", "[说明为什么需要或不需要部署]",
    "[local / test / staging / production / none]", "[本地 / 测试 / 预发 / 生产 / 无]",
)  # fmt: skip
_TEMPLATE_TASKS = (
    "Update requirements scenarios and acceptance criteria", "更新需求文档的场景和验收条件",
    "Update product design feature specs", "更新产品设计文档的功能规格",
    "Update prototypes", "更新原型",
    "Update scenario sequence diagrams", "更新场景时序图",
    "Update API YAML", "更新 API YAML",
    "Update DB DDL", "更新 DB DDL",
    "Update API orchestration test cases", "更新 API 编排测试用例",
    "Implement code changes", "实现代码变更",
)  # fmt: skip
_CODE_NOT_PLANNED = "[切片清单占位]"  # this placeholder may stay, since OpenLogos plans the code only after the merge
_PROTOTYPES = "prd/2-product-design/2-page-design/"
_MOST_LINES_NAMED = 10


class Task(NamedTuple):
    tag: Tag | None  # None outside the tagged sections
    line: int  # counted from 0
    done: bool
    text: str


def tasks(project: Project) -> list[Task]:
    outline = markdown.Outline(_lines(project, "tasks.md"))
    headings = {heading.line: heading for heading in outline.headings}
    found = []
    section: markdown.Heading | None = None  # the tagged heading that the line stands under
    for number, line in outline.prose.items():
        if heading := headings.get(number):
            if _tag(heading):
                section = heading
            elif section and heading.level <= section.level:
                section = None
        elif box := markdown.checkbox(line):
            found.append(Task(_tag(section) if section else None, number, box.is_ticked, box.text))
    return found


def tagged_tasks(project: Project, tag: Tag) -> list[Task]:
    return [task for task in tasks(project) if task.tag == tag]


def is_untagged(project: Project) -> bool:
    """Return whether `tasks.md` has only plain headings, as older ones do. Those do not tell deltas from code."""
    return not _tags(project)


def work_left(project: Project, tag: Tag) -> list[str]:
    """Say what is still to be done before the tasks with this tag count as finished."""
    all_tasks = tasks(project)
    tags = _tags(project)
    if tag == "delta" and not tags:
        if open_items := _open_items(all_tasks):
            return open_items
        return [] if layout.delta_files(project) else [tr("deltas/ is empty")]
    tagged = [task for task in all_tasks if task.tag == tag]
    if tag == "code" and tag in tags and not tagged:
        return [tr("tasks.md has no item under `## [code]` yet")]
    return _open_items(tagged)


def with_boxes(text: str, changed: list[Task], ticked: bool) -> str:
    """Return the text of `tasks.md` with those tasks ticked or unticked."""
    lines = text.split("\n")
    box = "[x]" if ticked else "[ ]"
    for task in changed:
        bullet, _, rest = lines[task.line].partition("[")
        lines[task.line] = bullet + box + rest.partition("]")[2]
    return "\n".join(lines)


def has_begun_deltas(project: Project) -> bool:
    """Return whether a delta has been written, which counts as approval of the plan.

    A proposal that declares `ui_impact` comes with page prototypes. Those are still part of the plan.
    """
    written = layout.delta_files(project)
    if written and all(name.startswith(_PROTOTYPES) and name.endswith(".html") for name in written):
        fields = map(_label_and_value, _lines(project, "proposal.md"))
        return not any(label == "ui_impact" and value.startswith("true") for label, value in fields)
    return bool(written)


def proposal_answer(project: Project, labels: tuple[str, ...]) -> bool | None:
    """Return the proposal's yes or no to the question that has one of these labels, or None if it gives neither."""
    for line in markdown.Outline(_lines(project, "proposal.md")).prose.values():
        label, value = _label_and_value(line)
        if label in labels and value not in _TEMPLATE_VALUES:
            word = value.split(" ")[0].strip(".,;`")
            if word in ("yes", "true") or value.startswith(("是", "需要")):
                return True
            if word in ("no", "false", "none") or value.startswith(("否", "不", "无")):
                return False
    return None


def unfilled_parts(project: Project) -> list[str]:
    """Say what is still to be filled in before the plan can be approved."""
    all_tasks = tasks(project)
    tags = _tags(project)
    found = _unfilled_in_proposal(_lines(project, "proposal.md"))
    found += _name_placeholders("tasks.md", [task.line for task in all_tasks if _is_unfilled(task)])
    has_tasks = any(task.tag for task in all_tasks) if tags else bool(all_tasks)
    if not has_tasks and "code" not in tags:
        found.append(tr("tasks.md has no `- [ ]` item under `## [delta]`, `## [code]` or `## [deploy]`"))
    return found


def _open_items(listed: list[Task]) -> list[str]:
    return [f"[ ] {task.text}" for task in listed if not task.done]


def _is_unfilled(task: Task) -> bool:
    is_from_template = task.text in _TEMPLATE_TASKS and not task.done
    is_placeholder = markdown.is_placeholder(task.text) and task.text != _CODE_NOT_PLANNED
    return not task.text or is_from_template or is_placeholder


def _unfilled_in_proposal(lines: list[str]) -> list[str]:
    outline = markdown.Outline(lines)
    heading_lines = {number for heading in outline.headings for number in range(heading.line, heading.body)}
    if not any(line and number not in heading_lines for number, line in outline.prose.items()):
        return [tr("proposal.md is empty")]
    sections: dict[str, markdown.Heading] = {}
    for heading in outline.headings:
        if heading.bare_title in _PROPOSAL_SECTIONS:
            sections.setdefault(heading.bare_title, heading)
    found = []
    for heading in sections.values():
        body = lines[heading.body : outline.section_end(heading)]
        if not any(line.strip() and not line.lstrip().startswith("<!--") for line in body):
            found.append(tr("proposal.md: the section {title} is empty", title=heading.title))
    placeholders = [
        number
        for number, line in outline.prose.items()
        if markdown.is_placeholder(line.strip()) or _label_and_value(line)[1] in _TEMPLATE_VALUES
    ]
    return found + _name_placeholders("proposal.md", placeholders)


def _name_placeholders(name: str, lines: list[int]) -> list[str]:
    if not lines:
        return []
    numbers = ", ".join(str(line + 1) for line in lines[:_MOST_LINES_NAMED])
    return [tr("{file}, line {line}: a placeholder of the template", file=name, line=numbers)]


def _label_and_value(line: str) -> tuple[str, str]:
    """Split a line such as `- Smoke required: no`, in lower case. Both parts are empty if it has no colon."""
    label, colon, value = line.lower().replace("：", ":").replace("*", "").partition(":")
    if not colon:
        return "", ""
    return " ".join(label.strip("-+ \t").split()), value.strip()


def _tag(heading: markdown.Heading) -> Tag | None:
    if not heading.title.startswith("["):
        return None
    written = heading.title.removeprefix("[").partition("]")[0].strip().lower()
    return next((tag for tag in _TAGS if tag == written), None)


def _tags(project: Project) -> set[Tag]:
    return {tag for heading in markdown.Outline(_lines(project, "tasks.md")).headings if (tag := _tag(heading))}


def _lines(project: Project, name: str) -> list[str]:
    return project.read(f"{project.folder}/{name}").split("\n")
