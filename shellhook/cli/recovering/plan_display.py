"""Shows a plan for an undo or a redo, and lets the person choose among the changes that may not be the line's."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

import click

from shellhook import places
from shellhook.cli import common
from shellhook.cli.recovering.undo_context import UndoContext, git_part_in_words
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.paths import with_parents
from shellhook.evidence.impact import count_files, list_names
from shellhook.git import state
from shellhook.undo import databases, explanations, git_files
from shellhook.undo.contents import KeptContents
from shellhook.undo.node import Node
from shellhook.undo.restore import line_diff
from shellhook.undo.restore.plan import Plan
from shellhook.undo.restore.repositories import GitPlan
from shellhook.undo.timeline import Caveat, Entry, Grade, UnsureReason

_MOST_LINES = 20
_MOST_ENTRIES = 10
_LONGEST_COMMAND = 200
_LONGEST_MENTION = 40


def show_entries(entries: Sequence[Entry], context: UndoContext) -> None:
    if len(entries) > _MOST_ENTRIES:
        common.say(tr("{count} earlier entries, and these:", count=len(entries) - _MOST_ENTRIES))
    for info in (entry.info for entry in entries[-_MOST_ENTRIES:]):
        folder = text.printable(common.with_tilde(info.cwd))
        common.say(f"{info.id} · {context.who(info)} · {text.format_time(info.time / 1e9)} · {folder}")
        if info.command:
            common.say("  " + text.printable(text.shorten(info.command, _LONGEST_COMMAND)))


def show_passed_over(entries: Sequence[Entry]) -> None:
    """Name the later lines that changed nothing which undo keeps. `pip install` is one, and stays in effect."""
    if commands := list(dict.fromkeys(text.shorten(entry.info.command, _LONGEST_MENTION) for entry in entries)):
        names = list_names([f"`{command}`" for command in commands])
        common.say(text.printable(tr("passed over, having changed no file that undo keeps: {names}", names=names)))


def show_plan(plan: Plan, entries: Sequence[Entry], context: UndoContext, every_line: bool) -> None:
    """Print a plan's steps under a heading for each grade, and then what it leaves out."""
    sections: dict[tuple[Grade, str], dict[str, None]] = {}
    for group, step in _steps(plan, context):
        sections.setdefault(_heading(plan, group, is_taken=True), {})[step] = None
    for group in plan.not_taken:
        sections.setdefault(_heading(plan, group, is_taken=False), {})[_offer_in_words(plan, group, context)] = None
    aside = tr("put back {name}", name=tr("git's own files"))
    for (_, heading), found in sorted(sections.items(), key=lambda each: each[0][0]):
        steps = [step for step in found if step != aside] or list(found)
        shown = steps if every_line or len(steps) <= _MOST_LINES else steps[: _MOST_LINES - 1]
        for line in (*(["  " + heading] if heading else []), *("    " + step for step in shown)):
            common.say(text.printable(line))
        if len(shown) < len(steps):
            common.say("    " + tr("… and {count} more; --diff shows all", count=f"{len(steps) - len(shown):,}"))
    if files := [node for path, node in plan.writes.items() if not (node.is_folder or plan.git_folder(path))]:
        size = text.format_size(sum(node.size for node in files))
        common.say("  " + tr("restores {files} ({size})", files=count_files(len(files)), size=size))
    for note in _notes(plan, entries, context):
        common.say("  " + text.printable(note))
    in_part = {path: why for path, why in plan.left_alone.items() if plan.changes(path)}
    _complain(in_part, tr("only in part: {name}: {reason}", name="{name}", reason="{reason}"), context)
    show_left_alone({path: why for path, why in plan.left_alone.items() if path not in in_part}, context)
    show_failures(plan.missing, context)


def _heading(plan: Plan, group: str, is_taken: bool) -> tuple[Grade, str]:
    offer = plan.offers.get(group)
    if offer is None:
        return Grade.NAMED, ""
    if offer.grade == Grade.SEEN:
        heading = tr("changed while it ran; you may have saved some of these yourself:")
        return Grade.SEEN, heading if is_taken else tr("left out by you:")
    reason = explanations.unsure_reason_in_words(offer.reason or UnsureReason.OVERLAPPED)
    if is_taken:
        return Grade.UNSURE, tr("may be somebody else's change, since {reason}:", reason=reason)
    return Grade.UNSURE, tr(
        "not taken unless you pick it; may be somebody else's change, since {reason}:", reason=reason
    )


def _notes(plan: Plan, entries: Sequence[Entry], context: UndoContext) -> Iterator[str]:
    """Yield the remarks on what undo did not cover or will not touch."""

    def names(paths: Sequence[str]) -> str:
        return list_names([context.shown(path) for path in dict.fromkeys(paths)])

    if closed := sorted({folder for entry in entries for folder in entry.closed_folders} & plan.touches.keys()):
        yield tr("then takes back what changed inside {names}, which cannot be read now", names=names(closed))
    if plan.logs:
        yield tr("left as it is, being a log that only grew: {names}", names=names(plan.logs))
    if plan.gone:
        yield tr("not removed, having been moved or deleted since: {names}", names=names(plan.gone))
    if plan.stay_deleted:
        yield tr("these stay deleted, and what is removed may hold them: {names}", names=names(plan.stay_deleted))
    if plan.caches:
        yield tr("not kept, since tools make them again: {names}", names=names(plan.caches))
    if uncovered := [path for entry in entries for path in entry.info.uncovered]:
        yield tr("not covered: it also changed {names}", names=names(uncovered))
    if unwatched := [path for entry in entries for path in (*entry.info.unwatched, *entry.touched_caches)]:
        yield tr("not covered: it may also have changed {names}", names=names(unwatched))
    if unentered := [
        path for entry in entries for path in entry.info.unentered if path not in (*unwatched, *plan.caches)
    ]:
        yield tr("not looked into, since tools make them again: {names}", names=names(unentered))
    if any(entry.info.is_beyond for entry in entries):
        yield tr("not covered: it also changed something that is no file on this machine")
    if any(entry.info.takes_unknown_files for entry in entries):
        yield tr("not covered: it may also have changed files outside the project, whose names could not be told")
    caveats = dict.fromkeys(each for entry in entries for each in entry.caveats if each != Caveat.BEYOND)
    yield from map(explanations.caveat_in_words, caveats)


def show_diff(plan: Plan, context: UndoContext, hides_secrets: bool) -> None:
    """Print what a plan would change, as a unified diff from the files as they are now."""
    with KeptContents(context.store) as contents:
        for path in sorted({*plan.writes, *plan.removals}):
            if not plan.git_folder(path):
                for line in _diff_of(path, plan, contents, context.shown(path), hides_secrets):
                    common.say(line)


def _diff_of(path: str, plan: Plan, contents: KeptContents, name: str, hides_secrets: bool) -> list[str]:
    node = plan.writes.get(path)
    present = plan.present.get(path, "")
    is_file_now = os.path.isfile(present) and not os.path.islink(present)
    if not (is_file_now or (node and not node.is_folder)):
        return []
    if node and node.is_link:
        return [f"{name} -> {node.content}"]
    if hides_secrets and places.may_hold_secret(path):
        return [tr("{name} differs; it holds secrets, which are shown only on a terminal", name=name)]
    now = _text_at(present) if is_file_now else b""
    kept = _kept_text(node, plan.sources.get(path, ""), contents) if node and node.is_file else b""
    if now is None or kept is None:
        return [tr("{name} differs, and is binary, large or unreadable", name=name)]
    hunks = list(line_diff.hunks(now, kept, hides_secrets))
    if not hunks:
        return []
    return ["--- " + tr("{name} (now)", name=name), "+++ " + tr("{name} (kept)", name=name), *hunks]


def _text_at(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return _if_text(file.read(line_diff.LARGEST_TEXT + 1))
    except OSError:
        return None


def _kept_text(node: Node, moved_to: str, contents: KeptContents) -> bytes | None:
    if moved_to:
        return _text_at(moved_to)
    try:
        return _if_text(contents.read(node)) if node.size <= line_diff.LARGEST_TEXT else None
    except OSError:
        return None


def _if_text(content: bytes) -> bytes | None:
    """Return None for content that is too large to compare, or is not UTF-8 text."""
    try:
        content.decode()
    except UnicodeDecodeError:
        return None
    return content if len(content) <= line_diff.LARGEST_TEXT and b"\0" not in content else None


def show_later_deletions(newest: Entry, context: UndoContext) -> None:
    """Point out what other programs have deleted since, in case the person has come for that."""
    found = []
    for entry in context.history.newest_by_other_programs(context.location, since=newest.info.moment):
        gone = [path for path, (before, after) in entry.changes.items() if before and before.is_file and not after]
        gone = [path for path in gone if not (entry.shown[path][0].change.unit or os.path.lexists(path))]
        gone = [path for path in gone if not path.endswith(databases.COMPANIONS)]  # SQLite removes them when it closes
        if gone and entry.id not in context.history.undone and entry.id != newest.id:
            names = list_names([context.shown(path) for path in sorted(gone)])
            found.append(tr("later, another program deleted {names}: shellhook undo {id}", names=names, id=entry.id))
        if len(found) == _MOST_ENTRIES:
            break
    for line in reversed(found):
        common.say("  " + text.printable(line))


def show_left_alone(reasons: Mapping[str, str], context: UndoContext) -> None:
    _complain(reasons, tr("left alone: {name}: {reason}", name="{name}", reason="{reason}"), context)


def show_failures(failures: Mapping[str, str], context: UndoContext) -> None:
    _complain(failures, tr("cannot restore {name}: {reason}", name="{name}", reason="{reason}"), context)


def _complain(reasons: Mapping[str, str], message: str, context: UndoContext) -> None:
    for path in sorted(reasons)[:_MOST_LINES]:
        common.complain(text.printable(message.format(name=context.shown(path), reason=reasons[path])))
    if len(reasons) > _MOST_LINES:
        common.complain(tr("… and {count} more", count=f"{len(reasons) - _MOST_LINES:,}"))


def _steps(plan: Plan, context: UndoContext) -> Iterator[tuple[str, str]]:
    """Yield each step in words, after the path of the offer that it would belong to."""
    for origin, destination in (*plan.moves, *plan.next_moves):
        if plan.git_folder(destination) in ("", destination):
            yield (
                destination,
                tr("bring {origin} back to {name}", origin=context.shown(origin), name=context.shown(destination)),
            )
    for path, node in sorted(plan.writes.items(), key=lambda each: each[0] not in plan.present):
        if plan.git_folder(path) in ("", path):
            name = context.shown(path) + ("/" if node.is_folder else "")
            if path in plan.merged:
                yield path, tr("take the agent's edit out of {name}, and keep the later ones", name=name)
            elif path in plan.present:
                yield databases.main_file(path), tr("replace {name}", name=name)
            else:
                yield databases.main_file(path), tr("restore {name}", name=name)
    for path in reversed(plan.removals):
        if path not in plan.writes and plan.git_folder(path) in ("", path):
            yield databases.main_file(path), tr("remove {name}", name=context.shown(path))
    yield from (
        (path, tr("reset the mode, owner and attributes of {name}", name=context.shown(path))) for path in plan.touches
    )
    yield from _git_steps(plan)


def _git_steps(plan: Plan) -> Iterator[tuple[str, str]]:
    """Yield each step inside a git folder in words, after the path of its repository."""
    whole = {*plan.writes, *plan.removals}
    for path in (*whole, *(destination for _, destination in plan.moves)):
        if (folder := plan.git_folder(path)) and folder not in whole:
            yield git_files.repository_of(folder), tr("put back {name}", name=git_part_in_words(path, folder))
    for each in plan.git:
        repository = git_files.repository_of(each.folder)
        yield from ((repository, _ref_step(each, ref)) for ref in sorted(each.refs))
        if each.stage or each.unstage:
            yield repository, tr("put back {name}", name=tr("what was staged"))
        if each.reflogs:
            yield repository, tr("put back {name}", name=tr("git's own files"))


def _ref_step(plan: GitPlan, ref: str) -> str:
    """Return the step for one ref. That for a branch names the commits which go."""
    now, wanted = plan.refs[ref]
    name = git_part_in_words(git_files.ref_path(plan.folder, ref), plan.folder)
    next_head = plan.refs.get("HEAD", ("", ""))[1].removeprefix(state.SYMBOLIC) or "HEAD"
    is_branch = ref.startswith("refs/heads/") and now.isalnum()
    subjects = list_names(state.subjects_between(plan.folder, wanted or next_head, now)) if is_branch else ""
    if wanted and subjects:
        return tr("put back {name}, without these commits: {subjects}", name=name, subjects=subjects)
    if wanted or ref == state.STASH:
        return tr("put back {name}", name=name)
    if subjects:
        return tr("remove {name}, with these commits: {subjects}", name=name, subjects=subjects)
    return tr("remove {name}", name=name)


def _offer_in_words(plan: Plan, group: str, context: UndoContext) -> str:
    target = plan.targets.get(group)
    name = context.shown(group)
    if plan.offers[group].is_of_git:
        return tr("put back git's state in {name}", name=name)
    if target and target.wanted is None:
        return tr("remove {name}", name=name)
    return tr("restore {name}", name=name) if target and target.left is None else tr("replace {name}", name=name)


def pick(plan: Plan, context: UndoContext) -> set[str]:
    """List the offers by number. Return those that the person switches."""
    holders = {folder for group in plan.offers for folder in with_parents(os.path.dirname(group))}
    groups = sorted(group for group in plan.offers if group not in holders)
    for number, group in enumerate(groups, 1):
        box = "[x]" if plan.offers[group].is_taken else "[ ]"
        common.say(text.printable(f"  {number:>3} {box} {_offer_in_words(plan, group, context)}"))
    while True:
        answer = click.prompt(tr("Numbers to switch, such as 2 4-6"), default="", show_default=False)
        ranges = [
            re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
            for word in answer.replace(",", " ").replace("，", " ").split()
        ]
        bounds = [(int(each[1]), int(each[2] or each[1])) for each in ranges if each]
        if len(bounds) == len(ranges) and all(1 <= first <= last <= len(groups) for first, last in bounds):
            return {group for first, last in bounds for group in groups[first - 1 : last]}
        common.say(tr("Type numbers from 1 to {count}, or nothing.", count=len(groups)))
