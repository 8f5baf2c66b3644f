"""Examples from the tldr pages, for a request that the table does not know, and the one offer to download them."""

import os

from shellhook.assistant import examples
from shellhook.assistant.examples import sources
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import Situation
from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


def propose(situation: Situation, request: str, unanswered: Proposal) -> Proposal:
    """Candidates, and never a command. With no pages, or none that fit, it is `unanswered`."""
    if not situation.settings["examples.enabled"]:
        return unanswered
    source = sources.find(situation.settings)
    try:
        if not (source and source.is_whole) and _download_once(situation):
            source = sources.find(situation.settings)
    except UserError as error:
        situation.screen.notice(tr("{problem}; `shellhook examples --update` tries again", problem=error))
    try:
        found = search(situation.screen, request, source, situation.cwd) if source else []
    except UserError as error:
        situation.screen.notice(str(error))
        found = []
    return (
        Proposal("", reason=tr("no sure answer; these examples may help"), source="local", candidates=found)
        if found
        else unanswered
    )


def search(screen: Screen, request: str, source: sources.Source, cwd: str) -> list[Proposal]:
    found = examples.search(request, source, cwd, lambda: screen.progress(tr("indexing the tldr pages")))
    return [_proposal(each, request) for each in found]


def download(screen: Screen, address: str) -> None:
    from shellhook.assistant.examples.download import fetch  # noqa: PLC0415

    with screen.progress(tr("downloading the tldr pages")):
        fetch(address)


def _proposal(found: examples.Found, request: str) -> Proposal:
    reason = tr("an example from the page “{page}” (tldr.sh, CC BY 4.0); check that it fits", page=found.page)
    proposal = Proposal(found.command, found.description, reason, "tldr", request=request)
    proposal.placeholders, proposal.not_installed = found.placeholders, found.missing
    return proposal


def _download_once(situation: Situation) -> bool:
    """Whether the pages have just arrived. Nothing is fetched before a yes."""
    screen, settings, marker = situation.screen, situation.settings, folders.data() + "/examples-offered"
    if not (screen.interactive and settings["examples.offer"]) or settings["examples.folder"] or os.path.exists(marker):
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
