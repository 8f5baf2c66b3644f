"""Reads the summary and the options out of a page written with the man or the mdoc macros."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shellhook.core import text

_ESCAPE = re.compile(r"\\(?:[f*n](?:\(..|\[[^]]*\]|.)|s[+-]?\d+|m\[[^]]*\]|[hvXw]'[^']*'|\(..|\[[^]]*\]|\".*|.|$)")
_CHARACTERS = (
    {"-": "-", "e": "\\", "\\": "\\", " ": " ", "~": " ", "0": " ", ".": ".", "'": "'", "`": "`"}
    | {
        prefix + name + suffix: character
        for names, character in {
            "aq cq oq": "'",
            "dq lq rq": '"',
            "em": "—",
            "en hy mi": "-",
            "ti": "~",
            "ha": "^",
            "rs": "\\",
        }.items()
        for name in names.split()
        for prefix, suffix in (("(", ""), ("[", "]"), ("*(", ""))
    }
    | {"*(Aq": "'", '*(L"': '"', '*(R"': '"', "*(C`": '"', "*(C'": '"'}
)
_BREAKS = frozenset(
    {"TP", "TQ", "IP", "HP", "PP", "P", "LP", "SH", "SS", "sp", "RS", "RE", "It", "Pp", "Sh", "Ss", "El", "Bl"}
)
_ALTERNATING = frozenset({"BR", "RB", "IR", "RI", "BI", "IB"})
_MDOC_WORDS = "Ar Cm Ic Li Pa Ev Em Sy Dv Va Ql Dq Sq Pq Xr Nm No Op Oo Oc Xo Xc Sx Tn Fn Aq Qq Nd Ns Pf Ux St"
_MDOC = frozenset({"Fl", *_MDOC_WORDS.split()})
_SPELLING = re.compile(
    r"(?:^|[,|/] ?| or | (?=-))(--?(?:\[no-\])?[\w#?@:][\w.#+-]*)((?:[ =]|\[=?|<)(?![-,|])(?!or )[^\s,]*)?"
)
_SENTENCE = re.compile(r".{25,}?(?<!e\.g)(?<!i\.e)[.](?= +[A-Z(]|$)")
_MODES = re.compile(r"(?:main )?operation(?:s| modes?)|actions|commands", re.IGNORECASE)
_LONGEST_MEANING = 160


class Option(NamedTuple):
    spellings: tuple[str, ...]
    takes_value: frozenset[str]  # the spellings after which the next word is its value
    meaning: str
    is_mode: bool  # listed under a heading such as "Operation mode"


class Page(NamedTuple):
    summary: str
    options: dict[str, Option]
    is_of_subcommand: bool = False

    def takes_value(self, spelling: str) -> bool:
        return spelling in self.options and spelling in self.options[spelling].takes_value


def read(source: str) -> Page:
    paragraphs = [paragraph for paragraph in _paragraphs(source) if paragraph[1] or paragraph[0] in ("SH", "Sh")]
    options: dict[str, Option] = {}
    summary = section = heading = ""
    tags: list[str] = []
    for index, (macro, words) in enumerate(paragraphs):
        following = paragraphs[index + 1][0] if index + 1 < len(paragraphs) else ""
        if macro in ("SH", "Sh"):
            section, heading, tags = words.upper(), words, []
        elif macro in ("SS", "Ss"):
            heading, tags = words, []
        elif section == "NAME":
            summary = summary or re.split(r"(?:^| )[-—]+ ", words, maxsplit=1)[-1]
        elif (
            words.startswith("-")
            and section != "SYNOPSIS"
            and (macro == "tag" or following == "RS" or _is_only_options(words))
        ):
            tags.append(words)
        elif tags and macro != "tag":
            option = _option(", ".join(tags), words, bool(_MODES.fullmatch(heading)))
            for spelling in option.spellings:
                options.setdefault(spelling, option)
            tags = []
        else:
            tags = []
    return Page(summary, options)


def _is_only_options(words: str) -> bool:
    return bool(re.fullmatch(r"-[\w-]+(?:[=\[]\S*)?(?:, -[\w-]+(?:[=\[]\S*)?)*", words))


def _option(tag: str, description: str, is_mode: bool) -> Option:
    found = [(name.replace("[no-]", prefix), value) for name, value in _SPELLING.findall(tag) for prefix in ("", "no-")]
    needs = {name for name, value in found if value.strip() and not value.lstrip().startswith("[")}
    # In "-f, --file=ARCHIVE" the value is written once, for both.
    takes_value = frozenset(name for name, value in found if name in needs or (needs and not value and len(name) == 2))
    sentence = _SENTENCE.match(description)
    meaning = text.shorten(sentence[0] if sentence else description, _LONGEST_MEANING)
    return Option(tuple(dict.fromkeys(name for name, _ in found)), takes_value, meaning, is_mode)


def _paragraphs(source: str) -> Iterator[tuple[str, str]]:
    """Each with the macro that opens it; "tag" for the head of a list's item, and "" for the text after one."""
    macro, pieces, is_one_line, is_skipping, is_extended = "", [""], False, False, False
    for line in source.replace("\\\n", "").splitlines():
        is_request = line.startswith((".", "'"))
        name, _, rest = line[1:].strip().partition(" ") if is_request else ("", "", line)
        if is_skipping or name in ("de", "de1", "ig"):
            is_skipping = line.strip() != ".."
            continue
        if name in _BREAKS or not line.strip():
            if not (is_one_line and macro == "tag" and not "".join(pieces)):
                yield macro, _joined(pieces)
            macro, pieces = "tag" if name in ("TP", "TQ", "HP", "It") else name, []
            is_one_line, is_extended = name in ("TP", "TQ", "HP", "It", "SH", "Sh", "SS", "Ss"), rest.endswith(" Xo")
            if name == "IP":
                yield "tag", _joined([_plain("".join(_arguments(rest)[:1]))])
            if name not in ("It", "SH", "Sh", "SS", "Ss") or not rest:
                continue
            words = _mdoc(_arguments(rest)) if name == "It" else " ".join(_arguments(rest))
        elif name in _ALTERNATING or name in ("B", "I", "SM", "SB"):
            words = ("" if name in _ALTERNATING else " ").join(_arguments(rest))
        elif name in _MDOC:
            words, is_extended = "- " * (name == "Nd") + _mdoc([name, *_arguments(rest)]), is_extended and name != "Xc"
        elif is_request:
            continue
        else:
            words = line
        pieces.append(_plain(words) + " " * (not words.endswith("\\c")))
        if is_one_line and not is_extended and not words.endswith("\\c"):
            yield macro, _joined(pieces)
            macro, pieces, is_one_line = "", [], False
    yield macro, _joined(pieces)


def _joined(pieces: list[str]) -> str:
    return " ".join("".join(pieces).split())


def _arguments(rest: str) -> list[str]:
    return [
        quoted.replace('""', '"') or bare for quoted, bare in re.findall(r'"((?:[^"]|"")*)"?|((?:\\.|[^\s\\])+)', rest)
    ]


def _mdoc(words: list[str]) -> str:
    written, glue = "", ""
    for word in words:
        if word == "Fl":
            written, glue = written + glue + "-", ""
        elif word == "Ns":
            glue = ""
        elif word in ("Op", "Oo"):
            written, glue = written + glue + "[", ""
        elif word not in _MDOC:
            written, glue = written + ("" if word in ".,;:)]" else glue) + word, " "
    return written + "]" * (written.count("[") - written.count("]"))


def _plain(words: str) -> str:
    return _ESCAPE.sub(lambda found: _CHARACTERS.get(found[0][1:], ""), words)
