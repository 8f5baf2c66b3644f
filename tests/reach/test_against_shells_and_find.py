"""Our globs and our find, against the real ones on random trees. The real ones only print."""

import os
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook import settings as our_settings
from shellhook.core.model import Request
from shellhook.effects.walker import analyse
from shellhook.reach.line import AMPLE_SECONDS, Reach
from tests.support import require, write

NAMES = ["a", "A", "b", "7", "ab", "a7", "aB", ".a", ".7", "a.c", "a-b", "a b", "-", "]", "^", "!", "a*", "[a]"]
PIECES = [
    "a", "A", "b", "7", ".", "*", "*", "?", "[ab]", "[!a]", "[^a]", "[a-c]", "[]a]", "[a-]", "[.]", "[!.]", "[c-a]",
    "[[:digit:]]", "[[:alpha:]]", "[^[:digit:]]", "[[:punct:]b]", "[[:alnum:].]", r"\*", r"\[",
]  # fmt: skip
SETTINGS = {
    "bash": ["", "shopt -s dotglob", "shopt -s nocaseglob", "shopt -s globstar", "shopt -s dotglob globstar"],
    "zsh": ["", "setopt globdots", "setopt glob_star_short"],
}
trees = st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3), min_size=10, max_size=30)
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).filter(lambda name: "**" not in name)
# bash before 5.2 matches `.` and `..`, on which rm refuses to act.
globs = st.lists(names.filter(lambda name: name[0] != "." or "a" in name[1:2]) | st.just("**"), min_size=1, max_size=3)


def plant(root, paths):
    shutil.rmtree(root, ignore_errors=True)
    for path in sorted(paths, key=len, reverse=True):
        if not root.joinpath(*path).exists():
            write(root.joinpath(*path), "x" * len("".join(path)) ** 2)
    return root


def reached(command, root, shell="bash"):
    line = analyse(Request(command, cwd=str(root), shell=shell), our_settings.load(str(root)))
    reach = Reach(line, 12 * AMPLE_SECONDS)
    found = [reach.targets(effect) for effect in line.effects if effect.kind == "delete"]
    assert not any(targets.doubts - {"unconfirmed"} for targets in found), command
    return {path for targets in found for path in targets.paths if os.path.lexists(path)}


def printed(script, root, shell="bash"):
    output = subprocess.run([require(shell), "-c", script], cwd=root, capture_output=True, text=True).stdout
    return [
        {path for name in block.split("\0") if name and os.path.lexists(path := os.path.normpath(root / name))}
        for block in output.split("\1")
    ]


@pytest.mark.parametrize("shell", SETTINGS)
@settings(max_examples=25)
@given(trees, st.lists(globs, min_size=20, max_size=20), st.data())
def test_globs(home, shell, paths, patterns, data):
    root, setting = plant(home / "tree", paths), data.draw(st.sampled_from(SETTINGS[shell])) or ":"
    # A final `**` also names its own folder in bash, and zsh takes `**/**` for one.
    words = ["./" + "/".join(parts) for parts in patterns if parts[-1] != "**"]
    script = "; ".join([setting, *(f"(printf '%s\\0' {word}) 2>/dev/null; printf '\\1'" for word in words)])
    for word, theirs in zip(words, printed(script, root, shell), strict=False):
        assert reached(f"{setting}; rm {word}", root, shell) == theirs, (setting, word)


tests = st.recursive(
    st.one_of(
        st.tuples(st.sampled_from(["-name", "-iname"]), names.map(shlex.quote)).map(" ".join),
        st.tuples(st.sampled_from(["-path", "-ipath"]), names.map(lambda name: shlex.quote(f"*/{name}/*"))).map(
            " ".join
        ),
        st.sampled_from(
            ["-type f", "-type d", "-size -9c", "-size +15c", "-empty", "-mmin -60", "-mtime +1", "-prune"]
        ),
    ),
    lambda inner: st.one_of(
        inner.map("! \\( {} \\)".format),
        st.tuples(inner, st.sampled_from(["", "-a", "-o"]), inner).map(" ".join),
    ),
    max_leaves=4,
)
searches = st.tuples(
    st.sampled_from([".", "./", "../tree", "./*"]), st.sampled_from(["", "-maxdepth 2", "-mindepth 2"]), tests
)


@settings(max_examples=25)
@given(trees, st.lists(searches.map(" ".join), min_size=12, max_size=12))
def test_find(home, paths, expressions):
    root = plant(home / "tree", paths)
    script = "; ".join(f"find {expression} -print0; printf '\\1'" for expression in expressions)
    for expression, theirs in zip(expressions, printed(script, root), strict=False):
        assert reached(f"find {expression} -exec rm {{}} +", root) == theirs, expression
