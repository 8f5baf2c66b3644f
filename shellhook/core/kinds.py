"""The gate's vocabulary as types."""

from collections.abc import Sequence
from typing import Any, Literal, Required, TypedDict

Span = tuple[int, int]
Actor = Literal["human", "agent"]
Dialect = Literal["bash", "zsh"]
Action = Literal["allow", "warn", "confirm", "deny"]
Outcome = Literal["allowed", "allowed once", "confirmed", "overridden", "declined", "denied", "asked"]

Kind = Literal[
    "create",  # loses nothing: mkdir, touch
    "write",  # changes a file in place: >>, sed -i, an agent's Edit
    "overwrite",  # replaces all of a file: >, cp, an agent's Write
    "delete",
    "move",
    "permissions",
    "read",
    "reveal",  # prints a secret
    "discard",  # work in git
    "destroy",  # something that is not a file
    "send",  # data, off the machine
    "system",
    "run",  # downloaded code
    "control",  # the gate
    "change",  # something routine
    "unknown",  # a program that no rule knows
    "unreadable",  # code whose text is not known
    "tool",  # an agent's, which we do not know
]
# A copied or synced folder merges into one that is there; a moved or linked one takes its place.
Transfer = Literal["copy", "move", "link", "sync"]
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
# What a rule about files takes the place for. The first five say only how much is there.
Place = Literal[
    "ordinary", "cache", "scratch", "build", "tree", "repository", "credential", "database", "startup", "vital"
]
Doubt = Literal[
    "incomplete",  # time or access ran out, so there may be more files
    "superset",  # the command takes only some of them
    "unconfirmed",  # a name is missing or unknown, so the disk may differ when it runs
    "preceded",  # an earlier command of the line may change the place
]
GlobOption = Literal[
    "dotglob",
    "nocaseglob",
    "nocasepaths",  # for the plain names in a pattern too
    "globstar",  # `**/` crosses folders
    "finalstars",  # and so does a final `**`
    "globstarshort",  # and `**.c`
    "extendedglob",
    "noglob",
]
Fate = Literal[
    "rebuildable",
    "scratch",
    "in git",
    "edited",  # HEAD has other content
    "history goes too",  # HEAD has it, but the line deletes the repository
    "unrecoverable",
]
BreachKind = Literal[
    "scope", "outside", "control", "modules", "unresolved", "hotfix",  # an agent's writes
    "tool", "strict", "unproven", "unmerged", "git", "unwatched",  # its tools and commands
    "held", "broken", "person",
]  # fmt: skip

Patterns = tuple[frozenset[str], tuple[tuple[str, ...], ...]]  # exact words, and globs split at `*`
Option = tuple[tuple[str, ...], int]  # its spellings, and what it takes
Flags = Sequence[tuple[str, Patterns | None]]
Commands = Sequence[Sequence[Patterns | None]]


class Conditions(TypedDict, total=False):
    """When a rule or a wrapper applies. `docs/rule-format.md` describes these and the keys below."""

    command: Commands
    flags: Sequence[Flags]
    unless: Flags
    operands: Patterns
    unless_operands: Patterns
    min_operands: int
    max_operands: int


class Rule(Conditions, total=False):
    id: Required[str]
    effect: Required[Kind]
    risk: Required[int]
    message: Required[str]
    agent_risk: int  # in place of `risk`, for an agent
    zh: str
    safer: str
    target: str
    computed: bool
    production: bool
    throwaway: str
    default_target: str
    mirrors: bool
    fetches: bool
    empties: bool
    fallback: bool
    origin: str  # its file, or "built in"
    additive: bool  # from a project that is not trusted, so it takes nothing away
    by_place: bool  # its effect is on files
    recursive: bool | str
    bulk: bool
    replaces: bool
    shreds: bool
    attended: bool
    # Only built-in rules have these.
    place: Place
    discards: GitDiscard
    fixed: bool  # no exception lifts it
    lifecycle: bool
    moves_lifecycle: bool
    routine_in_scripts: bool  # every ordinary build has it
    beyond_undo: bool  # it changes something that no checkpoint holds
    no_entry: bool  # it needs no checkpoint, as undo itself does not
    refused_on_servers: bool
    upgrades_system: bool  # so the assistant asks for a reason


class Wrap(Conditions, total=False):
    skip: int
    only: Patterns
    host: bool
    script: bool
    script_flag: str
    shell: bool
    assigns: bool
    chdir: str
    same_shell: bool
    python: bool


class Program(TypedDict, total=False):
    name: Required[str]
    options: Required[dict[str, Option]]
    subcommands: dict[str, bytes]  # packed, since a line needs one of many: see `arguments.of_subcommand`
    inferred: set[str]  # options that only its rules name
    rules: dict[str, list[Rule]]  # by the first word of their subcommands
    wraps: list[Wrap]
    summary: str
    handler: str
    ordered: bool
    single_dash: bool
    abbreviates: bool
    lists_anywhere: bool  # the paths that it prints may lie outside its folder
    lists_files: bool  # it prints the names of files at or below those that it is given
    lists_variables: bool  # it can print the shell's variables
    dry_run: str
    traces: str  # the options that make it show its arguments
    secret_options: str  # those that carry a secret
    read_only: Literal[True] | Commands
    harmless: bool | frozenset[str]  # the options that leave a proof standing: all, or these. False: it has no proof
    lists_names: Commands  # these print no word that could be taken for an option
    reads: str
    writes: str
    chdir: str
    verbs: bool
    context: Literal["kube", "cloud"]
    downloads: bool
    decodes: bool | str
    initialiser: bool
    makes_keys: bool  # a key file that it writes is most likely a new one
    unproven: bool  # from a project that is not trusted
    steerable: bool  # an option can make it write or run something


class Traits(TypedDict, total=False):
    """What a handler may say about a file effect. `Effect` describes each."""

    rule: Rule
    recursive: bool
    bulk: bool
    replaces: bool
    shreds: bool
    attended: bool
    transfer: Transfer
    sources: Sequence[Any]
    asks_first: bool
    makes_links: bool
    from_elsewhere: bool
    skips_same: bool
    mirror: Any
