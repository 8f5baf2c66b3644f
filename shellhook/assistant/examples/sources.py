"""Find the tldr pages on this machine: in a chosen folder, in our own download, or in a tldr client's cache."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from shellhook import system
from shellhook.assistant.intents.vocabulary import LANGUAGES
from shellhook.core import folders
from shellhook.settings import Settings

_PLATFORMS = ("common", "osx" if system.IS_MAC else "linux")  # a later page replaces an earlier one of the same name
_LARGEST_PAGE = 64 << 10
_MOST_PAGES = 30_000
_PAGES_IN_A_WHOLE_SET = 1000
_LANGUAGE_FOLDERS = {"pages": "en", "pages.en": "en", "pages.zh": "zh"}
# Below a cache folder: tealdeer's three layouts, tlrc, and the Python client.
_CLIENTS_IN_CACHE = ("tealdeer/tldr-pages", "tealdeer/tldr-master", "tealdeer/tldr-main", "tlrc", "tldr")
# Below the home folder: the Node, C and Haskell clients.
_CLIENTS_IN_HOME = (".tldr/cache", ".tldrc/tldr", ".local/share/tldr", ".local/share/tldr/tldr")


class PageSource(NamedTuple):
    """A set of tldr pages."""

    folder: str
    roots: dict[str, str]  # a language -> its archive, or its folder of platforms

    @property
    def is_whole(self) -> bool:
        """Whether it has all the pages. Some clients keep only those that have been looked at."""
        return not os.path.isdir(self.roots["en"]) or _count_pages(self) >= _PAGES_IN_A_WHOLE_SET

    def watched_paths(self) -> list[str]:
        """Return the paths that change when the pages do."""
        roots = self.roots.values()
        return [*roots, *(f"{root}/{platform}" for root in roots if os.path.isdir(root) for platform in _PLATFORMS)]

    def read_pages(self, language: str) -> dict[str, str]:
        """Return the text of each page for this platform, by the page's name."""
        if language not in self.roots:
            return {}
        root = self.roots[language]
        found = _read_folder(root) if os.path.isdir(root) else read_archive(root)
        return {name: content.decode(errors="replace") for name, content in found}


def own_folder() -> str:
    """Return the folder that the pages are downloaded to."""
    return folders.data() + "/tldr"


def archive_name(language: str) -> str:
    return f"tldr-pages.{language}.zip"


def find(settings: Settings) -> PageSource | None:
    """Return the pages to use, if there are any. Of several clients' caches, the largest is taken."""
    if chosen := settings["examples.folder"]:
        return _source_in(os.path.expanduser(chosen))
    archives = {language: f"{own_folder()}/{archive_name(language)}" for language in LANGUAGES}
    if os.path.isfile(archives["en"]):
        return PageSource(own_folder(), {language: path for language, path in archives.items() if os.path.isfile(path)})
    home = folders.home()
    caches = (os.environ.get("XDG_CACHE_HOME") or f"{home}/.cache", f"{home}/Library/Caches")
    candidates = [f"{cache}/{name}" for cache in caches for name in _CLIENTS_IN_CACHE]
    candidates += [f"{home}/{name}" for name in _CLIENTS_IN_HOME]
    return max(filter(None, map(_source_in, candidates)), key=_count_pages, default=None)


def read_archive(path: str) -> Iterator[tuple[str, bytes]]:
    """Yield each page's name and content, without unpacking anything to the disk. A damaged archive raises OSError."""
    try:
        with zipfile.ZipFile(path) as archive:
            for platform in _PLATFORMS:
                for member in archive.infolist()[:_MOST_PAGES]:
                    folder, _, name = member.filename.rpartition("/")
                    if folder == platform and name.endswith(".md"):
                        with archive.open(member) as file:
                            yield name, file.read(_LARGEST_PAGE)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise OSError(f"{os.path.basename(path)}: {error}") from None


def _source_in(folder: str) -> PageSource | None:
    roots = {
        language: f"{folder}/{name}"
        for name, language in _LANGUAGE_FOLDERS.items()
        if os.path.isdir(f"{folder}/{name}")
    }
    return PageSource(folder, roots) if "en" in roots else None


def _count_pages(source: PageSource) -> int:
    return sum(1 for _ in _page_files(source.roots["en"]))


def _page_files(root: str) -> Iterator[os.DirEntry[str]]:
    for platform in _PLATFORMS:
        if os.path.isdir(folder := f"{root}/{platform}"):
            with os.scandir(folder) as entries:
                yield from (entry for entry in entries if entry.name.endswith(".md") and entry.is_file())


def _read_folder(root: str) -> Iterator[tuple[str, bytes]]:
    for entry in _page_files(root):
        with open(entry.path, "rb") as file:
            yield entry.name, file.read(_LARGEST_PAGE)
