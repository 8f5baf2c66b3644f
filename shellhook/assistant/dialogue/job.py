"""Carries one request from its words to its last result.

The person's shell runs each command between two of our processes, so all that must last is in `Progress`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from shellhook import gate
from shellhook.assistant import commits, results
from shellhook.assistant.answers import drafting, from_table, last_line, revisions
from shellhook.assistant.dialogue import display, offer
from shellhook.assistant.proposal import MOST_STEPS, Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation, conversation, memory, recent
from shellhook.assistant.situation.conversation import Progress
from shellhook.assistant.situation.references import FileReferences
from shellhook.core.errors import LimitError, UsageError
from shellhook.core.i18n import tr
from shellhook.store.history import RunResult

LONGEST_REQUEST = 4000
_MOST_FIXES = 3


@dataclass
class Job:
    """One request, with its plan, the offer of each step, and the fix after a failure."""

    situation: Situation
    progress: Progress
    had_command: bool = False
    is_follow_on: bool = False  # the request is about the command that waits to run

    @classmethod
    def for_request(cls, situation: Situation, request: str) -> Job:
        if not request.strip():
            raise UsageError(tr("say what you want, such as: biggest files under here"))
        if len(request) > LONGEST_REQUEST:
            raise LimitError(tr("a request has at most {count:,} characters", count=LONGEST_REQUEST))
        steps = drafting.split_steps(re.sub(r"\s*\n\s*", " ", request.strip()))
        if len(steps) == 2 and commits.only_asks_to_see_changes(steps[0]) and commits.asks_for_message(steps[1]):
            steps = steps[1:]  # suggesting a message looks at the changes anyway
        before = conversation.load(situation)
        return cls(situation, Progress(request, steps, topic=before.topic if before else {}))

    def draft(self) -> Proposal:
        """Return the present step's proposal, with the steps after it. The model may make a request into a plan."""
        progress = self.progress
        proposal = self._follow_on() or drafting.draft(self.situation, progress)
        proposal.request = proposal.request or progress.step
        self._note_topic(proposal)
        if not progress.is_plan and proposal.later_steps:
            progress.steps = [proposal.intent, *proposal.later_steps][:MOST_STEPS]
        proposal.later_steps = progress.steps[progress.done + 1 :]
        return proposal

    def revise(self, earlier: Proposal, change: str) -> Proposal:
        if len(change) > LONGEST_REQUEST:
            return Proposal("", reason=tr("a request has at most {count:,} characters", count=LONGEST_REQUEST))
        proposal = revisions.revise(self.situation, earlier, change, self.progress.topic)
        self._note_topic(proposal)
        return proposal

    def _follow_on(self) -> Proposal | None:
        """Answer words about the command that waits to run: "run", or a change. Return None for any other words."""
        words = self.progress.steps[0]
        asks_to_run = len(words) > 1 and words.lower() in revisions.RUN_WORDS
        if self.progress.is_plan or not (asks_to_run or revisions.is_asked_for(words)):
            return None
        if not (earlier := conversation.load_unrun(self.situation)):
            return Proposal("", reason=tr("no command is waiting to run")) if asks_to_run else None
        self.is_follow_on = True
        if asks_to_run:
            return earlier
        revised = revisions.revise(self.situation, earlier, words, self.progress.topic)
        if revised.command or revised.candidates or revised.source == "model":
            return revised
        # "Make it executable" only sounds like a change.
        references = FileReferences(self.situation)
        fresh = from_table.propose(self.situation, words, references, self.progress.topic)
        if "instead" not in words.lower():
            fresh = from_table.or_examples(self.situation, words, references, fresh)
        return fresh if fresh.command or fresh.candidates else revised

    def _note_topic(self, proposal: Proposal) -> None:
        if proposal.topic:
            self.progress.topic = recent.make_topic(self.situation, proposal.topic, proposal.command)
            conversation.save(self.situation, self.progress)

    def next_command(self) -> Review | None:
        """Offer the present step, and return its command if the person accepts it."""
        progress = self.progress
        screen = self.situation.screen
        was_plan = progress.is_plan
        if was_plan:  # first, since drafting may ask about the step
            screen.say(display.plan(progress.steps, progress.done))
        proposal = self.draft()
        if progress.is_plan and not was_plan:  # the model split the request
            screen.say(display.plan(progress.steps, progress.done))
        proposal = offer.pick_candidate(self.situation, proposal)
        if not proposal.command:
            screen.say(display.why_not(proposal))
            return None
        self.had_command = True
        is_step = progress.is_plan and self.situation.settings["ask.mode"] != "auto"
        return self._offer(proposal, always_ask=is_step or self.is_follow_on or bool(proposal.repairs))

    def finish(self, exit_code: int, output: str, errors: str) -> Review | None:
        """Record the result of the command that ran. Return the next step or a fix, if the person accepts one."""
        situation = self.situation
        progress = self.progress
        running = progress.running
        progress.running = {}
        situation.screen.notice(*gate.Run(situation.caller()).end(exit_code))
        result = results.gather(situation, running, exit_code, output, errors)
        memory.note_result(situation, running["entry"], result)  # first, since the summary may be interrupted
        if results.add_summary(situation, running, result):
            memory.note_result(situation, running["entry"], result)
        situation.screen.write(display.result(result, situation.screen.colour))
        if results.was_stopped(result):
            return None
        if results.failed(running["command"], result):
            return self._offer_fix(running["command"], result)
        progress.earlier.append(results.for_model(situation, running["command"], result))
        progress.just_printed = results.paths_in(situation, running, result)
        if progress.topic:
            progress.topic = recent.topic_with_result(
                progress.topic, running["command"], result, results.is_whole(output)
            )
            conversation.save(situation, progress)
        progress.done += 1
        return self.next_command() if progress.done < len(progress.steps) else None

    def _offer_fix(self, command: str, result: RunResult) -> Review | None:
        situation = self.situation
        progress = self.progress
        progress.fixes += 1
        if situation.screen.interactive and progress.fixes <= _MOST_FIXES:
            fix = last_line.propose_fix(situation, progress.step, command, result)
            if fix is not None:
                situation.screen.say(tr("A possible fix:"))
                return self._offer(fix, always_ask=True)
        if progress.done + 1 < len(progress.steps):
            situation.screen.notice(tr("the plan stops here"))
        return None

    def _offer(self, proposal: Proposal, always_ask: bool) -> Review | None:
        situation = self.situation
        progress = self.progress
        words = progress.step if progress.is_plan else progress.request
        proposal.request = proposal.request or words.strip()
        taken = offer.confirm(situation, words, proposal, always_ask, self.revise)
        if taken is None:
            return None
        review, entry = taken
        progress.running = results.note_before_run(situation, review, words, entry)
        return review
