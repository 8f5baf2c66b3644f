"""Adds shellhook's marked block to rc files, and removes it. Every file is read and checked before any is written.

The opening marker notes whether the file, or a final newline, was added to make room for the block. So removing the
block restores the file byte for byte, and needs no record elsewhere.
"""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from shellhook.core import folders, installation, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_FORMAT = 1
_BEGIN = b"# >>> shellhook >>>"
_END = b"# <<< shellhook <<<"
_NEW_FILE_NOTE = b", new file"
_NEW_LINE_NOTE = b", new line"
_MARKER = re.compile(rb"(?:^|(?<=\A\xef\xbb\xbf))[ \t]*(%b|%b)([^\r\n]*)(?:\r?\n|\Z)" % (_BEGIN, _END), re.MULTILINE)
_HEADER = re.compile(rb"\(format %d(%b|%b|)\)" % (_FORMAT, _NEW_FILE_NOTE, _NEW_LINE_NOTE))

# This is plain sh, since one file may serve both shells, and dash reads .profile too.
_BODY = """\
# Checks each command before it runs. To remove: shellhook setup --uninstall
{path_line}_shellhook_python={python}
_shellhook_launcher={launcher}
if [ ! -x "$_shellhook_python" ] || [ ! -r "$_shellhook_launcher" ]; then
    case $- in *i*) echo "shellhook: not protecting this shell: the installation is gone. \
Install it again, or delete its block from your rc file." >&2 ;; esac
elif [ -n "${{ZSH_VERSION-}}" ]; then
    . {zsh}
elif [ -n "${{BASH_VERSION-}}" ]; then
    . {bash}
fi
"""
_PATH_LINE = 'case ":$PATH:" in *":$HOME/.local/bin:"*) ;; *) export PATH="$HOME/.local/bin:$PATH" ;; esac\n'


class RcEdit(NamedTuple):
    """A planned change to one rc file."""

    path: Path
    content: bytes | None  # None removes the file

    @property
    def is_writable(self) -> bool:
        """False for a read-only file or folder, even for root. It is so on purpose, as when Nix writes it."""
        real = self.path.resolve()
        places = [place for place in (real, real.parent) if place.exists()]
        return all(os.access(place, os.W_OK) and place.stat().st_mode & 0o222 for place in places)

    def apply(self) -> None:
        if self.content is None:
            self.path.resolve().unlink()
        else:
            writing.write_atomically(str(self.path), self.content, 0o644)


class _Block(NamedTuple):
    start: int
    end: int
    note: bytes


def plan_adding(paths: Iterable[Path]) -> list[RcEdit]:
    """Return the edits that give each file the current block. A file that has it already needs none."""
    contents = _read_each_once(paths)
    edits = [RcEdit(path, with_block(content, str(path))) for path, content in contents.items()]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def plan_removing(paths: Iterable[Path]) -> list[RcEdit]:
    """Return the edits that take the block out of each file that has one."""
    contents = _read_each_once(paths)
    edits = [RcEdit(path, without_block(content, str(path))) for path, content in contents.items() if content]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def has_block(path: Path) -> bool:
    return bool(_find_blocks(_read(path) or b"", str(path)))


def block_body() -> str:
    """Return the shell code that loads this installation."""
    link = folders.home() + "/.local/bin/shellhook"
    own_command = os.path.dirname(sys.executable) + "/shellhook"
    is_linked = os.path.exists(link) and os.path.realpath(link) == os.path.realpath(own_command)
    return _BODY.format(
        path_line=_PATH_LINE if is_linked else "",
        python=_shell_word(sys.executable),
        launcher=_shell_word(installation.LAUNCHER),
        zsh=_shell_word(installation.SHELL + "/zsh.zsh"),
        bash=_shell_word(installation.SHELL + "/bash.sh"),
    )


def block(note: bytes = b"") -> bytes:
    """Return the block's body between its markers."""
    return b"%b (format %d%b)\n%b%b\n" % (_BEGIN, _FORMAT, note, os.fsencode(block_body()), _END)


def with_block(content: bytes | None, path: str) -> bytes:
    """Return a file's content with the current block, where the old one stood or else at the end. None is no file."""
    if content is None:
        return block(_NEW_FILE_NOTE)
    if b"\0" in content[:4]:
        raise UserError(tr("{path} is saved as UTF-16, which a shell cannot read; save it as UTF-8", path=path))
    if blocks := _find_blocks(content, path):
        old = blocks[0]
        return content[: old.start] + block(old.note) + (without_block(content[old.end :], path) or b"")
    if content and not content.endswith(b"\n"):
        return content + b"\n" + block(_NEW_LINE_NOTE)
    return content + block()


def without_block(content: bytes, path: str) -> bytes | None:
    """Return a file's content without any block, or None if the file was made for the block and holds nothing else."""
    for old in reversed(_find_blocks(content, path)):
        before = content[: old.start]
        after = content[old.end :]
        if old.note == _NEW_FILE_NOTE and not before and not after:
            return None
        if old.note == _NEW_LINE_NOTE and not after:
            before = before.removesuffix(b"\n")
        content = before + after
    return content


def _find_blocks(content: bytes, path: str) -> list[_Block]:
    markers = list(_MARKER.finditer(content))
    if [marker[1] for marker in markers] != [_BEGIN, _END] * (len(markers) // 2):
        raise UserError(
            tr("{path} has a shellhook marker without its pair; delete what is left of the block", path=path)
        )
    blocks = []
    for begin, end in zip(markers[::2], markers[1::2], strict=True):
        header = _HEADER.fullmatch(begin[2].strip())
        if not header:
            raise UserError(tr("the block in {path} is from a newer shellhook; upgrade, or delete it", path=path))
        blocks.append(_Block(begin.start(), end.end(), header[1]))
    return blocks


def _shell_word(path: str) -> str:
    """Quote a path, starting from $HOME where possible, since people carry their rc files between machines."""
    below_home = path.removeprefix(folders.home() + "/")
    return text.quoted(path) if below_home == path else '"$HOME"/' + text.quoted(below_home)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _read_each_once(paths: Iterable[Path]) -> dict[Path, bytes | None]:
    """Read the files. Of several links to one file, only the first counts."""
    by_real_path: dict[str, Path] = {}
    for path in paths:
        by_real_path.setdefault(os.path.realpath(path), path)
    return {path: _read(path) for path in by_real_path.values()}
