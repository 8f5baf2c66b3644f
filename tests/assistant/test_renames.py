"""The preview is held against what the real shell then does."""

import subprocess

import pytest

from tests.assistant.asking import review
from tests.support import require, write

NAMES = ("A one.TXT", "b.txt", "c.d.txt", "e-x.log", "sub/f.txt")
LINES = [
    "mv *.txt sub/",
    "mkdir -p new && mv -n -- *.txt *.log new",
    'for f in *.txt; do mv -- "$f" "${f%.txt}.md"; done',
    'for f in *.*; do [ -f "$f" ] || continue; mv "$f" "${f%%.*}_old.${f##*.}"; done',
    'for f in *\\ *; do mv "$f" "${f// /_}"; done',
    'for f in *.txt; do mv "$f" "${f/%txt/md}"; done',
    'for f in *.*; do mv "$f" "x${f//[-.]/_}"; done',
    'for f in *.TXT; do mv "$f" "$(echo "$f" | tr \'[:upper:]\' \'[:lower:]\')"; done',
    'for f in *.txt; do mv "$f" "$(printf %s "$f" | sed \'s/\\(.*\\)\\.txt/n-\\1&/\')"; done',
    'n=1; for f in *.txt; do mv "$f" "$(printf "%03d.txt" "$n")"; n=$((n+1)); done',
    'for f in sub/*.txt; do new="$(basename "$f" .txt).md"; if [[ ! -e $new ]]; then mv "$f" "$new"; fi; done',
    "find . -maxdepth 1 -name '*.txt' -exec mv {} sub/ \\;",
    "find . -name '*.txt' -exec sh -c 'mv \"$1\" \"${1%.txt}.md\"' _ {} \\;",
    "find . -name '*.log' -print0 | xargs -0 -I{} mv {} {}.old",
    'for f in *.txt; do mv "$f" "$(echo $f | sed \'y/a-c/x_z/; s/^/n/\')"; done',
    '(cd sub && mv f.txt g.txt); for f in *.txt; do mv "$f" sub; done',
    'tidy() { local old=$1; mv "$old" "n-$old"; }; for f in *.txt; do tidy "$f"; done',
    'for f in *.txt; do env LC_ALL=C nice mv "$f" "$f.1"; break; done; mv e-x.log e.log',
    'i=0; for f in *.txt; do ((++i)); ! [ -e "$i" ] && mv "$f" "$i" || echo taken; done',
    "find . -name '*.[Tl]*' -print0 | xargs -0 mv -t sub",
    "find . -name '*.txt' -exec sh -c 'for f; do mv \"$f\" \"$f.1\"; done' _ {} +",
    'x=a; echo | sh -c \'x=b\'; for f in *.txt; do mv "$f" "$x$f"; done && ls',
]
LOWERING = {"bash": 'for f in *.TXT; do mv "$f" "${f,,}"; done', "zsh": 'for f in *.TXT; do mv "$f" "${f:l}"; done'}


@pytest.fixture(autouse=True)
def files(work):
    for name in NAMES:
        write(work / name, name)


@pytest.mark.parametrize(
    ("shell", "line"), [*((shell, line) for shell in LOWERING for line in LINES), *LOWERING.items()]
)
def test_the_mapping_is_what_then_happens(work, shell, line):
    preview = review(line, shell).renames
    assert all((work / name).exists() for name in NAMES)
    subprocess.run([require(shell), "-c", line], check=True)
    moved = {path.read_text(): str(path.relative_to(work)) for path in work.rglob("*") if path.is_file()}
    assert preview.is_safe
    assert {move.old: move.new for move in preview.moves} == {old: new for old, new in moved.items() if old != new}


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("mv b.txt c.d.txt", "collision: b.txt would replace c.d.txt"),
        ('for f in *.txt; do mv "$f" same; done', "collision: c.d.txt would replace same"),
        ("rename 's/^b/c.d/' *.txt", "collision: c.d.txt is taken, so b.txt stays where it is"),
        ('for f in *.txt; do mv "$f" "$(cksum < "$f")"; done', "the new names cannot be worked out without running it"),
    ],
)
def test_collisions_and_unknown_names_are_confirmed_even_in_auto(line, warning, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_ASK_MODE", "auto")
    monkeypatch.setenv("SHELLHOOK_MODE", "auto")
    reviewed = review(line)
    assert reviewed.renames.warnings() == [warning]
    assert reviewed.needs_confirming()


def test_the_mapping_is_whole(work):
    for number in range(300):
        write(work / f"{number}.jpeg")
    assert len(review('for f in *.jpeg; do mv "$f" "${f%.*}.jpg"; done').renames.lines()) == 300
    assert review("mv b.txt free.txt").renames is None


@pytest.mark.parametrize(
    "line",
    [
        'for f in *.txt; do grep -q b "$f" && mv "$f" "$f.1"; done',
        "make; mv *.txt sub",
        "mv e-x.log e.txt; mv *.txt sub",
        'n=0; for f in $(find . -name "*.txt"); do n=$((n + 1)); mv "$f" "$n"; done',
        'for f in *.txt; do mv "$f" "$(printf "%x" 10)$f"; done',
    ],
)
def test_what_cannot_be_known_exactly_is_not_guessed(line):
    assert not review(line).renames.foreseen


def test_a_glob_that_matches_nothing_stops_only_zsh():
    assert len(review("mv *.txt *.none sub", "bash").renames.moves) == 2
    assert review("mv *.txt *.none sub", "zsh").renames is None
