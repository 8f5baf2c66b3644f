"""Holds what the warm checkers of shells and of agents' hosts share: the private folder, and the channel in it."""
