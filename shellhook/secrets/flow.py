"""Follows what may be a secret through a line's pipes, substitutions and files, to where it ends up.

The walk has noted each command with the channels that it reads and writes. Whether a file really holds a secret is for
`contents` to say.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from shellhook.core.model import Call, Effect, Line
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import SCREEN, IOChannel, Stream
from shellhook.effects.shell.walk import CommandSite, EchoedWords, Walk
from shellhook.secrets import containers, filters, git_output, screening, sources, variables
from shellhook.secrets.sources import FileChoice, Secret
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
# Options whose value is a file to upload, and those whose value is the body of a request.
_UPLOADED_FILES = ("--body-file", "--notes-file", "-F", "--file", "--input", "-a", "-A")
_BODIES = ("--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "--form", "--post-data", "--body")


class Exposure(NamedTuple):
    """Where a possible secret ends up."""

    route: Literal["print", "copy", "upload"]
    secret: Secret
    effect: Effect  # of the call that prints or sends it, or the change to the file that gets it


def exposures(line: Line) -> list[Exposure]:
    """Return each way in which the line may print, copy or upload a secret."""
    if line.walk is None:
        return [Exposure("print", _read_by_tool(effect), effect) for effect in line.effects if effect.kind == "read"]
    return _Flow(line).exposures()


def _read_by_tool(effect: Effect) -> Secret:
    """Describe what an agent's read or search tool shows. A search's `words` are its pattern and then its globs."""
    words = effect.words or ()
    matching = tuple(filters.keep_matching(pattern) for pattern in words[:1])
    return Secret(effect, matching, FileChoice.from_globs(words[1:])._replace(skips_ignored=True))


class _Flow:
    """Goes through a line's commands in order, and keeps track of the secrets in each channel and file."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._walk: Walk = line.walk
        self._variables = variables.LineVariables(self._walk)
        self._found: list[Exposure] = []
        self._in_channel: dict[IOChannel, list[Secret]] = {}
        self._listed_in_channel: dict[IOChannel, list[Secret]] = {}  # the files whose names a channel carries
        self._in_file: dict[str, list[Secret]] = {}  # what the line has put in each file
        self._runs = {step.call: step for step in self._walk.steps if isinstance(step, Invocation)}
        self._effects: dict[Call | None, list[Effect]] = {}
        for effect in line.effects:
            self._effects.setdefault(effect.call, []).append(effect)

    def exposures(self) -> list[Exposure]:
        for step in list(self._walk.steps):
            if isinstance(step, EchoedWords):
                self._echo(step.site, step.words, step.channel)
            elif isinstance(step, Invocation) and not step.argv:  # `$(< .env)`
                self._send(self._in_input(step), step.output_to)
            elif isinstance(step, Invocation) and hasattr(step, "flags"):
                self._follow(step, self._effects.get(step.call, []))
        return self._found

    def _send(self, secrets: list[Secret], channel: IOChannel) -> None:
        """Pass secrets into a channel, which is the screen, some files or a pipe."""
        if channel is SCREEN:
            self._found += [Exposure("print", secret, secret.effect) for secret in _distinct(secrets)]
        elif channel.files:
            self._write(secrets, channel.files)
        elif secrets:
            self._in_channel[channel] = _distinct([*self._in_channel.get(channel, ()), *secrets])

    def _write(self, secrets: list[Secret], receivers: Sequence[Effect]) -> None:
        secrets = _distinct(secrets)
        if not secrets:
            return
        for effect in receivers:
            self._in_file[effect.target] = _distinct([*self._in_file.get(effect.target, ()), *secrets])
            self._found += [Exposure("copy", secret, effect) for secret in secrets if not secret.is_guess]

    def _echo(self, site: CommandSite, words: Sequence[str], channel: IOChannel) -> None:
        self._send([replace(secret, is_echoed=True) for secret in self._expanded_into(site, words)], channel)

    def _follow(self, run: Invocation, effects: list[Effect]) -> None:
        """Note where one command sends the secrets that it is given."""
        self._upload(run, effects)
        if words := sources.traced_words(run):
            self._echo(run, ["\n".join(words)], run.errors_to)
        if run.call.name == "strace":
            self._trace(run, effects)
        elif run.call.name == "dotenv":
            self._send(variables.printed_by_dotenv(run), run.output_to)
        if run.is_followed:  # it only starts other commands, which have steps of their own
            return
        for effect in effects:
            if effect.transfer in ("copy", "move", "sync") and effect.sources:
                self._write(self._suspects([Secret(source) for source in effect.sources]), [effect])
            elif run.call.name in ("tar", "zip") and effect.kind in ("write", "overwrite"):
                self._in_file[effect.target] = sources.in_files(run, run.operands)
            elif run.call.name == "sed" and effect.kind == "write":
                self._write(self._variables.expanded_into(run, " ".join(run.argv[1:])), [effect])
        if "lists_files" in run.program or (run.call.name in filters.SEARCHERS and "-l" in run.flags):
            words = filters.file_words(run.call, run.operands)
            self._listed_in_channel[run.output_to] = sources.read_by_text_tool(run, words)
        revealed = [Secret(effect) for effect in effects if effect.kind == "reveal"]
        self._send(revealed + self._printed(run, effects), run.output_to)

    def _trace(self, tracer: Invocation, effects: list[Effect]) -> None:
        """Note what strace and its like show: the traced command's arguments, and whatever that reads."""
        if "-c" in tracer.flags:  # it only counts the calls
            return
        secrets = self._expanded_into(tracer, ["\n".join(tracer.argv[1:])])
        if "-v" in tracer.flags:
            secrets += self._in_environment(tracer, [])
        if sources.traces_data(tracer):
            secrets += self._in_input(tracer)
            for run in self._runs.values():
                if _is_started_by(run, tracer):
                    reads = [Secret(effect) for effect in self._effects.get(run.call, ()) if effect.kind == "read"]
                    secrets += self._suspects(reads) + self._in_files(run, sources.secrets_files_named(run))
        secrets = [replace(secret, is_echoed=True) for secret in secrets]
        if sources.writes_to_file(tracer, "-o"):
            self._write(secrets, [effect for effect in effects if effect.kind == "overwrite"])
        else:
            self._send(secrets, tracer.errors_to)

    def _printed(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        """Return the secrets that a command writes to its standard output."""
        call = run.call
        if filters.is_text_tool(call):
            return self._printed_by_text_tool(run, effects)
        if call.name in ("echo", "printf"):
            is_assignment = call.name == "printf" and "-v" in call.flags
            return [] if is_assignment else self._expanded_into(run, [" ".join(run.argv[1:])])
        if call.name == "xargs":  # with no command, it echoes
            return self._in_files(run, run.flags.get("-a", [])) + self._in_input(run)
        if call.name == "git":
            return git_output.printed(run) + self._printed_by_other_program(run, effects)
        if call.name == "docker":
            return containers.printed(run, self._variables)
        if (names := variables.printed_by_command(run)) is not None:
            return self._in_environment(run, names)
        return self._suspects(sources.printed_whole(run)) + self._printed_by_other_program(run, effects)

    def _printed_by_text_tool(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        """Return the secrets that a text tool such as grep or cut passes on, each with that tool's filters."""
        call = run.call
        if (passed := filters.for_call(call)) is None:
            return []
        words = filters.file_words(call, run.operands)
        given = self._suspects(sources.read_by_text_tool(run, words)) + self._in_indirect_files(words)
        given += sources.named_in_script(run)
        if any(word.startswith("/proc/") and word.endswith("/environ") for word in words):
            given += self._in_environment(run, [])
        if (names := variables.printed_by_text_tool(run)) is not None:
            given += self._in_environment(run, names)
        if not words or "-" in words:
            given += self._in_input(run)
            if run.stdin and run.stdin.channel in self._listed_in_channel:
                self._listed_in_channel[run.output_to] = self._listed_in_channel[run.stdin.channel]
        if call.name == "jq" and not filters.may_pick_variables("".join(call.operands[:1])):
            given = [secret for secret in given if not secret.is_inspection]
        found = [secret.through(passed) for secret in given]
        redirected = [*run.output_to.files, *run.errors_to.files]
        self._write(found, [each for each in effects if each.kind in ("write", "overwrite") and each not in redirected])
        return found

    def _printed_by_other_program(self, run: Invocation, effects: list[Effect]) -> list[Secret]:
        """Return what any other program may print: all that it is handed, unless it is known only to consume it."""
        words, may_print_input = sources.unconsumed(run)
        found = self._in_files(run, words)
        given = self._in_input(run) if may_print_input else []
        if run.code and run.is_inline and variables.prints_computed_text(run.code):
            found += self._suspects([Secret(effect) for effect in effects if effect.kind == "read"]) + given
        elif not run.is_inline:  # a single value in a pipe is how a secret is meant to be passed
            found += [secret for secret in given if secret.effect.kind == "read" or secret.is_listing]
        plain = self._variables.printed_by_code(run, self._loaded_by_wrappers(run)) if run.code else []
        return plain + [replace(secret, is_guess=True) for secret in found]

    def _in_environment(self, run: Invocation, names: list[str]) -> list[Secret]:
        """Return the secrets in these variables, or in all if none is named, where the command runs."""
        starter = self._runs.get(run.scope.starter) if run.scope.starter else None
        if starter is None or starter.call.name not in ("docker", "kubectl"):
            held = [each.value or "" for name, each in (run.variables or {}).items() if name in names or not names]
            environment = self._loaded_by_wrappers(run) | self._variables.seen_by(run)
            return variables.in_environment(run, names, environment) + self._substituted_into(held)
        given = containers.environment_inside(starter, self._variables)
        return (
            variables.in_environment(run, names, given) if names else variables.in_container(run, run.scope.host, given)
        )

    def _loaded_by_wrappers(self, run: Invocation) -> dict[str, str]:
        loaded: dict[str, str] = {}
        if run.call.wrappers:
            for wrapper in self._runs.values():
                if _is_started_by(run, wrapper):
                    loaded |= variables.loaded_by(wrapper)
        return loaded

    def _upload(self, run: Invocation, effects: list[Effect]) -> None:
        sending = next((effect for effect in effects if effect.kind == "send"), None)
        verbs = _UPLOADERS.get(run.call.name, _UPLOADERS.get(run.call.program))
        if verbs is not None and (not verbs or any(word in verbs for word in run.operands[:3])):
            is_copy = "cp" in verbs
            if is_copy and _is_download(run):
                return
            sent = _published_files(run, is_copy)
            sending = sending or Effect("send", run.call.program, run.call)
        elif sending:
            is_recursive = not {"-r", "-a", "--recursive", "--archive"}.isdisjoint(run.flags)
            sent = [Secret(replace(effect, recursive=is_recursive)) for effect in effects if effect.kind == "read"]
        else:
            return
        if any(word.startswith(("--exclude", "--filter", "--files-from", "--include")) for word in run.flags):
            for secret in sent:  # which of a folder's files are sent is not known
                secret.effect.recursive = False
        bodies = self._substituted_into([value for name in _BODIES for value in run.flags.get(name, ())])
        found = [*self._suspects(sent), *self._in_input(run), *bodies, *self._in_indirect_files(run.operands)]
        self._found += [Exposure("upload", secret, sending) for secret in found]

    def _suspects(self, secrets: list[Secret]) -> list[Secret]:
        """Keep the files that are worth a look, and add the secrets that the line has put in any of the files."""
        filed = (each for secret in secrets for each in self._in_file.get(secret.effect.target, ()))
        suspects = (secret for secret in secrets if screening.may_read_secret(secret.effect, self._line))
        return [*suspects, *filed][:_MOST_SECRETS]

    def _in_files(self, run: Invocation, words: Sequence[str]) -> list[Secret]:
        return self._suspects(sources.in_files(run, words)) + self._in_indirect_files(words)

    def _in_input(self, run: Invocation) -> list[Secret]:
        return self._in_stream(run, run.stdin) if run.stdin else []

    def _in_stream(self, site: CommandSite | None, stream: Stream) -> list[Secret]:
        channel = stream.channel
        if channel is None:
            paths = stream.paths if stream.verbatim else ()
            return self._suspects([Secret(Effect.on_file("read", path, "/")) for path in paths])
        if channel.text and site:
            return self._expanded_into(site, [channel.text])
        return self._suspects([Secret(effect) for effect in channel.files]) or self._in_channel.get(channel, [])

    def _expanded_into(self, site: CommandSite, words: Sequence[str]) -> list[Secret]:
        """Return the secrets that variables and substitutions have put in the words."""
        text = " ".join(choice for word in words for choice in self._walk.choices(word))
        return self._variables.expanded_into(site, text) + self._substituted_into([text])

    def _substituted_into(self, words: Sequence[str]) -> list[Secret]:
        """Return the secrets that substitutions and `read` have put in the words."""
        found: list[Secret] = []
        for mark in _marks_in(words):
            unknown = self._walk.unknown_in(mark)
            if unknown and unknown.stream and not unknown.is_file:
                passed = [filters.keep_before("=")] if unknown.is_name else []
                found += [secret.through(passed) for secret in self._in_stream(None, unknown.stream)]
        return found

    def _in_indirect_files(self, words: Sequence[str]) -> list[Secret]:
        """Return the secrets in the files that `<(…)` stands for, or whose names another command has listed."""
        found: list[Secret] = []
        for mark in _marks_in(words):
            unknown = self._walk.unknown_in(mark)
            if unknown and unknown.stream and unknown.is_file:
                found += self._in_stream(None, unknown.stream)
            elif unknown and unknown.stream and unknown.stream.channel:
                found += self._listed_in_channel.get(unknown.stream.channel, [])
        return found


def _is_started_by(run: Invocation, wrapper: Invocation) -> bool:
    start, end = wrapper.call.span
    is_inside = start <= run.call.span[0] and run.call.span[1] <= end
    return is_inside and wrapper.is_followed and wrapper.call.program in run.call.wrappers


def _is_download(run: Invocation) -> bool:
    has_remote_destination = bool(run.operands) and ":" in run.operands[-1]
    return not (has_remote_destination or "upload" in run.operands)


def _published_files(run: Invocation, is_copy: bool) -> list[Secret]:
    operands = run.operands[:-1] if is_copy else run.operands
    attached = (value for name in _UPLOADED_FILES for value in run.flags.get(name, ()))
    return sources.in_files(run, [word.rpartition("=@")[2] for word in (*operands, *attached)], recursive=is_copy)


def _distinct(secrets: list[Secret]) -> list[Secret]:
    found: dict[tuple[object, ...], Secret] = {}
    for each in secrets:
        effect, choice = each.effect, each.choice
        files = (effect.target, effect.recursive, effect.search, id(each.in_git), *choice.only, *choice.never)
        found.setdefault((*files, each.text, each.filters, each.is_guess), each)
    return list(found.values())[:_MOST_SECRETS]


def _marks_in(words: Sequence[str]) -> list[str]:
    return sorted({char for word in words if not word.isascii() for char in word if char >= marks.FIRST_UNKNOWN})
