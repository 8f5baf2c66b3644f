"""Finds the answer to a request: in the local table, the tldr pages, a model or the last line that ran."""
