"""The subcommands of well-known programs, from `config/subcommands.toml`."""

from functools import cache

from shellhook.core import files, installation


def listed_for(program: str) -> list[str]:
    """Return a program's subcommands, the most used first. A program that is not in the file has none."""
    return _by_program().get(program, "").split()


@cache
def _by_program() -> dict[str, str]:
    written = files.read_toml(installation.CONFIG + "/subcommands.toml")
    return {program: words for programs, words in written.items() for program in programs.split()}
