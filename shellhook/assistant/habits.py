"""Finding repeated work in the history, and writing a shell function for each piece of it."""

import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from shellhook.assistant import subcommands
from shellhook.core import text
from shellhook.core.errors import LimitError
from shellhook.secrets import shapes
from shellhook.secrets.masking import mask
from shellhook.store.history import HistoryEntry
from shellhook.syntax import parse
from shellhook.syntax.nodes import Node, Pipeline, Sequence, Simple, Word

_MOST_PARAMETERS = 2
_LONGEST_ROUTINE = 4
_MOST_TYPED = 5000
_LONGEST_TYPED = 500
_WORTH_A_NAME = 20  # characters
_MOST_SHOWN = 20
_NO_WORK = frozenset({"os", "shellhook", "ls", "ll", "pwd", "clear", "history", "exit", "man", "fg"})
_SAME_SITTING = 600  # seconds between two commands of one routine


@dataclass
class Habit:
    intent: str
    commands: list[str]
    count: int
    example: str = ""  # the arguments of one past use


def find(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Most frequent first. What failed, or had a secret masked out of it, cannot be repeated."""
    usable = [
        entry
        for entry in entries
        if shapes.MASK not in entry.command and (entry.result is None or entry.result.exit_code == 0)
    ]
    routines = _routines(usable, least)
    covered = {command: habit.count for habit in routines for command in habit.commands}
    singles = [habit for habit in _singles(usable, least) if habit.count > covered.get(habit.commands[0], 0)]
    return sorted(routines + singles, key=lambda habit: -habit.count)


def find_typed(lines: list[str], least: int) -> list[Habit]:
    """In one history file. A short line is quicker to type than a function's name is to remember."""
    entries = [
        HistoryEntry("", "", "", "", line, "typed", "", "typed")
        for line in lines[-_MOST_TYPED:]
        if len(line) <= _LONGEST_TYPED and line.isprintable() and _is_work(line)
    ]
    worthwhile = [habit for habit in find(entries, least) if _fixed_length(habit) >= _WORTH_A_NAME]
    # One that holds a secret is left out whole. Masking only these is far quicker than masking every line.
    return [habit for habit in worthwhile if all(mask(part) == part for part in (*habit.commands, habit.example))][
        :_MOST_SHOWN
    ]


def merged(asked: list[Habit], typed: list[Habit]) -> list[Habit]:
    """What `os` runs is in the shell's history too."""
    known = [habit.commands for habit in asked]
    return sorted(asked + [habit for habit in typed if habit.commands not in known], key=lambda habit: -habit.count)


def _is_work(line: str) -> bool:
    if line.split()[0] in _NO_WORK or line.endswith("\\"):
        return False
    try:
        return not parse(line, "bash").problem
    except LimitError:
        return False


def _fixed_length(habit: Habit) -> int:
    return sum(len(re.sub(r'"\$\{\d:\?\}"', "", command)) for command in habit.commands)


def as_functions(habits: list[Habit]) -> str:
    """Valid in bash and in zsh."""
    taken: set[str] = set()
    blocks = []
    for habit in habits:
        name = _name(habit, taken)
        usage = f"; for example: {name} {habit.example}" if habit.example else ""
        comment = text.printable(f"# {habit.intent or 'typed'} ({habit.count} times{usage})")
        commands = habit.commands if len(habit.commands) == 1 else [_as_one(command) for command in habit.commands]
        blocks.append(f"{comment}\n{name}() {{\n  " + " &&\n    ".join(commands) + "\n}")
    return "\n\n".join(blocks)


def _as_one(command: str) -> str:
    return f"{{ {command}\n    }}" if re.search(r"[;&#]|\|\|", command) else command


def _name(habit: Habit, taken: set[str]) -> str:
    """Always two words or more, so that it is never the name of a builtin."""
    words = [word for word in re.findall(r"[a-z]{2,}", habit.intent.lower()) if word not in ("the", "of", "in", "to")]
    if len(words) < 2:
        words = ["my", *(re.findall(r"[a-z]{2,}", habit.commands[0].lower()) or ["habit"])]
    name = stem = "_".join(words[:3])
    number = 1
    while name in taken or shutil.which(name):
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def _routines(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Runs of different commands that follow one another in one shell."""
    counts: Counter[tuple[str, ...]] = Counter()
    for _, in_shell in groupby(sorted(entries, key=lambda entry: entry.session), key=lambda entry: entry.session):
        run: list[HistoryEntry] = []
        for entry in in_shell:
            run = (
                [*run[1 - _LONGEST_ROUTINE :], entry] if run and entry.time - run[-1].time < _SAME_SITTING else [entry]
            )
            tails = (tuple(each.command for each in run[start:]) for start in range(len(run) - 1))
            counts.update(tail for tail in tails if len(set(tail)) == len(tail))
    intents = {entry.command: entry.intent for entry in entries}
    habits: list[Habit] = []
    for commands, count in sorted(counts.items(), key=lambda item: (-item[1], -len(item[0]))):
        if count >= least and not any(set(commands) <= set(habit.commands) for habit in habits):
            habits.append(Habit(", ".join(filter(None, map(intents.get, commands))), list(commands), count))
    return habits


def _singles(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Commands of one shape. The operands in which they differ become the function's parameters."""
    shapes: dict[tuple[str, ...], list[tuple[HistoryEntry, list[Word]]]] = defaultdict(list)
    for entry in entries:
        operands = _operands(parse(entry.command, "bash").body)
        edges = [0, *(edge for word in operands for edge in (word.start, word.end)), len(entry.command)]
        shape = tuple(entry.command[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        shapes[shape].append((entry, operands))
    habits = []
    for shape, uses in shapes.items():
        if len(uses) >= least and (habit := _generalised(shape, uses)):
            habits.append(habit)
        else:
            counts, intents = Counter(e.command for e, _ in uses), {e.command: e.intent for e, _ in uses}
            habits += [Habit(intents[command], [command], count) for command, count in counts.items() if count >= least]
    return habits


def _generalised(shape: tuple[str, ...], uses: list[tuple[HistoryEntry, list[Word]]]) -> Habit | None:
    latest, operands = uses[-1]
    columns = list(zip(*([word.plain or "" for word in words] for _, words in uses), strict=True))
    varying = list(dict.fromkeys(column for column in columns if len(set(column)) > 1))
    if len(varying) > _MOST_PARAMETERS:
        return None
    words = [
        f'"${{{varying.index(column) + 1}:?}}"' if column in varying else latest.command[word.start : word.end]
        for column, word in zip(columns, operands, strict=True)
    ]
    command = "".join(fixed + word for fixed, word in zip(shape, [*words, ""], strict=True))
    return Habit(latest.intent, [command], len(uses), " ".join(text.quoted(column[-1]) for column in varying))


def _operands(node: Node) -> list[Word]:
    if isinstance(node, Sequence):
        return [word for command, _ in node.items for word in _operands(command)]
    if isinstance(node, Pipeline):
        return [word for command in node.commands for word in _operands(command)]
    if not isinstance(node, Simple) or not node.words:
        return []
    arguments = node.words[1 + bool(subcommands.of(node.words[0].plain or "")) :]
    return [word for word in arguments if word.plain and not word.plain.startswith("-")]
