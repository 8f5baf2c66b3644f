"""Every slot that a command template may name. Each offers the ways in which a request could fill it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from shellhook.assistant.intents import filter_slots, path_slots, word_slots
from shellhook.assistant.intents.path_slots import PathSlot
from shellhook.assistant.intents.sentence import Fill, Sentence
from shellhook.assistant.intents.word_slots import NameSlot, NumberSlot, ShapeSlot

_HOST = (
    r"localhost|\d{1,3}(?:\.\d{1,3}){3}|(?:\w[\w-]*\.)+(?:com|org|net|io|cn|edu|gov|dev|local|lan|internal|co|uk|de|ai)"
)
_TARBALLS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_UNJOINABLE = (".pdf", ".mp4", ".mp3", ".png", ".jpg", ".docx", ".xlsx", ".json", ".zip")
_MEDIA = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".flv", ".mp3", ".wav", ".flac", ".m4a", ".gif")
_OBJECT = r"[a-z0-9][a-z0-9.-]*"
_REF = r"[A-Za-z][\w./-]*"

SLOTS: dict[str, Callable[[Sentence], Iterable[Fill]]] = {
    "file": PathSlot("file"),
    "files": PathSlot("file", many=True),
    "folder": PathSlot("folder"),
    "tree": PathSlot("folder", role="whole", many=True),
    "emptied": path_slots.emptied,
    "wholefiles": PathSlot("file", role="whole", many=True),
    "path": PathSlot(),
    "paths": PathSlot(many=True),
    "other": PathSlot(),
    "item": PathSlot(role="whole"),
    "items": PathSlot(role="whole", many=True),
    "target": PathSlot(role="target"),
    "into": PathSlot("folder", role="target"),
    "new": PathSlot(role="new", many=True),
    "newname": path_slots.new_name,
    "linkname": path_slots.link_name,
    "pointee": PathSlot(),
    "volume": PathSlot("folder"),
    "parts": PathSlot("file", role="whole", many=True, other_than=_UNJOINABLE),
    "joined": PathSlot("file", role="target"),
    "packed": PathSlot(many=True, may_be_here=False, other_than=(*_TARBALLS, ".zip")),
    "plain": PathSlot("file", other_than=(".csv",)),
    "texts": PathSlot("file", many=True, other_than=(*_TARBALLS, ".gz", ".zip", ".bz2", ".xz")),
    "here": path_slots.here,
    "media": PathSlot("file", _MEDIA),
    "newmedia": PathSlot("file", _MEDIA, role="target"),
    "format": ShapeSlot("|".join(ending[1:] for ending in _MEDIA)),
    "newtarball": PathSlot("file", _TARBALLS, role="new"),
    "newzip": PathSlot("file", (".zip",), role="new"),
    "tarball": PathSlot("file", _TARBALLS),
    "zipfile": PathSlot("file", (".zip", ".jar", ".whl")),
    "gzfile": PathSlot("file", (".gz",), other_than=_TARBALLS),
    "csv": PathSlot("file", (".csv",)),
    "json": PathSlot("file", (".json",)),
    "kind": filter_slots.kinds,
    "junk": filter_slots.junk,
    "extension": filter_slots.extension(is_new=False),
    "newextension": filter_slots.extension(is_new=True),
    "name": filter_slots.name(is_loose=True),
    "exact": filter_slots.name(is_loose=False),
    "foldername": filter_slots.folder_name,
    "excluded": filter_slots.excluded,
    "size": filter_slots.size(is_limit=True),
    "amount": filter_slots.size(is_limit=False),
    "age": filter_slots.age("within", "older", "since", "on"),
    "since": filter_slots.age("within", "since"),
    "count": NumberSlot(),
    "lines": word_slots.lines,
    "line": word_slots.line_number,
    "lastline": NumberSlot(follows="to"),
    "column": word_slots.column,
    "port": word_slots.port,
    "pid": NumberSlot(lowest=2, nouns=("pid", "process"), never=("port", "in", "within", "use", "listen")),
    "mode": ShapeSlot(r"[0-7]{3,4}|[ugoa]*\+[rwx]+|[ugoa]+[-=][rwx]+"),
    "host": ShapeSlot(_HOST),
    "url": ShapeSlot(rf"https?://\S+|(?:{_HOST})(?::\d+)?(?:/\S*)?"),
    "repository": ShapeSlot(r"(?:https?|ssh|git)://\S+|\w+@[\w.-]+:\S+"),
    "login": ShapeSlot(rf"\w[\w.-]*@\w[\w.-]*|{_HOST}"),
    "remote": ShapeSlot(r"(?:\w[\w.-]*@)?\w[\w.-]*:(?:[~/](?!/)[\w./-]*)?"),
    "commit": ShapeSlot(r"(?=.*\d)[0-9a-f]{6,40}|HEAD[~^]\d*"),
    "variable": ShapeSlot(r"\$?[A-Z][A-Z0-9]*_[A-Z0-9_]+|\$[A-Za-z]\w*|PATH|HOME|SHELL|EDITOR|LANG|USER|TERM"),
    "setting": ShapeSlot(r"[A-Z][A-Z0-9_]+"),
    "text": word_slots.text,
    "replacement": word_slots.replacement,
    "part": word_slots.name_part,
    "quoted": word_slots.quoted,
    "message": word_slots.message,
    "process": NameSlot("process", ("program", "service")),
    "program": NameSlot("command", ("program", "service")),
    "versioned": NameSlot("command", ("program",), needs_cue=True),
    "service": NameSlot("service", ("service",), needs_cue=True),
    "container": NameSlot("container", ("service", "container"), r"\w[\w.-]*"),
    "image": NameSlot("image", ("program", "service"), r"[a-z][\w./:-]*"),
    "branch": NameSlot("branch", ("branch",), _REF),
    "source": NameSlot("branch", ("branch",), _REF, never="to"),
    "freshbranch": NameSlot("branch", ("branch",), _REF, never="from"),
    "newbranch": NameSlot("branch", ("branch",), _REF, follows="to"),
    "tag": NameSlot("tag", pattern=r"\w[\w./-]*"),
    "user": NameSlot("user", ("user",), r"[a-z][\w-]*(?::[\w-]+)?"),
    "owner": NameSlot("user", ("user",), r"[a-z][\w-]*(?::[\w-]+)?", follows="to"),
    "base": NameSlot("branch", ("branch",), _REF, follows="from"),
    "resources": word_slots.resources,
    "pod": NameSlot("pod", ("service", "container"), _OBJECT, needs_cue=True),
    "deployment": NameSlot("deployment", ("service", "container"), _OBJECT, needs_cue=True),
    "namespace": NameSlot("namespace", ("namespace",), _OBJECT, needs_cue=True),
    "svc": NameSlot("service", ("service", "container"), _OBJECT, needs_cue=True),
    "context": NameSlot("context", ("namespace",), r"\w[\w./:@-]*"),
    "replicas": NumberSlot(lowest=0, highest=9999, nouns=("replica",)),
    "remoteport": word_slots.port,
    "author": NameSlot("author", follows="by"),
}
# When a request could fill these pairs either way round, the first one comes first.
ORDERED = (
    ("path", "other"),
    ("item", "newname"),
    ("items", "remote"),
    ("line", "lastline"),
    ("text", "replacement"),
    ("part", "replacement"),
    ("port", "remoteport"),
)
# These say where to look.
PLACES = frozenset({"folder", "path", "paths"})
