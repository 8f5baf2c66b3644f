"""Reads and restores git repositories. git is the only program that the gate starts."""
