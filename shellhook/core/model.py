"""What passes through the gate. Plain classes, because `dataclasses` is too slow to import on the hook's path."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Mapping, Sequence
    from typing import Any

    from shellhook.settings import Settings

    Span = tuple[int, int]
    Rule = dict[str, Any]

NONE, LOW, MEDIUM, HIGH, CRITICAL = range(5)
RISKS = ("none", "low", "medium", "high", "critical")
ACTIONS = ("allow", "warn", "confirm", "deny")

# Effects on files. `create` loses nothing (mkdir, touch), `write` changes a file in place (>>, sed -i, an agent's
# Edit), and `overwrite` replaces all of it (>, cp, an agent's Write).
FILE_CHANGES = frozenset({"create", "write", "overwrite", "delete", "move", "permissions"})
# The others: `read` a file, `discard` work in git, `destroy` something that is not a file, `send` data away, alter the
# `system`, `run` downloaded code, `control` the gate, make a routine `change`, run an `unknown` program, run
# `unreadable` code, or call an agent `tool` that we do not know.
EFFECT_KINDS = FILE_CHANGES | {
    *("read", "discard", "destroy", "send", "system", "run", "control", "change", "unknown", "unreadable", "tool")
}

_TAKING = (FILE_CHANGES - {"create"}) | {"discard"}
_FIND_ACTIONS = frozenset({"-delete", "-exec", "-execdir", "-ok", "-okdir", "-print", "-print0", "-printf", "-ls"})
ELEVATING = frozenset({"sudo", "sudoedit", "doas", "su", "pkexec", "run0"})  # programs that act as another user


class Request:
    """A command line, or an agent's tool call given as ready-made effects."""

    comments = True  # false at a zsh prompt without INTERACTIVE_COMMENTS, where `#` is an ordinary word

    def __init__(
        self,
        command: str = "",
        *,
        cwd: str,
        actor: str = "human",
        shell: str = "bash",
        static: bool = False,
        partial: bool = False,
        env: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
        functions: Mapping[str, str] | None = None,
        effects: Sequence[Effect] = (),
        tool: str = "",
        content: str = "",
        project: str = "",
        source: str = "cli",
        session: str = "",
    ) -> None:
        self.command = command
        self.cwd = cwd  # absolute
        self.actor = actor  # human | agent
        self.shell = shell  # bash | zsh
        self.static = static  # judge the text alone: no disk, no variables but HOME, no context, no lifecycle
        self.partial = partial  # still being typed: an unfinished line is no finding, and nothing is counted
        self.env = os.environ if env is None else env  # the variables that are set; any other is unset
        self.aliases = aliases or {}  # name -> replacement text
        self.functions = functions or {}  # name -> whole definition, as `declare -f` prints it
        self.effects = effects
        self.tool = tool
        self.content = content  # the tool call's input, so that a one-time pass covers this exact call
        self.project = project  # the folder that an agent's host was opened in
        self.source = source  # cli | shell | ask | the host's name
        self.session = session  # one shell, or one conversation
        self.home = (self.env.get("HOME") or os.path.expanduser("~")).rstrip("/") or "/"

    @property
    def reads_disk(self) -> bool:
        return not (self.static or self.partial)


class Call:
    """One program that the line would start, with its wrappers taken off."""

    def __init__(self, argv: list[str], span: Span, text: str, cwd: str, host: str, wrappers: tuple[str, ...]) -> None:
        self.argv = argv  # expanded; what cannot be known stays as it was typed
        self.program = argv[0].rpartition("/")[2] if argv else ""  # empty for a bare redirect
        self.span = span  # in the request's command
        self.text = text  # the simple command, as typed
        self.cwd = cwd  # after `cd` and options such as `git -C`; empty if unknown
        self.host = host  # the ssh host or container; empty on this machine
        self.wrappers = wrappers  # ("sudo", "xargs"), outermost first
        self.flags: dict[str, list[str]] = {}  # under each spelling that the rules list -> its values
        self.operands: list[str] = []  # subcommands included
        self.known = True  # every word is known: no unknown variable or substitution
        self.name = self.program  # that of its entry in the rules: `find` for `gfind`
        self.nested = False  # found in a script file or a function of the shell, not in the line itself

    @property
    def family(self) -> str:
        """`mkfs` for `mkfs.ext4`."""
        return self.program.partition(".")[0]

    def listed_as(self, names: Container[str]) -> str:
        """The name under which a list has this program: as typed, or as the rules know it. Empty if it has not."""
        return next((name for name in (self.family, self.name.partition(".")[0]) if name in names), "")


class Search:
    """One `find` from one of its starting points, when its tests alone choose the files."""

    def __init__(self, tests: list[str], cwd: str, is_relative: bool, words: Sequence[str], is_piped: bool) -> None:
        self.tests = tests  # its expression, less the actions
        self.cwd = cwd
        self.prefix = cwd.rstrip("/") + "/" if is_relative else ""  # of each absolute path, find does not print this
        self.has_action = not _FIND_ACTIONS.isdisjoint(words)
        self.is_depth_first = not {"-delete", "-depth", "-d"}.isdisjoint(words)
        self.stays_on_device = "-x" in words
        self.splits_names = is_piped and "-print0" not in words  # whoever reads the list may cut a name at a blank


class Effect:
    """One thing that would happen. Unusual attributes default on the class, which keeps the usual effect cheap."""

    path = ""  # absolute, as the kernel would get it (`..` and a final `/` kept); empty if its start is unknown
    glob = False  # `path` is a pattern for the `glob` module
    resolved = True  # false if part of the path is unknown; `path` then holds `*` there
    relative = False  # the path leans on the request's folder
    host = ""  # not on this machine
    recursive = False  # takes in everything below the path
    bulk = False  # applies to an unknown set of files at or below the path (find, xargs, a loop, rsync --delete)
    search: Search | None = None  # with `bulk`: the find that chooses those files
    sources: Sequence[Effect] = ()  # cp, mv, ln: what arrives; each lands inside the path if that is a folder
    replaces = False  # overwrite or write by rename or unlink (mv, sed -i), so the old inode keeps its content
    attended = False  # an editor: the person sees the change before it is saved
    shreds = False  # the point is that the data is gone
    assumed = False  # happens only if a variable is empty, or if a function that is only defined here gets called
    empty = ""  # with `assumed`: the variables that were taken to be empty
    unset = False  # with `empty`: they are known not to be set
    rule: Rule | None = None  # the rule that declared it
    words: Sequence[str] | None = None  # the arguments that `target` joins, if it is not a path

    def __init__(self, kind: str, target: str, call: Call | None = None) -> None:
        self.kind = kind
        self.target = target  # for people: a normalised absolute path where there is one
        self.call = call  # None for an agent's file tool

    @classmethod
    def on_file(cls, kind: str, path: str, cwd: str) -> Effect:
        """The effect of a file tool, whose path is literal but for a leading `~`."""
        absolute = os.path.join(cwd, os.path.expanduser(path))
        effect = cls(kind, os.path.normpath(absolute))
        effect.path = absolute
        effect.relative = absolute != path
        return effect

    @property
    def span(self) -> Span:
        return self.call.span if self.call else (0, 0)

    @property
    def takes(self) -> bool:
        """Whether something would be taken away. `mv -i` and `cp -i` count as creating, but the answer may be yes."""
        call = self.call
        return self.kind in _TAKING or bool(self.sources and call and "-i" in call.flags and "-n" not in call.flags)

    @property
    def follows_link(self) -> bool:
        """Whether it acts on what a link at the path points to, and not on the link."""
        return self.kind not in ("delete", "move") and not self.replaces

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "target": self.target}


class Finding:
    locks = ""  # the server profile: the program to unlock, if it is not the call's own
    unlocked = False  # the server profile: a denial that the person has turned into a question

    def __init__(
        self, rule: str, risk: int, message: str, effect: Effect | None = None, safer: str = "", action: str = ""
    ) -> None:
        self.rule = rule
        self.risk = risk
        self.message = message  # translated, and not yet escaped for a terminal
        self.effect = effect
        self.safer = safer  # a command
        self.action = action  # the least that is done about it, whatever the risk and the mode say
        self.span = effect.span if effect else (0, 0)

    @property
    def is_serious(self) -> bool:
        return self.risk >= MEDIUM or bool(self.action)

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "risk": RISKS[self.risk],
            "message": self.message,
            "safer": self.safer,
            "span": list(self.span),
        }


class Impact:
    """What the evidence measured, over the whole line."""

    def __init__(self) -> None:
        self.files = 0
        self.bytes = 0
        self.unrecoverable = 0
        self.complete = True
        self.summary = ""  # "deletes 412 files (38 MB); 3 are not in git: notes/idea.txt, …"

    def listing(self) -> list[tuple[str, str]]:
        """(path, rebuildable | scratch | in git | unrecoverable) for each file that was counted."""
        return []

    def to_json(self) -> dict[str, Any]:
        return {
            "files": self.files,
            "bytes": self.bytes,
            "unrecoverable": self.unrecoverable,
            "complete": self.complete,
        }


class Verdict:
    action = "allow"
    risk = NONE
    impact: Impact | None = None
    undo = ""  # "can be undone", "too large to keep (4.2 GB)", "cannot be undone", or empty
    override = ""  # what a person may type to run a denied line; empty if nothing will do
    code = ""  # an agent's denial: the code for `shellhook allow-once`
    spends = ""  # the code of the one-time pass that lets this call through
    guidance = ""  # an agent's denial in a lifecycle project: what is writable, and what to ask the person for
    unguarded = ""  # the line enters a shell that we do not guard: where that is
    step = ""  # names the lifecycle project, change and step, so that a shell warns once for each
    hint = ""  # for a person: how to stop this interruption from recurring
    failure = ""  # the gate itself failed: why

    def __init__(self, request: Request, settings: Settings) -> None:
        self.request = request
        self.settings = settings
        self.findings: list[Finding] = []  # worst first
        self.effects: list[Effect] = []  # in the order that they would happen
        self.calls: list[Call] = []
        self.assigned: dict[str, str] = {}  # variables that the line sets for its programs
        self.notices: list[str] = []  # to tell a person once: broken or untrusted settings

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "risk": RISKS[self.risk],
            "findings": [finding.to_json() for finding in self.findings],
            "effects": [effect.to_json() for effect in self.effects if not effect.assumed],
            "impact": self.impact and self.impact.to_json(),
        }
