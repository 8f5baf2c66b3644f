"""The `shellhook` command, which finds a subcommand and turns its errors into one line.

A subcommand's module is imported only when that subcommand runs, since importing them all takes half a second.
"""

import ast
import importlib
import io
import os
import sys
from pathlib import Path
from typing import NoReturn, cast

import click
from click.shell_completion import CompletionItem

from shellhook import __version__
from shellhook.cli import common
from shellhook.core import i18n
from shellhook.core.errors import UserError

# Help section -> module in this package -> the commands that it defines, each as a function named NAME_command.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Checking": {f"checking.{name}": (name,) for name in ("check", "explain", "redact", "rules", "log", "audit")},
    "Recovering": {"recovering.undo": ("undo", "redo"), "recovering.timeline": ("timeline",)},
    "Asking in words": {f"asking.{name}": (name,) for name in ("ask", "examples", "history")},
    "Policy": {
        "policy.config": ("config",),
        "policy.grants": ("allow", "allow-once", "unlock", "trust"),
        "policy.switch": ("off", "on"),
    },
    "Projects and agents": {
        "projects.project": ("init", "adopt", "sync", "launch"),
        "projects.change": ("change", "approve", "merge", "reopen", "verify", "archive", "hotfix", "accept"),
        "projects.release": ("deploy-done", "smoke"),
        "projects.status": ("status", "next", "flow"),
        "recovering.review": ("review",),
        "projects.hook": ("hook",),
    },
    "Installing": {"installing.setup": ("setup",), "installing.doctor": ("doctor",)},
}
_MODULES = {name: module for modules in SECTIONS.values() for module, names in modules.items() for name in names}
_SUMMARY_WIDTH = 66


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"shellhook.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, _function_name(cmd_name))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary(name)) for names in modules.values() for name in names])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        commands = [CompletionItem(name, help=summary(name)) for name in _MODULES if name.startswith(incomplete)]
        return commands + click.Command.shell_complete(self, ctx, incomplete)  # which adds the options


def summary(command: str) -> str:
    """Return the start of a command's docstring. It is read from the source, so that the module is not imported."""
    source = Path(__file__).parent.joinpath(*_MODULES[command].split(".")).with_suffix(".py").read_text("utf-8")
    # Parsing only this function is much quicker than parsing its module. Two blank lines end it.
    function = source[source.index(f"\ndef {_function_name(command)}(") :].partition("\n\n\n")[0]
    docstring = ast.get_docstring(cast(ast.FunctionDef, ast.parse(function).body[0]))
    return click.Command(command, help=docstring).get_short_help_str(_SUMMARY_WIDTH)


def _function_name(command: str) -> str:
    return command.replace("-", "_") + "_command"


@click.group("shellhook", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="shellhook %(version)s")
def cli() -> None:
    """One gate between a command and the machine, for people and AI agents."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    i18n.use("auto", os.environ)
    try:
        cli.main(prog_name="shellhook")
    except UserError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, exit_code: int) -> NoReturn:
    common.complain(message)
    sys.exit(exit_code)
