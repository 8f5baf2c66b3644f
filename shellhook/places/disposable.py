"""Recognises files that tools make and can make again. The names are listed in `config/places/disposable.toml`."""

import os

from shellhook.core import files, installation
from shellhook.core.paths import is_within

_TABLES = files.read_toml(installation.CONFIG + "/places/disposable.toml")
_FOLDERS: dict[str, list[str]] = _TABLES["folders"]
_ENDINGS: dict[str, list[str]] = _TABLES["endings"]
_MARKS = _TABLES["marks"]

SURE_CACHE_FOLDERS = frozenset(_FOLDERS["cache"])
CACHE_FOLDERS = SURE_CACHE_FOLDERS.union(_FOLDERS["likely_cache"])
OFTEN_COMMITTED = frozenset(_FOLDERS["often_committed"])
BUILD_FOLDERS = frozenset(_FOLDERS["build"])
CATCH_ALL_FOLDERS = frozenset(_FOLDERS["catch_all"])
INSTALLED_FOLDERS = frozenset(_FOLDERS["installed"])
FOREIGN_FOLDERS = frozenset(_FOLDERS["foreign"])
USUALLY_FOREIGN = frozenset(_FOLDERS["usually_foreign"])
REPORT_ENDINGS = tuple(_FOLDERS["reports"])
UNRECORDED_ENDINGS = tuple(_ENDINGS["unrecorded"])
COMPILED_ENDINGS = tuple(_ENDINGS["compiled"])
PASSING_ENDINGS = tuple(_ENDINGS["passing"])

_USER_CACHES = tuple(_FOLDERS["user_caches"])
_PACKAGE_CACHES = tuple(_FOLDERS["package_caches"])
_REBUILDABLE_ENDINGS = (*UNRECORDED_ENDINGS, *COMPILED_ENDINGS, *_ENDINGS["rebuildable"])
_REBUILDABLE_BEGINNINGS = tuple(_TABLES["beginnings"]["rebuildable"])
_BUILT_ENDINGS = frozenset(_ENDINGS["built"])
_WORK_ENDINGS = frozenset(_ENDINGS["work"])
_INTERPRETERS = ("python", "pypy", "graalpy")  # how an environment's folders in `lib` are named
_MARKED_ENDINGS = tuple(_MARKS["by_ending"])


def is_cache(path: str) -> bool:
    """Return whether the name of the path, or of a folder above it, shows that a tool makes it again on demand."""
    is_named = path.endswith(_REBUILDABLE_ENDINGS) or not CACHE_FOLDERS.isdisjoint(path.split("/"))
    return is_named or path.rpartition("/")[2].startswith(_REBUILDABLE_BEGINNINGS) or is_package_cache(path)


def is_package_cache(path: str) -> bool:
    return f"{path}/".startswith(_PACKAGE_CACHES)


def user_cache(path: str, home: str) -> str:
    """Return the home's folder for caches that holds the path, or "" if there is none."""
    return next((home + folder for folder in _USER_CACHES if is_within(path, home + folder)), "")


def looks_built(path: str, build: str) -> bool:
    """Return whether a file in a build folder is of a kind that builds make. `out/model.ckpt` is not."""
    folders, _, name = path[len(build) :].lower().rpartition("/")
    ending = name.rpartition(".")[2]
    if name.endswith(".d.ts") or "/cache" in folders or name.startswith(("readme", "license", "changelog")):
        return True
    if build.rpartition("/")[2] in CATCH_ALL_FOLDERS:
        return ending in _BUILT_ENDINGS
    return ending not in _WORK_ENDINGS


def has_build_mark(folder: str) -> bool:
    """Return whether a folder with a build's name holds a file that only a build tool writes."""
    return any(os.path.lexists(f"{folder}/{mark}") for mark in _MARKS["build"])


def is_made_by_a_tool(folder: str) -> bool:
    """Return whether a marker file in or beside a folder, of any name, proves that a tool made all of it."""
    above, _, name = folder.rpartition("/")
    if os.access(folder + "/pyvenv.cfg", os.F_OK) and os.access(folder, os.R_OK):
        return _is_only_an_environment(folder)
    marks = list(_MARKS["cache"])
    if folder.endswith(_MARKED_ENDINGS):
        marks += [mark for ending, mark in _MARKS["by_ending"].items() if folder.endswith(ending)]
    if name.startswith(_INTERPRETERS) and above.endswith(("/lib", "/lib64")):
        marks.append("../../pyvenv.cfg")
    return any(os.access(f"{folder}/{mark}", os.F_OK) for mark in marks)


def _is_only_an_environment(folder: str) -> bool:
    """Return False for a Python environment that somebody also works in, as after `python -m venv .`."""
    libraries = os.listdir(folder + "/lib") if os.access(folder + "/lib/", os.R_OK) else []
    has_own_library = not all(name.startswith(_INTERPRETERS) for name in libraries)
    return set(_MARKS["environment"]).issuperset(os.listdir(folder)) and not has_own_library
