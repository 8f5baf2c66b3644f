"""Ten times the rules must not slow a check, and ten times the input costs about ten times the time."""

import statistics
from functools import partial
from pathlib import Path

from benchmarks.common import Row, medians_in_turn, milliseconds, report, scratch_home
from shellhook import gate, settings
from shellhook.core.model import Request
from shellhook.effects.rules import rulebook

LINE = "git log --oneline | grep fix > notes.txt && kubectl get pods"
_ROUNDS = 7
# name -> (start, the part that is repeated, end)
SHAPES = {
    "many commands": ("", "ls -l a; ", ""),
    "many operands": ("rm -r", " old/a", ""),
    "a long pipeline": ("cat a", " | sort", ""),
    "many variables": ('echo "', "$a $(b) ", '"'),
    "a long heredoc": ("cat <<END\n", "some text\n", "END"),
    "long SQL": ("psql -c '", "select 1; ", "'"),
}


def _median_time(command: str, home: Path, runs: int) -> float:
    request = Request(command, cwd=f"{home}/project", static=True)
    return statistics.median(milliseconds(lambda: gate.check(request)) for _ in range(runs))


def _more_rules(home: Path) -> Row:
    count = len(rulebook.list_rules(settings.load(str(home)))[0])
    file = Path(settings.user_file())
    file.parent.mkdir(parents=True)

    def time_with(added: int) -> float:
        rule = '[[rule]]\nid = "x.{0}"\nprogram = "{1}"\ncommand = "v{0}"\nmessage = "m"\n'
        programs = ["git", "kubectl", *(f"tool{number}" for number in range(100))]
        file.write_text("".join(rule.format(number, programs[number % len(programs)]) for number in range(added)))
        return _median_time(LINE, home, 500) * 1000

    few, many = medians_in_turn([partial(time_with, 1), partial(time_with, 9 * count)], _ROUNDS)
    file.unlink()
    return f"A check with {count} rules, then ten times as many", f"{few:.0f} µs, then {many:.0f} µs", "no slower"


def measure() -> list[Row]:
    with scratch_home() as home:
        rows = [_more_rules(home)]
        for name, (start, part, end) in SHAPES.items():
            commands = [start + part * (size // len(part)) + end for size in (10**4, 10**5)]
            small, large = medians_in_turn([partial(_median_time, command, home, 1) for command in commands], _ROUNDS)
            rows.append((f"10 kB, then 100 kB: {name}", f"{small:.1f} ms, then {large / small:.1f} ×", "about 10 ×"))
    return rows


if __name__ == "__main__":
    report(measure())
