"""What a host's tool deletes when it leaves a work tree: the tree, and the branch that was made for it."""

from __future__ import annotations

import os
from typing import Any

from shellhook.agents import arguments
from shellhook.core import files, text
from shellhook.core.hosts import Host
from shellhook.core.model import Request
from shellhook.git.folders import git_folder, pointed_to


def fill_in(request: Request, host: Host, given: dict[str, Any]) -> None:
    """Without `discard_changes` the host refuses to lose work, as git does without `--force`."""
    if given.get("action") != "remove":
        return
    discards, commands = given.get("discard_changes") not in (None, False), []
    for tree in _candidates(host, given.get("name"), request):
        repository = pointed_to(git_folder(tree), "commondir", "")
        git = f"git -C {text.quoted(repository.removesuffix('/.git'))}"
        commands.append(f"{git} worktree remove {'--force ' * discards}{text.quoted(tree)}")
        kind, _, branch = files.read_text(git_folder(tree) + "/HEAD").strip().partition("refs/heads/")
        if discards and kind == "ref: ":
            commands.append(f"{git} branch -D {text.quoted(branch)}")
        request.cwd = tree  # so that its files are named from there
    request.effects = arguments.effects_of("\n".join(commands), request)


def _candidates(host: Host, name: object, request: Request) -> list[str]:
    """The one that it names, else the one that it stands in, else any that the host has made."""
    folder = f"{request.project}/{host.folder}/worktrees"
    made = [f"{folder}/{each}" for each in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    choices = ([tree for tree in made if tree == f"{folder}/{name}"], [files.find_upwards(request.cwd, ".git")], made)
    linked = ([tree for tree in trees if tree and pointed_to(git_folder(tree), "commondir", "")] for trees in choices)
    return next(filter(None, linked), [])
