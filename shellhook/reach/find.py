"""Evaluates the common tests of `find`, so that `-mtime +7 -delete` comes with a count."""

from __future__ import annotations

import grp
import os
import pwd
import stat
import time
from collections.abc import Callable, Iterator
from itertools import pairwise

from shellhook.core.deadline import Deadline
from shellhook.core.kinds import Doubt
from shellhook.core.model import Search
from shellhook.reach import patterns
from shellhook.system import programs
from shellhook.system.files import is_off_limits

Test = Callable[["_Visit"], object]

_CHOOSE = "\0choose"  # stands for the action; no argument can hold a NUL
_TYPES = {"f": stat.S_IFREG, "d": stat.S_IFDIR, "l": stat.S_IFLNK, "p": stat.S_IFIFO, "s": stat.S_IFSOCK}
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_APPLE_SIZE_UNITS = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40, "P": 1 << 50}
_BLOCK = 512
_AGES = frozenset(f"-{stamp}{unit}" for stamp in "acm" for unit in ("time", "min"))
_OR, _AND, _NOT = ("-o", "-or"), ("-a", "-and"), ("!", "-not")


class _Visit:
    chosen = pruned = False

    def __init__(self, path: str, spelled: str, status: os.stat_result) -> None:
        self.path = path
        self.spelled = spelled  # as find prints it
        self.status = status


class Finder:
    """The files that one `find` chooses. Raises ValueError for an expression that is not understood."""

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
        self._words = [_CHOOSE, *reversed(grouped)]
        try:
            self._test = self._alternatives()
        except (LookupError, OSError, RecursionError) as error:
            raise ValueError(error) from None
        if self._words:
            raise ValueError("unbalanced brackets")

    def below(self, root: str, deadline: Deadline) -> Iterator[str]:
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
                        if visit.chosen and self._search.splits_names and len(visit.path[len(root) :].split()) > 1:
                            self.doubts.add("unconfirmed")
                        if visit.chosen:
                            yield visit.path
            except OSError:
                self.doubts.add("incomplete")

    def _enters(self, visit: _Visit, depth: int, first: _Visit) -> bool:
        """Test one file, and say whether find goes into it."""
        if depth >= self._depths["-mindepth"]:
            self._test(visit)
        if not stat.S_ISDIR(visit.status.st_mode) or depth >= self._depths["-maxdepth"]:
            return False
        return not (visit.pruned and self._prunes) and not (
            self._one_device and visit.status.st_dev != first.status.st_dev
        )

    def _alternatives(self) -> Test:
        choices = [self._sequence()]
        while self._words and self._words[-1] in _OR:
            self._words.pop()
            choices.append(self._sequence())
        return choices[0] if len(choices) == 1 else lambda visit: any(test(visit) for test in choices)

    def _sequence(self) -> Test:
        tests = [self._term()]
        while self._words and self._words[-1] not in (*_OR, ")"):
            if self._words[-1] in _AND:
                self._words.pop()
            tests.append(self._term())
        return lambda visit: all(test(visit) for test in tests)

    def _term(self) -> Test:
        word = self._words.pop()
        if word in _NOT:
            negated = self._term()
            return lambda visit: not negated(visit)
        if word == "(":
            inner = self._alternatives()
            self._words.pop()
            return inner
        if word in (_CHOOSE, "-prune"):
            return _marking("chosen" if word == _CHOOSE else "pruned")
        if word == "-empty":
            return _is_empty
        if word in self._depths:
            self._depths[word] = int(self._words.pop())
        elif word in ("-xdev", "-mount"):
            self._one_device = True
        elif word not in ("-true", "-false", "-depth", "-noleaf", "-ignore_readdir_race"):
            return self._with_value(word, self._words.pop())
        return lambda visit: word != "-false"

    def _with_value(self, word: str, value: str) -> Test:
        if word in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            matches = patterns.matcher(value, ignore_case=word[1] == "i", escapes=True)

            def test(visit: _Visit) -> object:
                text = visit.spelled.rstrip("/").rpartition("/")[2] if word in ("-name", "-iname") else visit.spelled
                if not patterns.is_exact(value, text):
                    self.doubts.add("unconfirmed")
                return matches(text)

            return test
        if word == "-type":
            types = {_TYPES[letter] for letter in value.split(",")}
            return lambda visit: stat.S_IFMT(visit.status.st_mode) in types
        if word in _AGES:
            return _age(f"st_{word[1]}time", word.endswith("min"), value, self._now)
        if word == "-newer":
            moment = os.stat(os.path.join(self._search.cwd, value), follow_symlinks=self._is_apples).st_mtime_ns
            return lambda visit: visit.status.st_mtime_ns > moment
        if word == "-size":
            return _apple_size(value, self._search.tests) if self._is_apples else _gnu_size(value)
        if word == "-perm":
            return _permissions(value, any_of="+" if self._is_apples else "/")
        if word in ("-user", "-group"):
            return _owner(word, value)
        raise ValueError(f"{word} is not evaluated")


def _marking(name: str) -> Test:
    def mark(visit: _Visit) -> bool:
        setattr(visit, name, True)
        return True

    return mark


def _comparison(value: str) -> Callable[[float], bool]:
    """`+7` is more than 7, `-7` is less, and `7` is just that."""
    number = int(value.lstrip("+-"))
    if value[0] == "+":
        return lambda measured: measured > number
    return (lambda measured: measured < number) if value[0] == "-" else (lambda measured: measured == number)


def _age(stamp: str, in_minutes: bool, value: str, now: float) -> Test:
    """Days are rounded down. Minutes are rounded up, but for `-N`."""
    compare = _comparison(value)
    if in_minutes and value[0] != "-":
        return lambda visit: compare(-((getattr(visit.status, stamp) - now) // 60))
    unit = 60 if in_minutes else 86400
    return lambda visit: compare((now - getattr(visit.status, stamp)) // unit)


def _gnu_size(value: str) -> Test:
    """The size is rounded up to whole units, so `-size -1M` chooses only empty files."""
    unit, compare = _SIZE_UNITS.get(value[-1], _BLOCK), _comparison(value.rstrip("".join(_SIZE_UNITS)))
    return lambda visit: compare(-(-visit.status.st_size // unit))


def _apple_size(value: str, tests: list[str]) -> Test:
    """Once any `-size` has a unit, they all compare exact bytes."""
    if all(size[-1:].isdecimal() for word, size in pairwise(tests) if word == "-size"):
        return _gnu_size(value)
    unit = 1 if value[-1].isdecimal() else _APPLE_SIZE_UNITS[value[-1]]
    compare = _comparison(value.rstrip("".join(_APPLE_SIZE_UNITS)))
    return lambda visit: compare(visit.status.st_size / unit)


def _permissions(value: str, any_of: str) -> Test:
    digits = value.lstrip("-" + any_of)
    if not digits.isdecimal():
        raise ValueError(f"-perm {value} is not evaluated")
    bits = int(digits, 8)
    if value[0] == any_of:
        return lambda visit: visit.status.st_mode & bits or (not bits and any_of == "/")
    mask = bits if value[0] == "-" else 0o7777
    return lambda visit: visit.status.st_mode & mask == bits


def _owner(word: str, name: str) -> Test:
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
