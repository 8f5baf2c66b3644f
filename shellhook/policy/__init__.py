"""Turns a line's effects, and the facts about them, into findings and one action.

The modules in `checks` return concerns, and `gate.py` calls them in order. `grants` holds what a person has allowed.
`decide` words each concern as a finding and makes the verdict. `generated` adds the limits on commands that the
assistant proposes.
"""
