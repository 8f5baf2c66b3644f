"""Where the tldr pages are on this machine: in the archives that were downloaded, or in a tldr client's cache."""

from __future__ import annotations

import os
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from shellhook import system
from shellhook.core import folders
from shellhook.settings import Settings

LANGUAGES = ("en", "zh")
PLATFORMS = ("osx" if system.IS_MAC else "linux", "common")  # a page of the first replaces the second's
LARGEST_PAGE = 64 << 10
MOST_PAGES = 30_000
_WHOLE_SET = 1000  # pages; some clients keep only those that have been looked at
# Below a cache folder: tealdeer's three layouts, tlrc, and the Python client.
_IN_CACHE = ("tealdeer/tldr-pages", "tealdeer/tldr-master", "tealdeer/tldr-main", "tlrc", "tldr")
_IN_HOME = (".tldr/cache", ".tldrc/tldr", ".local/share/tldr", ".local/share/tldr/tldr")  # Node, C and Haskell


class Source(NamedTuple):
    place: str
    roots: dict[str, str]  # a language -> its archive, or its folder of platforms

    def stamped(self) -> list[str]:
        """The paths that change when the pages do."""
        roots = self.roots.values()
        return [*roots, *(f"{root}/{platform}" for root in roots if os.path.isdir(root) for platform in PLATFORMS)]

    def pages(self, language: str) -> dict[str, str]:
        """Each page's text by its name, for this platform."""
        root = self.roots.get(language, "")
        found = _in_folder(root) if os.path.isdir(root) else in_archive(root) if root else ()
        return {name: content.decode(errors="replace") for name, content in found}

    @property
    def is_whole(self) -> bool:
        return not os.path.isdir(self.roots["en"]) or _count(self) >= _WHOLE_SET


def own_folder() -> str:
    return folders.data() + "/tldr"


def archive_name(language: str) -> str:
    return f"tldr-pages.{language}.zip"


def find(settings: Settings) -> Source | None:
    if chosen := settings["examples.folder"]:
        return _of_folder(os.path.expanduser(chosen))
    archives = {language: f"{own_folder()}/{archive_name(language)}" for language in LANGUAGES}
    if os.path.isfile(archives["en"]):
        return Source(own_folder(), {language: path for language, path in archives.items() if os.path.isfile(path)})
    home = folders.home()
    caches = (os.environ.get("XDG_CACHE_HOME") or home + "/.cache", home + "/Library/Caches")
    places = [*(f"{cache}/{name}" for cache in caches for name in _IN_CACHE), *(f"{home}/{name}" for name in _IN_HOME)]
    found = list(filter(None, map(_of_folder, places)))
    return max(found, key=_count) if found[1:] else next(iter(found), None)


def _of_folder(place: str) -> Source | None:
    names = {"pages": "en", "pages.en": "en", "pages.zh": "zh"}
    roots = {language: f"{place}/{name}" for name, language in names.items() if os.path.isdir(f"{place}/{name}")}
    return Source(place, roots) if "en" in roots else None


def _count(source: Source) -> int:
    return sum(1 for _ in _files(source.roots["en"]))


def _files(root: str) -> Iterator[os.DirEntry[str]]:
    for platform in reversed(PLATFORMS):
        if os.path.isdir(folder := f"{root}/{platform}"):
            with os.scandir(folder) as entries:
                yield from (entry for entry in entries if entry.name.endswith(".md") and entry.is_file())


def _in_folder(root: str) -> Iterator[tuple[str, bytes]]:
    for entry in _files(root):
        with open(entry.path, "rb") as file:
            yield entry.name, file.read(LARGEST_PAGE)


def in_archive(path: str) -> Iterator[tuple[str, bytes]]:
    """Nothing is unpacked to the disk. A damaged archive raises OSError."""
    try:
        with zipfile.ZipFile(path) as archive:
            for platform in reversed(PLATFORMS):
                for member in archive.infolist()[:MOST_PAGES]:
                    folder, _, name = member.filename.rpartition("/")
                    if folder == platform and name.endswith(".md"):
                        with archive.open(member) as file:
                            yield name, file.read(LARGEST_PAGE)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise OSError(f"{os.path.basename(path)}: {error}") from None
