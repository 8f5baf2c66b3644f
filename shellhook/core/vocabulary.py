"""The fixed sets of words that the gate uses, as types, so that mypy catches a misspelt one."""

from typing import Literal

Span = tuple[int, int]  # the start and the end of a part of a command
Actor = Literal["human", "agent"]
Dialect = Literal["bash", "zsh"]
Action = Literal["allow", "warn", "confirm", "deny"]
Outcome = Literal["allowed", "allowed once", "confirmed", "overridden", "declined", "denied", "asked"]

# What an effect does.
Kind = Literal[
    "create",  # loses nothing: mkdir, touch
    "write",  # changes a file in place: >>, sed -i, an agent's Edit
    "overwrite",  # replaces all of a file: >, cp, an agent's Write
    "delete",
    "move",
    "permissions",
    "read",
    "reveal",  # prints a secret
    "discard",  # throws away work in git
    "destroy",  # destroys something that is not a file
    "send",  # sends data off the machine
    "system",  # changes the machine's state: reboot, kill
    "run",  # runs downloaded code
    "control",  # changes the gate itself
    "change",  # makes a routine change: git commit
    "unknown",  # runs a program that no rule knows
    "unreadable",  # runs code whose text is not known
    "tool",  # calls an agent's tool that shellhook does not know
]
# A copied or synced folder merges into one that is there; a moved or linked one takes its place.
Transfer = Literal["copy", "move", "link", "sync"]
# The ways in which git throws work away.
GitDiscard = Literal[
    "reset",
    "switch",
    "checkout",
    "restore",
    "remove",
    "clean",
    "stash",
    "stashes",
    "new stash",
    "branch",
    "work tree",
]
# The kind of path that a rule about files is for. The first five are judged only by how many files are there.
Place = Literal[
    "ordinary", "cache", "scratch", "build", "tree", "repository", "credential", "database", "startup", "vital"
]
# Why a list of the files that an effect touches cannot be relied on.
Doubt = Literal[
    "incomplete",  # time or access ran out, so there may be more files
    "superset",  # the command takes only some of them
    "unconfirmed",  # a name is missing or unknown, so the disk may differ when it runs
    "preceded",  # an earlier command of the line may change the place
]
# The shell's options that change what a pattern matches.
GlobOption = Literal[
    "dotglob",
    "nocaseglob",
    "nocasepaths",  # letter case is ignored in a pattern's plain names too
    "globstar",  # `**/` crosses folders
    "finalstars",  # a final `**` crosses folders
    "globstarshort",  # `**.c` crosses folders
    "extendedglob",
    "noglob",
]
# Whether a file could be had again after the line has run.
Fate = Literal[
    "rebuildable",
    "scratch",
    "in git",
    "edited",  # HEAD has other content
    "history goes too",  # HEAD has it, but the line deletes the repository
    "unrecoverable",
]
# How a request goes beyond a lifecycle project's step. Each has a rule, `lifecycle.KIND`, that explains it.
BreachKind = Literal[
    "scope", "outside", "control", "modules", "unresolved", "hotfix",  # an agent's writes
    "tool", "strict", "unproven", "unmerged", "git", "unwatched",  # an agent's tools and commands
    "held", "broken", "person",
]  # fmt: skip
