"""The entry point. To start quickly, it imports only one front end: an agent's hook, a shell's checker or the CLI.

Hooks and shells run this file by its path, as `python -I -S launch.py hook HOST`.
"""

# ruff: noqa: PLC0415

import gc
import site
import sys

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # importing makes many objects, and next to no garbage


def main() -> None:
    if sys.platform == "win32":
        print("shellhook does not run on native Windows; use WSL. 不支持原生 Windows，请使用 WSL。", file=sys.stderr)
        sys.exit(2)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if sys.flags.no_site:
        site.main()  # `-S` has left our dependencies off the path
    from shellhook.core import slow_imports

    slow_imports.defer()
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        try:
            from shellhook.agents.hook import fresh
        except BaseException as error:  # Python would exit with 1, and a host runs the call unless it gets 2
            print(f"shellhook denied this call, because it could not start: {error!a}", file=sys.stderr)
            sys.exit(2)
        fresh.main(arguments[1])
    elif arguments[:1] == ["_checker"]:
        from shellhook.terminal import checker

        checker.main(arguments[1:])
    else:
        from shellhook.cli import root

        root.main()


if __name__ == "__main__":
    sys.path.append(__file__.rsplit("/", 2)[0])
    main()
