"""All that differs between Linux and macOS. No other package asks Python which system this is."""

import os
import sys

IS_MAC = sys.platform == "darwin"


def pid_space() -> str:
    """Return a name for where process numbers hold. A Linux container may share our folders, and not our numbers.

    A Mac has only one such space, and its host name changes with the network.
    """
    return "mac" if IS_MAC else os.uname().nodename
