"""Records the effects that a program's entry and rules declare for one call, and decides if they say all."""

import os

from shellhook.core.model import Mirror
from shellhook.core.paths import is_remote
from shellhook.core.rule_types import Rule, Traits
from shellhook.effects.calls import database_address, verbs
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.rules.arguments import subcommand_options
from shellhook.effects.rules.catalog import UNKNOWN_PROGRAM
from shellhook.effects.shell import paths
from shellhook.effects.shell.state import MOST_PATHS, Stream
from shellhook.syntax import marks

_ALL_BUT_GIT = (marks.STAR, f".{marks.BRACKET}!.g]{marks.STAR}")
_LIVE_GLOBS = (marks.STAR, marks.QUESTION, marks.BRACKET)
_FILTERING = ("--exclude", "--include", "--filter", "--files-from", "--ignore", "--min-", "--max-a", "-x", "-f", "-F")


def follow_rules(run: Invocation) -> Stream:
    """Record all that the program's entry and rules say that the call does, and return its output."""
    program = run.program
    if program is not UNKNOWN_PROGRAM and run.flags and run.only_pretends():
        return run.output()
    if "reads" in program:
        for word in run.arguments.select(program["reads"], run.operands):
            run.file("read", word)
    if "writes" in program:
        for word in run.arguments.select(program["writes"], run.operands):
            if word != "-":
                run.file("overwrite", word)
    if not apply_rules(run) and not _is_read_only(run):
        _guess_from_words(run)
    return run.output()


def apply_rules(run: Invocation) -> bool:
    """Record the effects of the rules that match, and return whether a trusted one did."""
    filed = run.program.get("rules")
    if not filed or (run.subcommand == "help" and "verbs" in run.program):
        return False
    first_words = dict.fromkeys(["", *run.operands[: 1 + len(run.arguments.doubtful)]])
    candidates = {rule["id"]: rule for word in first_words for rule in filed.get(word, ())}
    matched = [
        (rule, operands)
        for rule in candidates.values()
        if (operands := run.arguments.match(rule)) is not None and _fits_circumstances(run, rule, operands)
    ]
    trusted = [rule for rule, _ in matched if not rule["additive"]]
    needs_fallback = all(rule.get("fallback") for rule in trusted)
    for rule, operands in matched:
        if needs_fallback or not rule.get("fallback"):
            _apply(run, rule, operands)
    return bool(trusted)


def _fits_circumstances(run: Invocation, rule: Rule, operands: list[str]) -> bool:
    """Check the conditions that the words alone do not settle: `computed`, `production` and `throwaway`."""
    if rule.get("computed"):
        unknowns = map(run.walker.unknown_in, operands + _targets(run, rule, operands))
        if not any(unknown and unknown.stream for unknown in unknowns):
            return False
    if rule.get("production") and not database_address.in_production(run):
        return False
    return "throwaway" not in rule or bool(database_address.taken_for_throwaway(run, rule["throwaway"]))


def _targets(run: Invocation, rule: Rule, operands: list[str]) -> list[str]:
    return run.arguments.select(rule.get("target", "operands"), operands)


def _apply(run: Invocation, rule: Rule, operands: list[str]) -> None:
    words = _targets(run, rule, operands)
    if not words and "default_target" in rule:
        words = [rule["default_target"]]
    if len(operands) > 2 and rule.get("mirrors"):  # the value of an option that we do not know is no folder
        values = {run.operands[index] for index in run.arguments.doubtful}
        operands = [word for word in operands if word not in values or "/" in word or ":" in word]
        words = _targets(run, rule, operands)
    if rule.get("fetches"):
        _record_download(run, operands)
    if rule.get("mirrors") and words:
        source = operands[0] if operands[1:] == words else ""
        if record_mirror(run, rule, words[-1], source):
            return
    if "throwaway" in rule:
        words = [database_address.taken_for_throwaway(run, rule["throwaway"])]
    if rule.get("production"):
        words = [database_address.in_production(run)]
    if rule.get("empties"):
        words = [f"{word}/{pattern}" for word in words for pattern in _ALL_BUT_GIT]
    _record(run, rule, words)


def _record(run: Invocation, rule: Rule, words: list[str]) -> None:
    if rule["effect"] == "send":
        run.read_paths += tuple(run.absolute(word) for word in words[:MOST_PATHS] if ":" not in word)
    if not rule["by_place"]:
        effect = run.record(rule, " ".join(words))
        effect.words = [run.walker.shown(word) for word in words]
        return
    recursive = rule.get("recursive", False)  # true, or the flag that makes it so
    traits: Traits = {
        "rule": rule,
        "recursive": recursive is True or recursive in run.flags,
        "replaces": rule.get("replaces", False),
        "shreds": rule.get("shreds", False),
        "attended": rule.get("attended", False),
    }
    if "bulk" in rule:  # otherwise that depends on the word
        traits["bulk"] = rule["bulk"]
    for word in dict.fromkeys(words):
        run.file(rule["effect"], word, **traits)


def _is_read_only(run: Invocation) -> bool:
    listed = run.program.get("read_only")
    return listed is True or (listed is not None and run.arguments.starts_with(listed))


def _guess_from_words(run: Invocation) -> None:
    """Record what a call that no rule matched seems to do."""
    catalog = run.walker.catalog
    is_unknown = run.program is UNKNOWN_PROGRAM
    if "verbs" in run.program:
        for word in verbs.pulled_files(run.arguments):
            run.file("overwrite", word, rule=catalog.rule("settings.pull"))
        if folder := verbs.mirrored_folder(run.arguments):
            record_mirror(run, catalog.rule("program.mirror"), folder)
        destroying, inner = verbs.guess(run.argv, run.arguments, catalog, is_unknown)
        if destroying:
            run.emit("program.destroying-verb", " ".join([run.call.program, *destroying]))
            return
        if inner:
            run.emit("program.unknown")
            run.command(inner, stdin=run.stdin)
            return
    run.emit("program.unknown" if is_unknown else "program.change")


# Proofs


def is_understood(run: Invocation) -> bool:
    """Return whether all that steers the call is known, so that finding no change proves that there is none."""
    harmless = run.program.get("harmless", False)
    if isinstance(harmless, bool):
        return harmless
    if run.scope.passes_variables:
        return False
    if not run.call.known and ((run.values and run.values.splits_unknown) or may_hide_an_option(run)):
        return False
    if run.has_marks and _glob_may_do_harm(run):
        return False
    more = subcommand_options(run.program, run.operands[0]).harmless if run.operands else ("--help", "--version")
    return all(name in harmless or name in more for name in run.arguments.spelled)


def may_hide_an_option(run: Invocation) -> bool:
    """Return whether an unknown word may be an option, as `sort $(cat options) f` may be `sort -o x f`."""
    for word in _before_double_dash(run):
        is_option = word.startswith("-")
        unknown = run.walker.unknown_in(word if is_option else word[:1])
        if unknown is None:
            continue
        stream = unknown.stream
        if stream and (unknown.is_file or stream.roots or stream.lists_names):
            continue  # a name that find lists starts with its folder
        if unknown.many or not stream or is_option or word in run.operands:
            return True  # only a quoted substitution is sure to stay the value of its option
    return False


def _before_double_dash(run: Invocation) -> list[str]:
    return run.argv[1 : len(run.argv) - len(run.flags.get("--", ()))]


def _glob_may_do_harm(run: Invocation) -> bool:
    """Detect `uniq *`, which overwrites its second file, and `sort *` where a file is named like an option."""
    if run.program.get("writes") == "second" and not all(map(marks.is_plain, run.operands)):
        return True
    if not any(word.lstrip("-").startswith(_LIVE_GLOBS) for word in _before_double_dash(run)):
        return False
    try:
        return run.walker.request.reads_disk and any(name.startswith("-") for name in os.listdir(run.cwd))
    except (OSError, ValueError):
        return False


# Tools that copy between this machine and remote storage


def record_mirror(run: Invocation, rule: Rule, folder: str, source: str = "") -> bool:
    """If the folder is local, record a mirror onto it as a deletion there. Return whether it is local."""
    if not _is_local(run, folder):
        return False
    run.file("delete", folder.removesuffix("/") + "/", bulk=True, mirror=mirror_of(run, source), rule=rule)
    return True


def mirror_of(run: Invocation, source: str = "") -> Mirror:
    """Describe a mirror. Its source counts only if it is local, and nothing before in the line can have changed it."""
    is_filtered = any(name.startswith(_FILTERING) for name in run.call.flags)
    if is_filtered or not (_is_local(run, source) and run.walker.only_reads()):
        return Mirror(is_filtered=is_filtered)
    return Mirror(run.absolute(source))


def _is_local(run: Invocation, word: str) -> bool:
    """Return whether the word is a path on this machine. For some tools, `store/bucket` names a remote."""
    if is_remote(word) or word in ("", "-"):
        return False
    return word.startswith(("/", ".")) or not marks.is_plain(word) or os.path.lexists(run.absolute(word))


def _record_download(run: Invocation, words: list[str]) -> None:
    """If the words are remote sources and then a local destination, record a copy like one by `scp`."""
    *sources, destination = words or [""]
    if not (all(map(is_remote, sources)) and _is_local(run, destination)):
        return
    arriving = [effect for word in sources for effect in paths.effects_on(run, "read", word.rpartition(":")[2] or ".")]
    if arriving:
        run.file("overwrite", destination, sources=arriving, transfer="sync", replaces=True, from_elsewhere=True)
