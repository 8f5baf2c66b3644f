"""Merges a change's deltas into the specs, and notices when the specs change afterwards."""
