"""The commands that turn words into a command."""
