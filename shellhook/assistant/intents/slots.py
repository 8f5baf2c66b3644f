"""Every slot that a command template may name. Each offers the ways in which a request could fill it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from shellhook.assistant.intents import filter_slots, path_slots, word_slots
from shellhook.assistant.intents.path_slots import PathSlot
from shellhook.assistant.intents.sentence import Fill, Sentence
from shellhook.assistant.intents.word_slots import NameSlot, NumberSlot, ShapeSlot

HOST = (
    r"localhost|\d{1,3}(?:\.\d{1,3}){3}|(?:\w[\w-]*\.)+(?:com|org|net|io|cn|edu|gov|dev|local|lan|internal|co|uk|de|ai)"
)
MODE = r"[0-7]{3,4}|[ugoa]*\+[rwx]+|[ugoa]+[-=][rwx]+"
_TARBALLS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_MEDIA = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".flv", ".mp3", ".wav", ".flac", ".m4a", ".gif")
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".avif", ".bmp", ".tif", ".tiff", ".ico")
# These have tools of their own. To compress one is to make it smaller, and not to put it in an archive.
_RICH = (*_MEDIA, *_PICTURES, ".pdf", ".epub", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ogg")
_PACKED = (*_TARBALLS, ".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".jar", ".whl", ".deb", ".rpm", ".iso")
_NOT_TEXT = (*_RICH, *_PACKED, ".db", ".sqlite", ".sqlite3", ".parquet", ".pcap", ".so", ".o", ".exe", ".pyc")
_OBJECT = r"[a-z0-9][a-z0-9.-]*"
_REF = r"[A-Za-z][\w./-]*"


def _packed(sentence: Sentence) -> Iterable[Fill]:
    names_an_archive = bool(re.search("zip|tar|tgz|archive|pack|bundle|[包档]", sentence.request, re.IGNORECASE))
    left_out = (*_TARBALLS, ".zip") if names_an_archive else (*_PACKED, *_RICH)
    return PathSlot(many=True, may_be_here=False, other_than=left_out)(sentence)


SLOTS: dict[str, Callable[[Sentence], Iterable[Fill]]] = {
    "file": PathSlot("file", other_than=_NOT_TEXT),
    "files": PathSlot("file", many=True, other_than=_NOT_TEXT),
    "anyfile": PathSlot("file"),
    "anyfiles": PathSlot("file", many=True),
    "folder": PathSlot("folder"),
    "goal": PathSlot("folder"),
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
    "parts": PathSlot("file", role="whole", many=True, other_than=(".json", *_NOT_TEXT)),
    "joined": path_slots.output_file,
    "searched": PathSlot(many=True, other_than=_NOT_TEXT),
    "packed": _packed,
    "plain": PathSlot("file", other_than=(".csv", *_NOT_TEXT)),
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
    "png": filter_slots.png,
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
    "count": word_slots.count,
    "lines": word_slots.lines,
    "line": word_slots.line_number,
    "lastline": NumberSlot(follows="to"),
    "column": word_slots.column,
    "port": word_slots.port,
    "pid": NumberSlot(lowest=2, nouns=("pid", "process"), never=("port", "in", "within", "use", "listen")),
    "mode": ShapeSlot(MODE),
    "host": ShapeSlot(HOST),
    "url": ShapeSlot(rf"https?://\S+|(?:{HOST})(?::\d+)?(?:/\S*)?"),
    "repository": ShapeSlot(r"(?:https?|ssh|git)://\S+|\w+@[\w.-]+:\S+"),
    "login": ShapeSlot(rf"\w[\w.-]*@\w[\w.-]*|{HOST}"),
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
    "versioned": NameSlot("command", ("program",)),
    "service": NameSlot("service", ("service",)),
    "container": NameSlot("container", ("service", "container"), r"\w[\w.-]*"),
    "image": NameSlot("image", ("program", "service"), r"[a-z][\w./:-]*", verbs=("docker image", "docker")),
    "branch": NameSlot("branch", ("branch",), _REF),
    "source": NameSlot("branch", ("branch",), _REF),
    "freshbranch": NameSlot("branch", ("branch",), _REF),
    "newbranch": NameSlot("branch", ("branch",), _REF, follows="to"),
    "tag": NameSlot("tag", pattern=r"\w[\w./-]*"),
    "user": NameSlot("user", ("user",), r"[a-z][\w-]*(?::[\w-]+)?", verbs=("owner",)),
    "owner": NameSlot("user", ("user",), r"[a-z][\w-]*(?::[\w-]+)?", "to", ("owner", "group", "chown", "chgrp")),
    "base": NameSlot("branch", ("branch",), _REF, follows="from"),
    "resources": word_slots.resources,
    "pod": NameSlot("pod", ("service", "container"), _OBJECT),
    "deployment": NameSlot("deployment", ("service", "container"), _OBJECT),
    "namespace": NameSlot("namespace", ("namespace",), _OBJECT),
    "svc": NameSlot("service", ("service", "container"), _OBJECT),
    "context": NameSlot("context", ("namespace",), r"\w[\w./:@-]*"),
    "replicas": NumberSlot(lowest=0, highest=9999, nouns=("replica",)),
    "remoteport": word_slots.port,
    "author": NameSlot("author", follows="by", verbs=("commit", "committed", "git")),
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
# A small word -> the slots whose value it may introduce. "Delete from a.txt" is not "delete a.txt".
INTRODUCED_BY = {
    "all": frozenset(
        {"kind", "png", "junk", "extension", "name", "exact", "foldername", "resources", "process", "text"}
    ),
    "to": frozenset(
        {
            "target",
            "into",
            "goal",
            "new",
            "newname",
            "linkname",
            "pointee",
            "joined",
            "newmedia",
            "format",
            "newtarball",
        }
        | {"newzip", "newextension", "lastline", "mode", "host", "url", "login", "remote", "replacement", "branch"}
        | {
            "newbranch",
            "freshbranch",
            "tag",
            "owner",
            "context",
            "namespace",
            "replicas",
            "remoteport",
            "port",
            "other",
        }
        | {"container", "pod", "svc", "repository", "amount", "image"}
    ),
    "from": frozenset(
        {
            "file",
            "files",
            "anyfile",
            "anyfiles",
            "plain",
            "csv",
            "json",
            "folder",
            "paths",
            "searched",
            "emptied",
            "tarball",
            "zipfile",
            "gzfile",
        }
        | {"extension", "age", "since", "url", "repository", "base", "source", "container", "pod", "deployment"}
        | {"service", "namespace", "user", "kind"}
    ),
    "with": frozenset(
        {"replacement", "other", "text", "message", "quoted", "name", "exact", "extension", "kind", "mode", "size"}
        | {"branch", "source", "pid", "count", "part", "port", "tag", "image", "amount"}
    ),
    "by": frozenset({"replacement", "author", "user", "column", "pid", "process", "count", "amount"}),
}
# These narrow one set of files, so "and" may stand between two of them.
FILTERS = frozenset({"size", "age"})
# These say where to look.
PLACES = frozenset({"folder", "goal", "path", "paths", "searched"})
