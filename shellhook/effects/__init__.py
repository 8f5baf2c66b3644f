"""What a command line would do: walks its tree, and fills in a verdict's calls and effects."""

from shellhook.effects.walker import analyse

__all__ = ["analyse"]
