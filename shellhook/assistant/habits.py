"""Find repeated work in the history, and write a shell function for each piece of it."""

import re
import shutil
from collections import Counter, defaultdict
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from shellhook.assistant import subcommands
from shellhook.core import text
from shellhook.core.errors import LimitError
from shellhook.secrets.masking import mask
from shellhook.secrets.shapes import MASK
from shellhook.store.history import HistoryEntry
from shellhook.syntax import parse
from shellhook.syntax.nodes import Node, Pipeline, Sequence, Simple, Word

_MOST_PARAMETERS = 2
_LONGEST_ROUTINE = 4  # commands
_LONGEST_PAUSE = 600  # seconds between two commands of one routine

# These apply to a shell's history file.
_MOST_LINES_READ = 5000
_LONGEST_LINE = 500
_SHORTEST_WORTH_A_NAME = 20  # characters; a shorter line is quicker to type than a name is to remember
_MOST_SHOWN = 20
_NOT_WORK = frozenset({"os", "shellhook", "ls", "ll", "pwd", "clear", "history", "exit", "man", "fg"})


class Habit(NamedTuple):
    """A command, or a routine of several, that was used again and again."""

    intent: str
    commands: list[str]  # with "${1:?}" and so on for the operands that varied
    times: int
    example: str = ""  # the arguments of one past use


class _Use(NamedTuple):
    entry: HistoryEntry
    operands: list[Word]


def find(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Return what was done at least `least` times, most frequent first."""
    repeatable = [entry for entry in entries if _can_be_repeated(entry)]
    routines = _routines(repeatable, least)
    times_in_routine = {command: routine.times for routine in routines for command in routine.commands}
    singles = _single_commands(repeatable, least)
    also_used_alone = [habit for habit in singles if habit.times > times_in_routine.get(habit.commands[0], 0)]
    return _most_frequent_first(routines + also_used_alone)


def find_typed(lines: list[str], least: int) -> list[Habit]:
    """Return the habits among the lines of a shell's history file."""
    entries = [
        HistoryEntry(session="", cwd="", request="", intent="", command=line, source="typed", risk="", outcome="typed")
        for line in lines[-_MOST_LINES_READ:]
        if _is_work(line)
    ]
    worthwhile = [habit for habit in find(entries, least) if _fixed_length(habit) >= _SHORTEST_WORTH_A_NAME]
    # Looking for secrets only now is far quicker than masking every line.
    return [habit for habit in worthwhile if not _holds_secret(habit)][:_MOST_SHOWN]


def combine(asked: list[Habit], typed: list[Habit]) -> list[Habit]:
    """Join the two lists without repeats: what `os` runs is in the shell's history too."""
    known = [habit.commands for habit in asked]
    return _most_frequent_first(asked + [habit for habit in typed if habit.commands not in known])


def as_functions(habits: list[Habit]) -> str:
    """Return a function for each habit, valid in bash and in zsh."""
    taken: set[str] = set()
    functions = []
    for habit in habits:
        name = _free_name(habit, taken)
        taken.add(name)
        usage = f"; for example: {name} {habit.example}" if habit.example else ""
        comment = text.printable(f"# {habit.intent or 'typed'} ({habit.times} times{usage})")
        body = habit.commands[0] if len(habit.commands) == 1 else " &&\n    ".join(map(_grouped, habit.commands))
        functions.append(f"{comment}\n{name}() {{\n  {body}\n}}")
    return "\n\n".join(functions)


def _most_frequent_first(habits: list[Habit]) -> list[Habit]:
    return sorted(habits, key=lambda habit: -habit.times)


def _can_be_repeated(entry: HistoryEntry) -> bool:
    """Leave out what failed, and what had a secret masked out of it."""
    return MASK not in entry.command and (entry.result is None or entry.result.exit_code == 0)


def _is_work(line: str) -> bool:
    """Return whether a typed line is a whole command that does more than look around."""
    if len(line) > _LONGEST_LINE or not line.isprintable() or line.split()[0] in _NOT_WORK or line.endswith("\\"):
        return False
    try:
        return not parse(line, "bash").problem
    except LimitError:
        return False


def _holds_secret(habit: Habit) -> bool:
    return any(mask(part) != part for part in (*habit.commands, habit.example))


def _fixed_length(habit: Habit) -> int:
    """Return how many characters the function would save, which leaves out its parameters."""
    return sum(len(re.sub(r'"\$\{\d:\?\}"', "", command)) for command in habit.commands)


def _grouped(command: str) -> str:
    """Put braces around a command that would otherwise change its meaning beside `&&`."""
    return f"{{ {command}\n    }}" if re.search(r"[;&#]|\|\|", command) else command


def _free_name(habit: Habit, taken: set[str]) -> str:
    """Return an unused name. It has two words or more, so that it is never the name of a builtin."""
    words = [word for word in re.findall(r"[a-z]{2,}", habit.intent.lower()) if word not in ("the", "of", "in", "to")]
    if len(words) < 2:
        words = ["my", *(re.findall(r"[a-z]{2,}", habit.commands[0].lower()) or ["habit"])]
    name = stem = "_".join(words[:3])
    number = 1
    while name in taken or shutil.which(name):
        number += 1
        name = f"{stem}_{number}"
    return name


def _routines(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Return the runs of different commands that often follow one another in one shell."""
    counts: Counter[tuple[str, ...]] = Counter()
    for _, in_one_shell in groupby(sorted(entries, key=attrgetter("session")), key=attrgetter("session")):
        run: list[HistoryEntry] = []
        for entry in in_one_shell:
            if run and entry.time - run[-1].time >= _LONGEST_PAUSE:
                run = []
            run = [*run, entry][-_LONGEST_ROUTINE:]
            endings = [tuple(each.command for each in run[start:]) for start in range(len(run) - 1)]
            counts.update(commands for commands in endings if len(set(commands)) == len(commands))

    intents = {entry.command: entry.intent for entry in entries}
    habits: list[Habit] = []
    for commands, times in sorted(counts.items(), key=lambda item: (-item[1], -len(item[0]))):
        is_part_of_another = any(set(commands) <= set(habit.commands) for habit in habits)
        if times >= least and not is_part_of_another:
            habits.append(Habit(", ".join(filter(None, map(intents.get, commands))), list(commands), times))
    return habits


def _single_commands(entries: list[HistoryEntry], least: int) -> list[Habit]:
    """Return the commands that were often used with the same text around their operands."""
    uses_by_shape: dict[tuple[str, ...], list[_Use]] = defaultdict(list)
    for entry in entries:
        use = _Use(entry, _operands(parse(entry.command, "bash").body))
        uses_by_shape[_text_around_operands(use)].append(use)
    habits = []
    for shape, uses in uses_by_shape.items():
        if len(uses) >= least and (habit := _with_parameters(shape, uses)):
            habits.append(habit)
            continue
        intents = {use.entry.command: use.entry.intent for use in uses}
        counts = Counter(use.entry.command for use in uses)
        habits += [Habit(intents[command], [command], times) for command, times in counts.items() if times >= least]
    return habits


def _text_around_operands(use: _Use) -> tuple[str, ...]:
    starts = [0, *(word.end for word in use.operands)]
    ends = [*(word.start for word in use.operands), len(use.entry.command)]
    return tuple(use.entry.command[start:end] for start, end in zip(starts, ends, strict=True))


def _with_parameters(shape: tuple[str, ...], uses: list[_Use]) -> Habit | None:
    """Turn the operands in which the uses differ into parameters. Return None if there would be too many."""
    latest = uses[-1]
    # A column holds one operand's value in each use. Columns that are equal share a parameter.
    columns = list(zip(*([word.plain or "" for word in use.operands] for use in uses), strict=True))
    varying = list(dict.fromkeys(column for column in columns if len(set(column)) > 1))
    if len(varying) > _MOST_PARAMETERS:
        return None
    command = shape[0]
    for column, word, text_after in zip(columns, latest.operands, shape[1:], strict=True):
        if column in varying:
            command += f'"${{{varying.index(column) + 1}:?}}"' + text_after
        else:
            command += latest.entry.command[word.start : word.end] + text_after
    example = " ".join(text.quoted(column[-1]) for column in varying)
    return Habit(latest.entry.intent, [command], len(uses), example)


def _operands(node: Node) -> list[Word]:
    """Return the literal words that are neither a program, nor its subcommand, nor an option."""
    if isinstance(node, Sequence):
        return [word for command, _ in node.items for word in _operands(command)]
    if isinstance(node, Pipeline):
        return [word for command in node.commands for word in _operands(command)]
    if not isinstance(node, Simple) or not node.words:
        return []
    program, *arguments = node.words
    if subcommands.listed_for(program.plain or ""):
        arguments = arguments[1:]
    return [word for word in arguments if word.plain and not word.plain.startswith("-")]
