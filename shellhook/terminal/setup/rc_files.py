"""Planning and making the changes to rc files. Every file is read and checked before any is written."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shellhook.core import folders, installation, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

# MERGED from terminal.setup.block: The marked block, and how it enters and leaves the bytes of an rc file.
#
# The opening marker notes what had to be done to make room for the block, so removing it needs no record elsewhere.


_VERSION = 1
_BEGIN, _END = b"# >>> shellhook >>>", b"# <<< shellhook <<<"
_NEW_FILE, _NEW_LINE = b", new file", b", new line"
_MARKER = re.compile(rb"(?:^|(?<=\A\xef\xbb\xbf))[ \t]*(%b|%b)([^\r\n]*)(?:\r?\n|\Z)" % (_BEGIN, _END), re.MULTILINE)

# Plain sh, since one file may serve both shells, and dash reads .profile too.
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


def block_body() -> str:
    """The shell code that loads this installation."""
    link = folders.home() + "/.local/bin/shellhook"
    is_linked = os.path.realpath(link) == os.path.realpath(os.path.dirname(sys.executable) + "/shellhook")
    return _BODY.format(
        path_line=_PATH_LINE if is_linked and os.path.exists(link) else "",
        python=_word(sys.executable),
        launcher=_word(installation.LAUNCHER),
        zsh=_word(installation.SHELL + "/zsh.zsh"),
        bash=_word(installation.SHELL + "/bash.sh"),
    )


def _word(path: str) -> str:
    """From $HOME where it can be, since people carry their rc files between machines."""
    below = path.removeprefix(folders.home() + "/")
    return text.quoted(path) if below == path else '"$HOME"/' + text.quoted(below)


def marked(note: bytes = b"") -> bytes:
    return b"%b (format %d%b)\n%b%b\n" % (_BEGIN, _VERSION, note, os.fsencode(block_body()), _END)


def contains_block(content: bytes, path: str) -> bool:
    return bool(_blocks(content, path))


def with_block(content: bytes | None, path: str) -> bytes:
    """The file with today's block: where the old one stood, or else at the end. None is a file that is not there."""
    if content is None:
        return marked(_NEW_FILE)
    if b"\0" in content[:4]:
        raise UserError(tr("{path} is saved as UTF-16, which a shell cannot read; save it as UTF-8", path=path))
    blocks = _blocks(content, path)
    if not blocks:
        return content + (b"\n" + marked(_NEW_LINE) if content[-1:] not in (b"", b"\n") else marked())
    start, end, note = blocks[0]
    return content[:start] + marked(note) + (without_block(content[end:], path) or b"")


def without_block(content: bytes, path: str) -> bytes | None:
    """The file as it was before the block, with whatever was written around it since. None if there was no file."""
    for start, end, note in reversed(_blocks(content, path)):
        before, after = content[:start], content[end:]
        if note == _NEW_FILE and not before and not after:
            return None
        content = before.removesuffix(b"\n") if note == _NEW_LINE and not after else before + after
    return content


def _blocks(content: bytes, path: str) -> list[tuple[int, int, bytes]]:
    """The start, end and note of each block."""
    markers = list(_MARKER.finditer(content))
    if [marker[1] for marker in markers] != [_BEGIN, _END] * (len(markers) // 2):
        raise UserError(
            tr("{path} has a shellhook marker without its pair; delete what is left of the block", path=path)
        )
    blocks = []
    for begin, end in zip(markers[::2], markers[1::2], strict=True):
        header = re.fullmatch(rb"\(format %d(%b|%b|)\)" % (_VERSION, _NEW_FILE, _NEW_LINE), begin[2].strip())
        if not header:
            raise UserError(tr("the block in {path} is from a newer shellhook; upgrade, or delete it", path=path))
        blocks.append((begin.start(), end.end(), header[1]))
    return blocks


# MERGED from terminal.setup.rc_files


@dataclass(frozen=True)
class RcEdit:
    path: Path
    content: bytes | None  # None removes the file

    @property
    def is_possible(self) -> bool:
        """A file that is read-only is so on purpose, as when Nix or another tool writes it."""
        real = self.path.resolve()
        places = [place for place in (real, real.parent) if place.exists()]
        return all(os.access(place, os.W_OK) and place.stat().st_mode & 0o222 for place in places)  # root too

    def apply(self) -> None:
        if self.content is None:
            self.path.resolve().unlink()
        else:
            writing.write_atomically(str(self.path), self.content, 0o644)


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def has_block(path: Path) -> bool:
    return contains_block(read(path) or b"", str(path))


def plan_adding(paths: Iterable[Path]) -> list[RcEdit]:
    contents = _contents(paths)
    edits = [RcEdit(path, with_block(content, str(path))) for path, content in contents.items()]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def plan_removing(paths: Iterable[Path]) -> list[RcEdit]:
    contents = _contents(paths)
    edits = [RcEdit(path, without_block(content, str(path))) for path, content in contents.items() if content]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def _contents(paths: Iterable[Path]) -> dict[Path, bytes | None]:
    """Two names for one file count once."""
    distinct: dict[str, Path] = {}
    for path in paths:
        distinct.setdefault(os.path.realpath(path), path)
    return {path: read(path) for path in distinct.values()}
