"""What redirects read and write."""

from __future__ import annotations

from shellhook.effects.addresses import is_loopback
from shellhook.effects.state import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.invocation import Invocation
    from shellhook.syntax.nodes import Redirect


def apply(run: Invocation, redirects: list[Redirect]) -> list[str] | None:
    """Record their effects and set `run.stdin`. Returns the files that get the output, or None if it flows on."""
    receivers = None
    for redirect in redirects:
        operator, target = redirect.operator, redirect.target
        if operator.startswith("<<"):
            body = run.expander().text(target) if target.plain is None else target.plain
            run.stdin = Stream(body + "\n" * (operator == "<<<"))
            continue
        for word in run.expander().fields(target) if target.plain is None else [target.plain]:
            if operator in (">&", "<&") and (word.rstrip("-").isdecimal() or word in ("-", "p")):
                continue
            if word.startswith(("/dev/tcp/", "/dev/udp/")):
                _connect(run, operator, word)
            elif operator in ("<", "<&"):
                run.stdin = run.contents(word)
                run.file("read", word)
            else:
                effects = run.file("write" if ">>" in operator or operator == "<>" else "overwrite", word)
                if redirect.descriptor in ("", "1"):
                    receivers = [*(receivers or ()), *(effect.target for effect in effects)]
                    for effect in effects:
                        if effect.kind == "overwrite":
                            run.walker.written.pop(effect.target, None)
    return receivers


def _connect(run: Invocation, operator: str, device: str) -> None:
    host = device.split("/")[3]
    if is_loopback(host):
        run.emit("program.change", device)
    elif run.call.program in ("sh", "bash", "zsh") and "-i" in run.argv:
        run.emit("net.remote-shell", host)
    elif operator == "<":
        run.stdin = Stream()
        run.stdin.downloaded = True
    else:
        run.emit("net.send", host)
