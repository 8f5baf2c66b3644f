"""Finds the calls of a line that start something which then takes commands of its own: a shell, or an agent."""

from collections.abc import Iterator

from shellhook.core.model import Call, Effect, Line

_SHELLS = ("sh", "csh", "fish")  # as the rules name them
_TERMINALS = ("tmux", "screen", "script")
_ATTACHING = ("new", "new-session", "attach", "attach-session", "a")
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/dev/tty")
# With one of these, an agent's program starts no conversation.
_CHORES = (
    "mcp", "plugin", "extensions", "config", "update", "upgrade", "install", "doctor", "auth", "setup-token",
    "--version", "-v", "--help", "-h",
)  # fmt: skip


def open_shells(line: Line) -> Iterator[Effect]:
    """Yield an effect of each shell that would wait for typed commands, here or behind `ssh`, `sudo` and the like."""
    effects = {effect.call: effect for effect in line.effects if effect.kind != "read" and not effect.assumed}
    forwarding = {call.span for call in line.calls if call.name == "ssh" and "-N" in call.flags}
    for call, effect in effects.items():
        if call and not call.nested and call.span not in forwarding and _waits_for_commands(call, effect):
            yield effect


def _waits_for_commands(call: Call, effect: Effect) -> bool:
    if call.name in _SHELLS:
        has_script = call.operands and call.operands[0] not in _STANDARD_INPUT and "-s" not in call.flags
        # A shell that is fed a script has that script's effects, and none of its own.
        return effect.kind == "unknown" and "-c" not in call.flags and not has_script and "<<" not in call.text
    if call.name not in _TERMINALS or not {"-d", "-c", "-V", "-v", "-ls", "--help", "--version"}.isdisjoint(call.argv):
        return False
    return not call.argv[1:] or (call.argv[1] in _ATTACHING if call.name == "tmux" else call.name == "script")


def agent_starts(line: Line) -> Iterator[tuple[Effect, Call]]:
    """Yield each call that starts an agent on this machine, after one of its effects."""
    for call, effect in {effect.call: effect for effect in line.effects if not effect.assumed}.items():
        if call and call.name == "claude" and call.cwd and not call.host and "".join(call.argv[1:2]) not in _CHORES:
            yield effect, call
