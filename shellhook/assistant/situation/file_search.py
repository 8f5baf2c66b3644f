"""Finds the files that fit a few words, ranked by name and then by recency, with backups last."""

from __future__ import annotations

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import rapidfuzz

from shellhook import places
from shellhook.places import disposable
from shellhook.system.files import is_off_limits

# The words for a kind of file -> what its path looks like.
_KIND_PATTERNS = {
    "file 文件": r"[^/]$",
    "folder directory dir 文件夹 目录": r"/$",
    "config configuration conf 配置": r"(?:\.(?:conf|cfg|cnf|ini|toml|ya?ml|json)|/\.\w+rc|/[^/]*config[^/]*)$",
    "log logfile 日志": r"(?:[._/]log|/logs?/[^/]+|\.out)$",
    "script 脚本": r"\.(?:sh|bash|zsh|py|rb|pl|js|ts)$",
    "archive tarball zip 压缩包": r"\.(?:zip|tar|tgz|gz|bz2|xz|zst|7z|rar)$",
    "picture photo screenshot 图片 照片 截图": r"\.(?:png|jpe?g|gif|webp|svg|heic)$",
    "document 文档": r"\.(?:md|txt|rst|pdf|docx?|odt)$",
    "spreadsheet csv 表格": r"\.(?:csv|tsv|xlsx?|ods)$",
    "pdf": r"\.pdf$",
}
KINDS = {word: pattern for words, pattern in _KIND_PATTERNS.items() for word in words.split()}
_FILLER = frozenset({
    "that", "this", "the", "it", "my", "our", "a", "one", "same", "i", "just", "last", "viewed", "opened", "read",
    "edited", "looked", "at",
})  # fmt: skip
_CHINESE_FILLER = re.compile(r"(?:刚才|刚刚)(?:看|打开|编辑)?过?|[那这][个份张]|我的|的|它|该")
_CHINESE_KIND = re.compile("|".join(sorted((word for word in KINDS if not word.isascii()), key=len, reverse=True)))
_BACKUP_PLACE = re.compile(r"/(?:backups?|bak|old)/|[ _.-](?:backup|bak|old|copy|副本|备份)\b[^/]*$", re.IGNORECASE)
# Another version of a file, which lies beside the one in use.
_VARIANT = re.compile(r"\.(?:new|next|draft|dist|default|example|sample|template|rpmnew|pacnew|dpkg-(?:new|dist))$")
_SYSTEM_PLACES = (
    "/etc",
    "/var/log",
    "/usr/local/etc",
    "/usr/local/var/log",
    "/opt/homebrew/etc",
    "/opt/homebrew/var/log",
)
_MOST_ENTRIES = 20_000
_SECONDS = 0.15
_LEAST_LIKENESS = 80


@dataclass
class Description:
    """What a phrase says about a file: words of its name, and kinds such as "log" or "folder"."""

    words: list[str]
    kinds: list[str]

    @classmethod
    def from_phrase(cls, phrase: str) -> Description:
        spaced = _CHINESE_KIND.sub(r" \g<0> ", _CHINESE_FILLER.sub(" ", phrase.lower()))
        words = [word for word in re.findall(r"[a-z0-9_.-]+|[^\W_a-z0-9]+", spaced) if word not in _FILLER]
        return cls([word for word in words if word not in KINDS], [word for word in words if word in KINDS])

    def fit(self, path: str, is_folder: bool | None = None) -> int:
        """Return 0 if the path does not fit, and a higher number for a likelier name."""
        original = _VARIANT.sub("", places.original_name(path).lower())
        is_folder = os.path.isdir(path) if is_folder is None else is_folder
        *_, parent, name = original.split("/")
        words, kinds = self.words, self.kinds
        if is_folder:  # "the log folder" is a folder named like "log"
            words, kinds = [*words, *kinds[:-1]], kinds[-1:]
        spelled = original + "/" if is_folder else original
        if not all(re.search(KINDS[kind], spelled) for kind in kinds):
            return 0
        return min((_likeness(word, name, "" if is_folder else parent) for word in words), default=1)


def _likeness(word: str, name: str, parent: str) -> int:
    """Score a word against a file: 4 for its name, 3 for a part of that, 2 for its folder, 1 for a near miss."""
    pieces = re.split(r"[\W_]+", name)
    if word in (name, name.partition(".")[0]):
        return 4
    if word in pieces or (word in name and (len(word) > 3 or not word.isascii())):
        return 3
    if word == parent:
        return 2
    is_misspelt = len(word) > 3 and any(rapidfuzz.fuzz.ratio(word, piece) >= _LEAST_LIKENESS for piece in pieces)
    return 1 if is_misspelt else 0


def is_backup(path: str) -> bool:
    return places.original_name(path) != path or bool(_BACKUP_PLACE.search("/" + "/".join(path.split("/")[-2:])))


def is_variant(path: str) -> bool:
    return bool(_VARIANT.search(path.lower()))


def ranked(description: Description, cwd: str) -> list[str]:
    """Return the fitting paths below `cwd`, best first.

    If there are none, look where the system keeps the named program's settings and logs.
    """
    fitting = _fitting(description, [cwd])
    if not fitting:
        names = [word for word in description.words if word.strip(".")]
        fitting = _fitting(description, [f"{place}/{name}" for place in _SYSTEM_PLACES for name in names])
    return sorted(
        fitting, key=lambda path: (is_backup(path), is_variant(path), -fitting[path], -_modified_at(path), path)
    )


def _fitting(description: Description, roots: list[str]) -> dict[str, int]:
    entries = islice(_walk(roots), _MOST_ENTRIES)
    return {path: fit for path, is_folder in entries if (fit := description.fit(path, is_folder))}


def _walk(roots: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each path with whether it is a folder, nearest first, so that a timeout loses only what is far away."""
    waiting, deadline = deque(roots), time.monotonic() + _SECONDS
    while waiting and (waiting[0] in roots or time.monotonic() < deadline):
        try:
            with os.scandir(waiting.popleft()) as entries:
                for entry in entries:
                    is_folder = entry.is_dir()
                    if is_folder and (entry.name.startswith(".") or entry.name in disposable.CACHE_FOLDERS):
                        continue
                    if is_folder and not entry.is_symlink() and not is_off_limits(entry.path):
                        waiting.append(entry.path)
                    yield entry.path, is_folder
        except OSError:
            continue


def _modified_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0
