"""The commands that take a project through its lifecycle."""
