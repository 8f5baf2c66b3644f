"""The `shellhook` command: finds a subcommand, and turns errors into one line."""

import importlib
import io
import os
import sys

import click

from shellhook import __version__
from shellhook.cli.common import complain
from shellhook.core import i18n
from shellhook.core.errors import UserError

# Help section -> module in this package -> the commands that it defines, each as NAME_command.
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


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"shellhook.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_") + "_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for names in modules.values() for name in names}
            with formatter.section(title):
                formatter.write_dl([(name, found.get_short_help_str(66)) for name, found in commands.items() if found])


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
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
