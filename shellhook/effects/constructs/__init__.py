"""The shell's own constructs, which `walker` hands here: branches, loops, functions and the like."""
