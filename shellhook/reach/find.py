"""Evaluates the common tests of `find`, so that `-mtime +7 -delete` comes with a count."""

import grp
import math
import os
import pwd
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from shellhook.core.deadline import Deadline
from shellhook.core.model import Search
from shellhook.core.vocabulary import Doubt
from shellhook.reach import patterns
from shellhook.system import programs
from shellhook.system.files import is_off_limits

_ACTION = "\0action"  # stands for what find does with a file; no real argument can hold a NUL
_TYPES = {"f": stat.S_IFREG, "d": stat.S_IFDIR, "l": stat.S_IFLNK, "p": stat.S_IFIFO, "s": stat.S_IFSOCK}
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_APPLE_SIZE_UNITS = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40, "P": 1 << 50}
_BLOCK = 512
_AGES = frozenset(f"-{stamp}{unit}" for stamp in "acm" for unit in ("time", "min"))
_ALWAYS_TRUE = ("-true", "-depth", "-noleaf", "-ignore_readdir_race")
_OR = ("-o", "-or")
_AND = ("-a", "-and")
_NOT = ("!", "-not")


@dataclass
class _Visit:
    """A file that find looks at, and what the expression has decided about it."""

    path: str
    spelled: str  # as find prints it
    status: os.stat_result
    chosen: bool = False
    pruned: bool = False


_Test = Callable[[_Visit], object]  # the result counts as true or false


class Finder:
    """Evaluates one `find` command. Raises ValueError for an expression that is not understood."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._is_apples = programs.is_apples(search.argv[0], search.search_path)
        self._depths = {"-mindepth": 0, "-maxdepth": 1 << 30}
        self._one_device = "-x" in search.argv
        self._prunes = {"-delete", "-depth", "-d"}.isdisjoint(search.argv)  # going depth first, find ignores -prune
        self._now = time.time()
        self.doubts: set[Doubt] = set()
        # An action belongs to the last alternative alone; without one, find prints whatever the whole matches.
        grouped = ["(", *search.tests, ")"] if search.tests and not search.has_action else search.tests
        self._words = [_ACTION, *reversed(grouped)]  # still to be parsed, with the next one last
        try:
            self._test = self._parse_or()
        except (LookupError, OSError, RecursionError) as error:
            raise ValueError(error) from None
        if self._words:
            raise ValueError("unbalanced brackets")

    def search(self, root: str, deadline: Deadline) -> Iterator[str]:
        """Yield the paths that the command chooses at or below one starting point."""
        first = _Visit(root, root.removeprefix(self._search.prefix), os.lstat(root))
        pending = [(first, 0)] if self._enters(first, 0, first) else []
        if first.chosen:
            yield root
        while pending:
            folder, depth = pending.pop()
            if depth and is_off_limits(folder.path):
                self.doubts.add("incomplete")
                continue
            try:
                with os.scandir(folder.path) as entries:
                    for entry in entries:
                        deadline.check()
                        spelled = f"{folder.spelled.removesuffix('/')}/{entry.name}"
                        visit = _Visit(entry.path, spelled, entry.stat(follow_symlinks=False))
                        if self._enters(visit, depth + 1, first):
                            pending.append((visit, depth + 1))
                        if not visit.chosen:
                            continue
                        if self._search.splits_names and len(visit.path[len(root) :].split()) > 1:
                            self.doubts.add("unconfirmed")
                        yield visit.path
            except OSError:
                self.doubts.add("incomplete")

    def _enters(self, visit: _Visit, depth: int, first: _Visit) -> bool:
        """Run the expression on one file, and return whether find goes into it."""
        if depth >= self._depths["-mindepth"]:
            self._test(visit)
        if not stat.S_ISDIR(visit.status.st_mode) or depth >= self._depths["-maxdepth"]:
            return False
        if self._one_device and visit.status.st_dev != first.status.st_dev:
            return False
        return not (visit.pruned and self._prunes)

    def _parse_or(self) -> _Test:
        choices = [self._parse_and()]
        while self._words and self._words[-1] in _OR:
            self._words.pop()
            choices.append(self._parse_and())
        return choices[0] if len(choices) == 1 else lambda visit: any(test(visit) for test in choices)

    def _parse_and(self) -> _Test:
        tests = [self._parse_term()]
        while self._words and self._words[-1] not in (*_OR, ")"):
            if self._words[-1] in _AND:
                self._words.pop()
            tests.append(self._parse_term())
        return lambda visit: all(test(visit) for test in tests)

    def _parse_term(self) -> _Test:
        word = self._words.pop()
        if word in _NOT:
            negated = self._parse_term()
            return lambda visit: not negated(visit)
        if word == "(":
            inner = self._parse_or()
            self._words.pop()
            return inner
        if word in _WITHOUT_VALUE:
            return _WITHOUT_VALUE[word]
        if word in self._depths:
            self._depths[word] = int(self._words.pop())
        elif word in ("-xdev", "-mount"):
            self._one_device = True
        elif word not in _ALWAYS_TRUE:
            return self._parse_test(word, self._words.pop())
        return lambda visit: True

    def _parse_test(self, word: str, value: str) -> _Test:
        if word in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            return self._name_test(word, value)
        if word == "-type":
            types = {_TYPES[letter] for letter in value.split(",")}
            return lambda visit: stat.S_IFMT(visit.status.st_mode) in types
        if word in _AGES:
            return _age_test(f"st_{word[1]}time", word.endswith("min"), value, self._now)
        if word == "-newer":
            moment = os.stat(os.path.join(self._search.cwd, value), follow_symlinks=self._is_apples).st_mtime_ns
            return lambda visit: visit.status.st_mtime_ns > moment
        if word == "-size":
            return _apple_size_test(value, self._search.tests) if self._is_apples else _gnu_size_test(value)
        if word == "-perm":
            return _permissions_test(value, any_of="+" if self._is_apples else "/")
        if word in ("-user", "-group"):
            return _owner_test(word, value)
        raise ValueError(f"{word} is not evaluated")

    def _name_test(self, word: str, pattern: str) -> _Test:
        matches = patterns.matcher(pattern, ignore_case=word.startswith("-i"), escapes=True)

        def test(visit: _Visit) -> object:
            text = visit.spelled.rstrip("/").rpartition("/")[2] if word in ("-name", "-iname") else visit.spelled
            if not patterns.is_exact(pattern, text):
                self.doubts.add("unconfirmed")
            return matches(text)

        return test


def _comparison(value: str) -> Callable[[float], bool]:
    """Parse a numeric argument: `+7` means more than 7, `-7` less than 7, and `7` exactly 7."""
    number = int(value.lstrip("+-"))
    if value[0] == "+":
        return lambda measured: measured > number
    if value[0] == "-":
        return lambda measured: measured < number
    return lambda measured: measured == number


def _age_test(stamp: str, in_minutes: bool, value: str, now: float) -> _Test:
    """Build a test such as `-mtime`. Days are rounded down, and minutes are rounded up except for `-N`."""
    compare = _comparison(value)
    if in_minutes and value[0] != "-":
        return lambda visit: compare(math.ceil((now - getattr(visit.status, stamp)) / 60))
    unit = 60 if in_minutes else 86400
    return lambda visit: compare((now - getattr(visit.status, stamp)) // unit)


def _gnu_size_test(value: str) -> _Test:
    """Build GNU's `-size`, which rounds up to whole units, so that `-size -1M` chooses only empty files."""
    unit = _SIZE_UNITS.get(value[-1], _BLOCK)
    compare = _comparison(value.rstrip("".join(_SIZE_UNITS)))
    return lambda visit: compare(math.ceil(visit.status.st_size / unit))


def _apple_size_test(value: str, tests: list[str]) -> _Test:
    """Build Apple's `-size`. If any `-size` among the tests has a unit, they all compare exact bytes."""
    if all(size[-1:].isdecimal() for word, size in pairwise(tests) if word == "-size"):
        return _gnu_size_test(value)
    unit = 1 if value[-1].isdecimal() else _APPLE_SIZE_UNITS[value[-1]]
    compare = _comparison(value.rstrip("".join(_APPLE_SIZE_UNITS)))
    return lambda visit: compare(visit.status.st_size / unit)


def _permissions_test(value: str, any_of: str) -> _Test:
    """Build `-perm`. `any_of` is the prefix with which this find means "any of these bits"."""
    digits = value.lstrip("-" + any_of)
    if not digits.isdecimal():
        raise ValueError(f"-perm {value} is not evaluated")
    bits = int(digits, 8)
    if value[0] == any_of:
        return lambda visit: visit.status.st_mode & bits or (not bits and any_of == "/")
    mask = bits if value[0] == "-" else 0o7777
    return lambda visit: visit.status.st_mode & mask == bits


def _owner_test(word: str, name: str) -> _Test:
    if word == "-user":
        user = int(name) if name.isdecimal() else pwd.getpwnam(name).pw_uid
        return lambda visit: visit.status.st_uid == user
    group = int(name) if name.isdecimal() else grp.getgrnam(name).gr_gid
    return lambda visit: visit.status.st_gid == group


def _is_empty(visit: _Visit) -> bool:
    if not stat.S_ISDIR(visit.status.st_mode):
        return stat.S_ISREG(visit.status.st_mode) and not visit.status.st_size
    with os.scandir(visit.path) as entries:
        return next(entries, None) is None


def _choose(visit: _Visit) -> bool:
    visit.chosen = True
    return True


def _prune(visit: _Visit) -> bool:
    visit.pruned = True
    return True


_WITHOUT_VALUE: dict[str, _Test] = {_ACTION: _choose, "-prune": _prune, "-empty": _is_empty, "-false": lambda _: False}
