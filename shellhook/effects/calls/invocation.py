"""One program about to be started: its arguments, and the ways to record what it would do."""

from __future__ import annotations

from typing import Unpack

from shellhook import places
from shellhook.core import files, text
from shellhook.core.model import Effect
from shellhook.core.rule_types import Program, Rule, Traits
from shellhook.core.vocabulary import Kind, Span
from shellhook.effects.rules.arguments import DRY_RUN_FLAGS, Arguments, subcommand_options
from shellhook.effects.rules.catalog import UNKNOWN_PROGRAM
from shellhook.effects.shell import folders, paths
from shellhook.effects.shell.state import MOST_PATHS, SILENT, Scope, Stream, Variable
from shellhook.effects.shell.values import Values
from shellhook.effects.shell.walk import CommandSite, Walk
from shellhook.syntax import marks

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


class Invocation(CommandSite):
    """One call as the walk sees it. Its words may hold marks (`syntax/marks.py`); `call` has them spelled out."""

    # These are set by `read_arguments`.
    arguments: Arguments
    flags: dict[str, list[str]]
    operands: list[str]

    def __init__(self, walker: Walk, scope: Scope, span: Span, text: str, stdin: Stream | None) -> None:
        super().__init__(walker, scope, span, text)
        self.stdin = stdin
        self.argv: list[str] = []
        self.program = UNKNOWN_PROGRAM
        self.values: Values | None = None  # that expanded its words, if any needed it
        self.read_paths: tuple[str, ...] = ()
        self.is_followed = False  # it hands its words and its input on to commands that are walked in turn
        self.code = ""  # that an interpreter is given
        self.is_inline = False  # that code is in the line, and not in a file
        self.variables: dict[str, Variable] | None = None  # those that the line has set, if the program lists them

    # Arguments

    @property
    def has_marks(self) -> bool:
        """Whether the words may hold marks. If not, `call` shares them."""
        return self.call.argv is not self.argv

    def set_argv(self, argv: list[str]) -> None:
        call = self.call
        self.argv = call.argv = argv
        if not "".join(argv).isascii():
            call.argv = [self.walker.shown(word) for word in argv]
            call.known = all(map(marks.is_known, argv))
        call.program = call.name = self.walker.shown(argv[0].rpartition("/")[2]) if argv else ""

    def expander(self) -> Values:
        """Return the `Values` that expands this command's words."""
        if self.values is None:
            self.values = Values(self.walker, self.scope, self.stdin)
        return self.values

    def read_arguments(self, argv: list[str], syntax: Program | None = None) -> None:
        """Parse words by the program's options, or by those of `syntax`."""
        self.arguments = Arguments(argv, syntax or self.program)
        self.flags = self.call.flags = self.arguments.flags
        self.operands = self.call.operands = self.arguments.operands
        if self.has_marks:
            shown = self.walker.shown
            self.call.flags = {shown(name): [shown(value) for value in values] for name, values in self.flags.items()}
            self.call.operands = [shown(word) for word in self.operands]

    def change_folder(self, word: str) -> None:
        """Move this call, and not its shell, to another folder, as `git -C` does."""
        self.cwd = folders.after_cd(self.walker, word, self.cwd, self.inherited_cwd)
        self.call.cwd = self.cwd or ""
        if word.startswith("/"):
            self.inherited_cwd = False

    def absolute(self, word: str) -> str:
        return paths.absolute(word, self.cwd)

    def top_folder(self) -> str:
        """Return the top of the git work tree that the call stands in, or the empty string."""
        if not (self.sees_disk and self.cwd):
            return ""
        return files.find_upwards(self.cwd, ".git") or ""

    @property
    def subcommand(self) -> str:
        """The first operand, or the empty string."""
        return self.operands[0] if self.operands else ""

    def has_flag(self, *names: str) -> bool:
        """Return whether any of the options is given."""
        return not self.flags.keys().isdisjoint(names)

    def flag(self, name: str) -> str:
        """Return the last value given to an option, or the empty string."""
        return self.flags.get(name, [""])[-1]

    def only_pretends(self) -> bool:
        """Return whether the call asks for help or a dry run."""
        flags = self.flags
        if "--help" in flags or self.program.get("dry_run") in flags or self.argv[1:] == ["--version"]:
            return True
        if DRY_RUN_FLAGS.isdisjoint(flags) or any(flags.get(name) == ["none"] for name in DRY_RUN_FLAGS):
            return False
        own = subcommand_options(self.program, self.subcommand).options
        if not any(name in self.program["options"] or name in own for name in DRY_RUN_FLAGS):
            self.emit("program.change")  # it may not know the flag
        return True

    # Recording effects

    def emit(self, rule_id: str, target: str = "") -> Effect:
        """Record the effect of the rule with this id. This is for rules that code applies."""
        return self.record(self.walker.catalog.rule(rule_id), target)

    def record(self, rule: Rule, target: str) -> Effect:
        """Record an effect that is not on files. If it sends, any credential that the call has read goes too."""
        effect = self._append_effect(rule, target)
        if effect.kind == "send":
            for path in (*self.read_paths, *(self.stdin.paths if self.stdin else ())):
                if path.startswith("/") and places.is_credential(path):
                    self._append_effect(self.walker.catalog.rule("net.send-credential"), path)
        return effect

    def _append_effect(self, rule: Rule, target: str) -> Effect:
        if "safer" in rule:
            rule = self._fit_safer_way(rule)
        effect = Effect(
            rule["effect"],
            self.walker.shown(target) or self.call.program,
            self.call,
            rule=rule,
            host=self.scope.host,
            assumed=self.scope.defining,
            origin=self.origin,
        )
        self.walker.effects.append(effect)
        return effect

    def _fit_safer_way(self, rule: Rule) -> Rule:
        """Fit the rule's safer way to this call. One that would do another job than the call's is not offered."""
        call, program = self.call, self.program
        tables = [program["options"], *(subcommand_options(program, word).options for word in call.operands[:3])]
        named = {name for flags in rule.get("flags", ()) for name, _ in flags}
        named |= {spelling for table in tables for name in named & table.keys() for spelling in table[name][0]}
        if rule["safer"] == "{unflagged}":
            kept = [word for word in call.argv if word.partition("=")[0] not in named]
            is_plain = call.known and named.isdisjoint(Arguments(kept, program).flags) and "{" not in "".join(kept)
            return with_safer_way(rule, " ".join(map(text.quoted, kept)) if is_plain else "")
        if "{command}" in rule["safer"] or rule.get("origin") != "built in":
            return rule
        # An option's value, such as the folder of `git -C`, says what to act on, and the suggestion would leave it out.
        loses_values = any(any(values) for name, values in call.flags.items() if name != "--" and name not in named)
        return with_safer_way(rule, "") if loses_values or self.cwd != self.scope.cwd else rule

    def file(self, kind: Kind, word: str, host: str = "", **traits: Unpack[Traits]) -> list[Effect]:
        """Record an effect on the files that a word names."""
        if kind == "read" and word == "-":
            return []
        effects = paths.effects_on(self, kind, word, host)
        for effect in effects:
            for name, value in traits.items():
                setattr(effect, name, value)
            effect.origin = self.origin
            if self.scope.defining:
                effect.assumed = True
            if kind == "read" and len(self.read_paths) < MOST_PATHS:
                self.read_paths += (effect.target,)
        self.walker.effects += effects
        return effects

    # Input and output

    def output(self) -> Stream:
        """Return what a program prints when we know no more than what went into it."""
        stdin = self.stdin or SILENT
        program = self.program
        decodes = program.get("decodes")  # true, or the flag that makes it so
        near = stdin.near
        if "lists_files" in program or (program["name"] in ("grep", "rg") and "-l" in self.flags):
            words = ["/"] if "lists_anywhere" in program else self.arguments.select(program["reads"], self.operands)
            near = [root for word in words[:MOST_PATHS] or ["."] for root in paths.likely_roots(self, word, self.cwd)]
        return Stream(
            sample=stdin.text or stdin.sample,
            downloaded=stdin.downloaded or "downloads" in program,
            decoded=stdin.decoded or decodes is True or decodes in self.flags,
            paths=(*stdin.paths, *self.read_paths)[:MOST_PATHS],
            is_excerpt=self._passes_whole_lines() and (self.stdin is None or stdin.verbatim or stdin.is_excerpt),
            lists_names="lists_names" in program and self.arguments.starts_with(program["lists_names"]),
            roots=stdin.roots,
            near=near,
            producer=self.call,
        )

    def _passes_whole_lines(self) -> bool:
        if self.program["name"] == "grep":
            return len(self.read_paths) <= 1 and self.flags.keys() <= {"-v", "-E", "-e", "--regexp"}
        return self.program["name"] == "xargs" and len(self.argv) == 1

    def contents(self, word: str) -> Stream:
        """Return what the file that a word names would hold, as far as the line tells."""
        if word in _STANDARD_INPUT:
            return self.stdin or Stream()
        unknown = self.walker.unknown_in(word)
        if unknown and unknown.is_file and unknown.stream:
            return unknown.stream
        path = paths.absolute(word, self.cwd) or self.walker.shown(word)
        if path in self.walker.written:
            return self.walker.written[path]
        return Stream("" if path == "/dev/null" else None, paths=[path], verbatim=True)

    # Starting other programs

    def inner_scope(self, same_shell: bool = False) -> Scope:
        """Return a scope for what this program runs."""
        scope = self.walker.deeper(self.scope.borrowed() if same_shell else self.scope.new_process(), self.call.span)
        scope.cwd = self.cwd
        scope.inherited_cwd = self.inherited_cwd
        scope.origin = self.origin
        scope.output_to = self.output_to
        scope.errors_to = self.errors_to
        if not same_shell:
            scope.shell = "zsh" if self.call.program == "zsh" else "bash"
        if self.call.program:
            scope.wrappers = (*scope.wrappers, self.call.program)
        return scope

    def inside(self) -> Invocation:
        """Return the same call, at work on a file of code that it reads."""
        scope = self.inner_scope()
        scope.nested = scope.pieced = True
        scope.wrappers = self.scope.wrappers
        inner = Invocation(self.walker, scope, self.call.span, self.call.text, self.stdin)
        inner.set_argv(self.argv)
        inner.program = self.program
        inner.call.name = self.call.name
        inner.read_arguments(self.argv)
        return inner

    def command(self, argv: list[str], scope: Scope | None = None, stdin: Stream | None = None) -> Stream:
        """Walk a program that this one starts, and return its output."""
        if not argv:
            return SILENT
        scope = scope or self.inner_scope()
        scope.expander = self.scope.expander or self.scope
        return self.walker.command(argv, scope, self.call, stdin)

    def script(self, text: str, scope: Scope | None = None, same_shell: bool = False) -> Stream:
        """Walk text that this program hands to a shell, and return its output."""
        scope = scope or self.inner_scope(same_shell)
        if len(text) == 1 and len(choices := self.walker.choices(text)) > 1:  # branches have chosen the code
            text = "\n".join(f"[[ a ]] && {{ :; {choice}\n}}" for choice in choices)
        output = self.walker.script(marks.without_globs(text), scope, self.stdin, from_outside=False)
        if same_shell:
            self.scope.follow(scope)
        elif scope.starts_process:
            self.walker.end_shell(scope)
        return output


def with_safer_way(rule: Rule, safer: str) -> Rule:
    """Return a copy of the rule that offers this safer way, or none if it is empty."""
    other = rule.copy()
    other["safer"] = safer
    return other
