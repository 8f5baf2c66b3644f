"""Reads a change's plan: whether `proposal.md` is filled in, and which items of `tasks.md` are ticked."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, markdown

_TAGS = ("delta", "code", "deploy")
_SECTIONS = (
    *("reason", "change type", "scope", "deployment impact", "summary"),
    *("变更原因", "变更类型", "变更范围", "部署影响", "变更概述"),
)
# What the templates hold, OpenLogos's among them, until somebody fills them in.
_UNFILLED_VALUES = (
    *("yes / no", "是 / 否", "[list]", "[列表]", "[explain why deployment is or is not required]"),
    *(
        "[说明为什么需要或不需要部署]",
        "[local / test / staging / production / none]",
        "[本地 / 测试 / 预发 / 生产 / 无]",
    ),
)
_UNFILLED_TASKS = (
    *("更新需求文档的场景和验收条件", "更新产品设计文档的功能规格", "更新原型", "更新场景时序图", "更新 API YAML"),
    *("更新 DB DDL", "更新 API 编排测试用例", "实现代码变更", "Update requirements scenarios and acceptance criteria"),
    *("Update product design feature specs", "Update prototypes", "Update scenario sequence diagrams"),
    *("Update API YAML", "Update DB DDL", "Update API orchestration test cases", "Implement code changes"),
)
_CODE_TO_PLAN = "[切片清单占位]"  # OpenLogos plans the code only after the merge
_PROTOTYPES = "prd/2-product-design/2-page-design/"


class Task:
    __slots__ = ("done", "line", "tag", "text")

    def __init__(self, tag: str, line: int, done: bool, text: str) -> None:
        self.tag = tag  # empty outside the tagged sections
        self.line = line  # counted from 0
        self.done = done
        self.text = text


def items(project: layout.Project) -> list[Task]:
    outline = markdown.Outline(_lines(project, "tasks.md"))
    headings = {heading.line: heading for heading in outline.headings}
    found, tag, level = [], "", 0
    for number, line in outline.prose.items():
        if heading := headings.get(number):
            if named := _tag(heading):
                tag, level = named, heading.level
            elif heading.level <= level:
                tag, level = "", 0
        elif box := markdown.checkbox(line):
            found.append(Task(tag, number, *box))
    return found


def tagged(project: layout.Project, tag: str) -> list[Task]:
    return [item for item in items(project) if item.tag == tag]


def is_untagged(project: layout.Project) -> bool:
    """An older `tasks.md` has plain headings, which do not tell the deltas from the code."""
    return not _tags(project)


def work_left(project: layout.Project, tag: str) -> list[str]:
    """What keeps the change at the step in which the `delta` or the `code` items are done."""
    tasks, tags = items(project), _tags(project)
    if not tags and tag == "delta":
        left = [f"[ ] {item.text}" for item in tasks if not item.done]
        return left or ([] if layout.delta_files(project) else [tr("deltas/ is empty")])
    if tag == "code" and tag in tags and not any(item.tag == tag for item in tasks):
        return [tr("tasks.md has no item under `## [code]` yet")]
    return [f"[ ] {item.text}" for item in tasks if item.tag == tag and not item.done]


def with_boxes(text: str, changed: list[Task], mark: str) -> str:
    """`tasks.md` with those items ticked or unticked."""
    lines = text.split("\n")
    for item in changed:
        bullet, _, rest = lines[item.line].partition("[")
        lines[item.line] = f"{bullet}[{mark}]{rest.partition(']')[2]}"
    return "\n".join(lines)


def has_begun_deltas(project: layout.Project) -> bool:
    """A proposal that declares `ui_impact` comes with page prototypes, which are still part of the plan."""
    written = layout.delta_files(project)
    if written and all(name.startswith(_PROTOTYPES) and name.endswith(".html") for name in written):
        fields = map(_field, _lines(project, "proposal.md"))
        return not any(label == "ui_impact" and value.startswith("true") for label, value in fields)
    return bool(written)


def answer(project: layout.Project, labels: tuple[str, ...]) -> bool | None:
    """The proposal's yes or no to a question that has one of these labels."""
    for label, value in map(_field, markdown.Outline(_lines(project, "proposal.md")).prose.values()):
        if label in labels and value not in _UNFILLED_VALUES:
            word = value.split(" ")[0].strip(".,;`")
            if word in ("yes", "true") or value.startswith(("是", "需要")):
                return True
            if word in ("no", "false", "none") or value.startswith(("否", "不", "无")):
                return False
    return None


def gaps(project: layout.Project) -> list[str]:
    """What is still to be filled in before the plan can be approved."""
    tasks = items(project)
    found = _proposal_gaps(_lines(project, "proposal.md"))
    found += _placeholders("tasks.md", [item.line for item in tasks if _is_unfilled(item)])
    if not any(item.tag for item in tasks) and not (tasks and is_untagged(project)) and "code" not in _tags(project):
        found.append(tr("tasks.md has no `- [ ]` item under `## [delta]`, `## [code]` or `## [deploy]`"))
    return found


def _is_unfilled(item: Task) -> bool:
    is_template = item.text in _UNFILLED_TASKS and not item.done
    return is_template or not item.text or (_is_placeholder(item.text) and item.text != _CODE_TO_PLAN)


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
    unfilled = [
        number
        for number, line in outline.prose.items()
        if _is_placeholder(line.strip()) or _field(line)[1] in _UNFILLED_VALUES
    ]
    return found + _placeholders("proposal.md", unfilled)


def _placeholders(name: str, lines: list[int]) -> list[str]:
    numbers = ", ".join(str(line + 1) for line in lines[:10])
    return [tr("{file}, line {line}: a placeholder of the template", file=name, line=numbers)] if lines else []


def _is_placeholder(text: str) -> bool:
    """All in one pair of brackets, which a link or `[api] add [id]` is not."""
    return text.startswith("[") and text.find("]") == len(text) - 1


def _field(line: str) -> tuple[str, str]:
    """`- Smoke required: no` as its label and its value, in lower case. Both are empty for any other line."""
    label, colon, value = line.lower().replace("：", ":").replace("*", "").partition(":")
    return (" ".join(label.strip("-+ \t").split()), value.strip()) if colon else ("", "")


def _tag(heading: markdown.Heading) -> str:
    named = heading.title[1:].partition("]")[0].strip().lower() if heading.title[:1] == "[" else ""
    return named if named in _TAGS else ""


def _tags(project: layout.Project) -> set[str]:
    return set(filter(None, map(_tag, markdown.Outline(_lines(project, "tasks.md")).headings)))


def _lines(project: layout.Project, name: str) -> list[str]:
    return (layout.read_file(project.root, f"{project.folder}/{name}") or "").split("\n")
