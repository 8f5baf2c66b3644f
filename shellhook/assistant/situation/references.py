"""Works out which file "that file" or "那个 nginx 配置" means, on this machine and before any model is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from shellhook.assistant.situation import Situation, file_search, recent
from shellhook.core import text
from shellhook.core.i18n import tr

_KINDS = "|".join(sorted(file_search.KINDS, key=len, reverse=True))
# Words that show "that" to open a clause ("jobs that write log files"), or that belong to the request itself.
_NOT_DESCRIBING = (
    "is|are|was|were|has|have|had|contains?|match(?:es)?|uses?|opens?|reads?|writes?|holds?|the|an?|my|each|every|"
    "in|into|to|of|for|from|with|and|or|on|as|no|not|week|month|year|morning|one|many|much"
)
_ENGLISH = rf"\b(?:that|this)\s+(?:(?!(?:{_NOT_DESCRIBING})\s)[a-z0-9_.-]+\s+){{0,2}}(?:{_KINDS})(?![\w/-]|\.\w)"
_CHINESE = (
    rf"(?:(?:刚才|刚刚)(?:看|打开|编辑)?过?的?(?:那个|那份)?|那个|这个|那份|这份|那张|这张)"
    rf"\s*(?:[a-z0-9_.-]+\s*的?\s*|[^\W_a-z0-9里中下的到个]{{1,4}}?的?)??(?:{_KINDS})(?:文件(?!夹))?(?![a-z0-9])"
)
_JUST_VIEWED = rf"\bthe\s+(?:{_KINDS})\s+I\s+(?:just|last)\s+(?:viewed|opened|read|edited|looked at)\b"
_REFERENCE = rf"""(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|(?P<phrase>{_ENGLISH}|{_CHINESE}|{_JUST_VIEWED})"""
_THIS_FOLDER = re.compile(r"(?:this\s+|这个\s*)(?:folder|directory|dir|文件夹|目录)", re.IGNORECASE)
# "That" opens a clause after a noun: "files that", "the commit that".
_OPENS_CLAUSE = re.compile(
    r"\b(?:files|lines|processes|ones|those|everything|anything|programs|so"
    r"|(?:the|an?|any|every|each|all|which)(?:\s+(?!(?:of|in|into|on|to|from|for|with|at|and|than)\s)\w+){1,2})\s+$",
    re.IGNORECASE,
)
_NAME_FOLLOWS = re.compile(r"""[\s:：]*["'`“]?(?:[~.]{0,2}/\S|[\w-]+\.[a-z]\w*)""", re.IGNORECASE | re.ASCII)
_MOST_CANDIDATES = 9


@dataclass
class FileReferences:
    """Turns each phrase of one request into a path, and asks the person at most once about each."""

    situation: Situation
    just_printed: Sequence[str] = ()  # the paths that the step before made or printed
    problem: str = ""  # why the last phrase that gave no path gave none
    may_search: bool = True  # if false, only the phrases that are already settled give a path
    _settled: dict[str, str | None] = field(default_factory=dict)

    def resolve(self, phrase: str) -> str | None:
        """Return the path that the phrase means, as it would be typed here. If there is none, `problem` says why."""
        phrase = phrase.strip()
        if self.may_search and phrase not in self._settled:
            self._settled[phrase] = self._choose(phrase)
        return self._settled.get(phrase)

    def substitute(self, request: str) -> str:
        """Return the request with a path in place of each reference. A reference that gives no path stays as it is."""

        def replace(found: re.Match[str]) -> str:
            phrase = found["phrase"]
            if not phrase or _THIS_FOLDER.fullmatch(phrase) or _NAME_FOLLOWS.match(request, found.end()):
                return found[0]
            follows_a_noun = _OPENS_CLAUSE.search(request, max(0, found.start() - 60), found.start())
            if follows_a_noun and phrase.lower().startswith("that"):
                return phrase
            if (path := self.resolve(phrase)) is None:
                return phrase
            return text.quoted(path) if phrase.isascii() else f" {text.quoted(path)} "

        return re.sub(_REFERENCE, replace, request, flags=re.IGNORECASE)

    def _choose(self, phrase: str) -> str | None:
        if _THIS_FOLDER.fullmatch(phrase):
            return "."
        situation = self.situation
        description = file_search.Description.from_phrase(phrase)
        found = remembered = self._remembered(description)
        if not remembered and (description.kinds or description.words):
            found = file_search.ranked(description, situation.cwd)
        paths = [situation.spelled(path) for path in found[:_MOST_CANDIDATES]]
        if not paths:
            self.problem = tr("cannot tell which file “{phrase}” means; give its path", phrase=phrase)
            return None
        originals = [path for path in paths if not (file_search.is_backup(path) or file_search.is_variant(path))]
        if len(paths) == 1 and (originals or remembered):
            return paths[0]
        if originals == paths[:1] and not situation.screen.interactive:  # the others are only backups
            return paths[0]
        chosen = situation.screen.pick(tr("Which is “{phrase}”?", phrase=phrase), paths)
        if chosen is None:
            self.problem = tr("“{phrase}” could be {paths}; give its path", phrase=phrase, paths=", ".join(paths))
            return None
        return paths[chosen]

    def _remembered(self, description: file_search.Description) -> list[str]:
        """Return the fitting paths that the last step printed, or else one that the person just worked on."""
        if printed := [path for path in self.just_printed if description.fit(path)]:
            return printed
        for remembered in (recent.viewed_file, recent.last_target):
            if (path := remembered(self.situation)) and description.fit(path):
                return [path]
        return []
