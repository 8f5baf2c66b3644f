"""The entry point. The two paths that run all day leave here before click is imported.

Hooks and shells run this file by its path, as `python -I -S launch.py hook HOST`.
"""

import sys


def main() -> None:
    from shellhook.core import start_up

    start_up.hasten()
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        from shellhook.agents import hook

        hook.main(arguments[1])
    elif arguments[:1] == ["_checker"]:
        from shellhook.terminal import checker

        checker.main(arguments[1:])
    else:
        from shellhook.core import installation

        installation.enable_dependencies()
        from shellhook.cli import root

        root.main()


if __name__ == "__main__":
    sys.path.append(__file__.rsplit("/", 2)[0])
    main()
