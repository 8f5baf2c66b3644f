"""Writes the reference pages from the code: python -m scripts.reference. A test fails when they are out of date."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import click

from shellhook.cli import root
from shellhook.cli.checking import rules
from shellhook.core import installation
from shellhook.effects.rules import rulebook

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Written by `python -m scripts.reference`. Edit its source, not this file. -->"


def _cell(text: str) -> str:
    return text.replace("|", "\\|").replace("\n", " ")


def _command_sections(command: click.Command, context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if not isinstance(command, click.Group):
        return
    for name in command.list_commands(context):
        inner = command.get_command(context, name)
        if not inner.hidden:
            yield from _command_sections(inner, click.Context(inner, context, name))


def commands_page() -> Iterator[str]:
    yield "# Commands\n"
    context = click.Context(root.cli, info_name="shellhook", terminal_width=100, **root.cli.context_settings)
    yield from _command_sections(root.cli, context)


def rules_page() -> Iterator[str]:
    yield "# Rules\n"
    yield "`shellhook rules ID` shows a rule with all its examples. The risk is the usual one: the place, the"
    yield "[evidence](evidence.md) and the [surroundings](policy.md) may change it."
    for path in map(Path, rulebook.built_in_files()):
        yield f"\n## {path.stem}\n\n| Rule | Risk | It | Example |\n|---|---|---|---|"
        for rule in tomllib.loads(path.read_text()).get("rule", ()):
            examples = [f"`{line}`" for line in rule.get("match", ()) if "`" not in line and "\n" not in line]
            cells = [f"`{rule['id']}`", rules.usual_risk(rule), rules.general_message(rule), "".join(examples[:1])]
            yield "| " + " | ".join(map(_cell, cells)) + " |"


def settings_page() -> Iterator[str]:
    yield "# Settings\n"
    yield "[Configuration](configuration.md) says where they are kept and which file wins.\n"
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    section = ""
    comment = ""
    for line in Path(installation.DEFAULT_SETTINGS).read_text().splitlines():
        if header := re.fullmatch(r"\[(.+)\]", line):
            section = header[1] + "."
        elif " = " in line and not line.startswith("#"):
            name, _, value = line.partition(" = ")
            yield f"| `{section}{name}` | `{_cell(value)}` | {_cell(comment.strip())} |"
        comment = comment + line[1:] if line.startswith("#") else ""


def pages() -> dict[Path, str]:
    writers = {"commands": commands_page, "rules": rules_page, "settings": settings_page}
    return {DOCS / f"{name}.md": "\n".join([NOTICE, *write()]).rstrip() + "\n" for name, write in writers.items()}


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content)
