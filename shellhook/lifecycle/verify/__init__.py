"""Runs a change's tests, and holds their results against the specs."""
