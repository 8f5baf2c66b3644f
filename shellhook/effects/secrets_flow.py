"""Walks a line again, to follow what may be a secret through pipes, substitutions and files to where it ends up.

A secret that a program only uses ends nowhere. Whether a file really holds one is for the evidence to say.
"""

from __future__ import annotations

from shellhook.core.errors import LimitError
from shellhook.core.model import Effect
from shellhook.effects import secrets_filters
from shellhook.effects import secrets_sources as sources
from shellhook.effects.secrets_in_words import substitutions, words_of
from shellhook.effects.secrets_sources import Secret
from shellhook.effects.state import Scope, Stream
from shellhook.effects.walker import Walker
from shellhook.syntax import marks
from shellhook.syntax.nodes import Group, Pipeline, Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from shellhook.core.model import Call, Line, Request, Settings
    from shellhook.effects.invocation import Invocation
    from shellhook.syntax.nodes import Node, Redirect

_MOST_SECRETS = 200  # in one stream
# Program -> the words that make it publish its operands or its input, though no rule takes it for sending.
_UPLOADERS = {
    "gh": ("create", "edit", "comment", "upload", "review", "api"),
    "glab": ("create", "update", "note", "upload"),
    **dict.fromkeys(
        ("aws", "gsutil", "gcloud", "s3cmd", "rclone", "mc", "azcopy", "az"),
        ("cp", "mv", "sync", "rsync", "put", "copy", "copyto", "upload"),
    ),
    **dict.fromkeys(("mail", "mailx", "mutt", "sendmail", "pastebinit", "gist", "croc", "wormhole", "ffsend"), ()),
}
_UPLOADED_FILES = ("--body-file", "--notes-file", "-F", "--file", "--input", "-a", "-A")
_BODIES = ("--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "--form", "--post-data", "--body")


class Exposure:
    """Where a secret ends up. `effect` is the call that prints or sends it, or the change to the file that gets it."""

    def __init__(self, route: Literal["print", "copy", "upload"], secret: Secret, effect: Effect) -> None:
        self.route = route
        self.secret = secret
        self.effect = effect


class Staging:
    """A git command that takes files into a commit."""

    def __init__(self, call: Call) -> None:
        flags, is_commit = call.flags, call.operands[0] == "commit"
        self.effect = Effect("change", call.program, call)
        self.pathspecs = call.operands[1:] if call.known and call.operands[1:] else [":/"]
        self.staged = is_commit
        is_wide = not {"-a", "--all", "-A", "-u", "--update"}.isdisjoint(flags)
        self.edited = is_wide or bool(call.operands[1:])
        self.new = self.edited and not is_commit and {"-u", "--update", "-p", "--patch"}.isdisjoint(flags)
        self.ignored = self.new and ("-f" in flags or "--force" in flags)


def exposures(line: Line) -> list[Exposure]:
    request = line.request
    if not request.command:
        return [Exposure("print", _of_tool(effect), effect) for effect in line.effects if effect.kind == "read"]
    scope, walker = Scope(), _Follower(request, line.settings)
    scope.cwd, scope.shell = marks.without_marks(request.cwd), request.shell
    try:
        walker.script(marks.without_marks(request.command), scope, None)
    except LimitError:
        pass  # the line is stopped for that
    return [*walker.exposures, *(Exposure("print", secret, secret.effect) for secret in walker.printed)]


def _of_tool(effect: Effect) -> Secret:
    """A host's search tool passes over what git ignores. `words` are its pattern, and then its globs."""
    words = effect.words or ()
    secret = Secret(effect).through([secrets_filters.matching(pattern) for pattern in words[:1]])
    secret.keep_to(words[1:])
    secret.skips_ignored = True
    return secret


def stagings(line: Line) -> list[Staging]:
    calls = [
        call for call in line.calls if call.name == "git" and call.operands[:1] in (["add"], ["stage"], ["commit"])
    ]
    for_real = (
        call
        for call in calls
        if {"--dry-run", "--help", *["-n"] * (call.operands[0] != "commit")}.isdisjoint(call.flags)
    )
    return [Staging(call) for call in for_real if not call.host]


class _Follower(Walker):
    def __init__(self, request: Request, settings: Settings) -> None:
        super().__init__(request, settings)
        self.exposures: list[Exposure] = []
        self.printed: list[Secret] = []  # by the command that is being walked
        self._captured: set[Node] = set()  # the commands whose output goes into a pipe or a word
        self._bare: set[int] = set()  # the redirects that stand without a command
        self._carried: dict[Stream, list[Secret]] = {}
        self._filed: dict[str, list[Secret]] = {}  # what the line has put in each file
        self._receivers: dict[int, list[Effect]] = {}  # for a command's redirects: the files that take its output
        self._starting: list[Invocation] = []  # the command at hand, after the wrappers around it

    def visit(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        self._captured.update(part.body for word in words_of(node) for part in substitutions(word))
        self._captured.update(node.commands[:-1] if isinstance(node, Pipeline) else ())
        if isinstance(node, Simple) and node.redirects and not (node.words or node.assignments):
            self._bare.add(id(node.redirects))
        outer, self.printed = self.printed, []
        try:
            output = super().visit(node, scope, stdin)
        finally:
            own, self.printed = self.printed[:_MOST_SECRETS], outer
        if isinstance(node, Simple | Group) and id(node.redirects) in self._receivers:
            self._file(own, self._receivers.pop(id(node.redirects)))
        elif node not in self._captured:
            outer += own
        elif own:
            output, known = Stream(), output
            output.__dict__.update(known.__dict__)
            self._carried[output] = own
        return output

    def _redirect(self, run: Invocation, redirects: list[Redirect]) -> list[str] | None:
        first = len(self.effects)
        files = super()._redirect(run, redirects)
        if files is not None and not any(each.target.plain in sources.SCREENS for each in redirects):
            self._receivers[id(redirects)] = [effect for effect in self.effects[first:] if effect.target in files]
        if id(redirects) in self._bare:  # `$(< .env)`
            self._bare.remove(id(redirects))
            self.printed += self._input(run)
        return files

    def _file(self, secrets: list[Secret], receivers: Sequence[Effect]) -> None:
        for effect in receivers:
            self._filed[effect.target] = [*self._filed.get(effect.target, ()), *secrets][:_MOST_SECRETS]
            self.exposures += [Exposure("copy", secret, effect) for secret in secrets]

    def _start(self, run: Invocation) -> Stream:
        first, stdin = len(self.effects), run.stdin
        self._starting.append(run)
        try:
            output = super()._start(run)
        finally:
            self._starting.pop()
        if not (run.scope.emptied or run.scope.defining) and hasattr(run, "flags"):
            run.stdin = stdin
            effects = [effect for effect in self.effects[first:] if effect.call is run.call]
            self._follow(run, effects)
            self._upload(run, effects)
        return output

    def _follow(self, run: Invocation, effects: list[Effect]) -> None:
        call = run.call
        self.printed += [Secret(effect) for effect in effects if effect.kind == "reveal"]
        for effect in effects:
            if effect.transfer in ("copy", "move", "sync") and effect.sources:
                self._file(self._with_filed([Secret(source) for source in effect.sources]), [effect])
            elif call.name in ("tar", "zip") and effect.kind in ("write", "overwrite"):
                self._filed[effect.target] = sources.in_files(run, run.operands)
            elif call.name == "sed" and effect.kind == "write":
                self._file(sources.in_text(run, " ".join(run.argv[1:])), [effect])
        if (filters := secrets_filters.of(call)) is not None:
            words = secrets_filters.file_words(call, run.operands)
            given = self._with_filed(sources.printed_from_files(run, words)) + self._in_words(words, as_files=True)
            given += self._input(run) if not words or "-" in words else []
            if call.name == "jq" and not secrets_filters.may_pick_variables("".join(call.operands[:1])):
                given = [secret for secret in given if not secret.is_inspection]
            passed = [secret.through(filters) for secret in given]
            self.printed += passed
            self._file(passed, [effect for effect in effects if effect.kind in ("write", "overwrite")])
        elif call.name in ("echo", "printf") and "-v" not in call.flags:
            self.printed += sources.in_text(run, " ".join(run.argv[1:])) + self._in_words(run.argv[1:])
        elif call.name == "xargs" and not run.operands:
            self.printed += self._input(run)
        elif call.name == "read":
            self._spare_names(run)
        elif call.name == "git":
            from shellhook.effects import secrets_git

            self.printed += secrets_git.printed(run)
        elif call.name == "docker":
            from shellhook.effects import secrets_containers

            self.printed += secrets_containers.printed(run)
        elif (names := self._variables_shown(run)) is not None:
            self.printed += self._in_environment(run, names)
        else:
            self.printed += sources.printed_by_code(run) + sources.printed_whole(run)

    def _in_environment(self, run: Invocation, names: list[str]) -> list[Secret]:
        starter = next((each for each in reversed(self._starting) if each.scope.host != run.scope.host), None)
        if starter is None or starter.call.name not in ("docker", "kubectl"):
            return sources.in_environment(run, names)
        from shellhook.effects import secrets_containers

        given = secrets_containers.inside(starter)
        return sources.in_environment(run, names, given) if names else sources.in_container(run, run.scope.host, given)

    def _spare_names(self, run: Invocation) -> None:
        """After `IFS== read name value`, the first variable holds no value."""
        if run.operands[1:] and run.scope.variables.get("IFS") == ("=", "="):
            holder = run.scope.holder_of(run.operands[0])
            value = holder.variables[run.operands[0]] if holder else None
            if value and (unknown := self.unknown_in(value[0])):
                unknown.stream = Stream()

    def _variables_shown(self, run: Invocation) -> list[str] | None:
        """The variables that it prints; empty for all."""
        call = run.call
        if call.program == "printenv" or (call.name == "export" and "-p" in call.flags):
            return run.operands
        is_bare = not run.operands and "=" not in call.text and {"-f", "-F"}.isdisjoint(call.flags)
        if (call.name == "export" and is_bare) or run.argv == ["set"]:
            return []
        return [] if call.name == "env" and self.calls[-1:] == [call] and "-i" not in call.flags else None

    def _upload(self, run: Invocation, effects: list[Effect]) -> None:
        call = run.call
        sending = next((effect for effect in effects if effect.kind == "send"), None)
        verbs = _UPLOADERS.get(call.name or call.program, _UPLOADERS.get(call.program))
        if verbs is not None and (not verbs or any(word in verbs for word in run.operands[:3])):
            is_copy = "cp" in verbs
            if is_copy and not (":" in "".join(run.operands[-1:]) or "upload" in run.operands):
                return  # a download
            words = [
                *run.operands[: -1 if is_copy else None],
                *(v for n in _UPLOADED_FILES for v in run.flags.get(n, ())),
            ]
            sent = sources.in_files(run, [word.rpartition("=@")[2] for word in words], recursive=is_copy)
            sending = sending or Effect("send", call.program, call)
        elif sending:
            sent = [Secret(effect) for effect in effects if effect.kind == "read"]
            for secret in sent:
                secret.effect.recursive = not {"-r", "-a", "--recursive", "--archive"}.isdisjoint(run.flags)
        else:
            return
        if any(word.startswith(("--exclude", "--filter", "--files-from", "--include")) for word in run.flags):
            for secret in sent:
                secret.effect.recursive = False
        bodies = self._in_words([value for name in _BODIES for value in run.flags.get(name, ())])
        found = [*self._with_filed(sent), *self._input(run), *bodies, *self._in_words(run.operands, as_files=True)]
        self.exposures += [Exposure("upload", secret, sending) for secret in found]

    def _with_filed(self, secrets: list[Secret]) -> list[Secret]:
        return [each for secret in secrets for each in (secret, *self._filed.get(secret.effect.target, ()))]

    def _input(self, run: Invocation) -> list[Secret]:
        stdin = run.stdin
        if stdin is None or stdin in self._carried:
            return self._carried[stdin] if stdin else []
        if stdin.producer is None and stdin.text is not None:
            return sources.in_text(run, stdin.text) + self._in_words([stdin.text])
        return self._redirected(run.call, stdin)

    def _redirected(self, call: Call | None, stream: Stream) -> list[Secret]:
        """A stream that comes straight from files."""
        found = [Secret(Effect.on_file("read", path, "/")) for path in stream.paths if stream.producer is None]
        for secret in found:
            secret.effect.call = call
        return self._with_filed(found)

    def _in_words(self, words: Sequence[str], as_files: bool = False) -> list[Secret]:
        """What substitutions and `read` have put in the words, or in the files that `<(…)` stands for."""
        found: list[Secret] = []
        for mark in {char for word in words if not word.isascii() for char in word}:
            unknown = self.unknown_in(mark)
            if unknown and unknown.stream and unknown.is_file == as_files:
                found += self._carried.get(unknown.stream) or self._redirected(None, unknown.stream)
        return found
