"""Reads a project's named tasks, without running them: package scripts, Make targets and just recipes."""
