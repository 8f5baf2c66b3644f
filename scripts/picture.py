"""Draws the README's picture from a real zsh on a pty: python -m scripts.picture."""

from html import escape
from itertools import groupby
from pathlib import Path

import pyte

from benchmarks.common import ROOT, scratch_home
from tests.shells.terminal import Terminal
from tests.support import make_repository, write

ROWS, COLUMNS = 30, 120
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 19, 16
COLOURS = {"red": "#ff7b72", "green": "#7ee787", "brown": "#e3b341", "cyan": "#79c0ff"}
PROMPT = "shop $"
_TIDY = "import pathlib\nfor path in pathlib.Path().rglob('pri*'):\n    path.unlink()\nprint('tidied up')\n"


def _project(home: Path) -> Path:
    project = make_repository(home / "shop", dirty=True)
    write(project / "notes/pricing.txt", "an afternoon's thinking\n" * 90)
    write(project / "tidy.py", _TIDY)
    return project


def _act(terminal: Terminal) -> None:
    def at_prompt(count: int) -> None:
        terminal.wait_until(lambda: terminal.text.count(PROMPT) == count and terminal.line == PROMPT)

    terminal.enter(f"PS1='%F{{cyan}}{PROMPT}%f '; clear")
    terminal.wait_until(lambda: terminal.text == PROMPT or terminal.line == PROMPT)
    terminal.screen.history.top.clear()
    for count, line in enumerate(["python3 tidy.py", "shellhook undo --yes", "rm -rf node_modules build"], start=2):
        terminal.enter(line)
        at_prompt(count)
    terminal.type("rm -rf /data/app/temp_bak /")  # typed, and never entered
    terminal.wait_for("critical")


def _drawing(screen: pyte.Screen) -> str:
    rows = max(number for number, row in enumerate(screen.display) if row.strip()) + 1
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" font-size="14"',
        ' font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" xml:space="preserve">',
        '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    ]
    for number in range(rows):
        cells = [screen.buffer[number][column] for column in range(len(screen.display[number].rstrip()))]
        spans = (
            f'<tspan fill="{COLOURS.get(colour, "#e6edf3")}">{escape("".join(cell.data for cell in run))}</tspan>'
            for colour, run in groupby(cells, key=lambda cell: cell.fg)
        )
        lines.append(f'<text x="{MARGIN}" y="{MARGIN + 14 + number * CELL_HEIGHT}">{"".join(spans)}</text>')
    return "\n".join([*lines, "</svg>\n"])


if __name__ == "__main__":
    with scratch_home() as home, Terminal("zsh", home, cwd=_project(home), size=(ROWS, COLUMNS)) as terminal:
        _act(terminal)
        (ROOT / "docs/terminal.svg").write_text(_drawing(terminal.screen))
