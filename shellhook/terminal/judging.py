"""Gets a verdict for a shell's text, whatever the disk does."""

from __future__ import annotations

from shellhook import gate, settings
from shellhook.core import folders
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.locate import is_within
from shellhook.core.model import Verdict
from shellhook.policy import decide
from shellhook.syntax import parse
from shellhook.terminal.watchdog import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Request
    from shellhook.terminal.shell_view import ShellView

_MOST_CUTS = 200


class Judge:
    def __init__(self) -> None:
        self._stuck_folders: dict[str, Task] = {}  # each with the check that is still waiting for it

    def verdict(self, view: ShellView, text: str, partial: bool, on_tick: Callable[[], bool]) -> Verdict:
        """A check that gets stuck is made again on the text alone."""
        verdicts: list[Verdict] = []
        reached_folder: list[bool] = []

        def check_in_full() -> None:
            settings.load(view.cwd, view.env)
            reached_folder.append(True)
            verdicts.append(gate.check(view.request(text, partial=partial)))

        if not self._is_stuck(view.cwd):
            task = Task(check_in_full)
            if task.finishes(on_tick):
                return verdicts[0]
            if not reached_folder:
                self._stuck_folders[view.cwd] = task
            view.forget_requests()
        return _on_text_alone(view.request(text, partial=partial, static=True), on_tick)

    def _is_stuck(self, cwd: str) -> bool:
        return any(task.is_running() and is_within(cwd, folder) for folder, task in self._stuck_folders.items())


def _on_text_alone(request: Request, on_tick: Callable[[], bool]) -> Verdict:
    request.project = folders.config()  # the search for a project's settings starts here, away from the dead mount
    verdicts: list[Verdict] = []
    if Task(lambda: verdicts.append(gate.check(request))).finishes(on_tick):
        verdicts[0].notices.append(tr("the disk does not answer, so lines that need it are judged by their text alone"))
        return verdicts[0]
    verdict = Verdict(request, settings.load(request.project, request.env))
    decide.past_limit(verdict, tr("the check took too long"))
    decide.decide(verdict)
    return verdict


def runnable_part(text: str, shell: str) -> str:
    """What the shell would run now. Of unfinished text, that is the whole lines before the command that is open."""
    part = text + "\n"
    for _ in range(_MOST_CUTS):
        try:
            script = parse(part, shell)
        except LimitError:
            break
        if not script.incomplete:
            return part[: len(text)]
        opened_at = min(script.problem_at if script.problem else len(part), len(part) - 1)
        part = part[: part.rfind("\n", 0, opened_at) + 1]
    return text
