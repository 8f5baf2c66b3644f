"""The subcommands in `config/subcommands.toml`."""

from functools import cache

from shellhook.core import files, installation


def of(program: str) -> list[str]:
    """The most used first; none for a program that is not listed."""
    return _listed().get(program, "").split()


@cache
def _listed() -> dict[str, str]:
    written = files.read_toml(installation.CONFIG + "/subcommands.toml")
    return {program: words for programs, words in written.items() for program in programs.split()}
