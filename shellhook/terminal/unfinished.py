"""An entered text may end in the middle of a command, and the shell then runs only what comes before it."""

from shellhook.core.errors import LimitError
from shellhook.syntax import parse

_MOST_CUTS = 200


def runnable_part(text: str, shell: str, comments: bool) -> str:
    """What the shell would run now. Of unfinished text, that is the whole lines before the command that is open."""
    part = text + "\n"
    for _ in range(_MOST_CUTS):
        try:
            script = parse(part, shell, comments)
        except LimitError:
            break
        if not script.incomplete:
            return part[: len(text)]
        opened_at = min(script.problem_at if script.problem else len(part), len(part) - 1)
        part = part[: part.rfind("\n", 0, opened_at) + 1]
    return text
