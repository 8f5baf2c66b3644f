"""Records what redirects read and write, and where they send a command's output."""

from shellhook.effects.addresses import is_loopback
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import SCREEN, IOChannel, Stream
from shellhook.syntax.nodes import Redirect

_BOTH = "both"  # output and errors, as for `&>`
_DESCRIPTORS = {"/dev/stdout": "1", "/dev/fd/1": "1", "/dev/stderr": "2", "/dev/fd/2": "2", "/dev/tty": "tty"}


def apply(run: Invocation, redirects: list[Redirect]) -> list[str] | None:
    """Record the redirects' effects, and set the call's channels.

    Return the paths that get its output, or None if that flows where it did before.
    """
    before = run.output_to
    receivers = []
    for redirect in redirects:
        target = redirect.target
        if redirect.operator.startswith("<<"):
            body = run.expander().text(target) if target.plain is None else target.plain
            run.stdin = Stream(body + "\n" if redirect.operator == "<<<" else body, channel=IOChannel(text=body))
            continue
        words = run.expander().fields(target) if target.plain is None else [target.plain]
        for word in words:
            receivers += _apply_to(run, redirect, word)
    return None if run.output_to is before else receivers


def _apply_to(run: Invocation, redirect: Redirect, word: str) -> list[str]:
    operator = redirect.operator
    if operator in (">&", "<&") and (word.rstrip("-").isdecimal() or word in ("-", "p")):
        if operator == ">&":
            _send(run, redirect.descriptor or "1", _channel_of(run, word))
    elif word.startswith(("/dev/tcp/", "/dev/udp/")):
        _connect(run, operator, word)
    elif operator in ("<", "<&"):
        stream = run.contents(word)
        files = run.file("read", word)
        run.stdin = stream.through(IOChannel(files)) if files else stream
    else:
        return _write(run, redirect, word)
    return []


def _write(run: Invocation, redirect: Redirect, word: str) -> list[str]:
    """Record a write to the word's files, and return those that get standard output."""
    operator = redirect.operator
    effects = run.file("write" if ">>" in operator or operator == "<>" else "overwrite", word)
    descriptors = redirect.descriptor or (_BOTH if "&" in operator else "1")
    unknown = run.walker.unknown_in(word)
    if word in _DESCRIPTORS or (unknown and unknown.is_file):
        _send(run, descriptors, _channel_of(run, _DESCRIPTORS.get(word, "")))
    else:
        _send(run, descriptors, IOChannel(effects))
    if redirect.descriptor not in ("", "1"):
        return []
    for effect in effects:
        if effect.kind == "overwrite":
            run.walker.written.pop(effect.target, None)
    return [effect.target for effect in effects]


def _channel_of(run: Invocation, descriptor: str) -> IOChannel:
    """Return where a descriptor leads. One that we do not follow may well lead to the screen."""
    return {"1": run.output_to, "2": run.errors_to, "-": IOChannel()}.get(descriptor, SCREEN)


def _send(run: Invocation, descriptors: str, channel: IOChannel) -> None:
    if descriptors in ("1", _BOTH):
        run.output_to = channel
    if descriptors in ("2", _BOTH):
        run.errors_to = channel


def _connect(run: Invocation, operator: str, device: str) -> None:
    host = device.split("/")[3]
    if is_loopback(host):
        run.emit("program.change", device)
    elif run.call.program in ("sh", "bash", "zsh") and "-i" in run.argv:
        run.emit("net.remote-shell", host)
    elif operator == "<":
        run.stdin = Stream(downloaded=True)
    else:
        run.emit("net.send", host)
