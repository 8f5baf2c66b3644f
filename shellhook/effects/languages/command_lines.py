"""What a Python script makes of its own arguments, as far as argparse's declarations tell."""

from __future__ import annotations

from shellhook.effects.languages.runtime import Runtime
from shellhook.effects.languages.values import Call, Name, Value


class Parsed(dict[str, "Value"]):
    """The result of `parse_args`."""


def declare(runtime: Runtime, call: Call) -> None:
    runtime.declared.append(call)


def parse(runtime: Runtime, call: Call) -> Value | None:
    if call.arguments:
        return None
    parsed, words, positional = Parsed(), list(runtime.arguments), []
    runtime.spend(len(runtime.declared) * (len(words) + 1))
    for declared in runtime.declared:
        names = [each for each in declared.arguments if isinstance(each, str)]
        longest = next((name for name in names if name.startswith("--")), "".join(names[:1]))
        key = runtime.text(declared.options.get("dest", longest.lstrip("-").replace("-", "_")))
        if longest.startswith("-"):
            parsed[key] = _option(declared, names, words) or Name(key)
        else:
            positional.append((key, declared))
    is_clear = not any(word.startswith("-") for word in words)
    for key, declared in positional:
        has_commands = declared.function.dotted.endswith("add_subparsers")
        if is_clear and declared.options.get("nargs") in ("*", "+"):
            parsed[key], words = [*words], []
        elif is_clear:
            parsed[key] = words.pop(0) if words else declared.options.get("default", Name(key))
        is_clear &= not has_commands  # we do not know whose the later ones are
    return parsed


def _option(declared: Call, names: list[str], words: list[str]) -> Value | None:
    """Its value. The words that give it are taken out."""
    action = declared.options.get("action")
    for position, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in names or (len(name) > 2 and any(each.startswith(name) for each in names)):
            taken = words[position : position + 1 + (not equals and not action)]
            del words[position : position + len(taken)]
            return Name("True") if action == "store_true" else None if action else value or taken[-1]
    if action == "store_true":
        is_clustered = any(word[:1] == "-" and word[1:2] != "-" and len(word) > 2 for word in words)
        return None if is_clustered else Name("False")
    return None if action else declared.options.get("default")
