"""Handlers for the programs that choose files and run a command on each: find, fd, xargs and parallel."""

import os
from collections.abc import Sequence

from shellhook.core.model import Search
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import Stream, Unknown
from shellhook.syntax import marks

_LEADING_OPTIONS = ("-O1", "-O2", "-O3", "--")
_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
# Each action that prints -> how many words it takes.
_PRINTING = {"-print": 0, "-print0": 0, "-ls": 0, "-printf": 1, "-fprint": 1, "-fprint0": 1, "-fls": 1, "-fprintf": 2}
_WITH_A_VALUE = frozenset({
    "-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-wholename", "-iwholename", "-lname", "-ilname",
    "-type", "-xtype", "-maxdepth", "-mindepth", "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum",
    "-samefile", "-fstype", "-regextype", "-used", "-newer", "-anewer", "-cnewer", "-newermt", "-newerat", "-newerct",
    "-mtime", "-atime", "-ctime", "-Btime", "-mmin", "-amin", "-cmin", "-Bmin", "-flags", "-context",
})  # fmt: skip
_WITHOUT_A_VALUE = frozenset({
    "-o", "-or", "-a", "-and", "-not", "-true", "-false", "-prune", "-quit", "-empty", "-depth", "-d", "-xdev",
    "-mount", "-follow", "-daystart", "-noleaf", "-nouser", "-nogroup", "-readable", "-writable", "-executable",
    "-nowarn", "-ignore_readdir_race", "--help", "--version",
})  # fmt: skip
_PLACEHOLDERS = ("{}", "{.}", "{/}", "{//}", "{/.}", "{1}", "{2}")


def find(run: Invocation) -> Stream:
    words = run.argv[1:]
    position = next((index for index, word in enumerate(words) if not _is_leading_option(word)), len(words))
    first_root = position
    follows_links = not {"L", "H"}.isdisjoint("".join(words[:position]))
    while position < len(words) and (words[position][:1] not in ("-", "(", "!") or words[position] == "-f"):
        position += 1
    roots = [word for word in words[first_root:position] if word != "-f"] or ["."]  # BSD's `-f` names one
    tests: list[str] = []
    actions: list[tuple[str, list[str]]] = []
    exact = not follows_links  # the tests alone say which files are chosen
    while position < len(words):
        word = words[position]
        end = position + 1 + (1 if word in _WITH_A_VALUE else _PRINTING.get(word, 0))
        if word in _RUNNING:
            end = _end_of_command(words, position) + 1
        if word in _RUNNING or word in _PRINTING or word == "-delete":
            actions.append((word, words[position + 1 : end]))
        else:
            if word.startswith("-") and word not in _WITH_A_VALUE and word not in _WITHOUT_A_VALUE:
                run.emit("program.unknown")
            # A test after an action, or one that the shell might change, leaves the choice unsure.
            if actions or not all(map(marks.is_plain, words[position:end])):
                exact = False
            tests += map(run.walker.shown, words[position:end])
        position = end
    for action, arguments in actions:
        _follow_action(run, action, arguments, _listing(run, roots, tests if exact else None, is_piped=False))
        if action in _RUNNING:  # its status filters what later actions get
            exact = False
    listing = _listing(run, roots, tests if exact else None)
    if any(action not in ("-print", "-print0") for action, _ in actions):
        listing.text = None
    return listing


def _is_leading_option(word: str) -> bool:
    return word in _LEADING_OPTIONS or (len(word) > 1 and word[0] == "-" and not word[1:].strip("HLPEXdsxf"))


def _end_of_command(words: list[str], position: int) -> int:
    for end in range(position + 1, len(words)):
        if words[end] == ";" or (words[end] == "+" and "{}" in words[end - 1]):
            return end
    return len(words)


def _follow_action(run: Invocation, action: str, arguments: list[str], listing: Stream) -> None:
    if action == "-delete":
        run.file("delete", _mark_for_each(run, listing))
    elif action in _RUNNING:
        items = _items(run, listing, whole_lines=True)
        if arguments[-2:] == ["{}", "+"]:
            commands = [[*arguments[:-2], *items]] if items else []
        else:
            command = arguments[:-1] if arguments[-1:] in ([";"], ["+"]) else arguments
            commands = [[word.replace("{}", item) for word in command] for item in items]
        for command in commands:
            scope = run.inner_scope()
            if action.endswith("dir"):
                scope.cwd = ""
            run.command(command, scope)
    elif action.startswith("-f") and arguments:
        run.file("overwrite", arguments[0])


def _listing(run: Invocation, roots: Sequence[str], tests: list[str] | None, is_piped: bool = True) -> Stream:
    """Return the output of a search below the roots. `tests` is None if they do not say which files it chooses."""
    listing = Stream(producer=run.call)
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
        found = [run.walker.search(root, search) for root, search in listing.searches.items()]
        if None not in found:
            listing.text = "".join(name + "\n" for names in found for name in names or ())
    return listing


def _mark_for_each(run: Invocation, stream: Stream | None) -> str:
    """Return a mark that stands for each item of the stream."""
    source = f"each of `{stream.producer.text[:150]}`" if stream and stream.producer else "each input"
    return run.walker.mark(Unknown(source, many=True, stream=stream))


def _items(run: Invocation, stream: Stream | None, whole_lines: bool) -> list[str]:
    if stream is None or stream.text is None:
        return [_mark_for_each(run, stream)]
    return stream.text.splitlines() if whole_lines else stream.text.split()


def _run_for_each(
    run: Invocation, command: list[str], items: list[str], placeholders: Sequence[str], as_text: bool
) -> None:
    """Walk the command with each item in place of its placeholders, or with all the items at its end."""
    used = [placeholder for placeholder in placeholders if any(placeholder in word for word in command)]
    if used and len(items) > run.walker.most_items:
        items = [*(item for item in items if item.startswith("/")), _mark_for_each(run, None)]
    commands = [] if used else [[*command, *items]]
    if used:
        for item in items:
            argv = command
            for placeholder in used:
                argv = [word.replace(placeholder, item) for word in argv]
            commands.append(argv)
    for argv in commands:
        if as_text:
            run.script(" ".join(argv))
        else:
            run.command(argv)


def xargs(run: Invocation) -> None:
    if run.only_pretends() or not run.operands:
        return
    stream = run.contents(run.flag("-a")) if "-a" in run.flags else run.stdin
    run.is_followed = "-t" not in run.flags  # which shows each command
    placeholders = [run.flag(name) or "{}" for name in ("-I", "-i", "-J") if name in run.flags]
    items = _items(run, stream, whole_lines=bool(placeholders) or "-0" in run.flags)
    _run_for_each(run, run.operands, items, placeholders, as_text=False)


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
    placeholders = [run.flag("-I")] if "-I" in run.flags else _PLACEHOLDERS
    if "-q" not in run.flags:
        _run_for_each(run, command, items, placeholders, as_text=True)
    # Without `-q` the quotes of `sh -c 'a b'` are lost, but what was meant may still be what happens.
    if "-q" in run.flags or (" " not in command[0] and any(" " in word for word in command)):
        _run_for_each(run, command, items, placeholders, as_text=False)


def fd(run: Invocation) -> Stream:
    words = run.argv
    start = next((i for i, word in enumerate(words) if word in ("-x", "-X", "--exec", "--exec-batch")), len(words))
    end = words.index(";", start) if ";" in words[start:] else len(words)
    run.read_arguments(words[:start] + words[end + 1 :])
    listing = _listing(run, run.operands[1:] or ["."], None)
    if command := words[start + 1 : end]:
        _run_for_each(run, command, [_mark_for_each(run, listing)], _PLACEHOLDERS, as_text=False)
    elif any(name.startswith("--exec") or name in ("-x", "-X") for name in run.flags):
        run.emit("program.unknown")
    return listing
