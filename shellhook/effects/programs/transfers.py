"""Handlers for the programs that put files somewhere else: cp, mv, ln, install, rsync, scp, lftp, tar and unzip."""

import os
from typing import Unpack

from shellhook.core.model import Mirror
from shellhook.core.paths import is_remote
from shellhook.core.rule_types import Traits
from shellhook.effects.addresses import is_loopback
from shellhook.effects.calls import rule_effects
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import apply_rules, follow_rules
from shellhook.effects.shell import paths
from shellhook.effects.shell.state import REMOTE_HOME
from shellhook.places import MKTEMP_MARK, is_scratch
from shellhook.syntax import marks

_RSYNC_LOOKS_CLOSER = frozenset({"-c", "--checksum", "-I", "--ignore-times"})
# How the options begin that change which names it compares.
_RSYNC_CHOOSES = (
    "-f", "-F", "-C", "-R", "-K", "-m", "-x", "--include", "--exclude-from", "--files-from", "--cvs", "--relative",
    "--delete-excluded", "--delete-missing", "--keep-dirlinks", "--prune", "--one-file", "--iconv", "-d", "--dirs",
)  # fmt: skip


def _sources_and_destination(run: Invocation) -> tuple[list[str], str]:
    """Return the sources and the destination."""
    if run.flag("--target-directory"):
        return run.operands, run.flag("--target-directory") + "/"
    if len(run.operands) == 1 and not marks.is_plain(run.operands[0]):  # `mv *` and `xargs mv` give both ends
        return run.operands, run.expander().unknown(run.walker.shown(run.operands[0]))
    return run.operands[:-1], run.operands[-1] if len(run.operands) > 1 else ""


def _record_arrival(
    run: Invocation, words: list[str], destination: str, clobbers: bool, **traits: Unpack[Traits]
) -> None:
    """Record that the files which the words name land on the destination."""
    arriving = [effect for word in words for effect in paths.effects_on(run, "read", word)]
    if "--no-target-directory" in run.flags:
        arriving = []
    traits["sources"] = arriving
    traits["asks_first"] = bool(arriving) and "-i" in run.flags and "-n" not in run.flags
    for effect in run.file("overwrite" if clobbers else "create", destination, **traits):
        if len(words) == 1:
            run.walker.written[effect.target] = run.contents(words[0])


def _keeps_existing(run: Invocation) -> bool:
    return "--no-clobber" in run.flags or "--backup" in run.flags or ("-i" in run.flags and "-f" not in run.flags)


def copy(run: Invocation) -> None:
    if run.only_pretends():
        return
    if run.program["name"] == "install" and "-d" in run.flags:
        for word in run.operands:
            run.file("create", word)
        return
    sources, destination = _sources_and_destination(run)
    for word in sources:
        run.file("read", word)
    recursive = "-r" in run.flags or "-a" in run.flags
    links = run.program["name"] == "cp" and ("-s" in run.flags or "-l" in run.flags)
    _record_arrival(
        run, sources, destination, not _keeps_existing(run), transfer="copy", recursive=recursive, makes_links=links
    )


def move(run: Invocation) -> None:
    if run.only_pretends():
        return
    sources, destination = _sources_and_destination(run)
    for word in sources:
        run.file("delete" if destination == "/dev/null" else "move", word, transfer="move", recursive=True)
    _record_arrival(run, sources, destination, not _keeps_existing(run), transfer="move", replaces=True)


def link(run: Invocation) -> None:
    if run.only_pretends():
        return
    names_destination = len(run.operands) > 1 or run.flag("--target-directory")
    sources, destination = _sources_and_destination(run) if names_destination else (run.operands, "./")
    clobbers = "-f" in run.flags and "--backup" not in run.flags
    _record_arrival(run, sources, destination, clobbers, transfer="link", replaces=True, makes_links=True)
    if not run.has_flag("-s", "--symbolic"):
        return
    for source in sources:
        path = run.absolute(destination)
        if destination.endswith("/") or MKTEMP_MARK in os.path.basename(path) or os.path.isdir(path):
            path = run.absolute(os.path.join(destination, os.path.basename(source.rstrip("/"))))
        # A path in a temporary folder passes as harmless by its text alone, so a link that leads out must be followed.
        if is_scratch(path, run.walker.home) and (target := paths.absolute(source, os.path.dirname(path))):
            run.walker.links[path] = target


def _split_host(run: Invocation, word: str) -> tuple[str, str]:
    """Split `deploy@db1:/data` into `deploy@db1` and `/data`. A local path has an empty host."""
    host, _, path = word.removeprefix("rsync://").removeprefix("scp://").partition(":")
    if "://" in word:
        return run.walker.shown(host.partition("/")[0]), "module/" + word.split("/", 3)[-1]
    if not is_remote(word):
        return "", word
    return run.walker.shown(host), REMOTE_HOME + path[1:] if path.startswith("~") else path or "."


def remote_copy(run: Invocation) -> None:
    """Judge rsync and scp."""
    if run.only_pretends() or len(run.operands) < 2 or "--list-only" in run.flags:
        run.emit("program.change")
        return
    *sources, destination = run.operands
    is_first = run.walker.only_reads()
    host, path = _split_host(run, destination)
    local = [word for word in sources if not _split_host(run, word)[0]]
    for word in local:
        run.file("read", word)
        if "--remove-source-files" in run.flags:
            run.file("move" if not host else "delete", word, bulk=True)
    is_rsync = run.program["name"] == "rsync"
    if not host:
        traits: Traits = {
            "transfer": "sync",
            "replaces": "--inplace" not in run.flags,
            "from_elsewhere": len(local) < len(sources),
            "skips_same": is_rsync and _RSYNC_LOOKS_CLOSER.isdisjoint(run.flags),
        }
        arriving = [_split_host(run, word)[1] for word in sources]
        # rsync takes `folder/` for what is in it, as every program takes `folder/.`.
        arriving = [word + "." if is_rsync and word.endswith("/") else word for word in arriving]
        _record_arrival(run, arriving, path, True, **traits)
    elif is_loopback(host):
        run.emit("program.change", destination)
    else:
        run.emit("net.upload", destination)
    if is_rsync:
        _record_rsync_losses(run, sources, destination, can_compare=is_first and len(local) == len(sources) == 1)


def _record_rsync_losses(run: Invocation, sources: list[str], destination: str, can_compare: bool) -> None:
    """Record a sync into a top-level folder, and what `--delete` takes.

    `can_compare` says that there is one local source, which nothing before in the line has changed.
    """
    host, path = _split_host(run, destination)
    deletes = any(name == "--del" or name.startswith("--delete") for name in run.flags)
    whole = paths.absolute(path, "")
    is_new = (
        not (host or run.scope.host or _on_server(run)) and run.walker.request.reads_disk and not os.path.exists(whole)
    )
    is_top_level = whole.count("/") == 1 and whole != "/tmp" and not is_new
    if is_top_level and (deletes or any(map(_names_contents, sources)) or _on_server(run)):
        run.emit("rsync.top-level-delete" if deletes else "rsync.top-level", destination)
    if not deletes:
        return
    for word in sources:
        is_whole = _names_contents(word) or run.has_flag("-R", "--relative")
        name = "" if is_whole else _split_host(run, word)[1].rpartition("/")[2]
        mirrored = f"{path.removesuffix('/')}/{name}"  # it follows a link that is the destination
        mirror = _rsync_mirror(run, word) if can_compare else rule_effects.mirror_of(run)
        run.file("delete", mirrored, host, bulk=True, mirror=mirror, rule=run.walker.catalog.rule("rsync.delete"))


def _rsync_mirror(run: Invocation, source: str) -> Mirror:
    spared = run.flags.get("--exclude", [])
    is_plain = all(marks.is_plain(each) and "/" not in each.strip("/") and "**" not in each for each in spared)
    if not is_plain or any(name.startswith(_RSYNC_CHOOSES) for name in run.flags):
        return Mirror(is_filtered=True)
    return Mirror(run.absolute(source), spared, is_filtered=bool(spared))


def _names_contents(source: str) -> bool:
    return source.endswith(("/", "/.", marks.STAR)) or source == "."


def _on_server(run: Invocation) -> bool:
    return bool(run.walker.settings["profile"] == "server")


def lftp(run: Invocation) -> None:
    """Judge lftp, whose `mirror` downloads unless `-R` turns it round."""
    follow_rules(run)
    scripts = [*run.flags.get("-e", ()), (run.stdin and run.stdin.text) or ""]
    for statement in "\n".join(scripts).replace(";", "\n").splitlines():
        verb, *words = statement.split() or [""]
        letters = "".join(word for word in words if word.startswith("-") and word[1:2] != "-")
        deletes = "e" in letters or any(word.startswith("--delete") for word in words)
        if verb == "mirror" and deletes and "R" not in letters and {"--reverse", "--dry-run"}.isdisjoint(words):
            folders = [word.strip("'\"") for word in words if not word.startswith("-")]
            folder = folders[-1] if folders[1:] else "./" + os.path.basename("".join(folders))
            folder = run.walker.home + folder[1:] if folder.startswith("~") else folder
            rule_effects.record_mirror(run, run.walker.catalog.rule("program.mirror"), folder)


def tar(run: Invocation) -> None:
    if run.argv[1:] and run.argv[1].isalpha():  # the old style: `tar czf x.tgz dir`
        letters = run.argv[1]
        if "f" in letters:  # the next word is its value, so it must come last
            letters = letters.replace("f", "") + "f"
        run.read_arguments([run.argv[0], "-" + letters, *run.argv[2:]])
    if run.only_pretends():
        return
    _record_tar_files(run)
    for name in ("--to-command", "-I", "--checkpoint-action", "--rsh-command", "-F"):
        for text in run.flags.get(name, ()):
            run.script(text.removeprefix("exec="))


def _record_tar_files(run: Invocation) -> None:
    archive = run.flag("-f") or "-"
    creates = "-c" in run.flags
    appends = run.has_flag("-r", "-u", "-A", "--delete")
    if archive != "-":
        run.file("overwrite" if creates else "write" if appends else "read", archive)
    archive_path = run.absolute(archive)
    if "-C" in run.flags:
        run.change_folder(run.flag("-C"))
    packed = run.operands if creates or appends else []
    for word in packed:
        run.file("read", word)
        if "--remove-files" in run.flags:
            run.file("move", word, recursive=True, bulk=True)
    if "-x" in run.flags and "-O" not in run.flags:
        run.emit("archive.extract-to-root" if run.cwd == "/" else "program.change", archive).unpacks = archive_path


def unzip(run: Invocation) -> None:
    if run.only_pretends() or apply_rules(run):
        return
    archive = run.absolute(run.operands[0]) if run.operands else ""
    if "-d" in run.flags:
        run.change_folder(run.flag("-d"))
    run.emit("program.change").unpacks = archive
