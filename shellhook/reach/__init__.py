"""Works out which files an effect touches, and how sure that is.

No other package expands a glob, evaluates `find` or follows a link in a target. Start at `line.Reach`.
"""
