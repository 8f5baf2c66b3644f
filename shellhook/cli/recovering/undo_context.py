"""What `undo`, `redo` and `timeline` share: bringing the journal up to date, and naming what is in it."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from shellhook import gate, undo
from shellhook.cli import common
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Request, Settings
from shellhook.core.paths import short_path, with_parents
from shellhook.core.verdict import Verdict
from shellhook.core.writing import Busy
from shellhook.git import state
from shellhook.reach.links import real_path
from shellhook.system import spellings
from shellhook.undo import git_files, migrations, store, workspace
from shellhook.undo.git_files import GitPart
from shellhook.undo.history import History, UserLocation
from shellhook.undo.journal_records import LineInfo
from shellhook.undo.record.recorder import Recorder
from shellhook.undo.store import Store, projects


class UndoContext:
    """The history as seen from this folder and this shell, brought up to date.

    `ends_all` takes every agent's call here to be over.
    """

    def __init__(self, settings: Settings, ends_all: bool) -> None:
        self.settings = settings
        self.session = os.environ.get("SHELLHOOK_SESSION", "")
        self.cwd = spellings.real_path(common.working_folder())
        self.store = Store()
        is_writable = self.store.exists and store.is_usable()
        if is_writable:
            self.store = migrations.open_store()
            for problem in migrations.convert_all(self.store):
                common.complain(problem)
            self._follow_rename()
        self.workspace = workspace.find(self.cwd, settings)
        if is_writable:
            caller = undo.Caller.of_shell(self.session if ends_all else "", self.cwd)
            with suppress(Busy):
                Recorder(caller, settings).catch_up(ends_all, self.workspace.root if self.workspace.is_project else "")
        self.history = History(self.store)
        self.location = UserLocation(self.workspace, self.session)

    def _follow_rename(self) -> None:
        for folder in filter(os.path.isdir, with_parents(self.cwd)):
            if projects.may_be_known(self.store, folder):
                projects.recognise(self.store, folder)

    def real_path(self, path: str) -> str:
        return real_path(os.path.join(self.cwd, path).rstrip("/") or "/", follow=False)

    def shown(self, path: str) -> str:
        """Return a path as it is shown to the person."""
        return common.with_tilde(short_path(path, self.cwd))

    def who(self, info: LineInfo) -> str:
        if info.actor == "agent":
            return tr("agent ({host})", host=info.source)
        if info.actor == "other":
            return tr("another program")
        return tr("you, in this shell") if self.location.is_own_shell(info) else tr("you")

    def how_to_cover(self, folder: str) -> str:
        """Return the advice for a folder that is no project and could be one, or ""."""
        if (
            not os.path.isdir(folder)
            or workspace.find(folder, self.settings).is_project
            or not workspace.may_be_project(folder)
        ):
            return ""
        shown = common.with_tilde(folder)
        spelled = "~/" + text.quoted(shown[2:]) if shown.startswith("~/") else text.quoted(shown)
        return tr(
            "{folder} is no project, so only files that a line names are kept. To cover all of it: {command}",
            folder=shown,
            command=f"shellhook config add undo.folders {spelled}",
        )


@contextmanager
def store_errors() -> Iterator[None]:
    """Turn what can go wrong in the store into a message."""
    try:
        yield
    except Busy:
        raise UserError(tr("another process is using the store")) from None
    except sqlite3.OperationalError as error:
        raise UserError(tr("cannot use {path}: {reason}", path=undo.store_path(), reason=error)) from None
    except sqlite3.DatabaseError as error:
        raise UserError(
            tr(
                "{path} is damaged ({reason}); `shellhook undo --purge` starts it anew",
                path=undo.store_path(),
                reason=error,
            )
        ) from None


@contextmanager
def recorded(command: str, root: str, names: Sequence[str]) -> Iterator[None]:
    """Record what one of our own commands does to these folders as an entry, in a guarded shell or not."""
    settings = common.choose_language()
    root = spellings.real_path(root)
    request = Request(cwd=root, tool=command, session=os.environ.get("SHELLHOOK_SESSION", ""))
    effects = [Effect.on_file("write", name, root) for name in names]
    for effect in effects:
        effect.recursive = True
    run = gate.begin(Verdict(Line(request, settings, effects)), caller=undo.Caller.of_shell(str(os.getpid()), root))
    for notice in run.take_notices():
        common.complain(notice)
    try:
        yield
    finally:
        run.end()


def git_part_in_words(path: str, folder: str) -> str:
    """Return what a ref, or a file in a git folder, stands for."""
    name = git_files.ref_name(path)
    if name.startswith("refs/heads/"):
        return tr("the branch {name}", name=name.removeprefix("refs/heads/"))
    if name.startswith("refs/tags/"):
        return tr("the tag {name}", name=name.removeprefix("refs/tags/"))
    if name:
        return tr("the stashes") if name == state.STASH else name
    if path == folder + "/config":
        return tr("git's settings")
    return tr("what was staged") if git_files.part_at(path, folder) == GitPart.INDEX else tr("git's own files")
