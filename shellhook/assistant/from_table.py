"""A command from the local table, or its candidates, or why there is none."""

from typing import Any

from shellhook import system
from shellhook.assistant import intents, topics
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr


def propose(situation: Situation, request: str, resolve: Resolver, topic: dict[str, Any]) -> Proposal:
    """`topic` is the last question about a log. The person is asked nothing unless `resolve` may search."""
    screen = situation.screen
    may_ask = screen.interactive and resolve.searches
    matches = intents.match(
        request,
        cwd=situation.cwd,
        flavour="bsd" if system.IS_MAC else "gnu",
        resolve=resolve,
        ask=lambda question: screen.line(text.printable(question)) if may_ask else "",
        earlier=lambda: topics.earlier(situation, topic),
    )
    if matches.best:
        return _proposal(matches.best, request)
    if matches.question:
        reason = tr("that needs an answer") if may_ask else tr("one thing is missing; put it in the request")
        return Proposal("", reason=reason, source="local", question="" if may_ask else matches.question)
    if resolve.problem:
        return Proposal("", reason=resolve.problem, source="local")
    if candidates := [_proposal(match, request) for match in matches.candidates]:
        return Proposal("", reason=tr("not sure which of these is meant"), source="local", candidates=candidates)
    reason = (
        tr("no command is known for that")
        if situation.has_model
        else tr("no command is known for that; `shellhook setup model` adds a model")
    )
    return Proposal("", reason=reason, source="local", is_unknown=True)


def or_examples(situation: Situation, request: str, resolve: Resolver, local: Proposal) -> Proposal:
    """The table's own proposal, unless it knows nothing and the tldr pages do."""
    if not local.is_unknown:
        return local
    from shellhook.assistant import from_examples  # noqa: PLC0415

    return from_examples.propose(situation, resolve.substituted(request), local)


def _proposal(match: intents.Match, request: str) -> Proposal:
    return Proposal(match.command, match.intent, match.reason, "local", topic=match.topic, request=request)
