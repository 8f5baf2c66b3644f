"""Handlers for chmod and kill, whose first argument may look like an option, and for crontab and tmux."""

from shellhook.core.model import Call
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.rules.arguments import matches
from shellhook.effects.shell.state import Stream

_LISTING_SIGNALS = ("-l", "-L", "-0", "--list", "--help")
_WITHOUT_A_MODE = frozenset({"--reference", "-N", "-E", "-C", "-i", "-I"})  # macOS's work on access lists
_GENTLE_SIGNALS = ("HUP", "1", "USR1", "USR2", "CONT", "WINCH", "INFO")


def chmod(run: Invocation) -> None:
    modes = [word for word in run.argv[1:] if word.startswith("-") and word[1:2] and word[1] in "rwxXst"]
    if modes:
        run.read_arguments([word if word != modes[0] else "a" + word for word in run.argv])
    if run.only_pretends() or not run.operands:
        return
    mode, *files = ["", *run.operands] if not _WITHOUT_A_MODE.isdisjoint(run.flags) else run.operands
    recursive = "-R" in run.flags
    effects = [effect for word in files for effect in run.file("permissions", word, recursive=recursive)]
    opens, locks, elevates = _read_mode(mode)
    many = recursive or any(effect.bulk for effect in effects)
    if opens:
        run.emit("permissions.open-tree" if recursive else "permissions.open", " ".join(files))
    if locks and many:
        run.emit("permissions.lock-out", " ".join(files))
    if elevates:
        run.emit("permissions.setuid", " ".join(files))


def _read_mode(mode: str) -> tuple[bool, bool, bool]:
    """Return whether a mode lets everyone write, whether it shuts the owner out, and whether it sets the user id."""
    if mode and not mode.strip("01234567"):
        bits = int(mode[-4:], 8)
        return bool(bits & 0o002) and not bits & 0o1000, not bits & 0o400, bool(bits & 0o4000)
    opens = locks = elevates = False
    for clause in mode.split(","):
        change = clause.lstrip("ugoa")
        who = clause[: len(clause) - len(change)]
        grants = change.partition("-")[0]
        if "w" in grants and ("o" in who or "a" in who):
            opens = True
        if change.startswith("-") and "r" in change.partition("+")[0] and (not who or "u" in who or "a" in who):
            locks = True
        if "s" in grants and who != "g":
            elevates = True
    return opens, locks, elevates


def _finds_one_owner(search: Call) -> bool:
    """Return whether a search finds only the shell's own jobs, or whatever holds one port."""
    return search.program == "jobs" or (search.program == "lsof" and any(":" in word for word in search.argv))


def _common_name_sought(run: Invocation) -> str:
    """Return a name such as `node`, if the search just before asks for nothing more exact."""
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
        signal = "".join(words[1:2])
        words = words[2:]
    elif words[0].startswith("-") and words[0] != "--":
        signal = words[0][1:]
        words = words[1:]
    unknowns = [unknown for word in words if (unknown := run.walker.unknown_in(word))]
    producers = [u.stream.producer for u in unknowns if u.stream and u.stream.producer and not u.stream.verbatim]
    searches = [call for call in producers if not _finds_one_owner(call)]
    is_gentle = signal.upper().removeprefix("SIG") in _GENTLE_SIGNALS
    if "-1" in words or "1" in words:
        run.emit("process.kill-all")
    elif "$PPID" in run.call.argv and not is_gentle:
        run.emit("terminal.end-parent")
    elif searches and not is_gentle:
        run.emit("process.kill-found", searches[0].text)
        if name := _common_name_sought(run):
            run.emit("process.kill-common-name", name)
    else:
        run.emit("program.change")


def crontab(run: Invocation) -> Stream | None:
    """Judge crontab. `(crontab -l; echo job) | crontab -` edits the table, and does not replace it."""
    table = f"the crontab of {run.flag('-u')}"  # travels down the pipe as a file's path does
    if run.stdin and table in run.stdin.paths and run.operands in ([], ["-"]) and run.flags.keys() <= {"-u"}:
        run.emit("cron.edit")
        return None
    if "-l" in run.flags:
        run.read_paths += (table,)
    return follow_rules(run)


def tmux(run: Invocation) -> Stream | None:
    """Follow each of tmux's commands apart. A word that ends in `;` ends one."""
    ends = [position for position, word in enumerate(run.argv) if word.endswith(";")]
    if "TMUX_PANE" in run.call.text and run.subcommand.startswith("kill"):
        run.emit("terminal.close-current")  # its own pane, by name
    if not ends or not run.operands:
        return follow_rules(run)
    run.emit("program.change")
    start = run.arguments.positions[0]
    server = run.argv[:start]
    for end in [*ends, len(run.argv)]:
        if words := [word.rstrip(";") for word in run.argv[start : end + 1] if word.rstrip(";")]:
            run.command([*server, *words])
        start = end + 1
    return None
