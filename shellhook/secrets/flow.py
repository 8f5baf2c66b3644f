"""Follows what may be a secret through a line's pipes, substitutions and files, to where it ends up.

The walk has noted each command with the channels that it reads and writes. Whether a file really holds a secret is for
`contents` to say.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from shellhook.core.model import Call, Effect, Line
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import SCREEN, Channel, Stream
from shellhook.effects.walk import Echo, Site, Walk
from shellhook.secrets import containers, filters, git_output, screening, sources
from shellhook.secrets.sources import Secret, Variables
from shellhook.syntax import marks

_MOST_SECRETS = 200  # in one channel or file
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


def exposures(line: Line) -> list[Exposure]:
    if line.walk is None:
        return [Exposure("print", _of_tool(effect), effect) for effect in line.effects if effect.kind == "read"]
    return _Flow(line).exposures()


def _of_tool(effect: Effect) -> Secret:
    """A host's search tool passes over what git ignores. `words` are its pattern, and then its globs."""
    words = effect.words or ()
    secret = Secret(effect).through([filters.matching(pattern) for pattern in words[:1]])
    secret.keep_to(words[1:])
    secret.skips_ignored = True
    return secret


class _Flow:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._walk: Walk = line.walk
        self._variables = Variables(self._walk)
        self._found: list[Exposure] = []
        self._carried: dict[Channel, list[Secret]] = {}
        self._listed: dict[Channel, list[Secret]] = {}  # the files whose names a channel carries
        self._filed: dict[str, list[Secret]] = {}  # what the line has put in each file
        self._runs = {step.call: step for step in self._walk.steps if isinstance(step, Invocation)}
        self._effects: dict[Call | None, list[Effect]] = {}
        for effect in line.effects:
            self._effects.setdefault(effect.call, []).append(effect)

    def exposures(self) -> list[Exposure]:
        for step in list(self._walk.steps):
            if isinstance(step, Echo):
                self._echo(step.site, step.words, step.channel)
            elif isinstance(step, Invocation) and not step.argv:  # `$(< .env)`
                self._send(self._input(step), step.output_to)
            elif isinstance(step, Invocation) and hasattr(step, "flags"):
                self._follow(step, self._effects.get(step.call, []))
        return self._found

    def _send(self, secrets: list[Secret], channel: Channel) -> None:
        if channel is SCREEN:
            self._found += [Exposure("print", secret, secret.effect) for secret in _distinct(secrets)]
        elif channel.files:
            self._file(secrets, channel.files)
        elif secrets:
            self._carried[channel] = _distinct([*self._carried.get(channel, ()), *secrets])

    def _file(self, secrets: list[Secret], receivers: Sequence[Effect]) -> None:
        secrets = _distinct(secrets)
        for effect in receivers if secrets else ():
            self._filed[effect.target] = _distinct([*self._filed.get(effect.target, ()), *secrets])
            self._found += [Exposure("copy", secret, effect) for secret in secrets if not secret.is_guess]

    def _echo(self, site: Site, words: Sequence[str], channel: Channel) -> None:
        self._send([secret.but(is_echoed=True) for secret in self._spelled(site, words)], channel)

    def _follow(self, run: Invocation, effects: list[Effect]) -> None:
        self._upload(run, effects)
        if words := sources.traced_words(run):
            self._echo(run, ["\n".join(words)], run.errors_to)
        if run.is_followed:
            return
        for effect in effects:
            if effect.transfer in ("copy", "move", "sync") and effect.sources:
                self._file(self._with_filed([Secret(source) for source in effect.sources]), [effect])
            elif run.call.name in ("tar", "zip") and effect.kind in ("write", "overwrite"):
                self._filed[effect.target] = sources.in_files(run, run.operands)
            elif run.call.name == "sed" and effect.kind == "write":
                self._file(self._variables.in_text(run, " ".join(run.argv[1:])), [effect])
        if "lists_files" in run.program or (run.call.name in filters.SEARCHERS and "-l" in run.flags):
            words = filters.file_words(run.call, run.operands)
            self._listed[run.output_to] = sources.printed_from_files(run, words)
        revealed = [Secret(effect) for effect in effects if effect.kind == "reveal"]
        self._send(revealed + self._printed(run, effects), run.output_to)

    def _printed(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        call = run.call
        if filters.is_text_tool(call):
            return self._filtered(run, effects)
        if call.name in ("echo", "printf"):
            is_assignment = call.name == "printf" and "-v" in call.flags
            return [] if is_assignment else self._spelled(run, [" ".join(run.argv[1:])])
        if call.name == "xargs":  # with no command, it echoes
            return self._in_files(run, run.flags.get("-a", [])) + self._input(run)
        if call.name == "git":
            return git_output.printed(run) + self._by_default(run, effects)
        if call.name == "docker":
            return containers.printed(run, self._variables)
        if (names := sources.variables_shown(run)) is not None:
            return self._in_environment(run, names)
        return self._with_filed(sources.printed_whole(run)) + self._by_default(run, effects)

    def _filtered(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        call = run.call
        if (passed := filters.of(call)) is None:
            return []
        words = filters.file_words(call, run.operands)
        given = self._with_filed(sources.printed_from_files(run, words)) + self._behind(words)
        given += sources.named_in_script(run)
        if any(word.startswith("/proc/") and word.endswith("/environ") for word in words):
            given += self._in_environment(run, [])
        if (names := sources.variables_in_script(run)) is not None:
            given += self._in_environment(run, names)
        if not words or "-" in words:
            given += self._input(run)
            if run.stdin and run.stdin.channel in self._listed:
                self._listed[run.output_to] = self._listed[run.stdin.channel]
        if call.name == "jq" and not filters.may_pick_variables("".join(call.operands[:1])):
            given = [secret for secret in given if not secret.is_inspection]
        found = [secret.through(passed) for secret in given]
        redirected = [*run.output_to.files, *run.errors_to.files]
        self._file(found, [each for each in effects if each.kind in ("write", "overwrite") and each not in redirected])
        return found

    def _by_default(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        """A program may print any file that it is handed, unless it is known only to consume it."""
        words, takes_input = sources.handed(run)
        found = self._in_files(run, words)
        given = self._input(run) if takes_input else []
        if run.code and run.is_inline and sources.may_print(run.code):
            found += self._with_filed([Secret(effect) for effect in effects if effect.kind == "read"]) + given
        elif not run.is_inline:  # a single value in a pipe is how a secret is meant to be passed
            found += [secret for secret in given if secret.effect.kind == "read" or secret.is_listing]
        plain = self._variables.printed_by_code(run) if run.code else []
        return plain + [secret.but(is_guess=True) for secret in found]

    def _in_environment(self, run: Invocation, names: list[str]) -> list[Secret]:
        starter = self._runs.get(run.scope.starter) if run.scope.starter else None
        if starter is None or starter.call.name not in ("docker", "kubectl"):
            held = [each.value or "" for name, each in (run.variables or {}).items() if name in names or not names]
            return sources.in_environment(run, names, self._variables.of(run)) + self._in_words(held)
        given = containers.inside(starter, self._variables)
        return sources.in_environment(run, names, given) if names else sources.in_container(run, run.scope.host, given)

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
                *(value for name in _UPLOADED_FILES for value in run.flags.get(name, ())),
            ]
            sent = sources.in_files(run, [word.rpartition("=@")[2] for word in words], recursive=is_copy)
            sending = sending or Effect("send", call.program, call)
        elif sending:
            is_recursive = not {"-r", "-a", "--recursive", "--archive"}.isdisjoint(run.flags)
            sent = [Secret(effect.but(recursive=is_recursive)) for effect in effects if effect.kind == "read"]
        else:
            return
        if any(word.startswith(("--exclude", "--filter", "--files-from", "--include")) for word in run.flags):
            for secret in sent:
                secret.effect.recursive = False
        bodies = self._in_words([value for name in _BODIES for value in run.flags.get(name, ())])
        found = [*self._with_filed(sent), *self._input(run), *bodies, *self._behind(run.operands)]
        self._found += [Exposure("upload", secret, sending) for secret in found]

    def _with_filed(self, secrets: list[Secret]) -> list[Secret]:
        """Those of the files that are worth a look, and what the line has put in any of them."""
        filed = (each for secret in secrets for each in self._filed.get(secret.effect.target, ()))
        suspects = (secret for secret in secrets if screening.may_read_secret(secret.effect, self._line))
        return [*suspects, *filed][:_MOST_SECRETS]

    def _in_files(self, run: Invocation, words: Sequence[str]) -> list[Secret]:
        return self._with_filed(sources.in_files(run, words)) + self._behind(words)

    def _input(self, run: Invocation) -> list[Secret]:
        return self._arriving(run, run.stdin) if run.stdin else []

    def _arriving(self, site: Site | None, stream: Stream) -> list[Secret]:
        channel = stream.channel
        if channel is None:
            paths = stream.paths if stream.verbatim else ()
            return self._with_filed([Secret(Effect.on_file("read", path, "/")) for path in paths])
        if channel.text and site:
            return self._spelled(site, [channel.text])
        return self._with_filed([Secret(effect) for effect in channel.files]) or self._carried.get(channel, [])

    def _spelled(self, site: Site, words: Sequence[str]) -> list[Secret]:
        """The secrets that expansion has put in the words."""
        text = " ".join(choice for word in words for choice in self._walk.choices(word))
        return self._variables.in_text(site, text) + self._in_words([text])

    def _in_words(self, words: Sequence[str]) -> list[Secret]:
        """What substitutions and `read` have put in the words."""
        found: list[Secret] = []
        for mark in _marks_in(words):
            unknown = self._walk.unknown_in(mark)
            if unknown and unknown.stream and not unknown.is_file:
                passed = [filters.before("=")] if unknown.is_name else []
                found += [secret.through(passed) for secret in self._arriving(None, unknown.stream)]
        return found

    def _behind(self, words: Sequence[str]) -> list[Secret]:
        """What is in the files that `<(…)` stands for, or whose names another command has listed."""
        found: list[Secret] = []
        for mark in _marks_in(words):
            unknown = self._walk.unknown_in(mark)
            if unknown and unknown.stream and unknown.is_file:
                found += self._arriving(None, unknown.stream)
            elif unknown and unknown.stream and unknown.stream.channel:
                found += self._listed.get(unknown.stream.channel, [])
        return found


def _distinct(secrets: list[Secret]) -> list[Secret]:
    found: dict[tuple[object, ...], Secret] = {}
    for each in secrets:
        reach = (each.effect.target, each.effect.recursive, each.effect.search, each.in_git, *each.only, *each.never)
        found.setdefault((*reach, each.text, each.filters, each.is_guess), each)
    return list(found.values())[:_MOST_SECRETS]


def _marks_in(words: Sequence[str]) -> list[str]:
    return sorted({char for word in words if not word.isascii() for char in word if char >= marks.FIRST_UNKNOWN})
