"""Merges a change's deltas into the specs."""
