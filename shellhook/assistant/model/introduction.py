"""The one offer of a model, when a request first goes unanswered. Nothing is sent before a yes."""

import os

from shellhook import settings
from shellhook.assistant.model import discovery, trial
from shellhook.assistant.situation import Situation
from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_MOST_OFFERED = 9


def offer_once(situation: Situation) -> bool:
    """Whether a model has just been set. Where none is found, a later request may still bring the offer."""
    screen, marker = situation.screen, folders.data() + "/model-offered"
    if situation.has_model or not (screen.interactive and situation.settings["model.offer"]) or os.path.exists(marker):
        return False
    found = discovery.find(situation.settings)[:_MOST_OFFERED]
    if not found:
        return False
    screen.say(tr("No local answer. A model that you already have could answer:"))
    screen.say("\n".join(f"  {number}  {each.words}" for number, each in enumerate(found, 1)))
    screen.say(tr("It would be sent, with secrets masked: {parts}.", parts=tr("; ").join(_what_is_sent(situation))))
    question = (
        tr("Use it? [y/N]") if len(found) == 1 else tr("Use one? [y for the first, 1-{count}, or N]", count=len(found))
    )
    answer = screen.key(question)
    writing.write_atomically(marker, b"")
    choices = {str(number): each for number, each in enumerate(found, 1)} | {"y": found[0]}
    if answer not in choices:
        screen.say(tr("Nothing was sent, and this is not asked again. `shellhook setup model` sets one up."))
        return False
    try:
        choices[answer].settle_name()
        trial.save(trial.run(choices[answer].client, screen), screen, situation.cwd)
    except UserError as error:
        screen.notice(str(error))
        return False
    screen.say(tr("`shellhook setup model --off` stops using it."))
    situation.settings = settings.load(situation.cwd)
    return situation.has_model


def _what_is_sent(situation: Situation) -> list[str]:
    parts = {
        "folder": tr("this folder's path"),
        "names": tr("its first 30 names"),
        "identity": tr("your user and host names"),
        "commands": tr("your last 10 commands"),
        "target": tr("the name of the last file worked on"),
        "viewed_file": tr("the end of a log or named file that you just viewed"),
        "date": tr("today's date"),
        "git": tr("the git branch and the counts of changed files"),
        "programs": tr("which of the usual programs are installed"),
        "output": tr("the start of the output of what `os` runs"),
    }
    return [tr("your words"), *(words for name, words in parts.items() if situation.settings["ask.context." + name])]
