"""The checks, which return concerns or revise earlier ones.

The gate calls the `by_*` modules, each of which looks at one kind of fact and returns early when it has nothing to do.
The other modules are their parts.
"""
