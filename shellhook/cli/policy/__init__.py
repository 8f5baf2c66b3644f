"""The commands that change settings and grant exceptions."""
