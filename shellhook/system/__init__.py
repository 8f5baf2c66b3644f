"""All that differs between Linux and macOS. No other package asks Python which system this is."""

import os
import platform
import sys

IS_MAC = sys.platform == "darwin"


def description() -> str:
    """Return the system's name and version, such as "Linux (Debian GNU/Linux 12)"."""
    if IS_MAC:
        return f"macOS {platform.mac_ver()[0]} (BSD tools)"
    try:
        return f"{platform.system()} ({platform.freedesktop_os_release()['PRETTY_NAME']})"
    except OSError:
        return platform.system()


def pid_space() -> str:
    """Return a name for where process numbers hold. A Linux container may share our folders, and not our numbers.

    A Mac has only one such space, and its host name changes with the network.
    """
    return "mac" if IS_MAC else os.uname().nodename
