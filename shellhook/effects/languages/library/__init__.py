"""Says what the library functions of each language do.

`tables` maps their names to handlers, which `changes`, `databases` and `results` define. A handler is given the
runtime and the call. It records the call's effects, and returns its result, or None if that is not known.
"""
