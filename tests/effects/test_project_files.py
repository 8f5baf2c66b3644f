"""What a line runs from the project's own files is judged as if it had been typed."""

import json
import os

import pytest

from shellhook.core.model import Risk
from tests.support import check, git, make_repository, write


@pytest.fixture
def project(home):
    return make_repository(home / "project", dirty=True)


def deleted(command, project, files):
    """What the command would delete, each with the place that says so."""
    for name, content in files.items():
        write(project / name, content)
    effects = check(command, project, actor="agent").effects
    known = [effect for effect in effects if effect.kind == "delete" and effect.resolved and not effect.assumed]
    return [f"{os.path.relpath(effect.target, project)} {effect.origin}" for effect in known]


TOOL = """import argparse, shutil
def wipe(args):
    shutil.rmtree("notes")
parser = argparse.ArgumentParser()
parser.add_argument("--clean", action="store_true")
parser.add_argument("--out", default="data")
parser.add_subparsers(dest="command").add_parser("wipe").set_defaults(run=wipe)
args = parser.parse_args()
if args.clean:
    shutil.rmtree(args.out)
"""
SCRIPTS = [
    ("python3 x.py", "x.py", "import shutil\n\nshutil.rmtree('data')", ["data x.py:3"]),
    ("python3 x.py", "x.py", "\ufeffimport shutil\r\n\r\nshutil.rmtree('data')\r\n", ["data x.py:3"]),
    ("python3 < x.py", "x.py", "import shutil\nshutil.rmtree('data')", ["data x.py:2"]),
    ("python -m a.x", "a/x.py", "import os\nos.system('rm -r data')", ["data a/x.py:2"]),
    ("./x data", "x", "#!/usr/bin/env python3\nimport os, sys\nos.remove(sys.argv[1])", ["data x:3"]),
    (
        "cd a; uv run x.py",
        "a/x.py",
        "from pathlib import *\n(Path(__file__).parents[1] / 'd').unlink()",
        ["d a/x.py:2"],
    ),
    ("python3 x.py", "x.py", "import shutil\ndef unused():\n  shutil.rmtree('data')", []),
    ("python3 x.py", "x.py", "import os\nclass A:\n  def go(self):\n    os.remove('d')\nA().go()", ["d x.py:4"]),
    ("python3 x.py list", "x.py", "import os, sys\nif sys.argv[1] == 'wipe':\n  os.remove('d')", []),
    ("python3 x.py wipe", "x.py", "import os, sys\nif sys.argv[1] == 'wipe':\n  os.remove('d')", ["d x.py:3"]),
    ("python3 x.py list", "x.py", TOOL, []),
    ("python3 x.py wipe", "x.py", TOOL, ["notes x.py:3"]),
    ("python3 x.py --clean list", "x.py", TOOL, ["data x.py:10"]),
    ("python3 x.py --clean --out docs list", "x.py", TOOL, ["docs x.py:10"]),
    ("python3 x.py", "x.py", "import os\nos.system('python3 x.py; rm d')", ["d x.py:2"]),
    ("node a/x", "a/x.js", "const fs = require('fs')\nfs.rmSync(path.join(__dirname,\n '../d'))", ["d a/x.js:2"]),
    ("node x.js data", "x.js", "// fs.rmSync('src')\nfs.rmSync(process.argv[2])", ["data x.js:2"]),
    ("node x.js", "x.js", "const move = (from) => { fs.readdirSync(from); fs.rmSync(from) }", []),
    ("perl x.pl", "x.pl", "\n=pod\n\nrmtree('src')\n\n=cut\nrmtree('data');\n__END__\nrmtree('a')", ["data x.pl:7"]),
    ("ruby a/x.rb", "a/x.rb", "\nFileUtils.rm_rf(File.expand_path('../data', __dir__))", ["data a/x.rb:2"]),
    ("cd src; sh ../x", "x", 'f() {\n rm -r "$1/data"\n}\nf "$(git rev-parse --show-toplevel)"', ["data x:2"]),
]


@pytest.mark.parametrize(("command", "name", "content", "expected"), SCRIPTS)
def test_scripts(project, command, name, content, expected):
    assert deleted(command, project, {name: content}) == expected


PACKAGE = {
    "scripts": {
        "preclean": "rm a",
        "clean": "rimraf b",
        "postclean": "rm c",
        "test": "rm t",
        "postinstall": "rm i",
        "all": "run-s 'te*' && npm run all",
        "drop": "rm",
    },
    "workspaces": ["apps/*"],
}
CLEANED = ["a package.json:3", "b package.json:4", "c package.json:5"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        *((f"{runner} clean", CLEANED) for runner in ("npm run", "pnpm", "yarn", "yarn run", "bun", "bun run")),
        ("cd src && npm run -s clean", CLEANED),
        ("cd /; npm --prefix ~/project run clean", CLEANED),
        ("npm run clean --ignore-scripts", CLEANED[1:2]),
        ("node --run clean", CLEANED[1:2]),
        ("npm t", ["t package.json:6"]),
        ("npm run all", ["t package.json:6"]),
        ("npm ci", ["i package.json:7"]),
        ("npm run drop -- 'my file'", ["my file package.json:9"]),
        *(
            (command, ["apps/web/w apps/web/package.json:1"])
            for command in ("npm run clean -w apps/web", "pnpm -F web clean", "yarn workspace web clean")
        ),
        *((command, []) for command in ("npm clean", "bun test", "npm install left-pad", "npm run", "npm run other")),
    ],
)
def test_package_scripts(project, command, expected):
    member = '{"name": "web", "scripts": {"clean": "rm w"}}'
    files = {"package.json": json.dumps(PACKAGE, indent=2), "apps/web/package.json": member}
    assert deleted(command, project, files) == expected


MAKEFILE = """include more.mk
OUT ?= a
JUNK := $(OUT) \\
  $(addprefix b/,x y) # not src
all: docs/guide.md
\t@echo $$HOME
clean: tidy
\t-$(RM) -r $(JUNK)
ifeq ($(DEEP),1)
\trm deep
else
\trm $(OUT:a=z)
endif
docs/guide.md:
\trm $@
again: ; $(MAKE) again tidy
drop-%:
\t$(call drop,$*)
unsure:
\trm -rf $(shell ./where)/x $(join a,b)
"""
MORE = "tidy:\n\trm t\ndefine drop\ncd src; rm $(1)\nendef\n.DEFAULT_GOAL := all\n"
TIDIED = ["t more.mk:2"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make clean", [*TIDIED, "a Makefile:8", "b/x Makefile:8", "b/y Makefile:8", "z Makefile:12"]),
        ("make -j 4 clean JUNK=j DEEP=1", [*TIDIED, "j Makefile:8", "deep Makefile:10"]),
        ("cd /; make -C ~/project tidy", TIDIED),
        ("make -f more.mk tidy", TIDIED),
        ("make again", TIDIED),
        ("make drop-x", ["src/x Makefile:18"]),
        ("make -B", ["docs/guide.md Makefile:15"]),
        *((command, []) for command in ("make", "make -n clean", "make unsure", "make missing")),
    ],
)
def test_make(project, command, expected):
    assert deleted(command, project, {"Makefile": MAKEFILE, "more.mk": MORE}) == expected


JUSTFILE = """out := "a" / "b" # where
alias c := clean
test:
    pytest
clean: (drop "x")
    @rm -r {{out}}
drop name='n':
    rm {{ name }}
script:
    #!/usr/bin/env python3
    import os
    os.remove("s")
"""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd src; just c", ["x justfile:8", "a/b justfile:6"]),
        ("just out=o clean", ["x justfile:8", "o justfile:6"]),
        ("just test drop", ["n justfile:8"]),
        ("just drop test", ["test justfile:8"]),
        ("just script", ["s justfile:10"]),
        *((command, []) for command in ("just", "just --dry-run clean", "just --show clean")),
    ],
)
def test_just(project, command, expected):
    assert deleted(command, project, {"justfile": JUSTFILE}) == expected


def test_git_aliases(project):
    for name, value in {"co": "checkout", "undo": "co --", "wipe": "!f() { rm -r $1; }; f", "loop": "loop"}.items():
        git(project, "config", "alias." + name, value)
    assert check("git undo src/util.py", project).risk == Risk.HIGH
    assert check("git co -b topic; git loop", project).risk == Risk.LOW
    assert check("git config alias.x 'reset --hard' && git x", project).risk == Risk.HIGH
    line = (project / ".git/config").read_text().splitlines().index('\twipe = "!f() { rm -r $1; }; f"') + 1
    assert deleted("cd src; git wipe notes", project, {}) == [f"notes .git/config:{line}"]


def test_only_a_known_and_serious_loss_interrupts(project):
    write(project / "Makefile", "a:\n\trm -rf build gone $(shell ./x)\n\techo 'open\nb:\n\trm -rf data\n")
    assert check("make a", project, actor="agent").action == "allow"
    assert check("make b", project, actor="agent").action == "deny"
    assert check("make b", project, static=True).risk == Risk.LOW


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("make", "Makefile", "A = $(A)$(A)\nall:\n\techo $(A)\n"),
        ("make", "Makefile", "all:\n\t$(MAKE) N=$(N)a\n\t$(MAKE) N=$(N)b\n"),
        ("make", "Makefile", "endif\nelse\ndefine\n: $(\nifeq (\n=\n"),
        ("just", "justfile", "a := a + a\nx: x (\n  echo {{a}} {{\n"),
        ("npm test", "package.json", '{"scripts": [1'),
        ("npm test -ws", "package.json", '{"scripts": {"test": 1}, "workspaces": ["\\u0000/*", 2]}'),
        ("node x.js", "x.js", "(" * 500),
    ],
)
def test_a_file_that_cannot_be_followed_hides_nothing_else(project, command, name, content):
    write(project / name, content)
    assert check(command, project, actor="agent").risk == Risk.LOW
    assert check(command + "; rm -rf data", project, actor="agent").risk == Risk.HIGH
