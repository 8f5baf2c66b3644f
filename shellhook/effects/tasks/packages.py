"""Reads a package.json, and walks its scripts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from shellhook.core import files, text
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell import paths
from shellhook.syntax import marks

_MOST_MEMBERS = 200


class Package:
    """One package.json."""

    def __init__(self, source: sources.Source) -> None:
        self.source = source
        self.folder = os.path.dirname(source.path)
        try:
            content = files.parse_json(source.text)
        except ValueError:
            content = None
        self.content: dict[str, Any] = content if isinstance(content, dict) else {}
        listed = self.content.get("scripts")
        pairs = listed.items() if isinstance(listed, dict) else ()
        self.scripts = {name: code for name, code in pairs if isinstance(code, str)}

    def run(self, run: Invocation, name: str, arguments: Sequence[str] = (), hooks: bool = True) -> None:
        """Walk a script, and with `hooks` also its `pre` and `post` scripts."""
        if name not in self.scripts:
            return
        names = ["pre" + name, name, "post" + name] if hooks else [name]
        for each in names:
            if each in self.scripts:
                self._walk(run, each, arguments if each == name else ())

    def _walk(self, run: Invocation, name: str, arguments: Sequence[str]) -> None:
        whole = self.source.text
        position = whole.find(f'"{name}"', whole.find('"scripts"'))
        code = " ".join([marks.without_marks(self.scripts[name]), *map(_quoted, arguments)])

        def walk() -> None:
            scope = sources.scope_in(run, self.source.at(position))
            scope.cwd = self.folder
            if {"-s", "--silent"}.isdisjoint(run.flags):
                run.walker.echo(run, [code], run.output_to)
            run.script(code, scope)

        sources.follow(run, f"{self.source.path} {name}", walk)

    def members(self, run: Invocation) -> list[Package]:
        """Return the packages of this one's workspace: those that it names, and those in a `folder/*`."""
        listed = self.content.get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        patterns = [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
        if pnpm := sources.read(run, self.folder + "/pnpm-workspace.yaml"):
            lines = (line.partition(" #")[0].strip() for line in pnpm.text.splitlines())
            patterns += [line[1:].strip(" '\"") for line in lines if line.startswith("-")]
        folders = [folder for pattern in patterns for folder in self._folders(marks.without_marks(pattern))]
        found = (sources.read(run, folder + "/package.json") for folder in folders[:_MOST_MEMBERS])
        return [Package(source) for source in found if source]

    def _folders(self, pattern: str) -> list[str]:
        parent = os.path.join(self.folder, pattern.rstrip("*"))
        if not pattern.endswith(("/*", "/**")):
            return [parent]
        try:
            return [parent + marks.without_marks(name) for name in sorted(os.listdir(parent))]
        except (OSError, ValueError):
            return []


def _quoted(word: str) -> str:
    return text.quoted(word) if marks.is_plain(word) else word


def nearest_package(run: Invocation) -> Package | None:
    """Return the innermost package that holds the call's working folder."""
    source = sources.read(run, *(folder + "/package.json" for folder in paths.upwards(run.cwd)))
    return Package(source) if source else None
