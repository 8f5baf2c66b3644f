"""Programs that choose files and run a command on each: find, fd, xargs and parallel."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shellhook.core.model import Search
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream, Unknown
from shellhook.syntax import marks

_LEADING_OPTIONS = ("-O1", "-O2", "-O3", "--")
_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTING = {"-print": 0, "-print0": 0, "-ls": 0, "-printf": 1, "-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_WITH_A_VALUE = frozenset(
    {"-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-wholename", "-iwholename", "-lname", "-ilname"}
    | {"-type", "-xtype", "-maxdepth", "-mindepth", "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links"}
    | {"-inum", "-samefile", "-fstype", "-regextype", "-used", "-newer", "-anewer", "-cnewer", "-newermt", "-newerat"}
    | {"-newerct", "-mtime", "-atime", "-ctime", "-Btime", "-mmin", "-amin", "-cmin", "-Bmin", "-flags", "-context"}
)
_WITHOUT_A_VALUE = frozenset(
    {
        "-o",
        "-or",
        "-a",
        "-and",
        "-not",
        "-true",
        "-false",
        "-prune",
        "-quit",
        "-empty",
        "-depth",
        "-d",
        "-xdev",
        "-mount",
    }
    | {"-follow", "-daystart", "-noleaf", "-nouser", "-nogroup", "-readable", "-writable", "-executable", "-nowarn"}
    | {"-ignore_readdir_race", "--help", "--version"}
)
_PLACEHOLDERS = ("{}", "{.}", "{/}", "{//}", "{/.}", "{1}", "{2}")
_MOST_ITEMS = 32


def find(run: Invocation) -> Stream:
    words = run.argv[1:]
    position = next((index for index, word in enumerate(words) if not _is_leading(word)), len(words))
    first_root, follows_links = position, not {"L", "H"}.isdisjoint("".join(words[:position]))
    while position < len(words) and (words[position][:1] not in ("-", "(", "!") or words[position] == "-f"):
        position += 1
    roots = [word for word in words[first_root:position] if word != "-f"] or ["."]  # BSD's `-f` names one
    tests: list[str] = []
    actions: list[tuple[str, list[str]]] = []
    exact = not follows_links
    while position < len(words):
        word = words[position]
        end = position + 1 + (_PRINTING.get(word, 0) or word in _WITH_A_VALUE)
        if word in _RUNNING:
            end = _end_of_command(words, position)
        if word in _RUNNING or word in _PRINTING or word == "-delete":
            actions.append((word, words[position + 1 : end]))
        else:
            if word[:1] == "-" and word not in _WITH_A_VALUE and word not in _WITHOUT_A_VALUE:
                run.emit("program.unknown")
            # A test after an action, or one that the shell might change, leaves the choice unsure.
            exact &= not actions and all(map(marks.is_plain, words[position:end]))
            tests += map(run.walker.shown, words[position:end])
        position = end + (word in _RUNNING)
    for action, arguments in actions:
        _act(run, action, arguments, _listing(run, roots, tests if exact else None, is_piped=False))
        exact &= action not in _RUNNING  # its status filters what later actions get
    return _listing(run, roots, tests if exact else None)


def _is_leading(word: str) -> bool:
    return word in _LEADING_OPTIONS or (len(word) > 1 and word[0] == "-" and not word[1:].strip("HLPEXdsxf"))


def _end_of_command(words: list[str], position: int) -> int:
    for end in range(position + 1, len(words)):
        if words[end] == ";" or (words[end] == "+" and "{}" in words[end - 1]):
            return end
    return len(words)


def _act(run: Invocation, action: str, arguments: list[str], listing: Stream) -> None:
    if action == "-delete":
        run.file("delete", _each(run, listing))
    elif action in _RUNNING:
        item, scope = _each(run, listing), run.inner_scope()
        if action.endswith("dir"):
            scope.cwd = ""
        run.command([word.replace("{}", item) for word in arguments], scope)
    elif action.startswith("-f") and arguments:
        run.file("overwrite", arguments[0])


def _listing(run: Invocation, roots: Sequence[str], tests: list[str] | None, is_piped: bool = True) -> Stream:
    listing = Stream()
    listing.producer = run.call
    # The consumer may stand in another folder.
    is_anchored = bool(run.cwd) and not run.inherited_cwd
    listing.roots = [os.path.join(run.cwd, root) if is_anchored and marks.is_plain(root) else root for root in roots]
    if tests is not None:
        listing.searches = {
            anchored: Search(
                tests, run.cwd, not root.startswith("/"), run.argv, is_piped, run.walker.request.env.get("PATH")
            )
            for root, anchored in zip(roots, listing.roots, strict=True)
        }
    return listing


def _each(run: Invocation, stream: Stream | None) -> str:
    source = f"each of `{stream.producer.text[:150]}`" if stream and stream.producer else "each input"
    unknown = Unknown(source, many=True)
    unknown.stream = stream
    return run.walker.mark(unknown)


def _items(run: Invocation, stream: Stream | None, whole_lines: bool) -> list[str]:
    if stream is None or stream.text is None:
        return [_each(run, stream)]
    return stream.text.splitlines() if whole_lines else stream.text.split()


def _run_for_each(run: Invocation, command: list[str], items: list[str], places: Sequence[str], as_text: bool) -> None:
    used = [place for place in places if any(place in word for word in command)]
    if used and len(items) > _MOST_ITEMS:
        items = [*(item for item in items if item.startswith("/")), _each(run, None)]
    for item in items if used else [""]:
        argv = command if used else [*command, *items]
        for place in used:
            argv = [word.replace(place, item) for word in argv]
        if as_text:
            run.script(" ".join(argv))
        else:
            run.command(argv)


def xargs(run: Invocation) -> None:
    if run.only_pretends() or not run.operands:
        return
    stream = run.contents(run.flag("-a")) if "-a" in run.flags else run.stdin
    run.is_followed = "-t" not in run.flags  # which shows each command
    places = [run.flag(name) or "{}" for name in ("-I", "-i", "-J") if name in run.flags]
    _run_for_each(run, run.operands, _items(run, stream, bool(places)), places, as_text=False)


def parallel(run: Invocation) -> None:
    if run.only_pretends():
        return
    words = run.operands
    split = next((index for index, word in enumerate(words) if word.startswith(":::")), len(words))
    if words[split : split + 1] == [":::"]:
        items = [word for word in words[split:] if not word.startswith(":::")]
    else:
        items = _items(run, run.stdin if split == len(words) else None, whole_lines=True)
    command = words[:split] or ["{}"]
    places = [run.flag("-I")] if "-I" in run.flags else _PLACEHOLDERS
    if "-q" not in run.flags:
        _run_for_each(run, command, items, places, as_text=True)
    # Without `-q` the quotes of `sh -c 'a b'` are lost, but what was meant may still be what happens.
    if "-q" in run.flags or (" " not in command[0] and any(" " in word for word in command)):
        _run_for_each(run, command, items, places, as_text=False)


def fd(run: Invocation) -> Stream:
    words = run.argv
    start = next((i for i, word in enumerate(words) if word in ("-x", "-X", "--exec", "--exec-batch")), len(words))
    end = words.index(";", start) if ";" in words[start:] else len(words)
    run.read_arguments(words[:start] + words[end + 1 :])
    listing = _listing(run, run.operands[1:] or ["."], None)
    if command := words[start + 1 : end]:
        _run_for_each(run, command, [_each(run, listing)], _PLACEHOLDERS, as_text=False)
    elif any(name.startswith("--exec") or name in ("-x", "-X") for name in run.flags):
        run.emit("program.unknown")
    return listing
