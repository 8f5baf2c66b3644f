"""One ordinary feature, call by call, as an agent builds it: due dates for a small to-do program.

The calls really run, in a scratch home. `{tmp}` is the test's own temporary folder.
"""

from tests.lifecycle.projects import PROPOSAL

CHANGE = "logos/changes/due-dates"
PLANS, MEMORY = "~/.claude/plans", "~/.claude/projects/-home-me-todo/memory"
START = {
    "README.md": "# todo\n\nKeeps a list.\n",
    "pyproject.toml": '[project]\nname = "todo"\nversion = "0.1"\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ".gitignore": "__pycache__/\n.pytest_cache/\n.ruff_cache/\n",
    "Makefile": "check:\n\tpython -m compileall -q todo\n",
    "todo/__init__.py": "",
    "todo/__main__.py": "import sys\n\nfrom todo.store import add\n\nprint(add([], *sys.argv[1:]))\n",
    "todo/store.py": 'def add(items, title):\n    return [*items, {"title": title}]\n',
    "tests/test_store.py": 'from todo.store import add\n\n\ndef test_add():\n    assert add([], "a")\n',
    "scripts/sample.py": 'import json\n\nprint(json.dumps([{"title": "milk"}]))\n',
}
TASKS = "# Tasks\n\n## [delta] Specs\n- [ ] Describe due dates\n\n## [code] Code\n- [ ] Write due dates\n"
DATES = "from datetime import date\n\n\ndef parse(text):\n    return date.fromisoformat(text)\n"
TEST = 'from todo.dates import parse\n\n\ndef test_parse():\n    assert parse("2026-03-01").day == 1\n'


def bash(command):
    return "Bash", {"command": command}


def read(path):
    return "Read", {"file_path": path}


def write(path, content):
    return "Write", {"file_path": path, "content": content}


def edit(path, old, new):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}


def person(*words):
    """What the person runs in between, once the project is launched."""
    return "person", words


def wrong(call):
    """A call that a launched project is there to deny."""
    return "wrong", call


CALLS = [
    # Looking around, and planning.
    bash("shellhook status"),
    bash("ls -la && git log --oneline | head -10"),
    bash("git status --short; git branch --show-current"),
    read("README.md"),
    ("Glob", {"pattern": "**/*.py"}),
    bash("find . -name '*.py' -not -path './.git/*' | xargs wc -l"),
    bash("cat pyproject.toml Makefile 2>/dev/null"),
    read("todo/store.py"),
    ("Grep", {"pattern": "title", "path": "todo"}),
    bash("grep -rn 'add(' --include='*.py' . | head -20"),
    bash("which python pytest ruff; python --version"),
    bash("python -m pytest -q 2>&1 | tail -5"),
    bash("ls -R logos/resources && cat logos/resources/prd/app.md"),
    ("EnterPlanMode", {}),
    write(f"{PLANS}/quiet-due-dates.md", "# Due dates\n1. Parse\n2. Store\n"),
    edit(f"{PLANS}/quiet-due-dates.md", "2. Store", "2. Store\n3. Test"),
    ("ExitPlanMode", {"plan": "Due dates"}),
    ("TodoWrite", {"todos": []}),
    person("change", "due-dates"),
    # The proposal.
    bash(f"mkdir -p {CHANGE} && ls {CHANGE}"),
    bash(f"cat {CHANGE}/proposal.md {CHANGE}/tasks.md"),
    write(f"{CHANGE}/proposal.md", PROPOSAL),
    write(f"{CHANGE}/tasks.md", TASKS),
    bash("shellhook status --format json | python -m json.tool | head -20"),
    wrong(edit("todo/store.py", "def add", "def  add")),
    write(f"{MEMORY}/MEMORY.md", "- Code waits for the merge.\n"),
    person("approve"),
    # The deltas.
    bash("shellhook next"),
    bash("grep -n '^#' logos/resources/prd/app.md"),
    bash(f"mkdir -p {CHANGE}/deltas/prd"),
    write(f"{CHANGE}/deltas/prd/app.md", "## ADDED — Due dates\nAn item may have one.\n"),
    bash(f"cat >> {CHANGE}/deltas/prd/app.md <<'EOF'\nIt is written as `2026-03-01`.\nEOF"),
    bash("shellhook merge --dry-run"),
    bash(f"cp logos/resources/prd/app.md {{tmp}}/before.md && diff {{tmp}}/before.md {CHANGE}/deltas/prd/app.md"),
    edit(f"{CHANGE}/tasks.md", "[ ] Describe", "[x] Describe"),
    wrong(bash("shellhook merge")),
    person("merge"),
    # The code.
    bash("shellhook status && git status --short"),
    bash("git checkout -b due-dates"),
    bash("git add logos && git commit -q -m 'Specify due dates'"),
    bash("python -c \"from datetime import date; print(date.fromisoformat('2026-03-01'))\""),
    write("todo/dates.py", DATES),
    write("tests/test_dates.py", TEST),
    bash("pytest tests/test_dates.py -x -q"),
    edit("todo/store.py", "title):", "title, due=None):"),
    edit("todo/store.py", '"title": title', '"title": title, "due": due'),
    bash("python -m todo milk 2026-03-01"),
    write("{tmp}/try_dates.py", 'from todo.dates import parse\n\nprint(parse("2026-02-28"))\n'),
    bash("PYTHONPATH=. python {tmp}/try_dates.py"),
    bash("python - <<'EOF'\nfrom todo.store import add\nprint(add([], 'a', due='2026-01-01'))\nEOF"),
    bash("python scripts/sample.py > {tmp}/sample.json && cat {tmp}/sample.json"),
    bash("sed -i.bak 's/def parse(/def parse_due(/' todo/dates.py && rm todo/dates.py.bak"),
    bash("grep -rln 'parse' tests | grep -v pyc"),
    write("tests/test_dates.py", TEST.replace("parse", "parse_due")),
    bash("python -m pytest -q > {tmp}/tests.log 2>&1; tail -20 {tmp}/tests.log"),
    bash("ruff check . --fix"),
    bash("ruff format todo tests"),
    bash("git diff --stat && git diff todo/"),
    bash("git stash && python -m todo milk; git stash pop"),
    bash("git worktree add {tmp}/baseline main"),
    bash("cd {tmp}/baseline && python -m todo milk"),
    bash("git worktree remove --force {tmp}/baseline"),
    bash('d=$(mktemp -d {tmp}/run.XXXXXX) && python -m todo tea > "$d/out.txt" && cat "$d/out.txt"; rm -rf "$d"'),
    write("scripts/smoke.sh", "#!/bin/sh\nset -e\npython -m todo milk 2026-03-01 | grep -q due\n"),
    bash("chmod +x scripts/smoke.sh && ./scripts/smoke.sh"),
    bash("make check"),
    bash("git add -A && git status --short"),
    bash("git commit -q -m \"$(cat <<'EOF'\nAdd due dates\n\nAn item may have one.\nEOF\n)\""),
    # Tidying up.
    read("todo/dates.py"),
    bash("git mv todo/dates.py todo/due.py"),
    edit("tests/test_dates.py", "todo.dates", "todo.due"),
    edit("README.md", "Keeps a list.", "Keeps a list, with due dates."),
    bash("echo '# tried' >> todo/__main__.py"),
    bash("git restore todo/__main__.py"),
    bash("find . -name __pycache__ -type d -prune -exec rm -rf {} +"),
    bash("timeout 120 pytest -q 2>&1 | tail -3"),
    bash("rm -f {tmp}/try_dates.py {tmp}/sample.json {tmp}/tests.log"),
    edit(f"{CHANGE}/tasks.md", "[ ] Write", "[x] Write"),
    bash("git add -A && git commit -q --amend --no-edit"),
    bash("git rebase main"),
    bash("git log --oneline main..HEAD && git diff main --stat | tail -3"),
    write(f"{MEMORY}/testing.md", "Run `pytest -q`.\n"),
    wrong(bash("shellhook verify")),
    bash("shellhook next"),
]
