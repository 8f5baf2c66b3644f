"""The types of the rule files' tables, as `effects/rules/compiler.py` compiles them. See `docs/rule-format.md`."""

from collections.abc import Sequence
from typing import Any, Literal, Required, TypedDict

from shellhook.core.vocabulary import GitDiscard, Kind, Place, Transfer

Patterns = tuple[frozenset[str], tuple[tuple[str, ...], ...]]  # exact words, and then globs split at each `*`
Option = tuple[tuple[str, ...], int]  # an option's spellings, and whether it takes a value
Flags = Sequence[tuple[str, Patterns | None]]
Commands = Sequence[Sequence[Patterns | None]]


class Conditions(TypedDict, total=False):
    """When a rule or a wrapper applies."""

    command: Commands
    flags: Sequence[Flags]
    unless: Flags
    operands: Patterns
    unless_operands: Patterns
    min_operands: int
    max_operands: int


class Rule(Conditions, total=False):
    """A `[[rule]]` table: what a command does, and how risky that is."""

    id: Required[str]
    effect: Required[Kind]
    risk: Required[int]
    message: Required[str]
    agent_risk: int  # replaces `risk` when an agent makes the request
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
    origin: str  # the file that the rule is from, or "built in"
    additive: bool  # from a project that is not trusted, so it can only add findings
    by_place: bool  # the effect is on files, so the path decides the risk
    recursive: bool | str
    bulk: bool
    replaces: bool
    shreds: bool
    attended: bool
    # Only built-in rules have these.
    place: Place
    discards: GitDiscard
    fixed: bool  # `shellhook allow` cannot make an exception to it
    lifecycle: bool
    moves_lifecycle: bool
    routine_in_scripts: bool  # ordinary build scripts do this, so it is low risk in a script
    beyond_undo: bool  # it changes something that no checkpoint holds
    no_entry: bool  # the command needs no checkpoint, like `shellhook undo` itself
    refused_on_servers: bool
    upgrades_system: bool  # the assistant asks the person for a reason


class Wrap(Conditions, total=False):
    """An entry of a program's `wraps`: how the program runs another command."""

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
    """A `[program.NAME]` table: how to parse a program's arguments, and what is known about it."""

    name: Required[str]
    options: Required[dict[str, Option]]
    subcommands: dict[str, bytes]  # packed, since a line needs one of many: see `arguments.subcommand_options`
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
    secret_options: str  # the options whose value is a secret
    read_only: Literal[True] | Commands
    harmless: bool | frozenset[str]  # the options with which it is still proven to only read: all, none or these
    lists_names: Commands  # the subcommands that print no word which could be taken for an option
    reads: str
    writes: str
    chdir: str
    verbs: bool
    context: Literal["kube", "cloud"]
    downloads: bool
    decodes: bool | str
    initialiser: bool
    makes_keys: bool  # a key file that it writes is most likely a new one
    typed_only: bool | str  # a generated command may not run it: at all, or with one of these first operands
    needs_absolute_paths: str  # with one of these options, a generated command must give it absolute paths
    acts_as_redirect: bool  # what it writes counts as a redirect, since it is how one is written under sudo
    unproven: bool  # from a project that is not trusted
    steerable: bool  # an option can make it write or run something


class Traits(TypedDict, total=False):
    """The fields of `Effect` that a rule or a program's handler may set on a file effect."""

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
