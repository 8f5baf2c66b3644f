"""Finds the programs that come with the system."""

import os
import shutil

from shellhook import system

# Where macOS looks for the real git, in the order of `xcode-select`.
DEVELOPER_FOLDERS = (
    "/var/db/xcode_select_link",
    "/Applications/Xcode.app/Contents/Developer",
    "/Library/Developer/CommandLineTools",
)


def find_git(folders: list[str]) -> str | None:
    """Return the first git in these folders that can run.

    A Mac without developer tools has a /usr/bin/git that only opens a dialog to install them.
    """
    for path in (folder + "/git" for folder in (*folders, "/usr/bin")):
        is_stub = system.IS_MAC and path == "/usr/bin/git" and not any(map(os.path.isdir, DEVELOPER_FOLDERS))
        if os.access(path, os.X_OK) and not is_stub:
            return path
    return None


def is_apples(program: str, search_path: str | None) -> bool:
    """Return whether a command's name leads to macOS's own program, and not to GNU's from Homebrew."""
    return system.IS_MAC and (shutil.which(program, path=search_path) or "").startswith(("/usr/bin/", "/bin/"))
