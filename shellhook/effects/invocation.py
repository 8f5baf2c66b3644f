"""One program about to be started: finds its rules, and records what it would do."""

from __future__ import annotations

import os
from typing import Unpack

from shellhook import places
from shellhook.core import files
from shellhook.core.kinds import Kind, Program, Rule, Span, Traits
from shellhook.core.model import Effect
from shellhook.effects import database_address, folders, globbing, paths, safer, storage, verbs
from shellhook.effects.arguments import DRY_RUN_FLAGS, Arguments, of_subcommand
from shellhook.effects.catalog import UNKNOWN_PROGRAM
from shellhook.effects.state import MOST_PATHS, SILENT, Scope, Stream, Variable
from shellhook.effects.values import Values
from shellhook.effects.walk import Site, Walk
from shellhook.syntax import marks

_ALL_BUT_GIT = (marks.STAR, f".{marks.BRACKET}!.g]{marks.STAR}")


class Invocation(Site):
    """Words here are expanded and may hold marks (`syntax/marks.py`); `call` has them as people read them."""

    values: Values | None = None
    program: Program = UNKNOWN_PROGRAM
    arguments: Arguments
    read_paths: tuple[str, ...] = ()
    is_followed = False  # it hands its words and its input on to commands that are walked in turn
    code = ""  # that an interpreter is given
    is_inline = False  # that code is in the line, and not in a file
    variables: dict[str, Variable] | None = None  # those that the line has set by then, if the program lists them

    def __init__(self, walker: Walk, scope: Scope, span: Span, text: str, stdin: Stream | None) -> None:
        super().__init__(walker, scope, span, text)
        self.stdin = stdin
        self.argv: list[str] = []

    def set_argv(self, argv: list[str]) -> None:
        call = self.call
        self.argv = call.argv = argv
        if not "".join(argv).isascii():
            call.argv, call.known = list(map(self.walker.shown, argv)), all(map(marks.is_known, argv))
        call.program = call.name = self.walker.shown(argv[0].rpartition("/")[2]) if argv else ""

    def expander(self) -> Values:
        if self.values is None:
            self.values = Values(self.walker, self.scope, self.stdin)
        return self.values

    def has_extended_globs(self) -> bool:
        return "extendedglob" in globbing.options(self.scope, self.walker.request)

    def may_hide_an_option(self) -> bool:
        """`sort $(cat options) f` may turn out to be `sort -o x f`. A name that find lists starts with its folder."""
        for word in self.argv[1 : len(self.argv) - len(self.flags.get("--", ()))]:
            unknown = self.walker.unknown_in(word[:1] if word[:1] != "-" else word)
            stream = unknown.stream if unknown else None
            if unknown and stream and (unknown.is_file or stream.roots or stream.lists_names):
                continue
            if unknown and (unknown.many or not stream or word[0] == "-" or word in self.operands):
                return True  # only a quoted substitution is sure to stay the value of its option
        return False

    def read_arguments(self, argv: list[str], syntax: Program | None = None) -> None:
        arguments = self.arguments = Arguments(argv, syntax or self.program)
        self.flags, self.operands = self.call.flags, self.call.operands = arguments.flags, arguments.operands
        if self.call.argv is not self.argv:
            shown = self.walker.shown
            self.call.flags = {shown(name): [shown(value) for value in values] for name, values in self.flags.items()}
            self.call.operands = [shown(word) for word in self.operands]

    def change_folder(self, word: str) -> None:
        self.cwd = folders.entered(self.walker, word, self.cwd, self.inherited_cwd)
        self.call.cwd = self.cwd or ""
        self.inherited_cwd &= not word.startswith("/")

    def absolute(self, word: str) -> str:
        return paths.absolute(word, self.cwd)

    def top_folder(self) -> str:
        """That of the git work tree which it stands in; empty if none is known."""
        can_look = self.walker.request.reads_disk and self.cwd and not self.scope.host
        return (can_look and files.find_upwards(self.cwd, ".git")) or ""

    def flag(self, name: str) -> str:
        """The last value given to an option; empty if there is none."""
        return self.flags.get(name, [""])[-1]

    def only_pretends(self) -> bool:
        """Asked for help or a dry run."""
        flags = self.flags
        if "--help" in flags or self.program.get("dry_run") in flags or self.argv[1:] == ["--version"]:
            return True
        if DRY_RUN_FLAGS.isdisjoint(flags) or any(flags.get(name) == ["none"] for name in DRY_RUN_FLAGS):
            return False
        own = of_subcommand(self.program, "".join(self.operands[:1]))[0]
        if not any(name in self.program["options"] or name in own for name in DRY_RUN_FLAGS):
            self.emit("program.change")  # it may not know the flag
        return True

    def follow_rules(self) -> Stream:
        """All that the program's entry and rules say that it does."""
        program = self.program
        if program is not UNKNOWN_PROGRAM and self.flags and self.only_pretends():
            return self.output()
        if "reads" in program:
            for word in self.arguments.select(program["reads"], self.operands):
                self.file("read", word)
        if "writes" in program:
            for word in self.arguments.select(program["writes"], self.operands):
                if word != "-":
                    self.file("overwrite", word)
        if not self.apply_rules() and not self.is_read_only():
            self._guess()
        return self.output()

    def _guess(self) -> None:
        """Record what a call that no rule matched seems to do, going by its words."""
        is_unknown = self.program is UNKNOWN_PROGRAM
        if "verbs" in self.program:
            for word in verbs.pulled_files(self.arguments):
                self.file("overwrite", word, rule=self.walker.catalog.rule("settings.pull"))
            if folder := verbs.mirrored_folder(self.arguments):
                self.mirror(self.walker.catalog.rule("program.mirror"), folder, source="")
            words, inner = verbs.read(self.argv, self.arguments, self.walker.catalog, is_unknown)
            if words:
                self.emit("program.destroying-verb", " ".join([self.call.program, *words]))
                return
            if inner:
                self.emit("program.unknown")
                self.command(inner, stdin=self.stdin)
                return
        self.emit("program.unknown" if is_unknown else "program.change")

    def is_read_only(self) -> bool:
        listed = self.program.get("read_only")
        return listed is True or (listed is not None and self.arguments.starts_with(listed))

    def is_understood(self) -> bool:
        """Whether all that steers the call is known, so that finding no change proves that there is none."""
        program, operands = self.program, self.operands
        harmless = program.get("harmless", False)
        if isinstance(harmless, bool):
            return harmless
        if self.scope.passes_variables:
            return False
        if not self.call.known and ((self.values and self.values.splits_unknown) or self.may_hide_an_option()):
            return False
        if self.call.argv is not self.argv and self._may_expand_badly():
            return False
        more = of_subcommand(program, operands[0])[1] if operands else ("--help", "--version")
        return all(name in harmless or name in more for name in self.arguments.spelled)

    def _may_expand_badly(self) -> bool:
        """`uniq *` overwrites its second file, and `sort *` takes a file named `-o` for the option."""
        if self.program.get("writes") == "second" and not all(map(marks.is_plain, self.operands)):
            return True
        words = self.argv[1 : len(self.argv) - len(self.flags.get("--", ()))]
        if not any(word.lstrip("-")[:1] in (marks.STAR, marks.QUESTION, marks.BRACKET) for word in words):
            return False
        try:
            return self.walker.request.reads_disk and any(name[0] == "-" for name in os.listdir(self.cwd))
        except (OSError, ValueError):
            return False

    def apply_rules(self) -> bool:
        """Record the effects of the rules that match, and say whether any did."""
        filed: dict[str, list[Rule]] | None = self.program.get("rules")
        if not filed or (self.operands[:1] == ["help"] and "verbs" in self.program):
            return False
        words = dict.fromkeys(["", *self.operands[: 1 + len(self.arguments.doubtful)]])
        candidates = {rule["id"]: rule for word in words for rule in filed.get(word, ())}
        matched = [(rule, rest) for rule in candidates.values() if (rest := self.arguments.match(rule)) is not None]
        matched = [
            pair
            for pair in matched
            if not pair[0].get("computed")
            or self._is_computed(pair[1] + self.arguments.select(pair[0].get("target", "operands"), pair[1]))
        ]
        matched = [pair for pair in matched if not pair[0].get("production") or self._production_address()]
        matched = [pair for pair in matched if "throwaway" not in pair[0] or self._real_throwaway(pair[0])]
        decisive = [pair for pair in matched if not pair[0].get("fallback") and not pair[0]["additive"]]
        for rule, rest in matched:
            if not (decisive and rule.get("fallback")):
                self._apply(rule, rest)
        return any(not rule["additive"] for rule, _ in matched)

    def _is_computed(self, words: list[str]) -> bool:
        """Whether another program's output supplies one of the words."""
        return any((unknown := self.walker.unknown_in(word)) and unknown.stream for word in words)

    def _production_address(self) -> str:
        return database_address.in_production(self)

    def _real_throwaway(self, rule: Rule) -> str:
        names, walker, text = rule["throwaway"].split(), self.walker, self.call.text
        if not any(name in text or name in walker.assigned or name in walker.request.env for name in names):
            return ""
        return database_address.real_throwaway(self, rule["throwaway"])

    def _apply(self, rule: Rule, rest: list[str]) -> None:
        words = self.arguments.select(rule.get("target", "operands"), rest)
        if not words and "default_target" in rule:
            words = [rule["default_target"]]
        if len(rest) > 2 and rule.get("mirrors"):  # the value of an option that we do not know is no folder
            values = {self.operands[index] for index in self.arguments.doubtful}
            rest = [word for word in rest if word not in values or "/" in word or ":" in word]
            words = self.arguments.select(rule.get("target", "operands"), rest)
        if rule.get("fetches"):
            self._fetch(rest)
        if rule.get("mirrors") and words and self.mirror(rule, words[-1], rest[0] if rest[1:] == words else ""):
            return
        if "throwaway" in rule:
            words = [self._real_throwaway(rule)]
        if rule.get("production"):
            words = [self._production_address()]
        if rule.get("empties"):
            words = [f"{word}/{pattern}" for word in words for pattern in _ALL_BUT_GIT]
        if rule["effect"] == "send":
            self.read_paths += tuple(paths.absolute(word, self.cwd) for word in words[:MOST_PATHS] if ":" not in word)
        if not rule["by_place"]:
            self.record(rule, " ".join(words)).words = [self.walker.shown(word) for word in words]
            return
        recursive = rule.get("recursive", False)
        traits: Traits = {
            "rule": rule,
            "recursive": recursive is True or recursive in self.flags,
            "replaces": rule.get("replaces", False),
            "shreds": rule.get("shreds", False),
            "attended": rule.get("attended", False),
        }
        if "bulk" in rule:  # otherwise the word says
            traits["bulk"] = rule["bulk"]
        for word in dict.fromkeys(words):
            self.file(rule["effect"], word, **traits)

    def mirror(self, rule: Rule, folder: str, source: str) -> bool:
        """Any tool's mirror onto a local folder is a deletion there, as that of `rsync --delete` is."""
        if is_local := storage.is_local(self, folder):
            mirror = storage.mirror_of(self, source)
            self.file("delete", folder.removesuffix("/") + "/", bulk=True, mirror=mirror, rule=rule)
        return is_local

    def _fetch(self, words: list[str]) -> None:
        """A copy from remote storage lands on local files as one by `scp` does."""
        if arriving := storage.downloads(self, words):
            self.file("overwrite", words[-1], sources=arriving, transfer="sync", replaces=True, from_elsewhere=True)

    def emit(self, rule_id: str, target: str = "") -> Effect:
        """Record the effect of a rule that code applies."""
        return self.record(self.walker.catalog.rule(rule_id), target)

    def record(self, rule: Rule, target: str) -> Effect:
        effect = self._note(rule, target)
        if effect.kind == "send":
            for path in (*self.read_paths, *(self.stdin.paths if self.stdin else ())):
                if path.startswith("/") and places.is_credential(path):
                    self._note(self.walker.catalog.rule("net.send-credential"), path)
        return effect

    def _note(self, rule: Rule, target: str) -> Effect:
        if "safer" in rule:
            rule = safer.fitted(rule, self.call, self.program, self.cwd != self.scope.cwd)
        effect = Effect(rule["effect"], self.walker.shown(target) or self.call.program, self.call)
        effect.rule, effect.host, effect.assumed = rule, self.scope.host, self.scope.defining
        effect.origin = self.origin
        self.walker.effects.append(effect)
        return effect

    def file(self, kind: Kind, word: str, host: str = "", **traits: Unpack[Traits]) -> list[Effect]:
        """Record an effect on the files that a word names."""
        if kind == "read" and word == "-":
            return []
        effects = paths.effects_on(self, kind, word, host)
        for effect in effects:
            for name, value in {**traits, "origin": self.origin}.items():
                setattr(effect, name, value)
            if self.scope.defining:
                effect.assumed = True
            if kind == "read" and len(self.read_paths) < MOST_PATHS:
                self.read_paths += (effect.target,)
        self.walker.effects += effects
        return effects

    def output(self) -> Stream:
        """What a program prints when we know no more than what went into it."""
        stream, stdin, program = Stream(), self.stdin or SILENT, self.program
        decodes = program.get("decodes")
        stream.producer = self.call
        stream.lists_names = "lists_names" in program and self.arguments.starts_with(program["lists_names"])
        stream.downloaded = stdin.downloaded or "downloads" in program
        stream.decoded = stdin.decoded or decodes is True or decodes in self.flags
        stream.sample, stream.roots = stdin.text or stdin.sample, stdin.roots
        stream.paths = (*stdin.paths, *self.read_paths)[:MOST_PATHS]
        stream.near = stdin.near
        if "lists_files" in program or (program["name"] in ("grep", "rg") and "-l" in self.flags):
            words = ["/"] if "lists_anywhere" in program else self.arguments.select(program["reads"], self.operands)
            stream.near = [
                root for word in words[:MOST_PATHS] or ["."] for root in paths.roots_of(self, word, self.cwd)
            ]
        return stream

    def contents(self, word: str) -> Stream:
        """What the file that a word names would hold, as far as the line tells."""
        if word in ("-", "/dev/stdin", "/dev/fd/0"):
            return self.stdin or Stream()
        unknown = self.walker.unknown_in(word)
        if unknown and unknown.is_file and unknown.stream:
            return unknown.stream
        path = paths.absolute(word, self.cwd) or self.walker.shown(word)
        if path in self.walker.written:
            return self.walker.written[path]
        stream = Stream("" if path == "/dev/null" else None)
        stream.paths, stream.verbatim = [path], True
        return stream

    def inner_scope(self, same_shell: bool = False) -> Scope:
        """The scope for what this program runs."""
        scope = self.walker.deeper(self.scope.borrowed() if same_shell else self.scope.new_process(), self.call.span)
        scope.cwd, scope.inherited_cwd, scope.origin = self.cwd, self.inherited_cwd, self.origin
        scope.output_to, scope.errors_to = self.output_to, self.errors_to
        if not same_shell:
            scope.shell = "zsh" if self.call.program == "zsh" else "bash"
        if self.call.program:
            scope.wrappers = (*scope.wrappers, self.call.program)
        return scope

    def inside(self) -> Invocation:
        """The same program, at work on a file that it reads."""
        scope = self.inner_scope()
        scope.nested = scope.pieced = True
        scope.wrappers = self.scope.wrappers
        inner = Invocation(self.walker, scope, self.call.span, self.call.text, self.stdin)
        inner.set_argv(self.argv)
        inner.program, inner.call.name = self.program, self.call.name
        inner.read_arguments(self.argv)
        return inner

    def command(self, argv: list[str], scope: Scope | None = None, stdin: Stream | None = None) -> Stream:
        """This program starts another."""
        if not argv:
            return SILENT
        scope = scope or self.inner_scope()
        scope.expander = self.scope.expander or self.scope
        return self.walker.command(argv, scope, self.call, stdin)

    def script(self, text: str, scope: Scope | None = None, same_shell: bool = False) -> Stream:
        """This program hands text to a shell."""
        scope = scope or self.inner_scope(same_shell)
        if len(text) == 1 and len(choices := self.walker.choices(text)) > 1:  # branches have chosen the code
            text = "\n".join(f"[[ a ]] && {{ :; {choice}\n}}" for choice in choices)
        output = self.walker.script(marks.without_globs(text), scope, self.stdin, from_outside=False)
        if same_shell:
            self.scope.follow(scope)
        elif scope.variables is scope.process:
            self.walker.end_shell(scope)
        return output
