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
