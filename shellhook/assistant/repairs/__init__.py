"""The common repairs of a failed line, worked out from its text, its exit status and the disk. Nothing of it runs."""

from shellhook.assistant.proposal import Proposal
from shellhook.assistant.repairs import git, paths, programs
from shellhook.assistant.repairs.failure import Failure
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr
from shellhook.store.history import RunResult

_REPAIRS = (
    programs.not_executable,
    programs.mistyped,
    programs.mistyped_subcommand,
    git.mistyped_branch,
    git.no_upstream,
    paths.mistyped,
    paths.no_folder,
    paths.no_permission,
)


def find(situation: Situation, command: str, result: RunResult) -> Proposal | None:
    failure = Failure(situation, situation.read(command), result)
    for repair in _REPAIRS:
        for call in failure.verdict.calls:
            if call.argv and call.cwd and not (call.host or call.nested):
                mended, reason = repair(failure, call) or (command, "")
                if mended != command:
                    return Proposal(mended, tr("fix the last command"), reason, "local", repairs=command)
    return None
