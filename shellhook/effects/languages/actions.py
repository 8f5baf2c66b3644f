"""Library functions that change something. Each records the effects that the like command would have."""

from __future__ import annotations

from shellhook.effects import folders
from shellhook.effects.languages import results, unread
from shellhook.effects.languages.runtime import Runtime
from shellhook.effects.languages.values import Call, Name, Value, items
from shellhook.effects.state import Scope, Stream
from shellhook.syntax import marks

_PATH_KEYWORDS = ("path", "file", "name", "src", "filename")
_WRITING_CONSTANTS = {"O_TRUNC": "w", "O_WRONLY": "a", "O_RDWR": "a"}


def _targets(runtime: Runtime, call: Call) -> list[str]:
    words = runtime.words([call.argument(0, *_PATH_KEYWORDS)])
    return [runtime.with_home(word) for word in words] if runtime.language == "r" else words


def delete(runtime: Runtime, call: Call) -> None:
    for word in _targets(runtime, call):
        runtime.run.file("delete", word, recursive=call.is_set("recursive"))


def delete_each(runtime: Runtime, call: Call) -> None:
    for word in runtime.words(call.arguments or [runtime.variable("$_")]):
        runtime.run.file("delete", word)


def delete_tree(runtime: Runtime, call: Call) -> None:
    takes_several = runtime.language == "perl"
    for word in runtime.words(call.arguments) if takes_several else _targets(runtime, call):
        if not (takes_several and word in ("0", "1")):  # rmtree's old switches
            runtime.run.file("delete", word, recursive=True)


def delete_found(runtime: Runtime, call: Call) -> None:
    """A method that only files have, on an object that we lost track of."""
    runtime.run.file("delete", runtime.text(Name(call.function.dotted.rpartition(".")[0])))


def overwrite(runtime: Runtime, call: Call) -> None:
    appends = any(isinstance(each, Name) and each.dotted == "FILE_APPEND" for each in call.arguments)
    modes = [mode for key in ("flag", "mode") if isinstance(mode := call.options.get(key), str)]
    for word in _targets(runtime, call):
        _open(runtime, word, "a" if appends or call.is_set("append") or "a" in "".join(modes) else "w")


def append(runtime: Runtime, call: Call) -> None:
    for word in _targets(runtime, call):
        _open(runtime, word, "a")


def create(runtime: Runtime, call: Call) -> None:
    for word in _targets(runtime, call):
        runtime.run.file("create", word)


def read(runtime: Runtime, call: Call) -> Value | None:
    return next((_open(runtime, word, "r") for word in _targets(runtime, call)), None)


def open_file(runtime: Runtime, call: Call) -> Value | None:
    mode = call.argument(1, "mode", "flags")
    if isinstance(mode, Name):
        mode = _WRITING_CONSTANTS.get(mode.dotted.rpartition(".")[2], "r")
    for word in _targets(runtime, call):
        if word.startswith("|") and runtime.language == "ruby":
            runtime.run.script(word[1:])
        else:
            return _open(runtime, word, mode if isinstance(mode, str) else "r")
    return None


def open_in_perl(runtime: Runtime, call: Call) -> None:
    mode, *rest = [word.strip() for word in runtime.words(call.arguments[1:])] or [""]
    if mode.startswith("|") or mode.endswith("|"):
        _start(runtime, call, rest or [mode.strip("|")])
    elif mode.startswith((">", "+")):
        word = rest[0] if rest else mode.lstrip("+<> ")
        if "&" not in mode[:3]:
            _open(runtime, word, "a" if mode.startswith((">>", "+<")) else "w")
    else:
        _open(runtime, rest[0] if rest else mode.lstrip("< "), "r")


def _open(runtime: Runtime, word: str, mode: str) -> Value:
    run = runtime.run
    if word.startswith(("http://", "https://")):
        return results.downloaded_from(runtime, word)
    word = {"0": "-", "php://stdin": "-"}.get(word, word)
    if word in ("1", "2") or word.startswith("php://"):
        return Name("file")
    if "w" in mode and word not in runtime.read_files:
        run.file("overwrite", word)
    elif "w" in mode or "a" in mode or "+" in mode:  # writing back what was read is an edit
        run.file("write", word)
    elif "x" in mode:
        run.file("create", word)
    else:
        runtime.read_files.add(word)
        run.file("read", word)
    return Name("file", None, run.contents(word))


def _like(runtime: Runtime, program: list[str], operands: list[Value | None]) -> None:
    if None not in operands:
        runtime.run.command([*program, "--", *runtime.words(operands)])


def move(runtime: Runtime, call: Call) -> None:
    _like(runtime, ["mv"], [call.argument(0, "src"), call.argument(1, "dst", "target")])


def copy(runtime: Runtime, call: Call) -> None:
    _like(runtime, ["cp", "-r"], [call.argument(0, "src"), call.argument(1, "dst")])


def link(runtime: Runtime, call: Call) -> None:
    _like(runtime, ["ln", "-s"], [call.argument(0, "src"), call.argument(1, "dst")])


def change_permissions(runtime: Runtime, call: Call) -> None:
    """Perl and Ruby name the files last, and the others first."""
    name = call.function.dotted
    files_last = runtime.language in ("perl", "ruby") and call.function.receiver is None
    words = runtime.words(call.arguments[1 + ("chown" in name) :]) if files_last else _targets(runtime, call)
    mode = call.argument(0 if files_last else 1, "mode")
    if "chmod" in name and isinstance(mode, str) and mode.removeprefix("0o").isdecimal():
        _like(runtime, ["chmod", *["-R"] * name.endswith("_R")], [mode.removeprefix("0o"), *words])
        return
    for word in words:
        runtime.run.file("permissions", word, recursive=name.endswith("_R"))


def change_folder(runtime: Runtime, call: Call) -> None:
    for word in _targets(runtime, call):
        runtime.run.change_folder(word)


def shell(runtime: Runtime, call: Call) -> None:
    """The first argument is a command line, or a list of words."""
    command = call.argument(0, "args", "cmd", "command")
    if isinstance(command, Name) and command.stream is None and call.function.dotted.startswith("subprocess."):
        command = command if call.is_set("shell") else None  # most likely a list, which no shell reads
    _start(runtime, call, runtime.words([command]))


def spawn(runtime: Runtime, call: Call) -> None:
    """The arguments are a program and its words, or one command line."""
    given = [each for each in call.arguments if not isinstance(each, Name)]
    first = call.arguments[:1] if call.arguments and isinstance(call.arguments[0], Name) else []
    listed = [call.options.get("cmd"), call.options.get("args")]
    _start(runtime, call, runtime.words(call.arguments if runtime.language != "js" else [*first, *given, *listed]))


def replace_process(runtime: Runtime, call: Call) -> None:
    """`execv` and its kind repeat the program's name, and `spawnv` has a mode before it."""
    words = runtime.words(call.arguments["spawn" in call.function.dotted and "posix" not in call.function.dotted :])
    _start(runtime, call, words[:1] + words[2:])


def _start(runtime: Runtime, call: Call, words: list[str]) -> None:
    run, given = runtime.run, call.options.get("input")
    inherited, run.stdin = run.stdin, Stream(given) if isinstance(given, str) else run.stdin
    if len(words) == 1 or (words and call.is_set("shell")):
        run.script(" ".join(words), _scope(runtime, call))
    elif words and (marks.is_known(words[0]) or "/" in words[0]):
        run.command(words, _scope(runtime, call), run.stdin)
    run.stdin = inherited


def _scope(runtime: Runtime, call: Call) -> Scope:
    scope = runtime.run.inner_scope()
    for word in runtime.words([call.options.get("cwd", call.options.get("chdir"))]):
        scope.cwd = folders.entered(runtime.run.walker, word, scope.cwd, scope.inherited_cwd)
        scope.inherited_cwd &= not word.startswith("/")
    return scope


def send(runtime: Runtime, call: Call) -> None:
    """`requests.post` and its kind. Any file that the script has read may go with it."""
    body = Stream()
    body.paths = runtime.run.read_paths
    method = call.function.dotted.rpartition(".")[2].upper()
    runtime.run.command(["curl", "-X", method, *runtime.words([call.argument(0, "url")])], stdin=body)


def redirect_to_socket(runtime: Runtime, call: Call) -> None:
    source = call.argument(0)
    if isinstance(source, Name) and source.dotted.startswith("socket."):
        runtime.run.emit("net.remote-shell", source.dotted.partition(".")[0])


def evaluate(runtime: Runtime, call: Call) -> None:
    for code in items(call.argument(0))[:1]:
        if isinstance(code, str):
            runtime.execute(code)
        elif isinstance(code, Name) and code.stream and code.stream.text is not None:
            runtime.execute(code.stream.text)
        elif isinstance(code, Name):
            unread.judge_by_origin(runtime.run, code.stream, code.dotted)
