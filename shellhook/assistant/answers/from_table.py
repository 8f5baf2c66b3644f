"""Answers a request from the local table of intents."""

from shellhook import system
from shellhook.assistant import intents
from shellhook.assistant.answers import from_examples
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation, recent
from shellhook.assistant.situation.conversation import Topic
from shellhook.assistant.situation.references import FileReferences
from shellhook.core import text
from shellhook.core.i18n import tr


def propose(situation: Situation, request: str, references: FileReferences, topic: Topic) -> Proposal:
    """Return the table's command, its candidates, or why it has neither.

    The person is asked nothing unless `references.may_search` is set.
    """
    screen = situation.screen
    may_ask = screen.interactive and references.may_search
    matches = intents.match(
        request,
        cwd=situation.cwd,
        flavour="bsd" if system.IS_MAC else "gnu",
        resolve=references.resolve,
        ask=lambda question: screen.line(text.printable(question)) if may_ask else "",
        earlier=lambda: recent.log_in_question(situation, topic),
    )
    if matches.best:
        return _proposal(matches.best, request)
    if matches.question:
        reason = tr("that needs an answer") if may_ask else tr("one thing is missing; put it in the request")
        return Proposal("", reason=reason, source="local", question="" if may_ask else matches.question)
    if references.problem:
        return Proposal("", reason=references.problem, source="local")
    if candidates := [_proposal(match, request) for match in matches.candidates]:
        return Proposal("", reason=tr("not sure which of these is meant"), source="local", candidates=candidates)
    reason = (
        tr("no command is known for that")
        if situation.has_model
        else tr("no command is known for that; `shellhook setup model` adds a model")
    )
    return Proposal("", reason=reason, source="local", is_unknown=True)


def or_examples(situation: Situation, request: str, references: FileReferences, local: Proposal) -> Proposal:
    """Return the table's proposal, or examples from the tldr pages if the table did not understand the request."""
    if not local.is_unknown:
        return local
    situation.screen.require_terminal()
    return from_examples.propose(situation, references.substitute(request), local)


def _proposal(match: intents.Match, request: str) -> Proposal:
    return Proposal(match.command, match.intent, match.reason, "local", topic=match.topic, request=request)
