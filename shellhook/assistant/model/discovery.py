"""The models that this machine already has. Looking sends nothing off the machine, and nothing about the person."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from shellhook.assistant.model import known, trial
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError
from shellhook.core.i18n import tr
from shellhook.effects.addresses import is_loopback
from shellhook.settings import Settings

_SECONDS_TO_ANSWER = 1.0
_OWN_KEY = "SHELLHOOK_API_KEY"


@dataclass
class Found:
    client: Client | AgentCli
    words: str  # what it is, and where a request would go
    wanted: tuple[str, ...] = ()  # patterns for the model to take, once the server may be asked

    def settle_name(self) -> None:
        """Providers retire their models, so the name comes from the server's own list if that can be had."""
        if not (self.wanted and isinstance(self.client, Client)):
            return
        try:
            offered = known.for_chat(sorted(self.client.models(), reverse=True))
        except ModelError:
            return
        fitting = (name for pattern in self.wanted for name in offered if fnmatchcase(name, pattern))
        self.client.name = next(fitting, offered[0] if offered else self.client.name)


def find(settings: Settings) -> list[Found]:
    """Those that keep everything on this machine come first."""
    blank = replace(Client.from_settings(settings), key_variable=_OWN_KEY)
    return [*_running(blank, settings["model.look_at"]), *_with_keys(blank), *_installed(blank)]


def _running(blank: Client, addresses: list[str]) -> Iterator[Found]:
    for address in filter(is_loopback, addresses):
        try:
            names = replace(blank, base_url=address, key_variable="", timeout=_SECONDS_TO_ANSWER).models()
        except ModelError:
            continue
        # Ollama lists models that it runs in its makers' cloud among its own.
        if own := [name for name in known.for_chat(names) if not name.endswith("cloud")]:
            client = replace(blank, base_url=address, name=max(own, key=lambda name: not trial.is_small(name)))
            words = tr(
                "{model}, running at {server}: nothing leaves this machine", model=client.name, server=client.place
            )
            yield Found(client, words)


def _with_keys(blank: Client) -> Iterator[Found]:
    for name, server in known.servers().items():
        if os.environ.get(server.get("key", ""), "").strip():
            # A key that is meant for a gateway must not go to the provider.
            address = os.environ.get(server.get("address_from", ""), "").strip().rstrip("/") or server["address"]
            if not address.endswith(("/v1", "/openai")) and "?" not in address and address.count("/") == 2:
                address += "/v1"
            client = replace(blank, base_url=address, name=server["models"][0], key_variable=server["key"])
            words = tr(
                "{name}, with the key in ${variable}: goes to {server}",
                name=name,
                variable=server["key"],
                server=client.place,
            )
            yield Found(client, words, tuple(server["models"]))


def _installed(blank: Client) -> Iterator[Found]:
    for name in known.agents():
        agent = AgentCli(name, _OWN_KEY, blank.timeout)
        if agent.program:
            yield Found(
                agent, tr("{agent}, with every tool off: goes to its provider, on your account", agent=agent.title)
            )
