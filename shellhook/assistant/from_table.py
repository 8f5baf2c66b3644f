"""A command from the local table, or its candidates, or why there is none."""

import sys

from shellhook.assistant import intents
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr

_FLAVOUR = "gnu" if sys.platform == "linux" else "bsd"


def propose(situation: Situation, request: str, resolve: Resolver) -> Proposal:
    matches = intents.match(request, cwd=situation.cwd, flavour=_FLAVOUR, resolve=resolve)
    if matches.best:
        return _proposal(matches.best)
    if resolve.problem:
        return Proposal("", reason=resolve.problem, source="local")
    if not matches.candidates:
        reason = (
            tr("no command is known for that")
            if situation.has_model
            else tr("no command is known for that; `shellhook setup model` adds a model")
        )
    elif matches.unused:
        reason = tr("these come close, but leave out “{words}”", words=" ".join(matches.unused))
    else:
        reason = tr("not sure which of these is meant")
    return Proposal("", reason=reason, source="local", candidates=[_proposal(match) for match in matches.candidates])


def _proposal(match: intents.Match) -> Proposal:
    return Proposal(match.command, match.intent, match.reason, "local")
