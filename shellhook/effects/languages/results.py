"""Library functions that change nothing, but whose result may become a path or a command."""

from __future__ import annotations

import os

from shellhook.effects.addresses import is_loopback
from shellhook.effects.languages.runtime import Runtime
from shellhook.effects.languages.values import UNKNOWN, Call, Name, PathText, Value, items
from shellhook.effects.state import Stream, Unknown
from shellhook.syntax import marks

_SAME_MODULE = {"fs/promises": "fs", "fs-extra": "fs", "graceful-fs": "fs", "shelljs": "shell", "path/posix": "path"}


def first(runtime: Runtime, call: Call) -> Value | None:
    return call.argument(0)


def module(runtime: Runtime, call: Call) -> Value | None:
    name = call.argument(0)
    return module_named(name) if isinstance(name, str) else None


def module_named(name: str) -> Name:
    name = name.removeprefix("node:").removeprefix("npm:")
    return Name(_SAME_MODULE.get(name, name))


def attribute(runtime: Runtime, call: Call) -> Value | None:
    return runtime.element(*call.arguments[:2]) if len(call.arguments) > 1 else None


def environment(runtime: Runtime, call: Call) -> Value | None:
    name = call.argument(0)
    if not isinstance(name, str) or not name.isidentifier():
        return None
    default = call.argument(1, "default")
    return runtime.environment(name, default if isinstance(default, str) else "")


def numbered(runtime: Runtime, call: Call) -> Value:
    return [[UNKNOWN, item] for item in items(call.argument(0))]


def second(runtime: Runtime, call: Call) -> Value | None:
    return call.argument(1)


def standard_input(runtime: Runtime, call: Call) -> Value:
    return Name("input", None, runtime.run.stdin)


def home(runtime: Runtime, call: Call) -> Value:
    return PathText(runtime.environment("HOME"))


def working_folder(runtime: Runtime, call: Call) -> Value:
    return PathText(".")


def temporary_folder(runtime: Runtime, call: Call) -> Value:
    return "/tmp"


def temporary_file(runtime: Runtime, call: Call) -> Value:
    return "/tmp/tmp.XXXXXX"


def with_home(runtime: Runtime, call: Call) -> Value:
    return PathText(runtime.with_home(runtime.text(call.argument(0) or UNKNOWN)))


def path(runtime: Runtime, call: Call) -> Value:
    return runtime.path(call.arguments, restarts=runtime.language == "python" or "resolve" in call.function.dotted)


def parent(runtime: Runtime, call: Call) -> Value | None:
    word = call.argument(0)
    if not isinstance(word, str) or not marks.is_known(word.rpartition("/")[2]):
        return None
    return PathText(word + "/.." if word.endswith(".") else os.path.dirname(word) or ".")


def parents(runtime: Runtime, call: Call) -> Value | None:
    word = call.argument(0)
    if not isinstance(word, str) or not (whole := runtime.run.absolute(word)):
        return None
    return [PathText(whole.rsplit("/", count)[0] or "/") for count in range(1, whole.count("/") + 1)]


def expanded_path(runtime: Runtime, call: Call) -> Value:
    """Ruby's takes the folder to start from last."""
    whole = runtime.path([*call.arguments[1:2], with_home(runtime, call)], restarts=True)
    return PathText(runtime.run.absolute(whole)) if call.arguments[1:] and runtime.run.absolute(whole) else whole


def _listed(runtime: Runtime, *parts: Value) -> Value:
    runtime.each = [runtime.path(parts, restarts=False)]
    return runtime.each


def glob(runtime: Runtime, call: Call) -> Value:
    *folder, pattern = runtime.words(call.arguments[: 1 + (call.function.receiver is not None)]) or ["*"]
    if runtime.language == "perl":
        pattern = runtime.with_home(pattern)
    runtime.run.globbing |= {"globstar", "finalstars"}
    if call.function.dotted.startswith("Path."):
        runtime.run.globbing |= {"dotglob"}
    if call.function.dotted.endswith("rglob"):
        folder.append(marks.STAR * 2)
    return _listed(runtime, *folder, pattern.translate(marks.GLOBS))


def names_in_folder(runtime: Runtime, call: Call) -> Value:
    if runtime.source and isinstance(call.argument(0), Name):  # in a long script, its loop is easily mistaken
        return _listed(runtime, UNKNOWN)
    runtime.run.globbing |= {"dotglob"}
    return _listed(runtime, marks.STAR)


def paths_in_folder(runtime: Runtime, call: Call) -> Value:
    runtime.run.globbing |= {"dotglob"}
    return _listed(runtime, call.argument(0) or ".", marks.STAR)


def walk(runtime: Runtime, call: Call) -> Value:
    """Python gives (folder, folders, files) for each folder. The others give each path, or call back with it."""
    below = Unknown("each file found", many=True)
    below.stream = Stream()
    below.stream.roots = runtime.words([each for each in call.arguments if isinstance(each, str)]) or ["."]
    listing = _listed(runtime, runtime.run.walker.mark(below))
    return [[*items(listing), [marks.STAR], [marks.STAR]]] if runtime.language == "python" else listing


def iterate(runtime: Runtime, call: Call) -> Value | None:
    """A method that hands each item of a list, or a promise's result, to its callback."""
    for function in filter(runtime.knows, call.arguments):
        for item in items(call.function.receiver or Name("result", None, call.function.stream)):
            runtime.call(function, [item])
    return call.function.receiver


def apply(runtime: Runtime, call: Call) -> None:
    """`map(os.remove, paths)`; PHP names the function in a string."""
    function = call.argument(0) or UNKNOWN
    for item in items(call.argument(1)):
        runtime.call(Name(function) if isinstance(function, str) else function, [item])


def split(runtime: Runtime, call: Call) -> Value | None:
    text, separator = call.argument(0), call.argument(1)
    if not isinstance(text, str) or not isinstance(separator, str | None):
        return None
    runtime.spend(len(text))
    return [*text.split(separator or None)]


def join(runtime: Runtime, call: Call) -> Value | None:
    listed = [each for each in call.arguments if isinstance(each, list)]
    separators = [each for each in call.arguments if isinstance(each, str)]
    return runtime.joined(listed[0], "".join(separators[:1])) if listed else None


def fill(runtime: Runtime, call: Call) -> Value | None:
    """`format` and `sprintf`, for their plain placeholders."""
    template, *values = call.arguments or [UNKNOWN]
    if not isinstance(template, str):
        return None
    for name, value in call.options.items():
        template = runtime.joined(template.split("{" + name + "}"), runtime.text(value))
    pieces = template.replace("%d", "{}").replace("%s", "{}").replace("{0}", "{}").split("{}")
    fillers = [item for value in values for item in items(value)] + [UNKNOWN] * len(pieces)
    return runtime.joined([each for pair in zip(pieces, fillers, strict=False) for each in pair][:-1])


def download(runtime: Runtime, call: Call) -> Value:
    return downloaded_from(runtime, runtime.text(call.argument(0, "url") or UNKNOWN))


def downloaded_from(runtime: Runtime, address: str) -> Value:
    stream = Stream()
    stream.downloaded = not is_loopback(address)
    return Name(runtime.run.walker.shown(address), None, stream)


def decode(runtime: Runtime, call: Call) -> Value:
    stream = Stream()
    stream.decoded = True
    return Name("decoded", None, stream)
