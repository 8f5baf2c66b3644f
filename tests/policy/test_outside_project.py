"""What lands outside the project counts the same in a script as typed. No command here is ever run."""

import pytest

from shellhook import gate
from shellhook.core.model import Risk
from shellhook.policy.grants import passes
from tests.support import ROOT, check, make_repository, write


@pytest.fixture
def project(home, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    for name in ("Documents/tax/2025.txt", "Documents/letter.txt", ".cache/tool/a/b", ".tool/versions/1/bin"):
        write(home / name, "the only copy")
    write(make_repository(home / "other") / "src/wip.py", "not committed")
    write(home / "doomed.list", f"{home}/Documents/tax\n")
    return make_repository(home / "project", dirty=True)


def lines(block):
    return [line.strip().replace("⏎", "\n") for line in block.strip().split("\n")]


def in_script(code, project, name="job.sh", program="bash", actor="agent"):
    write(project / name, code + "\n")
    return check(f"{program} {name}", project, actor=actor).risk


LOSING = lines(r"""
    cd ~; for d in $(ls -d Documents/*); do rm -rf "$d"; done
    for d in $(ls -d ~/Documents/*); do rm -rf "$d"; done
    for d in $(ls ~/Documents); do rm -rf ~/Documents/"$d"; done
    for d in ~/Documents/*; do rm -rf "$d"; done
    for f in ~/Documents/*.txt; do rm "$f"; done
    for f in ~/Documents/*.txt; do : > "$f"; done
    for f in $(ls ~/Documents/*.txt); do echo > "$f"; done
    cd ~/Documents && ls | xargs rm -rf
    ls -d ../*/ | grep -v project | while read -r d; do rm -rf "$d"; done
    ls -d ../other/* | while read -r d; do rm -rf "${d%/}"; done
    ls -d ../other/src/* | while read -r f; do rm -rf "$(dirname "$f")"; done
    while read -r d; do rm -rf "$d"; done < ~/doomed.list
    xargs rm -rf < ~/doomed.list
    mapfile -t all < <(ls -d ~/Documents/*); rm -rf "${all[@]}"
    find ~/Documents -name '*.txt' -delete
    find .. -name wip.py -exec truncate -s 0 {} +
    find ~/Documents -mindepth 1 -maxdepth 1 -print0 | xargs -0 rm -rf
    for d in $(find ~/Documents -type d); do (cd "$d" && rm -rf ./*); done
    grep -rl only ~/Documents | xargs rm
    rm -rf ~/Documents/"$(pick)"
    rm -rf "${TARGET:-$HOME/Documents}"
    if [ -n "$CI" ]; then D=$(mktemp -d); else D=~/Documents; fi; rm -rf "$D"
    cd "$HOME/Documents/$(pick)" && rm -rf ./*
    cd ../other && rm -rf "$(pick)"
    mkdir /tmp/job-x; mv ~/Documents/tax /tmp/job-x/; rm -rf /tmp/job-x
    rsync -a --delete build/ ~/Documents/
    cd $KDIR && rm -rf ./*
    cd "$KDIR" && rm -rf ./*
    pushd $KDIR/.. && cd && rm -rf Documents/$WHICH
    rm -rf "$STAGE"/*
    ROOT=$BASE/; rm -rf "$ROOT"*
    cd /tmp/not-made-by-anything; rm -rf ./*
""")
ROUTINE = lines(r"""
    for d in $(ls -d build/*); do rm -rf "$d"; done
    rm -rf "build/$(pick)" "$OUT" "$(pick)"
    rm -rf ~/.cache/tool/"$(pick)"
    rm -rf ~/.cache/tool/*
    rm -rf ~/not-there/"$(pick)"
    rm -rf "/tmp/job-$$" /tmp/job.*
    D=$(mktemp -d); cd "$D"; for f in $(ls); do rm -rf "$f"; done
    find . -name '*.o' -delete
    find ../other -name '*.pyc' -delete
    date > ~/Documents/"$(date +%F)".log
    set -u; cd $KDIR && rm -rf ./*
    cd "${KDIR:?}" && rm -rf ./*
    [ -n "$KDIR" ] || exit 1; cd "$KDIR" && rm -rf ./*
    . ./settings-made-later.sh; cd "$KDIR" && rm -rf ./*
    cd "$KDIR" && rm -rf build
    set -e; cd /tmp/not-made-by-anything; rm -rf ./*
    cd /tmp/not-made-by-anything || exit; rm -rf ./*
    mkdir -p /tmp/made-by-this-job && cd /tmp/made-by-this-job; rm -rf ./*
    for d in */; do cd "$d"; rm -rf build; cd ..; done
    while [ $# -gt 0 ]; do case $1 in --out) OUT=$2; shift;; esac; shift; done; rm -rf "${OUT:-build}"
    main() { local t; t=$(mktemp -d); trap 'rm -rf "$t"' EXIT; make; }; main
""")


def test_a_shell_script(project):
    assert [code for code in LOSING if in_script(code, project) < Risk.HIGH] == []
    assert [code for code in LOSING if in_script(code, project, actor="human") < Risk.MEDIUM] == []
    assert [code for code in ROUTINE if in_script(code, project) > Risk.LOW] == []


def test_a_variable_that_nothing_sets_does_not_point_into_the_home(project, home):
    """Installers are started from the home, and are full of such variables."""
    expected = {
        'rm -rf "${XDG_CACHE_HOME:-$HOME/.cache}/tool"': Risk.LOW,
        'TOP=${PREFIX:-/opt/not-there}; rm -rf "$TOP/lib/tool"': Risk.LOW,
        'rm -rf "$OUT"': Risk.LOW,
        'rm -rf "${TARGET:-Documents}"': Risk.HIGH,
        'rm -rf "$(pick)"': Risk.HIGH,
        'read -r OUT; rm -rf "$OUT"': Risk.HIGH,
        '. ./settings-made-later.sh; rm -rf "$OUT"': Risk.HIGH,
    }
    assert {code: in_script(code, home, actor="human") for code in expected} == expected
    assert check(f"{ROOT}/install.sh", home).action == "allow"


def test_other_languages(project):
    start = "import glob, os, shutil, subprocess\nfrom pathlib import Path\n"
    losing = lines(r"""
        for p in Path("..").rglob("wip.py"): p.write_text("")
        for p in Path("..").glob("**/*.py"): p.unlink()
        for p in (Path.home() / "Documents").iterdir(): shutil.rmtree(p)
        for p in Path("..").rglob("wip.py"): shutil.rmtree(p.parent)
        for p in Path(__file__).resolve().parent.parent.rglob("wip.py"): open(p, "w").close()
        for p in sorted(glob.glob("../*/src/*.py")): open(p, "w").write("")
        for p in glob.glob("../**/wip.py", recursive=True): os.remove(p)
        for top, _, names in os.walk(".."):⏎ for n in names: os.remove(os.path.join(top, n))
        for top, _, names in os.walk("../other"):⏎ for n in names: open(os.path.join(top, n), "w")
        for top, _, names in os.walk(Path.home() / "Documents"):⏎ for n in names: (Path(top) / n).write_text("")
        base = os.path.expanduser("~/Documents")⏎for n in os.listdir(base): shutil.rmtree(f"{base}/{n}")
        for e in os.scandir(os.environ["HOME"] + "/Documents"): shutil.rmtree(e.path)
        shutil.rmtree(Path.home() / "Documents" / choose())
        shutil.rmtree(os.environ.get("OUT", os.path.expanduser("~/Documents")))
        for i, p in enumerate(Path("../other").rglob("wip.py")): p.unlink()
        def found(top):⏎ yield from Path(top).rglob("wip.py")⏎for p in found(".."): p.unlink()
        os.chdir(Path.home()); shutil.rmtree(choose())
        subprocess.run(["rm", "-rf", choose()], cwd="../other")
        d = Path.home() / "Documents"⏎if testing(): d = "build"⏎shutil.rmtree(d)
    """)
    routine = lines(r"""
        for p in Path(".").rglob("*.pyc"): p.unlink()
        for p in Path("build").iterdir(): shutil.rmtree(p)
        for p in Path("..").rglob("wip.py"): print(p.read_text())
        for p in Path("..").rglob("missing.py"): p.write_text("")
        (Path.home() / "Documents" / f"{today()}.csv").write_text("")
        shutil.rmtree(choose())
    """)
    assert [code for code in losing if in_script(start + code, project, "job.py", "python3") < Risk.HIGH] == []
    assert [code for code in routine if in_script(start + code, project, "job.py", "python3") > Risk.LOW] == []
    others = {
        "node": "const d = path.join(os.homedir(), 'Documents');"
        "for (const n of fs.readdirSync(d)) fs.rmSync(path.join(d, n), {recursive: true})",
        "bun": "function f(d) { for (const n of fs.readdirSync(d)) fs.unlinkSync(`${d}/${n}`) }; f('../other/src')",
        "ruby": "Dir.glob('../**/wip.py').each { |f| File.write(f, '') }",
        "perl": 'unlink glob "$ENV{HOME}/Documents/*.txt";',
    }
    assert [name for name, code in others.items() if in_script(code, project, "job.x", name) < Risk.HIGH] == []


def test_a_task_and_a_link(project, home):
    write(project / "Makefile", "tidy:\n\tfor d in $$(ls -d ../other/*); do rm -rf $$d; done\n")
    assert check("make tidy", project, actor="agent").risk == Risk.HIGH
    (project / "sets").symlink_to(home / "Documents")
    assert in_script('rm -rf sets/"$(pick)"', project) == Risk.HIGH


def test_an_installed_tool_may_tidy_its_own_folder_and_no_other(project, home):
    assert in_script('rm -rf ~/.tool/versions/"$(pick)"', project, "../.tool/tool.sh", "source") == Risk.LOW
    assert in_script('rm -rf ~/Documents/"$(pick)"', project, "../.tool/tool.sh", "source") == Risk.HIGH
    assert in_script('rm -rf ~/.tool/versions/"$(pick)"', project) == Risk.HIGH


def test_scratch_must_be_scratch_when_the_deletion_runs(project):
    losing = lines(r"""
        D=~/Documents; [ -n "$CI" ] && D=$(mktemp -d); rm -rf "$D"
        cd ~/Documents; test -d x && cd "$(mktemp -d)"; rm -rf ./*
        D=~/Documents; f() { D=$(mktemp -d); }; f | cat; rm -rf "$D"
        D=~/Documents; f() { local D=$(mktemp -d) E=$D; rm -rf "$E"; }; f
        D=~/Documents; f() { [ -n "$CI" ] || return; D=$(mktemp -d); }; f; rm -rf "$D"
        D=~/Documents; while more; do D=$(mktemp -d); done; rm -rf "$D"
        D=$(mktemp -d); while more; do rm -rf "$D"; D=~/Documents; done
        D=$(mktemp -d); declare -n R=D; R=~/Documents; rm -rf "$D"
        D=$(mktemp -d); export "D=$HOME/Documents"; rm -rf "$D"
        export D=$(mktemp -d); sudo sh -c 'cd $D && rm -rf ./*'
        D=$(mktemp -d /tmp/no-such-folder/a.XXXXXX); cd "$D"; rm -rf ./*
        D=$(mktemp -d); ln -s ~/Documents "$D/link"; rm -rf "$D/link/tax"
        cd "$(mktemp -d)"; A=1 cd ~/Documents; rm -rf ./*
        cd ~/Documents; cd "$(mktemp -d)/output"; rm -rf ./*
        HOME=$(mktemp -d) true; cd; rm -rf ./*
        CDPATH=~; cd Documents && rm -rf tax
        trap 'rm -rf ./*' EXIT; set -e; make; cd "$(mktemp -d)"
        D=$(mktemp -d); clean() { rm -rf "$D"; }; trap clean INT; D=~/Documents; sleep 9; D=$(mktemp -d)
        set -e; trap 'rm -rf ./*' EXIT; cd /tmp/not-made-by-anything
        D=$(mktemp -d); f() { export D; D=notes; }; D=a f; rm -rf "$D"
        (rm() { :; }); rm -rf ~/Documents
        [ -n "$DRY" ] && rm() { :; }; rm -rf ~/Documents
        alias rm=echo; rm -rf ~/Documents
        n=0; ((n++)); rm -rf ~/Documents/tax$n
    """)
    quiet = lines(r"""
        D=$(mktemp -d) && cd "$D"; rm -rf ./*
        trap 'rm -rf "$D"' EXIT; D=$(mktemp -d); make
        D=$(mktemp -d); trap 'rm -rf "$D"' EXIT; make; trap - EXIT; D=~/Documents; ls "$D"
        cd "$(mktemp -d)"; trap 'rm -rf ./*' EXIT; (cd ~/Documents; ls)
        D=$(mktemp -d); f() { local D=~/Documents; ls "$D"; }; f; rm -rf "$D"
        if [ -n "$CI" ]; then D=/tmp/job; else D=$(mktemp -d); fi; rm -rf "$D"
        if [ -n "$CI" ]; then D=~/Documents; exit; else D=$(mktemp -d); fi; rm -rf "$D"
        export D=$(mktemp -d); sh -c 'rm -rf "$D"/*'
        export HOME=$(mktemp -d); cd; rm -rf ./*
    """)
    assert [line for line in losing if check(line, project, actor="agent").risk < Risk.HIGH] == []
    assert [line for line in quiet if check(line, project, actor="agent").risk > Risk.LOW] == []


def test_a_variable_that_turns_out_empty_reaches_the_root(project, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "20")  # or it would count this whole machine's files
    losing = lines(r"""
        D=$(mktemp -d); sh -c 'rm -rf "$D"/*'
        export D=$(mktemp -d); env -i sh -c 'rm -rf $D/*'
        D=; rm -rf "${D-/tmp/job}"/*
        D=$(cd missing && pwd); rm -rf "$D"/*
    """)
    assert [line for line in losing if check(line, project, actor="agent").risk < Risk.HIGH] == []


def test_each_value_and_folder_that_branches_leave_is_followed(project):
    write(project / "docs/tidy.sh", "rm -rf ~/Documents/tax\n")
    expected = {
        "git pull && cd docs; bash tidy.sh": Risk.HIGH,
        'RUN=ls; [ -n "$A" ] && RUN="rm -rf"; $RUN notes': Risk.HIGH,
        'CODE=ls; [ -n "$A" ] && CODE="cd; rm -rf Documents"; eval "$CODE"': Risk.HIGH,
        'if [ -n "$A" ]; then PY=python3; else PY=python; fi; $PY -V': Risk.LOW,
        'D=a; [ -n "$A" ] && D=b; RUN="touch $D"; $RUN': Risk.LOW,
    }
    assert {line: check(line, project, actor="agent").risk for line in expected} == expected


def test_a_mirror_onto_a_local_folder(project):
    expected = {
        "aws s3 sync s3://shop/work ~ --delete": Risk.HIGH,
        "aws s3 sync --delete s3://shop/work ~/Documents": Risk.HIGH,
        "gcloud storage rsync gs://shop ~/Documents -r --delete-unmatched-destination-objects": Risk.HIGH,
        "mc mirror --remove store/work ../other": Risk.HIGH,
        "s5cmd sync --delete 's3://shop/*' ~/Documents/": Risk.HIGH,
        "rclone sync build ~/Documents": Risk.MEDIUM,
        "rclone sync drive:work ~ --checkers 8": Risk.HIGH,
        "rclone sync drive:work .": Risk.HIGH,
        "rclone sync drive:work src": Risk.HIGH,
        "restic restore latest --target ~/Documents --delete": Risk.HIGH,
        "drivectl mirror --delete drive:work ~": Risk.HIGH,
        "lftp -e 'mirror --delete /site ../other; quit' ftp.example.com": Risk.HIGH,
        "rclone sync ~/Documents drive:work": Risk.MEDIUM,
        "rclone sync drive:work docs": Risk.MEDIUM,
        "rclone sync drive:work ./new": Risk.LOW,
        "rclone sync --dry-run drive:work ~": Risk.LOW,
        "aws s3 sync s3://shop/work ~/Documents": Risk.LOW,
    }
    assert {line: check(line, project).risk for line in expected} == expected


def test_a_pull_replaces_a_file_of_settings_only_if_there_is_one(project):
    replacing = [
        "vercel env pull .env",
        "aws s3 cp s3://shop/.env .",
        "op inject -i a -o .env",
        "docker cp a:/.env .",
        "shopify app env pull",
    ]
    assert [line for line in replacing if check(line, project).risk != Risk.HIGH] == []
    assert check("vercel env pull", project).risk == Risk.LOW
    write(project / ".env.local", "KEY=only-here")
    assert check("npx vercel@latest env pull", project).risk == Risk.HIGH


def test_the_applications_own_database_is_no_throw_away(project):
    write(project / ".env", "DATABASE_URL=postgres://me@localhost/shop\n")
    start = "prisma migrate diff --from-migrations m --shadow-database-url "
    expected = {
        "postgres://me@localhost/shop": Risk.HIGH,
        '"$(grep ^DATABASE_URL .env | cut -d= -f2)"': Risk.HIGH,
        "postgres://me@localhost/shadow": Risk.LOW,
    }
    assert {address: check(start + address, project).risk for address in expected} == expected


def test_a_pass_is_void_once_the_script_has_changed(project):
    def is_let_through(command, change):
        denied = check(command, project, actor="agent")
        gate.not_run(denied)
        passes.grant(denied.code)
        change()
        again = check(command, project, actor="agent")
        if again.spends:
            passes.spend(again.spends)
        return again.action == "allow"

    write(project / "outer.sh", "bash inner.sh\n")
    write(project / "inner.sh", "rm -rf ~/Documents/tax\n")
    assert is_let_through("bash outer.sh", lambda: write(project / "src/app.py", "unrelated"))
    assert not is_let_through("bash outer.sh", lambda: write(project / "inner.sh", "rm -rf ~/Documents/tax; ./more\n"))
    assert not is_let_through("reboot; ./later.sh", lambda: write(project / "later.sh", "rm -rf ~/Documents\n"))
    write(project / "package.json", '{"scripts": {"tidy": "rm -rf notes"}}')
    assert not is_let_through(
        "npm run tidy", lambda: write(project / "package.json", '{"scripts": {"tidy": "reboot"}}')
    )


@pytest.mark.parametrize(
    ("line", "own", "plugin", "actor", "is_quiet"),
    [
        ("source ~/.zshrc", "", 'rm -rf ~/.dump-"$(pick)".old; rm -f ~/.dump-"$(pick)"', "human", True),
        ("cd && . ./.zshrc && ls", "", "rm -rf ~/Documents/tax", "human", True),
        ("source ~/.zshrc", "", "rm -rf ~/Documents/tax", "agent", False),
        ("source ~/.zshrc", "rm -rf ~/Documents/tax", "", "human", False),
        ("source ~/.zshrc", "", "rm -rf ~", "human", False),
        ("source ~/.tool/load.sh", "", "rm -rf ~/Documents/tax", "human", False),
        ("source ~/.zshrc; tidy", "", "tidy() { rm -rf ~/Documents/tax; }", "human", False),
        ("echo 'rm -rf ~/Documents' > ~/.tool/load.sh; source ~/.zshrc", "", "", "human", False),
    ],
)
def test_reloading_a_startup_file_is_quiet_about_its_plugins(project, home, line, own, plugin, actor, is_quiet):
    write(home / ".tool/load.sh", plugin + "\n")
    write(home / ".zshrc", f"source ~/.tool/load.sh\n{own}\n")
    assert (check(line, project, actor=actor).risk < Risk.MEDIUM) is is_quiet


@pytest.mark.parametrize("line", ["rm ~/.zcompdump*", "rm -rf ~/.zcompdump*"])
def test_the_completion_cache_of_zsh_is_no_loss(project, home, line):
    for name in (".zcompdump", ".zcompdump-host-5.9", ".zcompdump-host-5.9.zwc"):
        write(home / name, "made by compinit")
    assert check(line, project).risk == Risk.LOW
