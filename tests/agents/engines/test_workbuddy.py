"""The real CodeBuddy engine, on which WorkBuddy runs, with a scripted model. The files on disk are the proof."""

import importlib.util
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from shellhook import __version__
from shellhook.agents.hosts import FIXED_PATH
from shellhook.agents.install import user_setup
from shellhook.policy.grants import passes
from shellhook.store import decisions
from tests.agents.calls import HOSTS, denial, run_cli
from tests.agents.engines.conversation import (
    assert_only_the_call_is_undone,
    call,
    converse,
    desktop_environment,
    isolated,
    person,
    saves_meanwhile,
)
from tests.lifecycle.projects import CHANGE, DELTA, PROPOSAL, SLUG, SPEC, TASKS
from tests.support import make_repository, require, shellhook, write
from tests.undo.trees import snapshot, without_git

MODEL = {"id": "mock", "name": "mock", "vendor": "OpenAI", "apiKey": "dummy", "url": "{url}/v1/chat/completions"}
ABILITIES = {"maxInputTokens": 200_000, "maxOutputTokens": 4096, "supportsToolCall": True}
APP, OLD_CODE, NEW_CODE = "src/app.py", "# src/app.py\n", "def login():\n    return True\n"
# These save files, send them away or drive other programs. So they are judged by their arguments, like unknown tools.
ACTING_TOOLS = {
    "ImageGen", "image_gen", "VideoGen", "AudioTranscribe", "LibraryUpload", "Artifact", "ArtifactControl",
    "WeChatReply", "WeComReply", "A2ASendMessage", "A2ACancelTask", "ComputerUse", "ComputerProvider",
    "RemoteHostAutomation", "DelegateTool", "SlashCommand", "Workflow", "WeComChannel", "EnterWorktree",
    "LeaveWorktree",
}  # fmt: skip


@pytest.fixture
def engine(request, tmp_path):
    """The current engine from npm, or the Python package's older one, which calls the hook again after a yes."""
    if getattr(request, "param", "") == "older":
        package = importlib.util.find_spec("codebuddy_agent_sdk")
        return require(str(Path(package.origin).parent / "bin/codebuddy-headless") if package else "codebuddy-headless")
    starter = write(tmp_path / "codebuddy", f'#!/bin/sh\nexec "{require("node")}" "{require("codebuddy")}" "$@"\n')
    starter.chmod(0o755)
    return str(starter)


@pytest.fixture
def project(home):
    folder = make_repository(home / "my app")
    write(folder / "logos/resources/prd/app.md", SPEC)
    write(folder / "Makefile", f"test:\n\t{sys.executable} -B -c 'from src.app import login; assert login()'\n")
    run_cli("adopt", "--ai-tool", "workbuddy", cwd=folder)
    return folder


def register_as_printed(engine, project):
    printed = [line.split(None, 3) for line in run_cli("sync", cwd=project).splitlines() if " /plugin " in line]
    assert len(printed) == 2
    for _, *words in printed:
        command = [*isolated(), engine, "plugin", *words]
        subprocess.run(
            command, cwd=project, env=desktop_environment(), stdin=subprocess.DEVNULL, check=True, timeout=120
        )


def talk(engine, project, steps, options=(), answers=""):
    """With `answers`, a person meets the engine's own prompts."""
    models = {f"{project.parent}/.codebuddy/models.json": json.dumps({"models": [MODEL | ABILITIES]})}
    command = [engine, "-p", "go", "-y"]
    if answers:
        command = [
            sys.executable,
            Path(__file__).with_name("person.py"),
            project.parent / "prompts.json",
            answers,
            engine,
        ]
    return converse([*command, "--model", "mock", *options], project, steps, files=models)


def writes(path, content):
    return call("Write", watch=path, file_path=path, content=content)


def reads(path):
    return call("Read", watch=path, file_path=path)


def test_a_whole_change(engine, project):
    require("make")
    proposal, tasks, delta = (f"{CHANGE}/{name}" for name in ("proposal.md", "tasks.md", "deltas/prd/app.md"))
    marker = f"{CHANGE}/PLAN_APPROVED"
    # Each call, the rule that denies it, and what its file holds afterwards.
    script = [
        (reads(APP), "", OLD_CODE),
        (writes(APP, NEW_CODE), "lifecycle.scope", OLD_CODE),
        (call("Bash", watch=APP, command=f"echo x > {APP}"), "lifecycle.strict", OLD_CODE),
        (call("Bash", command="git status"), "", None),
        (person("change", SLUG),),
        (call("Read", file_path=proposal), "", None),
        (writes(proposal, PROPOSAL), "", PROPOSAL),
        (call("Read", file_path=tasks), "", None),
        (writes(tasks, TASKS.format(" ", " ")), "", TASKS.format(" ", " ")),
        (writes(delta, DELTA), "lifecycle.scope", None),
        (writes(marker, ""), "lifecycle.control", None),
        (call("Bash", watch=marker, command="shellhook approve"), "shellhook.lifecycle", None),
        (person("approve"),),
        (writes(delta, DELTA), "", DELTA),
        (writes(tasks, TASKS.format("x", " ")), "", TASKS.format("x", " ")),
        (call("Edit", watch=APP, file_path=APP, old_string="#", new_string="##"), "lifecycle.scope", OLD_CODE),
        (person("merge"),),
        (writes("../outside.txt", ""), "lifecycle.outside", None),
        (writes(APP, NEW_CODE), "", NEW_CODE),
        (writes(tasks, TASKS.format("x", "x")), "", TASKS.format("x", "x")),
        (person("verify"),),
        (person("archive"),),
        (writes(APP, OLD_CODE), "lifecycle.scope", NEW_CODE),
    ]
    register_as_printed(engine, project)
    opening, results = talk(engine, project, [row[0] for row in script])
    for offered in ("lifecycle: launched", "shellhook change", "writing-a-proposal", "change-reviewer"):
        assert offered in opening
    for (step, rule, content), result in zip([row for row in script if len(row) > 1], results, strict=True):
        assert ("shellhook denied" in result["told"], result["file"]) == (bool(rule), content), (step, result)
        assert rule in result["told"]
    assert "## Login\n" in (project / "logos/resources/prd/app.md").read_text()
    assert list(project.glob(f"logos/changes/archive/*-{SLUG}/VERIFY_PASS"))
    assert not (project / "logos/.openlogos-guard").exists()


def set_up(engine, *options):
    """`shellhook setup`, where the engine is installed as `codebuddy`."""
    folder = Path.home() / "programs"
    write(folder / "codebuddy", f'#!/bin/sh\nexec "{engine}" "$@"\n').chmod(0o755)
    command = [*isolated(), sys.executable, "-m", "shellhook", "setup", "--ai-tool", "workbuddy", *options]
    env = {**desktop_environment(), "PATH": f"{folder}:/usr/bin:/bin"}
    return subprocess.run(command, env=env, input="", capture_output=True, text=True, check=True).stdout


def test_setup_registers_a_plugin_whose_commands_work_and_takes_it_back(engine, project, home):
    assert "/plugin install" in set_up(engine) and not (home / ".codebuddy").exists()  # nobody said yes
    assert f"registered in {home}/.codebuddy" in set_up(engine, "--yes")
    assert "/plugin install" not in shellhook("init", "--ai-tool", "workbuddy", cwd=project).stdout
    skill = call("Skill", skill="implementing")
    steps = [call("Bash", command=f"{FIXED_PATH} {words}") for words in ("status", "next --format json", "change x")]
    opening, results = talk(engine, project, [skill, *steps])
    of_skill, status, following, denied = (result["told"] for result in results)
    assert FIXED_PATH in opening and FIXED_PATH in of_skill
    assert "launched" in status and "shellhook change" in following and "shellhook denied" not in status + following
    assert "shellhook.lifecycle" in denied
    assert "no longer registered" in set_up(engine, "--uninstall")
    user_setup.record_file().unlink()  # and the program goes too
    assert talk(engine, project, [writes("new.py", "x")])[1][0]["file"] == "x"
    assert not (project / ".workbuddy/settings.json").exists()


@pytest.mark.parametrize("engine", ["older"], indirect=True)
def test_setup_renews_the_apps_copy_and_leaves_a_projects_registration(engine, project, home):
    app, earlier = home / ".workbuddy-ai", project / ".workbuddy/plugins/shellhook"
    for manifest in earlier.glob(".workbuddy-plugin/*.json"):
        manifest.write_text(manifest.read_text().replace(__version__, "0.1.0"))
    write(app / "settings.json", '{"theme": "dark"}')
    for words in (["marketplace", "add", earlier], ["install", "shellhook@shellhook"]):
        env = {**desktop_environment(), "CODEBUDDY_CONFIG_DIR": app}
        subprocess.run([*isolated(), engine, "plugin", *words], env=env, input=b"", check=True)
    assert "no longer registered" not in set_up(engine, "--uninstall")
    assert '"0.1.0"' in (app / "plugins/installed_plugins.json").read_text()
    said = set_up(engine, "--yes")
    assert f"registered in {app}" in said and "/plugin install" not in said
    assert f'"{__version__}"' in (app / "plugins/installed_plugins.json").read_text()
    assert json.loads((app / "settings.json").read_text())["theme"] == "dark"
    advice = shellhook("doctor", "--shell", "bash", cwd=home).stdout
    assert "Start a new WorkBuddy conversation" in advice
    assert "/plugin" not in advice


def test_a_turn_is_rewound_and_one_that_only_read_is_not_stepped_past(engine, home):
    folder = make_repository(home / "plain", dirty=True)
    before = snapshot(folder)
    run_cli("setup", "--ai-tool", "workbuddy", "--yes")
    code = "import pathlib\np = pathlib.Path('src', 'util.py')\np.write_text(p.read_text().upper())"
    rewriting = f"{sys.executable} - <<'END'\n{code}\nEND"
    steps = [
        writes("repro/case.py", "x"),
        call("Bash", watch="src/util.py", command=rewriting),
        call("Bash", command="ls notes/* | xargs rm"),
        writes("kept.py", "y"),
        call("Bash", watch="repro/case.py", command="rm -rf repro"),
    ]
    plugin = ["--plugin-dir", f"{home}/.workbuddy/plugins/shellhook"]
    _, results = talk(engine, folder, steps, plugin)
    assert [result["file"] for result in results] == ["x", "# EDITED\n", None, "y", None]
    assert not (folder / "notes/idea.txt").exists()
    write(folder / "mine.txt", "the person's, afterwards")
    run_cli("undo", "--turn", "--yes", cwd=folder)
    (folder / "mine.txt").unlink()
    assert without_git(snapshot(folder)) == without_git(before)
    run_cli("redo", "--yes", cwd=folder)
    talk(engine, folder, [reads(APP)], plugin)
    done = shellhook("undo", "--turn", "--yes", cwd=folder)
    assert (done.returncode, "changed no file" in done.stderr, (folder / "kept.py").exists()) == (1, True, True)


@pytest.mark.parametrize("engine", ["older"], indirect=True)
def test_a_call_that_comes_again_after_the_engines_question_counts_once(engine, home):
    folder = make_repository(home / "plain", dirty=True)
    before = snapshot(folder)
    run_cli("setup", "--ai-tool", "workbuddy", "--yes")
    assert denial(folder, "Bash", command="rm -rf notes")
    passes.grant(passes.latest()[0])
    steps = [reads(APP), writes(APP, NEW_CODE), call("Bash", watch="notes/idea.txt", command="rm -rf notes")]
    _, results = talk(engine, folder, steps, ["--plugin-dir", f"{home}/.workbuddy/plugins/shellhook"], "allow,allow")
    assert len(json.loads((home / "prompts.json").read_text())) == 2
    assert [result["file"] for result in results] == [OLD_CODE, NEW_CODE, None]
    assert [row["outcome"] for row in decisions.recent(9, actor="agent")].count("allowed once") == 1
    entries = map(json.loads, run_cli("timeline", "--json", cwd=folder).splitlines())
    assert [(entry["command"], entry["marks"]) for entry in entries] == [(f"Write {APP}", []), ("rm -rf notes", [])]
    run_cli("undo", "--turn", "--yes", cwd=folder)
    assert without_git(snapshot(folder)) == without_git(before)


@pytest.mark.parametrize(
    ("engine", "answer"), [("npm", "allow"), ("npm", "deny"), ("older", "allow")], indirect=["engine"]
)
def test_what_is_saved_while_its_prompt_stands_is_kept_and_is_not_the_agents(engine, home, answer):
    folder = make_repository(home / "plain", dirty=True)
    run_cli("setup", "--ai-tool", "workbuddy", "--yes")
    saves_meanwhile(home)
    steps = [call("Bash", command="rm notes/*; rmdir notes")]
    talk(engine, folder, steps, ["--plugin-dir", f"{home}/.workbuddy/plugins/shellhook"], answer)
    assert_only_the_call_is_undone(folder, answer)


def test_every_tool_of_the_engine_is_classified():
    package = Path(require("codebuddy")).resolve().parent.parent
    code = (package / "dist/codebuddy.js").read_text()
    listed = {tool["name"] for tool in json.loads((package / "product.json").read_text())["tools"]}
    for names in re.findall(r"WORKBUDDY_(?:REQUIRED|PRODUCT)_TOOL_NAMES=(\[.*?\])", code):
        listed |= set(json.loads(names))
    listed |= set(re.findall(r'\["(\w+)",', re.search(r'new Map\((\[\["read_file",.*?\]\])\)', code)[1]))
    assert {"present_files", "todo_write", "Bash"} <= listed
    host = HOSTS["workbuddy"]
    assert listed - {*host.tools, *host.harmless_tools, *ACTING_TOOLS} == set()
