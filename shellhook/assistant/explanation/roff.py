"""Read the summary and the options from the source of a manual page, written with the man or the mdoc macros."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from shellhook.core import text

_ESCAPE = re.compile(r"\\(?:[f*n](?:\(..|\[[^]]*\]|.)|s[+-]?\d+|m\[[^]]*\]|[hvXw]'[^']*'|\(..|\[[^]]*\]|\".*|.|$)")
_NAMED_CHARACTERS = {
    "aq": "'", "cq": "'", "oq": "'", "dq": '"', "lq": '"', "rq": '"',
    "em": "—", "en": "-", "hy": "-", "mi": "-", "ti": "~", "ha": "^", "rs": "\\",
}  # fmt: skip
# What follows a backslash -> the character that it prints. Any other escape prints nothing.
_ESCAPED_CHARACTERS = {
    "-": "-", "e": "\\", "\\": "\\", " ": " ", "~": " ", "0": " ", ".": ".", "'": "'", "`": "`",
    "*(Aq": "'", '*(L"': '"', '*(R"': '"', "*(C`": '"', "*(C'": '"',
    **{form.format(name): char for name, char in _NAMED_CHARACTERS.items() for form in ("({}", "[{}]", "*({}")},
}  # fmt: skip

_SECTION_MACROS = ("SH", "Sh")
_SUBSECTION_MACROS = ("SS", "Ss")
_HEADING_MACROS = _SECTION_MACROS + _SUBSECTION_MACROS
_TAG_MACROS = ("TP", "TQ", "HP", "It")  # these open a list item, whose first line is its tag
_PARAGRAPH_MACROS = {*_HEADING_MACROS, *_TAG_MACROS, "IP", "PP", "P", "LP", "sp", "RS", "RE", "Pp", "El", "Bl"}
_FONT_MACROS = ("B", "I", "SM", "SB")
_ALTERNATING_FONT_MACROS = ("BR", "RB", "IR", "RI", "BI", "IB")
_MDOC_MACROS = frozenset({
    "Fl", "Ar", "Cm", "Ic", "Li", "Pa", "Ev", "Em", "Sy", "Dv", "Va", "Ql", "Dq", "Sq", "Pq", "Xr", "Nm",
    "No", "Op", "Oo", "Oc", "Xo", "Xc", "Sx", "Tn", "Fn", "Aq", "Qq", "Nd", "Ns", "Pf", "Ux", "St",
})  # fmt: skip
_TAG = "tag"  # in place of a macro's name, for the head of a list item

# One spelling in an option's tag, and what follows it as its value.
_SPELLING = r"(?:^|[,|/] ?| or | (?=-))(--?(?:\[no-\])?[\w#?@:][\w.#+-]*)((?:[ =]|\[=?|<)(?![-,|])(?!or )[^\s,]*)?"
_ONLY_OPTIONS = r"-[\w-]+(?:[=\[]\S*)?(?:, -[\w-]+(?:[=\[]\S*)?)*"
_FIRST_SENTENCE = r".{25,}?(?<!e\.g)(?<!i\.e)[.](?= +[A-Z(]|$)"
_HEADING_OF_MODES = r"(?i)(?:main )?operation(?:s| modes?)|actions|commands"
_LONGEST_MEANING = 160


class ManualOption(NamedTuple):
    spellings: tuple[str, ...]
    takes_value: frozenset[str]  # the spellings after which the next word is the option's value
    meaning: str
    is_mode: bool  # whether it is listed under a heading such as "Operation mode"


class ManualPage(NamedTuple):
    summary: str
    options: dict[str, ManualOption]  # by each spelling
    is_of_subcommand: bool = False

    def takes_value(self, spelling: str) -> bool:
        return spelling in self.options and spelling in self.options[spelling].takes_value


def parse(source: str) -> ManualPage:
    paragraphs = [(macro, words) for macro, words in _paragraphs(source) if words or macro in _SECTION_MACROS]
    next_macros = [macro for macro, _ in paragraphs[1:]] + [""]
    options: dict[str, ManualOption] = {}
    summary = section = heading = ""
    tags: list[str] = []  # of the option whose description comes next
    for (macro, words), next_macro in zip(paragraphs, next_macros, strict=False):
        if macro in _HEADING_MACROS:
            heading = words
            section = words.upper() if macro in _SECTION_MACROS else section
        elif section == "NAME":
            summary = summary or re.split(r"(?:^| )[-—]+ ", words, maxsplit=1)[-1]
        elif section != "SYNOPSIS" and _is_option_tag(macro, words, next_macro):
            tags.append(words)
            continue
        elif tags and macro != _TAG:
            option = _option(", ".join(tags), words, is_mode=bool(re.fullmatch(_HEADING_OF_MODES, heading)))
            for spelling in option.spellings:
                options.setdefault(spelling, option)
        tags = []
    return ManualPage(summary, options)


def _is_option_tag(macro: str, words: str, next_macro: str) -> bool:
    """Return whether a paragraph names an option. Generated pages use a plain paragraph, and indent the next one."""
    return words.startswith("-") and (macro == _TAG or next_macro == "RS" or bool(re.fullmatch(_ONLY_OPTIONS, words)))


def _option(tag: str, description: str, is_mode: bool) -> ManualOption:
    found = [
        (spelling.replace("[no-]", prefix), value)
        for spelling, value in re.findall(_SPELLING, tag)
        for prefix in ("", "no-")
    ]
    takes_value = {spelling for spelling, value in found if value.strip() and not value.lstrip().startswith("[")}
    if takes_value:  # in "-f, --file=ARCHIVE" the value is written once, for both
        takes_value |= {spelling for spelling, value in found if len(spelling) == 2 and not value}
    sentence = re.match(_FIRST_SENTENCE, description)
    meaning = text.shorten(sentence[0] if sentence else description, _LONGEST_MEANING)
    return ManualOption(
        tuple(dict.fromkeys(spelling for spelling, _ in found)), frozenset(takes_value), meaning, is_mode
    )


@dataclass
class _Paragraph:
    """A paragraph that is being read."""

    macro: str = ""  # the one that opened it, or `_TAG`; "" for the text that follows a tag or a heading
    ends_with_its_line: bool = False
    is_extended: bool = False  # between mdoc's Xo and Xc, a tag goes on over several lines
    pieces: list[str] = field(default_factory=list)

    def finish(self) -> tuple[str, str]:
        return self.macro, " ".join("".join(self.pieces).split())


def _paragraphs(source: str) -> Iterator[tuple[str, str]]:
    """Yield each paragraph's macro and plain text."""
    current = _Paragraph()
    for macro, rest in _lines(source):
        if macro in _PARAGRAPH_MACROS or (macro is None and not rest.strip()):
            if current.macro != _TAG or "".join(current.pieces):
                yield current.finish()
            current = _Paragraph(
                macro=_TAG if macro in _TAG_MACROS else macro or "",
                ends_with_its_line=macro in _TAG_MACROS or macro in _HEADING_MACROS,
                is_extended=rest.endswith(" Xo"),
            )
        if macro == "IP":  # its tag is its first argument
            yield _TAG, " ".join(_unescape("".join(_arguments(rest)[:1])).split())
        elif macro == "Xc":
            current.is_extended = False
        words = _text_of_line(macro, rest)
        if words is None:
            continue
        continues = words.endswith("\\c")
        current.pieces.append(_unescape(words) if continues else _unescape(words) + " ")
        if current.ends_with_its_line and not (current.is_extended or continues):
            yield current.finish()
            current = _Paragraph()
    yield current.finish()


def _lines(source: str) -> Iterator[tuple[str | None, str]]:
    """Yield each line's macro, or None for a line of text, and the rest of it. Definitions of macros are skipped."""
    is_in_definition = False
    for line in source.replace("\\\n", "").splitlines():
        macro, _, rest = line[1:].strip().partition(" ") if line.startswith((".", "'")) else (None, "", line)
        if is_in_definition or macro in ("de", "de1", "ig"):
            is_in_definition = line.strip() != ".."
        else:
            yield macro, rest


def _text_of_line(macro: str | None, rest: str) -> str | None:
    """Return what a line prints, with its escapes still in it, or None if it prints nothing."""
    if macro is None:
        return rest if rest.strip() else None
    if macro in _FONT_MACROS or (macro in _HEADING_MACROS and rest):
        return " ".join(_arguments(rest))
    if macro in _ALTERNATING_FONT_MACROS:
        return "".join(_arguments(rest))
    if macro == "Nd":  # the summary in the NAME section
        return "- " + _render_mdoc(_arguments(rest))
    if macro == "It" and rest:
        return _render_mdoc(_arguments(rest))
    return _render_mdoc([macro, *_arguments(rest)]) if macro in _MDOC_MACROS else None


def _arguments(rest: str) -> list[str]:
    found = re.findall(r'"((?:[^"]|"")*)"?|((?:\\.|[^\s\\])+)', rest)
    return [quoted.replace('""', '"') or bare for quoted, bare in found]


def _render_mdoc(words: list[str]) -> str:
    """Turn `Fl f Ar name` into `-f name`."""
    rendered = ""
    space = ""  # what goes before the next word
    for word in words:
        if word in ("Fl", "Op", "Oo"):
            rendered += space + ("-" if word == "Fl" else "[")
            space = ""
        elif word == "Ns":
            space = ""
        elif word not in _MDOC_MACROS:
            rendered += word if word in ".,;:)]" else space + word
            space = " "
    return rendered + "]" * (rendered.count("[") - rendered.count("]"))


def _unescape(words: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED_CHARACTERS.get(found[0][1:], ""), words)
