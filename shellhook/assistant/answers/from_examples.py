"""Answers a request that the table does not know with examples from the tldr pages, and offers to download those."""

import os

from shellhook.assistant import examples
from shellhook.assistant.examples import download as downloading
from shellhook.assistant.examples import sources
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import Situation
from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


def propose(situation: Situation, request: str, unanswered: Proposal) -> Proposal:
    """Return candidates to choose from, and never a command. Return `unanswered` if no example fits."""
    if not situation.settings["examples.enabled"]:
        return unanswered
    source = sources.find(situation.settings)
    try:
        if not (source and source.is_whole) and _offer_download(situation):
            source = sources.find(situation.settings)
    except UserError as error:
        situation.screen.notice(tr("{problem}; `shellhook examples --update` tries again", problem=error))
    try:
        found = search(situation.screen, request, source, situation.cwd) if source else []
    except UserError as error:
        situation.screen.notice(str(error))
        found = []
    if not found:
        return unanswered
    return Proposal("", reason=tr("no sure answer; these examples may help"), source="local", candidates=found)


def search(screen: Screen, request: str, source: sources.PageSource, cwd: str) -> list[Proposal]:
    found = examples.search(request, source, cwd, lambda: screen.progress(tr("indexing the tldr pages")))
    return [_proposal(each, request) for each in found]


def download(screen: Screen, address: str) -> None:
    with screen.progress(tr("downloading the tldr pages")):
        downloading.fetch(address)


def _proposal(found: examples.FoundExample, request: str) -> Proposal:
    reason = tr("an example from the page “{page}” (tldr.sh, CC BY 4.0); check that it fits", page=found.page)
    return Proposal(
        found.command,
        found.description,
        reason,
        "tldr",
        request=request,
        placeholders=found.placeholders,
        not_installed=found.missing,
    )


def _offer_download(situation: Situation) -> bool:
    """Offer the download, only ever once, and return whether the pages arrived. Nothing is fetched before a yes."""
    screen = situation.screen
    settings = situation.settings
    marker = folders.data() + "/examples-offered"
    may_offer = screen.interactive and settings["examples.offer"] and not settings["examples.folder"]
    if not may_offer or os.path.exists(marker):
        return False
    screen.say(
        tr(
            "The tldr pages (CC BY 4.0) have about 30,000 examples of commands, to search on this machine.\n"
            "They would be downloaded once, from {address}. Your words are not sent.",
            address=settings["examples.address"],
        )
    )
    answer = screen.key(tr("Download them? [y/N]"))
    writing.write_atomically(marker, b"")
    if answer != "y":
        screen.say(tr("This is not asked again. `shellhook examples --update` downloads them."))
        return False
    download(screen, settings["examples.address"])
    return True
