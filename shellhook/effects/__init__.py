"""What a command line would do: walks its tree, and lists its calls and their effects."""

from shellhook.effects.walker import analyse

__all__ = ["analyse"]
