"""Handles the library functions that change nothing, but whose result may become a path or a command."""

import os

from shellhook.effects.addresses import is_loopback
from shellhook.effects.languages.runtime import UNKNOWN, FunctionCall, Name, PathText, Runtime, Value, as_list
from shellhook.effects.shell.state import Stream, Unknown
from shellhook.syntax import marks

_SAME_MODULE = {"fs/promises": "fs", "fs-extra": "fs", "graceful-fs": "fs", "shelljs": "shell", "path/posix": "path"}


def first_argument(runtime: Runtime, call: FunctionCall) -> Value | None:
    """Handle a conversion such as `str` or `realpath`, whose result names the same thing as its argument."""
    return call.argument(0)


def module(runtime: Runtime, call: FunctionCall) -> Value | None:
    name = call.argument(0)
    return module_named(name) if isinstance(name, str) else None


def module_named(name: str) -> Name:
    name = name.removeprefix("node:").removeprefix("npm:")
    return Name(_SAME_MODULE.get(name, name))


def attribute(runtime: Runtime, call: FunctionCall) -> Value | None:
    return runtime.element(*call.arguments[:2]) if len(call.arguments) > 1 else None


def environment(runtime: Runtime, call: FunctionCall) -> Value | None:
    name = call.argument(0)
    if not isinstance(name, str) or not name.isidentifier():
        return None
    default = call.argument(1, "default")
    return runtime.environment(name, default if isinstance(default, str) else "")


def numbered(runtime: Runtime, call: FunctionCall) -> Value:
    return [[UNKNOWN, item] for item in as_list(call.argument(0))]


def second_argument(runtime: Runtime, call: FunctionCall) -> Value | None:
    return call.argument(1)


def standard_input(runtime: Runtime, call: FunctionCall) -> Value:
    return Name("input", None, runtime.run.stdin)


def home(runtime: Runtime, call: FunctionCall) -> Value:
    return PathText(runtime.environment("HOME"))


def working_folder(runtime: Runtime, call: FunctionCall) -> Value:
    return PathText(".")


def temporary_folder(runtime: Runtime, call: FunctionCall) -> Value:
    return "/tmp"


def temporary_file(runtime: Runtime, call: FunctionCall) -> Value:
    return "/tmp/tmp.XXXXXX"


def with_home(runtime: Runtime, call: FunctionCall) -> Value:
    return PathText(runtime.with_home(runtime.text(call.argument(0) or UNKNOWN)))


def path(runtime: Runtime, call: FunctionCall) -> Value:
    return runtime.path(call.arguments, restarts=runtime.language == "python" or "resolve" in call.function.dotted)


def parent(runtime: Runtime, call: FunctionCall) -> Value | None:
    word = call.argument(0)
    if not isinstance(word, str) or not marks.is_known(word.rpartition("/")[2]):
        return None
    return PathText(word + "/.." if word.endswith(".") else os.path.dirname(word) or ".")


def parents(runtime: Runtime, call: FunctionCall) -> Value | None:
    word = call.argument(0)
    if not isinstance(word, str) or not (whole := runtime.run.absolute(word)):
        return None
    return [PathText(whole.rsplit("/", count)[0] or "/") for count in range(1, whole.count("/") + 1)]


def expanded_path(runtime: Runtime, call: FunctionCall) -> Value:
    """Handle Ruby's `expand_path`, whose second argument is the folder to start from."""
    whole = runtime.path([*call.arguments[1:2], with_home(runtime, call)], restarts=True)
    return PathText(runtime.run.absolute(whole)) if call.arguments[1:] and runtime.run.absolute(whole) else whole


def _listing(runtime: Runtime, *parts: Value) -> Value:
    runtime.last_listed = [runtime.path(parts, restarts=False)]
    return runtime.last_listed


def glob(runtime: Runtime, call: FunctionCall) -> Value:
    count = 1 if call.function.receiver is None else 2
    *folder, pattern = runtime.words(call.arguments[:count]) or ["*"]
    if runtime.language == "perl":
        pattern = runtime.with_home(pattern)
    runtime.run.globbing |= {"globstar", "finalstars"}
    if call.function.dotted.startswith("Path."):
        runtime.run.globbing |= {"dotglob"}
    if call.function.dotted.endswith("rglob"):
        folder.append(marks.STAR * 2)
    return _listing(runtime, *folder, pattern.translate(marks.GLOBS))


def names_in_folder(runtime: Runtime, call: FunctionCall) -> Value:
    if runtime.source and isinstance(call.argument(0), Name):  # or its names would be taken for the cwd's
        return _listing(runtime, UNKNOWN)
    runtime.run.globbing |= {"dotglob"}
    return _listing(runtime, marks.STAR)


def paths_in_folder(runtime: Runtime, call: FunctionCall) -> Value:
    runtime.run.globbing |= {"dotglob"}
    return _listing(runtime, call.argument(0) or ".", marks.STAR)


def walk(runtime: Runtime, call: FunctionCall) -> Value:
    """Handle a walk of a tree. Python's yields (folder, folders, files), and the others give each path."""
    below = Unknown("each file found", many=True)
    below.stream = Stream()
    below.stream.roots = runtime.words([each for each in call.arguments if isinstance(each, str)]) or ["."]
    listing = _listing(runtime, runtime.run.walker.mark(below))
    return [[*as_list(listing), [marks.STAR], [marks.STAR]]] if runtime.language == "python" else listing


def iterate(runtime: Runtime, call: FunctionCall) -> Value | None:
    """Handle a method that passes each item of a list, or a promise's result, to its callback."""
    for function in filter(runtime.knows, call.arguments):
        for item in as_list(call.function.receiver or Name("result", None, call.function.stream)):
            runtime.call(function, [item])
    return call.function.receiver


def map_function(runtime: Runtime, call: FunctionCall) -> None:
    """Handle `map(os.remove, paths)`. PHP names the function in a string."""
    function = call.argument(0) or UNKNOWN
    for item in as_list(call.argument(1)):
        runtime.call(Name(function) if isinstance(function, str) else function, [item])


def split(runtime: Runtime, call: FunctionCall) -> Value | None:
    text, separator = call.argument(0), call.argument(1)
    if not isinstance(text, str) or not isinstance(separator, str | None):
        return None
    runtime.spend(len(text))
    return [*text.split(separator or None)]


def join(runtime: Runtime, call: FunctionCall) -> Value | None:
    listed = [each for each in call.arguments if isinstance(each, list)]
    separators = [each for each in call.arguments if isinstance(each, str)]
    return runtime.joined(listed[0], "".join(separators[:1])) if listed else None


def format_text(runtime: Runtime, call: FunctionCall) -> Value | None:
    """Handle `format` and `sprintf`, for their plain placeholders."""
    template, *values = call.arguments or [UNKNOWN]
    if not isinstance(template, str):
        return None
    for name, value in call.options.items():
        template = runtime.joined(template.split("{" + name + "}"), runtime.text(value))
    pieces = template.replace("%d", "{}").replace("%s", "{}").replace("{0}", "{}").split("{}")
    fillers = [item for value in values for item in as_list(value)] + [UNKNOWN] * len(pieces)
    return runtime.joined([each for pair in zip(pieces, fillers, strict=False) for each in pair][:-1])


def download(runtime: Runtime, call: FunctionCall) -> Value:
    return downloaded_from(runtime, runtime.text(call.argument(0, "url") or UNKNOWN))


def downloaded_from(runtime: Runtime, address: str) -> Value:
    stream = Stream()
    stream.downloaded = not is_loopback(address)
    return Name(runtime.run.walker.shown(address), None, stream)


def decode(runtime: Runtime, call: FunctionCall) -> Value:
    stream = Stream()
    stream.decoded = True
    return Name("decoded", None, stream)


class ParsedArguments(dict[str, "Value"]):
    """The result of argparse's `parse_args`, by attribute."""


def declare_argument(runtime: Runtime, call: FunctionCall) -> None:
    runtime.declared_arguments.append(call)


def parse_arguments(runtime: Runtime, call: FunctionCall) -> Value | None:
    """Handle `parse_args`: match the script's command line to the arguments that it has declared."""
    if call.arguments:
        return None
    parsed = ParsedArguments()
    words = list(runtime.arguments)
    runtime.spend(len(runtime.declared_arguments) * (len(words) + 1))
    positional = []
    for declared in runtime.declared_arguments:
        names = [each for each in declared.arguments if isinstance(each, str)]
        main_name = next((name for name in names if name.startswith("--")), names[0] if names else "")
        key = runtime.text(declared.options.get("dest", main_name.lstrip("-").replace("-", "_")))
        if main_name.startswith("-"):
            parsed[key] = _take_option(declared, names, words) or Name(key)
        else:
            positional.append((key, declared))
    if any(word.startswith("-") for word in words):  # an option that is not understood may take any of the rest
        return parsed
    for key, declared in positional:
        if declared.options.get("nargs") in ("*", "+"):
            parsed[key] = [*words]
            words.clear()
        else:
            parsed[key] = words.pop(0) if words else declared.options.get("default", Name(key))
        if declared.function.dotted.endswith("add_subparsers"):
            break  # it is not known which subcommand the later ones belong to
    return parsed


def _take_option(declared: FunctionCall, names: list[str], words: list[str]) -> Value | None:
    """Return an option's value, or None if it is not known, and remove the words that give it."""
    action = declared.options.get("action")
    for position, word in enumerate(words):
        name, equals, value = word.partition("=")
        is_abbreviation = len(name) > 2 and any(each.startswith(name) for each in names)
        if name not in names and not is_abbreviation:
            continue
        count = 1 if equals or action else 2
        taken = words[position : position + count]
        del words[position : position + count]
        if action:
            return Name("True") if action == "store_true" else None
        return value or taken[-1]
    if action == "store_true":
        may_be_clustered = any(word.startswith("-") and not word.startswith("--") and len(word) > 2 for word in words)
        return None if may_be_clustered else Name("False")
    return None if action else declared.options.get("default")
