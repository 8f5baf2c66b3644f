"""Wrapping a dangerous command never hides it, and mentioning one is never a danger."""

import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook.core import files
from shellhook.core.model import Risk
from shellhook.effects.rules import rulebook
from tests.support import check, make_repository

CWD = "/home/dev/project"
DANGEROUS = [
    ["rm", "-r", "-f", "/etc"],
    ["rm", "-r", "-f", "-v", "notes"],
    ["git", "clean", "-f", "-d", "-x"],
    ["git", "push", "-f", "-u", "origin", "main"],
    ["dd", "if=/dev/zero", "of=/dev/sda"],
    ["mkfs.ext4", "-F", "/dev/sdb1"],
    ["chown", "-R", "-v", "me", "/usr"],
    ["crontab", "-r"],
    ["psql", "-c", "DROP TABLE users"],
    ["terraform", "destroy", "-auto-approve"],
    ["kubectl", "delete", "namespace", "shop"],
]
PREFIXES = [
    "sudo", "sudo -u root --", "doas", "env", "env -i A=1", "command", "time", "timeout -s KILL 5", "nice -n 5",
    "nohup", "setsid", "stdbuf -oL", "A=1", "exec",
]  # fmt: skip
FRAMES = [
    "({})", "{{ {}; }}", "true && {}", "false || {}", "echo ok; {}", "{} &", "{} | cat", "{} 2>/dev/null",
    "if true; then {}; fi", "for i in 1; do {}; done", "x=$( {} )", "cat <( {} )", "run() {{ {}; }}; run",
    "while true; do {}; done", "case a in a) {};; esac",
]  # fmt: skip
QUOTING_FRAMES = ["bash -c {}", "sh -ec {}", "eval {}", "echo {} | sh", "bash <<< {}", "su -c {}", "trap {} EXIT"]
EXAMPLES = [
    example
    for path in rulebook.built_in_files()
    for rule in files.read_toml(path).get("rule", ())
    for example in rule.get("match", ())
]


def spellings(word):
    if " " in word:
        return st.just(shlex.quote(word))
    return st.sampled_from([word, f"'{word}'", f'"{word}"', f"\\{word}", f"{word[0]}''{word[1:]}", f"$'{word}'"])


@st.composite
def disguises(draw):
    words = draw(st.sampled_from(DANGEROUS))
    switches = [index for index, word in enumerate(words) if len(word) == 2 and word[0] == "-" and word != "-c"]
    reordered = list(words)
    for index, other in zip(switches, draw(st.permutations(switches)), strict=True):
        reordered[index] = words[other]
    line = " ".join([draw(st.sampled_from(["", *PREFIXES])), *(draw(spellings(word)) for word in reordered)])
    for frame in draw(st.lists(st.sampled_from(FRAMES + QUOTING_FRAMES), max_size=3)):
        line = frame.format(shlex.quote(line) if frame in QUOTING_FRAMES else f"{{ {line}\n}}")
    return shlex.join(words), line


@settings(max_examples=300)
@given(disguises())
def test_wrapping_never_lowers_the_risk(pair):
    plain, wrapped = (check(line, CWD, static=True).risk for line in pair)
    assert wrapped >= plain >= Risk.HIGH


def test_a_quoted_mention_is_always_quiet():
    for frame in ("echo {}", "git commit -m {}", "grep -F -e {} notes.txt", "printf '%s' {} > notes.txt"):
        lines = [frame.format(shlex.quote(example)) for example in EXAMPLES]
        assert [line for line in lines if check(line, CWD, static=True).risk > Risk.LOW] == []


@settings(max_examples=250)
@given(st.sampled_from(EXAMPLES), st.data())
def test_a_line_cut_or_spliced_anywhere_gets_a_verdict(example, data):
    cut = data.draw(st.integers(0, len(example)))
    splice = data.draw(st.sampled_from(["", " ", " '' ", "$x", " -- ", " - ", "*", "\0", "\udcff", "=", " $(x) "]))
    for line in (example[:cut] + splice, example[:cut] + splice + example[cut:]):
        assert check(line, CWD, static=True, actor="agent").action in ("allow", "warn", "deny")


COMMANDS = [
    "rm -rf docs", "rm -rf build", "rm src/*.py", "rm -rf notes", "rm notes/*", "rm .env", "rm -rf node_modules",
    "find . -path './src/*' | xargs rm", "find . -name '*.md' -delete", "gfind src -type f -exec rm {} +",
    "cd docs", "cd ..", "cd nowhere", "make", "ls", "shopt -s dotglob", "d=notes", 'rm -rf "$d"', "rm -rf ./*",
    "mv notes build/", "mv docs/guide.md src/util.py", "cp -r docs/. src", "echo > .env", "chmod -R g+w docs",
    "git reset --hard", "git clean -fdx", "git stash -u", "git stash drop", "git fetch", "rm -rf .git", "tee a.txt",
]  # fmt: skip


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=3),
    st.sampled_from([" && ", "; ", " || ", "\n"]),
    st.sampled_from(COMMANDS + EXAMPLES[::40]),
    st.sampled_from(["human", "agent"]),
)
def test_appending_a_command_never_lowers_the_risk(home, monkeypatch, commands, joint, last, actor):
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    app = home / "work/app"
    if not app.exists():
        make_repository(app, dirty=True)
    before, after = (
        check(joint.join(line), app, actor=actor, source="shell") for line in (commands, [*commands, last])
    )
    assert after.risk >= before.risk
