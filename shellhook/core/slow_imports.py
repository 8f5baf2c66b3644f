"""Puts off loading the slow modules until they are first used, so that every import can stand at the top of its file.

A host's first call, Ctrl-X and a short command spend nearly all their time on imports, and need few of these modules.
To gain from this, import the module and not a name in it: `import subprocess`, or `from rich import table`.
`importlib.util.LazyLoader` would not do, since before Python 3.15 a second `import` statement makes it load.
"""

import importlib
import sys
from _thread import allocate_lock
from types import ModuleType
from typing import Any

SLOW_MODULES = (
    # The standard library.
    "ctypes", "gzip", "lzma", "shutil", "sqlite3", "subprocess", "tarfile", "urllib.parse", "zipfile",
    # Our dependencies.
    "platformdirs", "psutil", "rapidfuzz", "rich.console", "rich.live", "rich.spinner", "rich.table", "rich.text",
    "ruamel.yaml", "tomli_w",
    # Our own, each of which brings in many more.
    "shellhook.agents.hook.warm",
    "shellhook.agents.sandboxes",
    "shellhook.assistant.answers.context",
    "shellhook.assistant.answers.from_examples",
    "shellhook.assistant.answers.from_model",
    "shellhook.assistant.examples",
    "shellhook.assistant.examples.download",
    "shellhook.assistant.model.consult",
    "shellhook.assistant.model.discovery",
    "shellhook.assistant.model.prompts",
    "shellhook.assistant.model.transport",
    "shellhook.assistant.repairs",
    "shellhook.assistant.results",
    "shellhook.assistant.situation.changed_files",
    "shellhook.assistant.situation.file_search",
    "shellhook.cli.common",
    "shellhook.cli.recovering.undo_store",
    "shellhook.gate",
    "shellhook.lifecycle.enforce.briefing",
    "shellhook.lifecycle.enforce.person",
    "shellhook.lifecycle.enforce.writes",
    "shellhook.lifecycle.project.deployment",
    "shellhook.policy.checks.by_undo",
    "shellhook.policy.grants.passes",
    "shellhook.policy.overreach",
    "shellhook.reach.discards",
    "shellhook.reach.renames",
    "shellhook.secrets.contents",
    "shellhook.secrets.flow",
    "shellhook.secrets.git_index",
    "shellhook.secrets.git_output",
    "shellhook.store.decisions",
    "shellhook.system.macos",
    "shellhook.undo.migrations.from_format_1",
    "shellhook.undo.migrations.from_format_2",
    "shellhook.undo.record.recorder",
    "shellhook.undo.store",
    "shellhook.undo.workspace",
)  # fmt: skip

_stepping_aside = allocate_lock()


def defer() -> None:
    """Have each slow module that is not loaded yet wait for its first use."""
    for name in SLOW_MODULES:
        sys.modules.setdefault(name, _StandIn(name))


class _StandIn(ModuleType):
    """Stands for a module, and hands on every look-up to the real one."""

    def __getattr__(self, attribute: str) -> Any:
        with _stepping_aside:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), attribute)
