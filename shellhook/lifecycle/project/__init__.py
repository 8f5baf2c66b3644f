"""Reads a lifecycle project from disk: its modules, its active change, its step, and what that step allows."""
