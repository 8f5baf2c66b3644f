"""Revises the concerns by what the disk and git hold: raises them for real losses, and lowers them for none."""

from collections import defaultdict
from dataclasses import replace

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.verdict import Impact
from shellhook.evidence import impact
from shellhook.evidence.survey import Survey
from shellhook.policy.checks import at_stake, nothing_at_stake, outside_project
from shellhook.policy.concern import Concern, highest_risk
from shellhook.reach.line import Reach

_MOST_PLAIN_EFFECTS = 20


def take_survey(concerns: list[Concern], reach: Reach | None) -> Survey | None:
    """Look at what the line would take away. Return None if that could change nothing that anybody sees."""
    if reach is None or not (taking := reach.line.taking):
        return None
    in_full = _is_count_shown(concerns, reach.line)
    if in_full or len(taking) > _MOST_PLAIN_EFFECTS or not all(map(reach.is_as_written, taking)):
        return Survey(reach, in_full)
    return None


def revise(concerns: list[Concern], survey: Survey | None) -> list[Concern]:
    """Return the concerns as the survey leaves them, with those that only the disk can show."""
    if survey is None:
        return concerns
    concerns = _revise_by_losses(concerns, survey)
    return concerns + _outside_the_project(concerns, survey)


def count(concerns: list[Concern], survey: Survey | None, earlier: list[Concern]) -> Impact | None:
    """Count the survey's files, if anybody will read that. `earlier` are the concerns that the survey was taken for."""
    if survey is None or not survey.losses or not _is_count_shown(concerns, survey.line):
        return None
    was_taken_in_full = _is_count_shown(earlier, survey.line)
    return impact.summarize(survey) if was_taken_in_full or survey.decided else None


def forced_on_a_server(survey: Survey | None, counted: Impact | None) -> list[Concern]:
    """Return a warning with the count of files, if the server profile is on and the line uses `-f` or `--force`."""
    if not (survey and counted and counted.files) or survey.line.settings["profile"] != "server":
        return []
    effects = [loss.effect for loss in survey.losses if (loss.files or loss.caches) and _is_forced(loss.effect)]
    files = impact.count_files(counted.files) + ("" if counted.complete else "+")
    amount = f"{files}, {text.format_size(counted.bytes)}, {counted.folder}"
    return [Concern.from_rule("evidence.forced", amount, effects[0], Risk.LOW, action="warn")] if effects else []


def _is_count_shown(concerns: list[Concern], line: Line) -> bool:
    is_always_shown = line.request.source in ("cli", "ask") or line.settings["mode"] == "safe"
    return is_always_shown or highest_risk(concerns) >= Risk.MEDIUM


def _revise_by_losses(concerns: list[Concern], survey: Survey) -> list[Concern]:
    by_effect: defaultdict[Effect | None, list[Concern]] = defaultdict(list)
    for concern in concerns:
        by_effect[concern.effect].append(concern)
    replacements: dict[Concern, Concern | None] = {}
    added: list[Concern] = []
    for loss in (loss for loss in survey.losses if loss.effect.kind != "create"):
        earlier = by_effect[loss.effect]
        by_name = next((concern for concern in earlier if "place" in concern.rule), None)
        on_disk = at_stake.concerns(loss, survey, by_name)
        added += [_note_rise(concern, by_name.risk if by_name else Risk.LOW) for concern in on_disk]
        if not on_disk and loss.effect in survey.decided:
            replacements |= {concern: nothing_at_stake.lower(concern, loss, survey.line) for concern in earlier}
        if by_name and on_disk and nothing_at_stake.is_about_amount(by_name) and by_name.risk <= Risk.MEDIUM:
            replacements[by_name] = None  # its message, such as "which tools make again", would be untrue
        elif by_name and by_name.rule["place"] == "tree":
            safer = at_stake.stash_command(loss, survey)
            replacements[by_name] = replace(replacements.get(by_name) or by_name, safer=safer)
    for effect in survey.in_missing_folder:
        for concern in by_effect[effect]:
            replacements[concern] = nothing_at_stake.lower_in_missing_folder(concern, effect, survey.line)
    return [*filter(None, (replacements.get(concern, concern) for concern in concerns)), *added]


def _note_rise(concern: Concern, risk_by_name: Risk) -> Concern:
    """Record for `shellhook explain` that the disk showed a higher risk than the path's name did."""
    if concern.risk <= risk_by_name:
        return concern
    return replace(concern, risk_changes=((risk_by_name, concern.risk, tr("the disk shows what is there")),))


def _outside_the_project(concerns: list[Concern], survey: Survey) -> list[Concern]:
    """Return the concerns about files outside the project that are worse than their effect's other concerns."""
    worst = {concern.effect: concern.risk for concern in sorted(concerns, key=lambda concern: concern.risk)}
    return [each for each in outside_project.concerns(survey) if each.risk > worst.get(each.effect, Risk.LOW)]


def _is_forced(effect: Effect) -> bool:
    return effect.call is not None and ("-f" in effect.call.flags or "--force" in effect.call.flags)
