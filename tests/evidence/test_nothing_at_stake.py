"""What is not there, or is the line's own, is no loss. A folder's name alone proves nothing."""

from shellhook.core.model import Risk
from tests.support import check, write


def risks(expected, folder, **options):
    return {command: check(command, folder, **options).risk for command in expected}


def test_what_is_missing_or_made_by_the_line(dirty):
    expected = {
        "rm -rf repro": Risk.LOW,
        "git checkout -- gone.py": Risk.LOW,
        "git restore gone.py src/util.py": Risk.HIGH,
        "rm -f old.db .env.local": Risk.LOW,
        "rm -rf build dist *.egg-info": Risk.LOW,
        "find . -name '*.pyc' -delete": Risk.LOW,
        "mkdir r && touch r/a && mv r/a r/b && rm -rf r": Risk.LOW,
        "git clone https://example.com/r.git r && make -C r && rm -rf r": Risk.LOW,
        "cp -r notes r && rm -rf r": Risk.LOW,
        "mkdir r; cd r; touch a; rm -rf *": Risk.LOW,
        "cd r && rm -rf *": Risk.LOW,
        "make && rm -rf build node_modules": Risk.LOW,
        'cd "$(mktemp -d)" && git init -q && git reset --hard': Risk.LOW,
        "git clone --depth 1 https://example.com/r.git && cd r && git reset --hard v1 && rm -rf .git": Risk.LOW,
        "git init r && cd r && git clean -fdx": Risk.LOW,
        "git clone https://example.com/r.git; cd r; git reset --hard": Risk.HIGH,
        "mv notes r && rm -rf r": Risk.HIGH,
        "mv notes a && mv a r && rm -rf r": Risk.HIGH,
        'mkdir r && mv "$(pick)" r && rm -rf r': Risk.HIGH,
        "mkdir r && ls | xargs mv -t r && rm -rf r": Risk.HIGH,
        "mkdir r && find notes -type f -exec mv {} r ';' && rm -rf r": Risk.HIGH,
        "ln -s notes r && rm -rf r/": Risk.HIGH,
        "git mv src r && rm -rf r": Risk.HIGH,
        "git stash pop && rm -rf r": Risk.HIGH,
        "mkdir r && sshfs web: r && rm -rf r/*": Risk.HIGH,
        "make; cd r; rm -rf *": Risk.HIGH,
        "mkdir r && cd r && git reset --hard": Risk.HIGH,
        'rm -rf "$(pick)/r"': Risk.HIGH,
        "rm -rf /etc/not-there": Risk.HIGH,
        'rm -rf "notes/$(pick)"': Risk.HIGH,
        'rm -rf "r/$(pick)/app.db"': Risk.LOW,
    }
    assert risks(expected, dirty) == expected


def test_a_name_alone_makes_nothing_rebuildable(dirty):
    write(dirty / ".git/info/exclude", "out/\ntmp/\n.cache/\ndist/\n")
    for name in ("out/site/index.html", "dist/app.js", "dist/logo.png", "tmp/server.pid"):
        write(dirty / name, "built")
    built = dict.fromkeys(("rm -rf out", "rm -rf dist", "rm -rf tmp"), Risk.LOW)
    assert risks(built, dirty) == built
    for name in ("out/model.ckpt", "dist/results.csv", "tmp/draft.txt", ".cache/answers.jsonl"):
        write(dirty / name, "a week of work")
    worked = dict.fromkeys((*built, "rm -rf .cache", "make && rm -rf out", "rm -rf out/*"), Risk.HIGH)
    assert risks(worked, dirty) == worked
    assert check("rm out/model.ckpt", dirty).impact.unrecoverable == 1


def test_a_homes_cache_folders(dirty, home):
    for name in ("Library/Caches/tool/api/cache.db", ".cache/pip/http/a", "Library/Mail/a"):
        write(home / name, "content")
    expected = {
        "rm -rf ~/Library/Caches/tool": Risk.LOW,
        "rm -rf ~/.cache/*": Risk.LOW,
        "rm -rf ~/Library/Mail": Risk.HIGH,
    }
    assert risks(expected, dirty) == risks(expected, dirty, static=True) == expected


def test_only_a_hosts_folder_that_steers_the_gate_is_guarded(dirty, home, tmp_path):
    write(home / "plain/.claude/settings.json", "{}")
    write(home / "wired/.claude/settings.json", '{"hooks": "shellhook hook claude-code"}')
    expected = {
        f"cd {tmp_path} && rm -rf .claude": False,
        f"mkdir -p {tmp_path}/.claude && echo {{}} > {tmp_path}/.claude/settings.json": False,
        "rm ~/plain/.claude/settings.json": False,
        "echo {} > ~/plain/.claude/settings.json": True,
        "rm -rf ~/wired/.claude": True,
        "rm -rf .claude": True,
        "rm -rf ~/.claude": True,
        f"ln -s ~ {tmp_path}/h && echo {{}} > {tmp_path}/h/.claude/settings.json": True,
    }
    found = {
        line: "gate.tamper" in [each.rule for each in check(line, dirty, actor="agent").findings] for line in expected
    }
    assert found == expected
