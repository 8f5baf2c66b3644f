"""Handles the library functions that touch files or start programs, by recording what the like command would do."""

from shellhook.effects.languages import unread
from shellhook.effects.languages.library import results
from shellhook.effects.languages.runtime import FunctionCall, Name, Runtime, Value, as_list
from shellhook.effects.shell import folders
from shellhook.effects.shell.state import Scope, Stream
from shellhook.syntax import marks

_PATH_KEYWORDS = ("path", "file", "name", "src", "filename")
_WRITING_CONSTANTS = {"O_TRUNC": "w", "O_WRONLY": "a", "O_RDWR": "a"}


def _targets(runtime: Runtime, call: FunctionCall) -> list[str]:
    words = runtime.words([call.argument(0, *_PATH_KEYWORDS)])
    return [runtime.with_home(word) for word in words] if runtime.language == "r" else words


def delete(runtime: Runtime, call: FunctionCall) -> None:
    for word in _targets(runtime, call):
        runtime.run.file("delete", word, recursive=call.is_set("recursive"))


def delete_each(runtime: Runtime, call: FunctionCall) -> None:
    """Handle a function that deletes each of its arguments. Perl's deletes `$_` if it is given none."""
    for word in runtime.words(call.arguments or [runtime.variable("$_")]):
        runtime.run.file("delete", word)


def delete_tree(runtime: Runtime, call: FunctionCall) -> None:
    takes_several = runtime.language == "perl"
    for word in runtime.words(call.arguments) if takes_several else _targets(runtime, call):
        if not (takes_several and word in ("0", "1")):  # rmtree's old switches
            runtime.run.file("delete", word, recursive=True)


def delete_unknown_object(runtime: Runtime, call: FunctionCall) -> None:
    """Handle a method that only files have, on an object whose path is not known."""
    runtime.run.file("delete", runtime.text(Name(call.function.dotted.rpartition(".")[0])))


def overwrite(runtime: Runtime, call: FunctionCall) -> None:
    appends = any(isinstance(each, Name) and each.dotted == "FILE_APPEND" for each in call.arguments)
    modes = [mode for key in ("flag", "mode") if isinstance(mode := call.options.get(key), str)]
    for word in _targets(runtime, call):
        _open(runtime, word, "a" if appends or call.is_set("append") or "a" in "".join(modes) else "w")


def append(runtime: Runtime, call: FunctionCall) -> None:
    for word in _targets(runtime, call):
        _open(runtime, word, "a")


def create(runtime: Runtime, call: FunctionCall) -> None:
    for word in _targets(runtime, call):
        runtime.run.file("create", word)


def read(runtime: Runtime, call: FunctionCall) -> Value | None:
    return next((_open(runtime, word, "r") for word in _targets(runtime, call)), None)


def open_file(runtime: Runtime, call: FunctionCall) -> Value | None:
    mode = call.argument(1, "mode", "flags")
    if isinstance(mode, Name):
        mode = _WRITING_CONSTANTS.get(mode.dotted.rpartition(".")[2], "r")
    for word in _targets(runtime, call):
        if word.startswith("|") and runtime.language == "ruby":
            runtime.run.script(word[1:])
        else:
            return _open(runtime, word, mode if isinstance(mode, str) else "r")
    return None


def open_in_perl(runtime: Runtime, call: FunctionCall) -> None:
    mode, *rest = [word.strip() for word in runtime.words(call.arguments[1:])] or [""]
    if mode.startswith("|") or mode.endswith("|"):
        _start_program(runtime, call, rest or [mode.strip("|")])
    elif mode.startswith((">", "+")):
        word = rest[0] if rest else mode.lstrip("+<> ")
        if "&" not in mode[:3]:
            _open(runtime, word, "a" if mode.startswith((">>", "+<")) else "w")
    else:
        _open(runtime, rest[0] if rest else mode.lstrip("< "), "r")


def _open(runtime: Runtime, word: str, mode: str) -> Value:
    """Record the opening of a file in a mode such as `w`, and return the open file."""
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


def _run_like(runtime: Runtime, program: list[str], operands: list[Value | None]) -> None:
    if None not in operands:
        runtime.run.command([*program, "--", *runtime.words(operands)])


def move(runtime: Runtime, call: FunctionCall) -> None:
    _run_like(runtime, ["mv"], [call.argument(0, "src"), call.argument(1, "dst", "target")])


def copy(runtime: Runtime, call: FunctionCall) -> None:
    _run_like(runtime, ["cp", "-r"], [call.argument(0, "src"), call.argument(1, "dst")])


def link(runtime: Runtime, call: FunctionCall) -> None:
    _run_like(runtime, ["ln", "-s"], [call.argument(0, "src"), call.argument(1, "dst")])


def change_permissions(runtime: Runtime, call: FunctionCall) -> None:
    """Handle `chmod` and `chown`. Perl and Ruby name the files last, and the other languages name them first."""
    name = call.function.dotted
    is_recursive = name.endswith("_R")
    files_last = runtime.language in ("perl", "ruby") and call.function.receiver is None
    before_files = 2 if "chown" in name else 1
    words = runtime.words(call.arguments[before_files:]) if files_last else _targets(runtime, call)
    mode = call.argument(0 if files_last else 1, "mode")
    if "chmod" in name and isinstance(mode, str) and mode.removeprefix("0o").isdecimal():
        _run_like(runtime, ["chmod", "-R"] if is_recursive else ["chmod"], [mode.removeprefix("0o"), *words])
        return
    for word in words:
        runtime.run.file("permissions", word, recursive=is_recursive)


def change_folder(runtime: Runtime, call: FunctionCall) -> None:
    for word in _targets(runtime, call):
        runtime.run.change_folder(word)


def shell(runtime: Runtime, call: FunctionCall) -> None:
    """Handle a function whose first argument is a command line, or a list of words."""
    command = call.argument(0, "args", "cmd", "command")
    is_unknown = isinstance(command, Name) and command.stream is None
    if is_unknown and call.function.dotted.startswith("subprocess.") and not call.is_set("shell"):
        return  # it is most likely a list, which no shell reads
    _start_program(runtime, call, runtime.words([command]))


def spawn(runtime: Runtime, call: FunctionCall) -> None:
    """Handle a function whose arguments are a program and its words, or one command line."""
    if runtime.language != "js":
        _start_program(runtime, call, runtime.words(call.arguments))
        return
    # In JavaScript, an unknown argument after the first is most likely a callback.
    rest = [each for each in call.arguments[1:] if not isinstance(each, Name)]
    arguments = [*call.arguments[:1], *rest, call.options.get("cmd"), call.options.get("args")]
    _start_program(runtime, call, runtime.words(arguments))


def replace_process(runtime: Runtime, call: FunctionCall) -> None:
    """Handle `execv` and its like, which repeat the program's name. `spawnv` takes a mode before the program."""
    takes_mode = "spawn" in call.function.dotted and "posix" not in call.function.dotted
    words = runtime.words(call.arguments[1:] if takes_mode else call.arguments)
    _start_program(runtime, call, words[:1] + words[2:])


def _start_program(runtime: Runtime, call: FunctionCall, words: list[str]) -> None:
    run = runtime.run
    own_stdin = run.stdin
    if isinstance(given := call.options.get("input"), str):
        run.stdin = Stream(given)
    if len(words) == 1 or (words and call.is_set("shell")):
        run.script(" ".join(words), _scope(runtime, call))
    elif words and (marks.is_known(words[0]) or "/" in words[0]):
        run.command(words, _scope(runtime, call), run.stdin)
    run.stdin = own_stdin


def _scope(runtime: Runtime, call: FunctionCall) -> Scope:
    scope = runtime.run.inner_scope()
    for word in runtime.words([call.options.get("cwd", call.options.get("chdir"))]):
        scope.cwd = folders.after_cd(runtime.run.walker, word, scope.cwd, scope.inherited_cwd)
        if word.startswith("/"):
            scope.inherited_cwd = False
    return scope


def send(runtime: Runtime, call: FunctionCall) -> None:
    """Handle `requests.post` and its like. Any file that the script has read may be sent along."""
    body = Stream()
    body.paths = runtime.run.read_paths
    method = call.function.dotted.rpartition(".")[2].upper()
    runtime.run.command(["curl", "-X", method, *runtime.words([call.argument(0, "url")])], stdin=body)


def redirect_to_socket(runtime: Runtime, call: FunctionCall) -> None:
    source = call.argument(0)
    if isinstance(source, Name) and source.dotted.startswith("socket."):
        runtime.run.emit("net.remote-shell", source.dotted.partition(".")[0])


def evaluate(runtime: Runtime, call: FunctionCall) -> None:
    for code in as_list(call.argument(0))[:1]:
        if isinstance(code, str):
            runtime.execute(code)
        elif isinstance(code, Name) and code.stream and code.stream.text is not None:
            runtime.execute(code.stream.text)
        elif isinstance(code, Name):
            unread.judge_by_origin(runtime.run, code.stream, code.dotted)
