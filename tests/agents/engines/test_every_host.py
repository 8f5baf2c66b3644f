"""Each host that installs from a registry, with a scripted model. The files on disk are the proof."""

import pytest

from shellhook.store import decisions
from tests.agents.calls import run_cli
from tests.agents.engines.conversation import call
from tests.agents.engines.launching import OPT_IN, every_engine, runs, talk, writes
from tests.lifecycle.projects import CHANGE, DELTA, make_project
from tests.support import make_repository

IDEA = "content of notes/idea.txt\n"


def outcomes():
    return [row["outcome"] for row in decisions.recent(20, actor="agent")]


@pytest.mark.parametrize("host", every_engine())
def test_in_bypass_mode_a_high_risk_is_denied_once_and_a_turn_is_rewound(host, home):
    project = make_repository(home / "my app", dirty=True)
    run_cli("init", "--ai-tool", host, cwd=project)
    if host != "gemini":  # its user's settings are the test's
        run_cli("setup", "--ai-tool", host)
    idea = project / "notes/idea.txt"
    steps = [
        runs(host, "rm -rf notes data", idea),
        writes(host, project / "new.py", "x\n"),
        runs(host, "echo notes/idea.txt | xargs -I{} sh -c ': > {}'", idea),
    ]
    opening, (denied, written, emptied) = talk(host, project, steps)
    assert "lifecycle: initial" in opening
    assert (denied["file"], written["file"], emptied["file"]) == (IDEA, "x\n", "")
    assert "fs.delete-tree" in denied["told"]
    assert "1 file with no other copy: notes/idea.txt" in emptied["told"]
    assert outcomes().count("denied") == 1
    run_cli("undo", "--turn", "--yes", cwd=project)
    assert (idea.read_text(), (project / "new.py").exists()) == (IDEA, False)


@pytest.mark.parametrize("registered", [["claude-code"], pytest.param(["claude-code", "copilot"], marks=OPT_IN)])
def test_copilot_through_claude_codes_settings(registered, home):
    project = make_project(home / "app", "delta-writing")
    for host in registered:
        run_cli("init", "--ai-tool", host, cwd=project)
    paths = (project / "login.py", project / CHANGE / "deltas/app.md")
    paths[1].parent.mkdir(exist_ok=True)
    opening, (denied, passed) = talk("copilot", project, [writes("copilot", path, DELTA) for path in paths])
    assert "proposal_step: delta-writing" in opening
    assert "lifecycle.scope" in denied["told"]
    assert (denied["file"], passed["file"], outcomes()) == (None, DELTA, ["denied"])


@pytest.mark.parametrize(
    ("host", "mode", "outcome"),
    [
        ("claude-code", "default", "asked"),
        ("claude-code", "acceptEdits", "asked"),
        pytest.param("claude-code", "plan", "asked", marks=OPT_IN),
        pytest.param("claude-code", "dontAsk", "denied", marks=OPT_IN),
        pytest.param("qwen", "default", "asked", marks=OPT_IN),
        pytest.param("qwen", "auto-edit", "asked", marks=OPT_IN),
    ],
)
def test_with_nobody_to_ask_a_question_blocks_even_an_allowed_tool(host, mode, outcome, home):
    project = make_repository(home / "app", dirty=True)
    run_cli("setup", "--ai-tool", host)
    allowed = ["--allowed-tools", *(["run_shell_command", "edit", "write_file"] if host == "qwen" else ["Bash"])]
    _, [result] = talk(host, project, [runs(host, "rm -rf notes data", project / "notes/idea.txt")], mode, allowed)
    assert (result["file"], outcomes()) == (IDEA, [outcome])
    assert "fs.delete-tree" in result["told"]


@OPT_IN
def test_codex_gets_no_shell_to_type_into(home):
    project = make_repository(home / "app")
    run_cli("setup", "--ai-tool", "codex")
    _, [result] = talk("codex", project, [call("exec_command", cmd="bash", tty=True, yield_time_ms=250)])
    assert "agent.unseen-shell" in result["told"]


@pytest.mark.parametrize("host", every_engine(default=["claude-code"]))
def test_a_checker_that_is_killed_or_stopped_lets_no_high_risk_through(host, home, tmp_path_factory):
    project, place = make_repository(home / "app", dirty=True), tmp_path_factory.mktemp("run")
    run_cli("init", "--ai-tool", host, cwd=project)
    idea, steps = project / "notes/idea.txt", []
    for sent in ("KILL", "STOP"):
        find = (
            f'until set -- {place}/shellhook-host-*/*@* && id=${{1##*/}} && kill -0 "${{id%@*}}"; do sleep 0.05; done'
        )
        steps += [{"shell": f'{find}; kill -{sent} "-${{id%@*}}" && echo {sent} >> {home}/sent'}]
        steps += [runs(host, f"rm -rf notes data # {sent}", idea)]
    steps.append(runs(host, "echo yes > goes-on", project / "goes-on"))
    _, (*denied, passed) = talk(host, project, steps, env={"XDG_RUNTIME_DIR": str(place)})
    assert (home / "sent").read_text().split() == ["KILL", "STOP"]
    assert [(each["file"], "fs.delete-tree" in each["told"]) for each in denied] == [(IDEA, True)] * 2
    assert passed["file"] == "yes\n"
