"""The part of `shellhook setup` that is about agents."""

from shellhook import settings
from shellhook.agents import hosts
from shellhook.agents.install import user_setup
from shellhook.cli import common
from shellhook.core.i18n import tr
from shellhook.settings import edit


def guard(choices: tuple[str, ...], *, offers: bool, yes: bool) -> None:
    """`offers`: no host was named, so those that are installed are offered. Only a person's answer adds one."""
    may_ask = common.has_terminal() and not yes
    found = user_setup.unguarded() if offers else []
    if outdated := user_setup.outdated() if offers else []:
        titles, command = _named(outdated)
        common.say(tr("The hook of {hosts} is out of date. To renew it: {command}", hosts=titles, command=command))
    if found and not may_ask:
        titles, command = _named(found)
        common.say(tr("Also installed: {hosts}. To guard them: {command}", hosts=titles, command=command))
    elif found:
        choices = tuple(
            host.name
            for host in found
            if common.confirm(tr("{host} is installed. Guard it too?", host=host.title), default=True)
        )

    def agrees(question: str) -> bool:
        return yes or (may_ask and common.confirm(question, default=True))

    for choice in choices:
        common.say("\n".join(user_setup.install(choice, agrees)))
    approving = [host.title for choice in choices for host in hosts.named(choice) if host.approved_tool]
    if approving and "agent.approve" not in common.choose_language().origins:
        _offer_approval(", ".join(approving), may_ask)


def _named(chosen: list[hosts.Host]) -> tuple[str, str]:
    """Their titles, and the command that sets them up."""
    command = " ".join(["shellhook setup", *(f"--ai-tool {host.name}" for host in chosen)])
    return ", ".join(host.title for host in chosen), command


def _offer_approval(titles: str, may_ask: bool) -> None:
    common.say(tr("shellhook can spare you {hosts}'s prompt for commands that only read the project.", hosts=titles))
    if not may_ask:
        common.say(tr("To turn that on: {command}", command="shellhook config set agent.approve read-only"))
        return
    choice = "read-only" if common.confirm(tr("Approve those for you?"), default=False) else "off"
    edit.set_values(settings.user_file(), {"agent.approve": choice})
    common.say(f'agent.approve = "{choice}"')
