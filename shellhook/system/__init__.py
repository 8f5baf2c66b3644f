"""All that differs between Linux and macOS. No other package asks Python which system this is."""

import os
import sys

IS_MAC = sys.platform == "darwin"


def pid_space() -> str:
    """Return a name for the space in which process ids are valid.

    A Linux container may share our folders but have its own process ids. A Mac has only one such space, and its host
    name cannot be used, because it changes with the network.
    """
    return "mac" if IS_MAC else os.uname().nodename
