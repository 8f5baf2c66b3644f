"""Every slot that a command template may name, such as `<file>` or `<port>`.

A slot is a function that takes a sentence and yields each way in which the sentence could fill it.
"""

from collections.abc import Callable, Iterable
from functools import partial

from shellhook.assistant.intents.sentence import Fill, Sentence
from shellhook.assistant.intents.slots import filters, paths, words
from shellhook.assistant.intents.slots.paths import MEDIA, NOT_TEXT, TARBALLS, PathSlot, Role
from shellhook.assistant.intents.slots.words import NameSlot, NumberSlot, PatternSlot

HOST = (
    r"localhost|\d{1,3}(?:\.\d{1,3}){3}|(?:\w[\w-]*\.)+(?:com|org|net|io|cn|edu|gov|dev|local|lan|internal|co|uk|de|ai)"
)
MODE = r"[0-7]{3,4}|[ugoa]*\+[rwx]+|[ugoa]+[-=][rwx]+"
_KUBERNETES_NAME = r"[a-z0-9][a-z0-9.-]*"
_BRANCH_NAME = r"[A-Za-z][\w./-]*"
_USER_AND_GROUP = r"[a-z][\w-]*(?::[\w-]+)?"

# Some slots are alike, and have two names because one template needs both or because a different word introduces each.
SLOTS: dict[str, Callable[[Sentence], Iterable[Fill]]] = {
    # Paths to read or look in.
    "file": PathSlot("file", other_than=NOT_TEXT),
    "files": PathSlot("file", many=True, other_than=NOT_TEXT),
    "anyfile": PathSlot("file"),
    "anyfiles": PathSlot("file", many=True),
    "plain": PathSlot("file", other_than=(".csv", *NOT_TEXT)),
    "folder": PathSlot("folder"),
    "goal": PathSlot("folder"),
    "volume": PathSlot("folder"),
    "path": PathSlot(),
    "paths": PathSlot(many=True),
    "other": PathSlot(),
    "pointee": PathSlot(),
    "searched": PathSlot(many=True, other_than=NOT_TEXT),
    "packed": paths.to_pack,
    "here": paths.here,
    # Paths that are acted on as a whole.
    "item": PathSlot(role=Role.WHOLE),
    "items": PathSlot(role=Role.WHOLE, many=True),
    "tree": PathSlot("folder", role=Role.WHOLE, many=True),
    "wholefiles": PathSlot("file", role=Role.WHOLE, many=True),
    "parts": PathSlot("file", role=Role.WHOLE, many=True, other_than=(".json", *NOT_TEXT)),
    "emptied": paths.folder_to_empty,
    # Destinations and new names.
    "target": PathSlot(role=Role.TARGET),
    "into": PathSlot("folder", role=Role.TARGET),
    "new": PathSlot(role=Role.NEW, many=True),
    "newname": paths.new_name,
    "linkname": paths.link_name,
    "joined": paths.output_file,
    # Files of one format.
    "media": PathSlot("file", MEDIA),
    "newmedia": PathSlot("file", MEDIA, role=Role.TARGET),
    "format": PatternSlot("|".join(ending.removeprefix(".") for ending in MEDIA)),
    "tarball": PathSlot("file", TARBALLS),
    "newtarball": PathSlot("file", TARBALLS, role=Role.NEW),
    "zipfile": PathSlot("file", (".zip", ".jar", ".whl")),
    "newzip": PathSlot("file", (".zip",), role=Role.NEW),
    "gzfile": PathSlot("file", (".gz",), other_than=TARBALLS),
    "csv": PathSlot("file", (".csv",)),
    "json": PathSlot("file", (".json",)),
    # Filters on a set of files.
    "kind": filters.kinds,
    "png": filters.png_kind,
    "junk": filters.junk_kinds,
    "extension": partial(filters.extension, is_new=False),
    "newextension": partial(filters.extension, is_new=True),
    "name": partial(filters.file_name, is_loose=True),
    "exact": partial(filters.file_name, is_loose=False),
    "foldername": filters.folder_name,
    "excluded": filters.excluded_folder,
    "size": partial(filters.size, is_limit=True),
    "amount": partial(filters.size, is_limit=False),
    "age": partial(filters.age, relations=("within", "older", "since", "on")),
    "since": partial(filters.age, relations=("within", "since")),
    # Numbers.
    "count": words.count,
    "lines": words.line_count,
    "line": words.line_number,
    "lastline": NumberSlot(follows="to"),
    "column": words.column,
    "port": words.port,
    "remoteport": words.port,
    "pid": NumberSlot(lowest=2, nouns=("pid", "process"), never=("port", "in", "within", "use", "listen")),
    "replicas": NumberSlot(lowest=0, highest=9999, nouns=("replica",)),
    # Values that are known by their look.
    "mode": PatternSlot(MODE),
    "host": PatternSlot(HOST),
    "url": PatternSlot(rf"https?://\S+|(?:{HOST})(?::\d+)?(?:/\S*)?"),
    "repository": PatternSlot(r"(?:https?|ssh|git)://\S+|\w+@[\w.-]+:\S+"),
    "login": PatternSlot(rf"\w[\w.-]*@\w[\w.-]*|{HOST}"),
    "remote": PatternSlot(r"(?:\w[\w.-]*@)?\w[\w.-]*:(?:[~/](?!/)[\w./-]*)?"),
    "commit": PatternSlot(r"(?=.*\d)[0-9a-f]{6,40}|HEAD[~^]\d*"),
    "variable": PatternSlot(r"\$?[A-Z][A-Z0-9]*_[A-Z0-9_]+|\$[A-Za-z]\w*|PATH|HOME|SHELL|EDITOR|LANG|USER|TERM"),
    "setting": PatternSlot(r"[A-Z][A-Z0-9_]+"),
    # Text.
    "text": words.search_text,
    "replacement": words.replacement,
    "part": words.name_part,
    "quoted": words.quoted_text,
    "message": words.message,
    # Names.
    "process": NameSlot("process", ("program", "service")),
    "program": NameSlot("command", ("program", "service")),
    "versioned": NameSlot("command", ("program",)),
    "service": NameSlot("service", ("service",)),
    "user": NameSlot("user", ("user",), _USER_AND_GROUP, verbs=("owner",)),
    "owner": NameSlot("user", ("user",), _USER_AND_GROUP, follows="to", verbs=("owner", "group", "chown", "chgrp")),
    "branch": NameSlot("branch", ("branch",), _BRANCH_NAME),
    "source": NameSlot("branch", ("branch",), _BRANCH_NAME),
    "freshbranch": NameSlot("branch", ("branch",), _BRANCH_NAME),
    "newbranch": NameSlot("branch", ("branch",), _BRANCH_NAME, follows="to"),
    "base": NameSlot("branch", ("branch",), _BRANCH_NAME, follows="from"),
    "tag": NameSlot("tag", pattern=r"\w[\w./-]*"),
    "author": NameSlot("author", follows="by", verbs=("commit", "committed", "git")),
    "container": NameSlot("container", ("service", "container"), r"\w[\w.-]*"),
    "image": NameSlot("image", ("program", "service"), r"[a-z][\w./:-]*", verbs=("docker image", "docker")),
    "resources": words.kubernetes_kind,
    "pod": NameSlot("pod", ("service", "container"), _KUBERNETES_NAME),
    "deployment": NameSlot("deployment", ("service", "container"), _KUBERNETES_NAME),
    "namespace": NameSlot("namespace", ("namespace",), _KUBERNETES_NAME),
    "svc": NameSlot("service", ("service", "container"), _KUBERNETES_NAME),
    "context": NameSlot("context", ("namespace",), r"\w[\w./:@-]*"),
}

# When a request could fill one of these pairs either way round, the first slot takes the earlier value.
ORDERED_PAIRS = (
    ("path", "other"),
    ("item", "newname"),
    ("items", "remote"),
    ("line", "lastline"),
    ("text", "replacement"),
    ("part", "replacement"),
    ("port", "remoteport"),
)

# The slots whose value each small word may introduce. "Delete from a.txt" is not "delete a.txt".
INTRODUCED_BY = {
    "all": {"kind", "png", "junk", "extension", "name", "exact", "foldername", "resources", "process", "text"},
    "to": {
        "target", "into", "goal", "new", "newname", "linkname", "pointee", "joined", "other",
        "newmedia", "format", "newtarball", "newzip", "newextension", "lastline", "mode", "amount", "replacement",
        "host", "url", "login", "remote", "repository", "port", "remoteport", "owner",
        "branch", "newbranch", "freshbranch", "tag",
        "container", "image", "pod", "svc", "context", "namespace", "replicas",
    },
    "from": {
        "file", "files", "anyfile", "anyfiles", "plain", "csv", "json", "folder", "paths", "searched", "emptied",
        "tarball", "zipfile", "gzfile", "kind", "extension", "age", "since", "url", "repository", "base", "source",
        "container", "pod", "deployment", "service", "namespace", "user",
    },
    "with": {
        "replacement", "other", "text", "message", "quoted", "name", "exact", "extension", "kind", "mode", "size",
        "branch", "source", "pid", "count", "part", "port", "tag", "image", "amount",
    },
    "by": {"replacement", "author", "user", "column", "pid", "process", "count", "amount"},
}  # fmt: skip

# These narrow one set of files, so "and" may stand between two of them.
FILTER_SLOTS = frozenset({"size", "age"})
# These say where to look.
LOCATION_SLOTS = frozenset({"folder", "goal", "path", "paths", "searched"})
