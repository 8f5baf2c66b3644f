"""One gate between a command and the machine."""

__version__ = "0.3.0"
