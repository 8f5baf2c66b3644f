"""Find the models that this machine already has, and offer them once, when a request first goes unanswered.

Looking sends nothing off the machine and nothing about the person. Nothing else is sent before they say yes.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from shellhook import settings
from shellhook.assistant.model import known, trial
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError
from shellhook.assistant.situation import Situation
from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.effects.addresses import is_loopback
from shellhook.settings import Settings

_MOST_OFFERED = 9  # one key chooses
_SECONDS_TO_ANSWER = 1.0


@dataclass
class AvailableModel:
    """A model that could be set up without asking the person for any detail."""

    client: Client | AgentCli
    description: str  # what it is, and where a request would go
    preferred_names: tuple[str, ...] = ()  # glob patterns, best first

    def choose_name(self) -> None:
        """Take the model's name from the server's own list if that can be had, since providers retire models."""
        if not (self.preferred_names and isinstance(self.client, Client)):
            return
        try:
            offered = known.chat_models(sorted(self.client.list_models(), reverse=True))
        except ModelError:
            return
        preferred = [name for pattern in self.preferred_names for name in offered if fnmatchcase(name, pattern)]
        if offered:
            self.client.name = (preferred or offered)[0]


def offer_once(situation: Situation) -> bool:
    """Make the offer if it is due, and return whether a model was set. If none is found, the offer stays due."""
    screen = situation.screen
    marker = folders.data() + "/model-offered"
    if situation.has_model or not (screen.interactive and situation.settings["model.offer"]) or os.path.exists(marker):
        return False
    models = available_models(situation.settings)[:_MOST_OFFERED]
    if not models:
        return False
    chosen = _ask_which(situation, models)
    writing.write_atomically(marker, b"")
    if not chosen:
        screen.say(tr("Nothing was sent, and this is not asked again. `shellhook setup model` sets one up."))
        return False
    try:
        chosen.choose_name()
        trial.save(trial.try_model(chosen.client, screen), screen, situation.cwd)
    except UserError as error:
        screen.notice(str(error))
        return False
    screen.say(tr("`shellhook setup model --off` stops using it."))
    situation.settings = settings.load(situation.cwd)
    return situation.has_model


def available_models(current: Settings) -> list[AvailableModel]:
    """Return the models that were found. Local servers come first, since they keep everything on this machine."""
    template = replace(Client.from_settings(current), key_variable=known.DEFAULT_KEY_VARIABLE)
    return [
        *_local_servers(template, current["model.look_at"]),
        *_providers_with_keys(template),
        *_installed_agents(template.timeout),
    ]


def _ask_which(situation: Situation, models: list[AvailableModel]) -> AvailableModel | None:
    screen = situation.screen
    by_key = {str(number): model for number, model in enumerate(models, 1)}
    screen.say(tr("No local answer. A model that you already have could answer:"))
    screen.say("\n".join(f"  {key}  {model.description}" for key, model in by_key.items()))
    parts = tr("; ").join(_what_is_sent(situation.settings))
    screen.say(tr("It would be sent, with secrets masked: {parts}.", parts=parts))
    if len(models) == 1:
        answer = screen.key(tr("Use it? [y/N]"))
    else:
        answer = screen.key(tr("Use one? [y for the first, 1-{count}, or N]", count=len(models)))
    return models[0] if answer == "y" else by_key.get(answer)


def _what_is_sent(current: Settings) -> list[str]:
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
    return [tr("your words"), *(words for name, words in parts.items() if current["ask.context." + name])]


def _local_servers(template: Client, addresses: list[str]) -> Iterator[AvailableModel]:
    for address in filter(is_loopback, addresses):
        try:
            names = replace(template, base_url=address, key_variable="", timeout=_SECONDS_TO_ANSWER).list_models()
        except ModelError:
            continue
        # Ollama also lists models that run in its makers' cloud.
        local = [name for name in known.chat_models(names) if not name.endswith("cloud")]
        if local:
            name = next((name for name in local if not known.is_small(name)), local[0])
            client = replace(template, base_url=address, name=name)
            description = tr(
                "{model}, running at {server}: nothing leaves this machine", model=name, server=client.host
            )
            yield AvailableModel(client, description)


def _providers_with_keys(template: Client) -> Iterator[AvailableModel]:
    for name, server in known.servers().items():
        variable = server.get("key", "")
        if not os.environ.get(variable, "").strip():
            continue
        # A key that is meant for a gateway must not go to the provider.
        gateway = os.environ.get(server.get("address_from", ""), "").strip().rstrip("/")
        address = gateway or server["address"]
        if address.count("/") == 2 and "?" not in address:  # only a scheme and a host
            address += "/v1"
        client = replace(template, base_url=address, name=server["models"][0], key_variable=variable)
        description = tr(
            "{name}, with the key in ${variable}: goes to {server}", name=name, variable=variable, server=client.host
        )
        yield AvailableModel(client, description, tuple(server["models"]))


def _installed_agents(timeout: float) -> Iterator[AvailableModel]:
    for name in known.agents():
        agent = AgentCli(name, known.DEFAULT_KEY_VARIABLE, timeout)
        if agent.program:
            description = tr("{agent}, with every tool off: goes to its provider, on your account", agent=agent.title)
            yield AvailableModel(agent, description)
