"""What `undo`, `redo` and `timeline` share: finding the entries, and naming them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from shellhook import gate, undo
from shellhook.cli import common
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Request, Settings
from shellhook.core.paths import short_path
from shellhook.reach.links import real_path
from shellhook.undo import git_files, lines, released, workspace
from shellhook.undo.entry import Entry
from shellhook.undo.history import History
from shellhook.undo.recording import Patience, Recorder
from shellhook.undo.store import Store


class Scene:
    """The history as it stands for this folder and this shell. `ends_all` takes every agent's call here to be over."""

    def __init__(self, settings: Settings, ends_all: bool) -> None:
        self.settings = settings
        self.store = Store()
        self.session = os.environ.get("SHELLHOOK_SESSION", "")
        self.cwd = os.path.realpath(common.working_folder())
        self.workspace = workspace.find(self.cwd)
        problems = released.migrate(self.store)
        if self.store.exists:
            self._catch_up(ends_all)
        self.history = History(self.store)
        for problem in (*problems, *self.history.problems):
            common.complain(problem)
        self.entries = self.history.of_workspace(self.workspace, self.session)

    def _catch_up(self, ends_all: bool) -> None:
        lines.end_due(undo.Caller(self.session * ends_all or "nobody", self.cwd), self.settings, of_anyone=ends_all)
        if self.workspace.key in self.store.names("workspaces"):
            Recorder(self.store, self.workspace, self.settings, Patience.whole(self.settings)).end(
                lambda _: False, walks=True
            )
        lines.keep_up(self.settings)

    def real_path(self, path: str) -> str:
        return real_path(os.path.join(self.cwd, path).rstrip("/") or "/", follow=False)

    def shown(self, path: str) -> str:
        return common.from_home(short_path(path, self.cwd))

    def who(self, entry: Entry) -> str:
        if entry.actor == "agent":
            return tr("agent ({host})", host=entry.source)
        if entry.actor == "other":
            return tr("another program")
        return tr("you, in this shell") if entry.session == self.session != "" else tr("you")


@contextmanager
def recorded(command: str, root: str, names: Sequence[str]) -> Iterator[None]:
    """Makes an entry of what one of our own commands does to these folders, in a guarded shell or not."""
    settings, root = common.choose_language(), os.path.realpath(root)
    request = Request(cwd=root, tool=command, session=os.environ.get("SHELLHOOK_SESSION", ""))
    effects = [Effect.on_file("write", name, root) for name in names]
    for effect in effects:
        effect.recursive = True
    caller = undo.Caller(str(os.getpid()), root, until=str(os.getpid()))
    for notice in lines.begin(Line(request, settings, effects), caller) if settings["undo.enabled"] else ():
        common.complain(notice)
    try:
        yield
    finally:
        gate.after_run(caller, settings)


def git_part_in_words(path: str) -> str:
    """What a file in a git folder stands for."""
    inside, part = git_files.split(path)[1], git_files.part_of(path)
    if "refs/heads/" in inside and part == "state":
        return tr("the branch {name}", name=inside.partition("refs/heads/")[2])
    if "refs/tags/" in inside and part == "state":
        return tr("the tag {name}", name=inside.partition("refs/tags/")[2])
    names = {
        "HEAD": "HEAD",
        "index": tr("what was staged"),
        "stash": tr("the stashes"),
        "packed-refs": tr("branches and tags"),
    }
    return names.get(os.path.basename(inside), tr("git's own files")) if part != "object" else tr("git's own files")
