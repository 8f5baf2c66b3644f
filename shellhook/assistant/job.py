"""One request from its words to its last result: the plan, each step's offer, and the fix after a failure.

The person's shell runs each command between two of our processes, so all that must last is in `Progress`.
"""

from __future__ import annotations

import re

from shellhook import gate
from shellhook.assistant import (
    commit_message,
    conversation,
    display,
    drafting,
    fixes,
    from_table,
    memory,
    offer,
    plans,
    revisions,
    topics,
)
from shellhook.assistant.conversation import Progress
from shellhook.assistant.proposal import MOST_STEPS, Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.review import Review
from shellhook.assistant.running import results
from shellhook.assistant.situation import Situation
from shellhook.core.errors import LimitError, UsageError
from shellhook.core.i18n import tr
from shellhook.store.history import RunResult

LONGEST_REQUEST = 4000
_MOST_FIXES = 3


class Job:
    def __init__(self, situation: Situation, progress: Progress) -> None:
        self.situation = situation
        self.progress = progress
        self.had_command = False
        self.is_follow_on = False

    @classmethod
    def of(cls, situation: Situation, request: str) -> Job:
        if not request.strip():
            raise UsageError(tr("say what you want, such as: biggest files under here"))
        if len(request) > LONGEST_REQUEST:
            raise LimitError(tr("a request has at most {count:,} characters", count=LONGEST_REQUEST))
        words, before = re.sub(r"\s*\n\s*", " ", request.strip()), conversation.load(situation)
        steps = plans.steps(words)
        if len(steps) == 2 and commit_message.covers(steps[0]) and commit_message.is_asked_for(steps[1]):
            steps = steps[1:]
        return cls(situation, Progress(request, steps, topic=before.topic if before else {}))

    def draft(self) -> Proposal:
        """The present step's proposal. The first one may add steps to the plan, and lists all that follow it."""
        progress = self.progress
        proposal = self._follow_on() or drafting.draft(self.situation, progress)
        proposal.request = proposal.request or progress.steps[progress.done]
        self._note_topic(proposal)
        if len(progress.steps) == 1 and proposal.later_steps:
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
        """The answer to words that are about the command that has not run: "run", or a change to it."""
        words, is_plan = self.progress.steps[0], len(self.progress.steps) > 1
        asks_to_run = len(words) > 1 and words.lower() in revisions.RUN_WORDS
        if is_plan or not (asks_to_run or revisions.is_asked_for(words)):
            return None
        if not (earlier := conversation.unrun(self.situation)):
            return Proposal("", reason=tr("no command is waiting to run")) if asks_to_run else None
        self.is_follow_on = True
        if asks_to_run:
            return earlier
        revised = revisions.revise(self.situation, earlier, words, self.progress.topic)
        if revised.command or revised.candidates or revised.source == "model":
            return revised
        # "Make it executable" only sounds like a change.
        resolve = Resolver(self.situation)
        fresh = from_table.propose(self.situation, words, resolve, self.progress.topic)
        if "instead" not in words.lower():
            fresh = from_table.or_examples(self.situation, words, resolve, fresh)
        return fresh if fresh.command or fresh.candidates else revised

    def _note_topic(self, proposal: Proposal) -> None:
        if proposal.topic:
            self.progress.topic = topics.note(self.situation, proposal.topic, proposal.command)
            conversation.save(self.situation, self.progress)

    def next_command(self) -> Review | None:
        """Offer the present step. Gives it once it has been accepted."""
        progress, screen = self.progress, self.situation.screen
        if is_plan := len(progress.steps) > 1:  # first, since drafting may ask about the step
            screen.say(display.plan(progress.steps, progress.done))
        proposal = self.draft()
        if not is_plan and len(progress.steps) > 1:  # the model split the request
            screen.say(display.plan(progress.steps, progress.done))
        proposal = offer.chosen(self.situation, proposal)
        if not proposal.command:
            screen.say(display.why_not(proposal))
            return None
        self.had_command = True
        is_step = len(progress.steps) > 1 and self.situation.settings["ask.mode"] != "auto"
        return self._offer(proposal, always_ask=is_step or self.is_follow_on or bool(proposal.repairs))

    def finish(self, exit_code: int, output: str, errors: str) -> Review | None:
        """Keep the result of the command that ran. Gives the next one, if there is one and it has been accepted."""
        situation, progress = self.situation, self.progress
        running, progress.running = progress.running, {}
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
            progress.topic = topics.with_result(progress.topic, running["command"], result, results.is_whole(output))
            conversation.save(situation, progress)
        progress.done += 1
        return self.next_command() if progress.done < len(progress.steps) else None

    def _offer_fix(self, command: str, result: RunResult) -> Review | None:
        situation, progress = self.situation, self.progress
        progress.fixes += 1
        if situation.screen.interactive and progress.fixes <= _MOST_FIXES:
            fix = fixes.propose(situation, progress.steps[progress.done], command, result)
            if fix is not None:
                situation.screen.say(tr("A possible fix:"))
                return self._offer(fix, always_ask=True)
        if progress.done + 1 < len(progress.steps):
            situation.screen.notice(tr("the plan stops here"))
        return None

    def _offer(self, proposal: Proposal, always_ask: bool) -> Review | None:
        situation, progress = self.situation, self.progress
        words = progress.request if len(progress.steps) == 1 else progress.steps[progress.done]
        proposal.request = proposal.request or words.strip()
        taken = offer.accepted(situation, words, proposal, always_ask, self.revise)
        if taken is None:
            return None
        review, entry = taken
        progress.running = results.watch(situation, review, words, entry)
        return review
