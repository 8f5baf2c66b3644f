"""Answers one shell's requests.

    type     a line is being typed
    enter    a line was entered
    answer   the person has answered a question
    prompt   a line that got the reply `run watched` or `more` has ended
    fill     Ctrl-X was pressed; see quick_answers.py

The last reply to each is `run`, `more` (the command is unfinished), `stop`, `ask`, `warning`, `filled` or `done`.
"""

from collections.abc import Callable

from shellhook import gate, settings, undo
from shellhook.agents.hook import messages
from shellhook.checker.channel import Channel, Message
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.records import name_for
from shellhook.core.text import printable, shorten
from shellhook.core.verdict import Promise, Verdict
from shellhook.core.vocabulary import Outcome
from shellhook.terminal import entered_text, prompt, quick_answers, render
from shellhook.terminal.background import Background, DeadFolders, ServerWatch
from shellhook.terminal.shell_view import ShellView
from shellhook.terminal.watchdog import Watchdog

_LONGEST_LIVE_WARNING = 300
_LONGEST_PROGRESS = 70
_CHECK_IDLE_SECONDS = 1.2
_RECORD_IDLE_SECONDS = 7  # longer than a wait for a locked database
_ASCII_PUNCTUATION = str.maketrans({"·": "-", "…": "..."})


class Server:
    """Holds the state that outlives one request, and starts a conversation for each."""

    def __init__(self, channel: Channel, watchdog: Watchdog) -> None:
        self.channel = channel
        self.watchdog = watchdog
        self.dead_folders = DeadFolders()
        self.asked: Conversation | None = None  # the one that waits for an answer
        self.background = Background()
        self.running_settings: Settings | None = None  # the settings of the line that is running
        self.server_watch: ServerWatch | None = None  # of that line
        self.uncopied_line = ""  # a line that was stopped because its copies could not be made

    def handle(self, message: Message) -> None:
        asked, self.asked = self.asked, None
        if message.kind in ("type", "enter", "prompt"):
            Conversation(self, message).begin()
        elif message.kind == "fill":
            quick_answers.serve(self.channel, message, self.background)
        elif message.kind == "answer" and asked:
            asked.on_answer(message)
        else:
            self.channel.send(message, ("done", ""))


class Conversation:
    """One request and its replies, up to the answer to its question if it has one."""

    def __init__(self, server: Server, message: Message) -> None:
        self._server = server
        self._message = message
        self._view = ShellView(server.channel, message)
        self._view.apply_environment()
        self._colour = render.use_colour(env=self._view.env)
        self._replies: list[tuple[str, str]] = []
        self._ending = ("run", "")
        self._is_static = self._view.cwd in server.dead_folders  # then a line is judged by its text alone
        self._verdict: Verdict
        self._has_paused = False
        self._running: gate.Run | None = None
        self._caller = undo.Caller.of_shell(self._view.session, self._view.cwd)
        self._opening = self._confirm_agent() if self._view.agent else []
        self._caller.is_waiting = not self._view.agent
        self._caller.progress = self._show_progress
        self._caller.lists_job = self._view.lists_job

    def _confirm_agent(self) -> list[tuple[str, str]]:
        """Return the replies that give an agent's terminal back to the person, if they turned recognition off.

        Only their own settings file can do so, and no project's file or variable.
        """
        if settings.load(folders.config(), {})["shell.agent_terminals"]:
            return []
        self._view.agent = ""
        return [("person", "")]

    def begin(self) -> None:
        if self._message.kind == "type":
            self._on_typed()
        elif self._message.kind == "prompt":
            self._on_ended()
        else:
            self._on_entered()

    def _begin_again_without_the_disk(self) -> None:
        if self._is_static:
            self._send(("failed", tr("the check does not end")))
        else:
            self._is_static = True
            self._server.dead_folders.suspect(self._view.cwd)
            self.begin()

    def _on_typed(self) -> None:
        """Send the live warning, which is `RISK START END TEXT` or empty. zsh adds the colour itself."""
        if self._view.shell == "zsh" and not self._view.has_utf8():
            # zsh's editor would spell out each byte of Chinese. Setting `language` too keeps this from the shell.
            self._view.env["SHELLHOOK_LANGUAGE"] = self._view.language = "en"
        verdict = self._check(self._view.text, partial=True)
        warning = ""
        if verdict.action != "allow" and verdict.settings["shell.live_warnings"]:
            start, end = verdict.findings[0].span
            line = render.one_line(verdict, self._colour and self._view.shell == "bash")
            warning = f"{verdict.risk.label} {start} {end} {shorten(line, _LONGEST_LIVE_WARNING)}"
        self._send(("warning", warning))
        if " " in self._view.text.lstrip() and not (verdict.line.is_read_only or self._is_static):
            self._server.background.look_ahead(self._caller, verdict.settings)

    def _on_ended(self) -> None:
        """Record what the watched line changed. The request's text is the line's exit status."""
        self._ending = ("done", "")
        self._pause()
        if loaded := self._server.running_settings:
            status = self._view.text
            self._record_and_end(lambda: self._end_line(loaded, int(status) if status.isdecimal() else 0), loaded)
        else:  # another checker began the line, and the next one will end it
            self._send(self._ending)

    def _end_line(self, loaded: Settings, status: int) -> list[str]:
        self._running = gate.Run(self._caller, loaded)
        watch = self._server.server_watch
        return self._running.end(status, was_stopped=bool(watch and watch.end()))

    def _on_entered(self) -> None:
        text = self._view.text
        runnable = entered_text.runnable_part(text, self._view.shell, self._view.has_comments)
        if runnable != text:
            self._ending = ("more", str(runnable.count("\n")))
            self._verdict = self._check(text, partial=True)
        # A denial does not wait for the rest, in case the shell finds the text complete where we do not.
        if runnable == text or self._verdict.action != "deny":
            self._verdict = self._check(runnable, partial=False)
            # Only now is the folder known to answer, and only a line that may change something is worth the query.
            if self._verdict.findings and not self._is_static and self._view.find_real_folder():
                self._verdict = self._check(runnable, partial=False)
        self._tell_problems()
        if self._verdict.action in ("allow", "warn"):
            self._warn()
            self._run("allowed")
        elif self._view.agent:
            self._deny()
        else:
            self._ask()

    def _deny(self) -> None:
        """Stop an agent's line, with no question."""
        told = messages.denial(self._verdict).rstrip()
        if self._ending[0] == "more":  # the rest is on its way, and a question discards it
            self._server.asked = self
            self._send(("ask", f"nothing {told}"))
        else:
            self._replies.append(("say", told))
            self._ending = ("stop", "")
            self._record("denied")

    def on_answer(self, message: Message) -> None:
        self._message = message
        self._view.continue_with(message)
        outcome = "denied" if self._view.agent else prompt.outcome(self._verdict, message.values[0])
        if outcome in prompt.OUTCOMES_THAT_RUN:
            self._run(outcome)
        else:
            self._ending = ("stop", "")
            self._record(outcome)

    def _check(self, text: str, partial: bool) -> Verdict:
        """Judge the text, and start the replies with any settings that the shell has not heard yet."""
        request = self._view.request(text, partial=partial, static=self._is_static)
        if self._is_static:
            request.project = folders.config()  # the search for a project's settings starts away from the dead mount
        verdict = self._server.watchdog.run(
            lambda: gate.check(request), self._heartbeat, self._begin_again_without_the_disk, _CHECK_IDLE_SECONDS
        )
        loaded = verdict.settings
        status = "failed" if verdict.failure else "log-only" if loaded["mode"] == "auto" else "on"
        live = "live" if loaded["shell.live_warnings"] else "quiet"
        summary = f"{status} {loaded['mode']} {live} {printable(loaded['shell.ask_key'])}"
        self._replies = list(self._opening)
        if summary != self._view.settings:
            self._replies.append(("settings", summary))
        if self._view.language != loaded["language"]:
            self._replies.append(("language", loaded["language"]))
        return verdict

    def _ask(self) -> None:
        verdict = self._verdict
        if verdict.undo and verdict.undo.is_made and self._view.text == self._server.uncopied_line:
            verdict.undo = Promise("no")
        question = prompt.question(verdict) or tr("Refused.")
        self._server.asked = self
        self._send(("ask", f"{prompt.answer_kind(verdict)} {render.block(verdict, self._colour)}\n{question}"))

    def _warn(self) -> None:
        verdict = self._verdict
        if verdict.action != "warn":
            return
        findings = render.worst_findings(verdict)
        out_of_scope = [finding for finding in findings if finding.is_of_lifecycle]
        groups = [[finding for finding in findings if finding not in out_of_scope]]
        if out_of_scope and self._is_first_mention("step " + verdict.step):
            groups.append(out_of_scope)
        self._replies += [("say", render.one_line(verdict, self._colour, group)) for group in groups if group]

    def _run(self, outcome: Outcome) -> None:
        verdict = self._verdict
        if verdict.line.unguarded and verdict.settings["shell.unguarded_notice"]:
            self._tell_once(tr("commands in the shell at {place} are not checked", place=verdict.line.unguarded))
        if outcome == "allowed" and entered_text.is_prose(self._view.text, self._view.can_run):
            key = render.ask_key(verdict.settings)
            self._tell(tr("to turn words into a command, press {key} instead of Enter", key=key))
        self._record(outcome)

    def _record(self, outcome: Outcome) -> None:
        """Log the outcome, make the copies, and end the conversation.

        Trouble here changes nothing that was decided, except that a line whose promised copies failed does not run.
        """

        def record() -> list[str]:
            if outcome not in prompt.OUTCOMES_THAT_RUN:
                return gate.not_run(verdict, outcome)
            if not verdict.line.is_read_only:
                self._pause()
            try:
                self._running = gate.begin(verdict, outcome, self._caller)
            except UserError as error:
                self._ending = ("stop", "")
                self._server.uncopied_line = self._view.text
                return [str(error)]
            self._server.uncopied_line = ""
            return self._running.take_notices()

        verdict = self._verdict
        self._record_and_end(record, verdict.settings)

    def _pause(self) -> None:
        self._has_paused = True
        self._server.background.pause()

    def _record_and_end(self, record: Callable[[], list[str]], loaded: Settings) -> None:
        """Call `record` under the watchdog, and send its notices with the last reply."""

        def give_up() -> None:
            self._end([tr("the disk does not answer; this may not be logged, and cannot be undone")])

        try:
            notices = self._server.watchdog.run(record, self._heartbeat, give_up, _RECORD_IDLE_SECONDS)
        except Exception as error:
            notices = [tr("this may not be logged, and cannot be undone: {reason}", reason=error)]
        if self._running and self._running.is_open:
            self._server.running_settings = loaded
            self._server.server_watch = None
            if self._ending[0] == "run":
                self._ending = ("run", "watched")
                self._server.server_watch = ServerWatch(self._caller.process)
        self._end(self._server.background.take_notices() + notices)
        self._server.background.resume(self._running, loaded, self._has_paused)

    def _end(self, notices: list[str]) -> None:
        for notice in notices:
            self._tell(notice)
        self._send(self._ending)

    def _tell_problems(self) -> None:
        verdict = self._verdict
        if self._view.agent and self._is_first_mention("agent"):
            self._announce_agent()
        for notice in verdict.notices:
            self._tell_once(notice)
        if self._is_static:
            self._tell_once(tr("the disk does not answer, so lines that need it are judged by their text alone"))
        if verdict.failure and verdict.action == "allow":
            self._tell_once(tr("the gate failed, so this line was not checked: {reason}", reason=verdict.failure))

    def _announce_agent(self) -> None:
        """Say whose terminal this is. That is in the person's language, though an agent's verdicts are in English."""
        settings.load_with_language(folders.config(), self._view.env)
        agent = self._view.agent.title()
        self._tell(tr("this terminal is {agent}'s, so its lines are judged as an agent's", agent=agent))
        self._tell(tr("to type here yourself, press Ctrl-X Ctrl-P"))

    def _tell(self, notice: str) -> None:
        self._replies.append(("say", render.notice(notice)))

    def _tell_once(self, notice: str) -> None:
        if self._is_first_mention(notice):
            self._tell(notice)

    def _is_first_mention(self, subject: str) -> bool:
        """Return True only once for each subject. The shell keeps the list, so that it outlives this process."""
        key = name_for(subject.encode(errors="replace"), 61)
        if key in self._view.told:
            return False
        self._view.told.append(key)
        self._replies.append(("told", key))
        return True

    def _heartbeat(self) -> bool:
        """Keep the shell waiting, and return whether we are in turn waiting for the shell."""
        self._server.channel.keep_waiting(self._message)
        return self._view.is_waiting

    def _show_progress(self, text: str) -> None:
        self._server.channel.send(
            self._message, ("progress", self._fit_locale(shorten(render.notice(text), _LONGEST_PROGRESS)))
        )

    def _send(self, ending: tuple[str, str]) -> None:
        replies, self._replies = [*self._replies, ending], []
        self._server.channel.send(self._message, *((kind, self._fit_locale(text)) for kind, text in replies))

    def _fit_locale(self, text: str) -> str:
        return text if text.isascii() or self._view.has_utf8() else text.translate(_ASCII_PUNCTUATION)
