"""A program that is mistyped or not executable, and a mistyped subcommand."""

import os
import shutil

from shellhook.assistant import subcommands
from shellhook.assistant.repairs import git
from shellhook.assistant.repairs.failure import Failure, Repair, names_in, nearest
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Call
from shellhook.effects import catalog

_NOT_EXECUTABLE, _NOT_FOUND = 126, 127
_SHORT = 5
_BUILTINS = "cd echo export source alias unalias unset exit history jobs fg bg pushd popd type set read eval wait : . ["


def not_executable(failure: Failure, call: Call) -> Repair:
    word = call.argv[0]
    path = os.path.join(call.cwd, word)
    if failure.result.exit_code != _NOT_EXECUTABLE or "/" not in word or not os.path.isfile(path):
        return None
    if os.access(path, os.X_OK):
        return None
    chmod = f"chmod +x {text.quoted(failure.situation.spelled(path) if call.cwd != failure.situation.cwd else word)}"
    return f"{chmod} && {failure.command}", tr("{path} is not executable yet", path=word)


def mistyped(failure: Failure, call: Call) -> Repair:
    word, state = call.argv[0], failure.situation.state
    own = [*state.aliases, *state.functions, *_BUILTINS.split()]
    if failure.result.exit_code != _NOT_FOUND or "/" in word or word in own or shutil.which(word):
        return None
    if os.path.isfile(path := os.path.join(call.cwd, word)) and os.access(path, os.X_OK):
        written = call.text.replace(word, "./" + word, 1)
        return failure.with_call(call, written), tr("{path} is in this folder, which is not on PATH", path=word)
    if word.startswith("cd."):
        return failure.with_call(call, call.text.replace("cd.", "cd .", 1)), tr("a space is missing")
    programs = [name for folder in os.get_exec_path() for name in names_in(folder)]
    known = catalog.load(failure.situation.settings).program
    if known(word):  # it is spelled rightly, and not installed: `tree` is no slip for `free`
        versions = (name for name in programs if name.rstrip("0123456789.") == word)
        return failure.respelled(call, word, min(versions, default=""))
    used = [name for command in reversed(state.commands) for name in command.split()[:1] if name in programs]
    # Among a machine's thousands of programs, some obscure one is near any short word.
    likely = (name for name in programs if len(word) > _SHORT or known(name))
    return failure.respelled(call, word, nearest(word, [*used, *own, *likely]))


def mistyped_subcommand(failure: Failure, call: Call) -> Repair:
    word, known = "".join(call.operands[:1]), subcommands.of(call.program)
    if not known or not word or word in known or shutil.which(f"{call.program}-{word}"):
        return None
    if call.program == "git":
        known += git.aliases(call.cwd)
    return None if word in known else failure.respelled(call, word, nearest(word, known))
