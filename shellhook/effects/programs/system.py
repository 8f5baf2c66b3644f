"""chmod and kill, whose first argument may look like an option; crontab, which may be fed its own table; and tmux."""

from __future__ import annotations

from shellhook.core.model import Call
from shellhook.effects.arguments import matches
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream

_LISTING_SIGNALS = ("-l", "-L", "-0", "--list", "--help")
_WITHOUT_A_MODE = frozenset({"--reference", "-N", "-E", "-C", "-i", "-I"})  # macOS's work on access lists
_GENTLE_SIGNALS = ("HUP", "1", "USR1", "USR2", "CONT", "WINCH", "INFO")


def chmod(run: Invocation) -> None:
    modes = [word for word in run.argv[1:] if word[:1] == "-" and word[1:2] and word[1] in "rwxXst"]
    if modes:
        run.read_arguments([word if word != modes[0] else "a" + word for word in run.argv])
    if run.only_pretends() or not run.operands:
        return
    mode, *files = ["", *run.operands] if not _WITHOUT_A_MODE.isdisjoint(run.flags) else run.operands
    recursive = "-R" in run.flags
    effects = [effect for word in files for effect in run.file("permissions", word, recursive=recursive)]
    opens, locks, elevates = _meaning(mode)
    many = recursive or any(effect.bulk for effect in effects)
    if opens:
        run.emit("permissions.open-tree" if recursive else "permissions.open", " ".join(files))
    if locks and many:
        run.emit("permissions.lock-out", " ".join(files))
    if elevates:
        run.emit("permissions.setuid", " ".join(files))


def _meaning(mode: str) -> tuple[bool, bool, bool]:
    """Whether a mode lets everyone write, shuts the owner out, and sets the user id."""
    if mode and not mode.strip("01234567"):
        bits = int(mode[-4:], 8)
        return bool(bits & 0o002) and not bits & 0o1000, not bits & 0o400, bool(bits & 0o4000)
    opens = locks = elevates = False
    for clause in mode.split(","):
        change = clause.lstrip("ugoa")
        who, grants = clause[: len(clause) - len(change)], change.partition("-")[0]
        opens |= "w" in grants and ("o" in who or "a" in who)
        locks |= change[:1] == "-" and "r" in change.partition("+")[0] and (not who or "u" in who or "a" in who)
        elevates |= "s" in grants and who != "g"
    return opens, locks, elevates


def _finds_one_owner(search: Call) -> bool:
    """The shell's own jobs, or whatever holds one port."""
    return search.program == "jobs" or (search.program == "lsof" and any(":" in word for word in search.argv))


def _common_name_sought(run: Invocation) -> str:
    """A name such as `node`, if the search just before asks for nothing more exact."""
    searches = [call for call in run.walker.calls[-8:] if call.program in ("pgrep", "pidof", "grep")]
    words = [word for call in searches if {"-v", "-P"}.isdisjoint(call.flags) for word in call.operands[:1]]
    names = [word.replace("[", "").replace("]", "") for word in words]  # `grep [n]ode` spares the grep itself
    common = run.walker.catalog.rule("process.kill-common-name")["operands"]
    return names[0] if names and all(matches(name, common) for name in names) else ""


def kill(run: Invocation) -> None:
    words = run.argv[1:]
    if not words or words[0] in _LISTING_SIGNALS or words[:2] == ["-s", "0"]:
        return
    signal = ""
    if words[0] in ("-s", "-n", "--signal"):
        signal, words = "".join(words[1:2]), words[2:]
    elif words[0].startswith("-") and words[0] != "--":
        signal, words = words[0][1:], words[1:]
    unknowns = [unknown for word in words if (unknown := run.walker.unknown_in(word))]
    producers = [u.stream.producer for u in unknowns if u.stream and u.stream.producer and not u.stream.verbatim]
    searches = [call for call in producers if not _finds_one_owner(call)]
    if "-1" in words or "1" in words:
        run.emit("process.kill-all")
    elif "$PPID" in run.call.argv and signal.upper().removeprefix("SIG") not in _GENTLE_SIGNALS:
        run.emit("terminal.end-parent")
    elif searches and signal.upper().removeprefix("SIG") not in _GENTLE_SIGNALS:
        run.emit("process.kill-found", searches[0].text)
        if name := _common_name_sought(run):
            run.emit("process.kill-common-name", name)
    else:
        run.emit("program.change")


def crontab(run: Invocation) -> Stream | None:
    """`(crontab -l; echo job) | crontab -` is how a script edits the table."""
    table = f"the crontab of {run.flag('-u')}"  # travels down the pipe as a file's path does
    if run.stdin and table in run.stdin.paths and run.operands in ([], ["-"]) and run.flags.keys() <= {"-u"}:
        run.emit("cron.edit")
        return None
    if "-l" in run.flags:
        run.read_paths += (table,)
    return run.follow_rules()


def tmux(run: Invocation) -> Stream | None:
    """A word that ends in `;` starts another of its commands."""
    ends = [position for position, word in enumerate(run.argv) if word.endswith(";")]
    if "TMUX_PANE" in run.call.text and "".join(run.operands[:1]).startswith("kill"):
        run.emit("terminal.close-current")  # its own pane, by name
    if not ends or not run.operands:
        return run.follow_rules()
    run.emit("program.change")
    start = run.arguments.positions[0]
    server = run.argv[:start]
    for end in [*ends, len(run.argv)]:
        if words := [word.rstrip(";") for word in run.argv[start : end + 1] if word.rstrip(";")]:
            run.command([*server, *words])
        start = end + 1
    return None
