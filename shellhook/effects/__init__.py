"""Works out what a command line would do. `walker.analyse` walks its tree, and lists its calls and their effects.

rules       the rule files, compiled and looked up
shell       the state of the simulated shell, and the values of words in it
calls       one call of a program, and the effects that its rules declare
constructs  branches, loops, functions, variables, traps and redirects
programs    handlers for programs that rules alone cannot describe
languages   code in other languages, such as Python, SQL and sed
tasks       makefiles, justfiles and package scripts
rehearsal   the same walk along the one path that will be taken, for the preview of a rename
queries     what later stages ask about a line's calls
"""
