"""Answers the hook events that a host sends. `answers.py` is the place to start reading."""
