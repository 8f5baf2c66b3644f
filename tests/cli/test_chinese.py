"""What a person reads from the commands is Chinese when they ask for it. What programs and agents read is not."""

import json
import re
import sys

import pexpect
import pytest

from shellhook import gate
from tests.support import check, in_process, make_repository, shellhook, write, write_settings


@pytest.fixture(params=["locale", "variable", "setting"])
def chinese(request, monkeypatch):
    if request.param == "setting":
        write_settings('language = "zh"')
    else:
        monkeypatch.setenv(*(("LANG", "zh_CN.UTF-8") if request.param == "locale" else ("SHELLHOOK_LANGUAGE", "zh")))


@pytest.fixture
def project(home, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    return make_repository(home / "shop")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["check"], "请给出一条命令"),
        (["explain", " "], "命令"),
        (["hotfix"], "请给出要开放的路径"),
        (["off"], "只有受保护的 shell"),
        (["config", "set", "mode", "\udcff"], "设置必须是 UTF-8 文本"),
        (["config", "set", "mode", "fast"], "之一，而不是 'fast'"),
        (["log", "--since", "soon"], "不是时长"),
    ],
)
def test_the_language_is_chosen_before_a_wrong_call_is_told(chinese, arguments, told):
    assert told in in_process(*arguments).stderr


def test_the_log_is_chinese_on_a_terminal_and_not_for_scripts(chinese):
    gate.not_run(check("rm -rf /etc", static=True, actor="agent"))
    assert re.search("智能体 +已拒绝 +极高", pexpect.run(f"{sys.executable} -m shellhook log", encoding="utf-8"))
    assert in_process("log").stdout.split("\t")[1:4] == ["agent", "denied", "critical"]
    entry = json.loads(in_process("log", "--json").stdout)
    assert [entry[name] for name in ("actor", "outcome", "risk", "action")] == ["agent", "denied", "critical", "deny"]


def test_setting_up_an_agent():
    write_settings('language = "zh"')
    said = in_process("setup", "--ai-tool", "all").stdout
    assert "请在 Codex 中输入 /hooks" in said
    assert "插件注册之后 WorkBuddy 才会加载" in said
    assert "\n  /plugin install shellhook@shellhook\n" in said
    assert "Codex：已从" in in_process("setup", "--uninstall", "--ai-tool", "codex").stdout


def test_starting_a_project(project):
    said = in_process("init", "--ai-tool", "gemini", cwd=project).stdout
    assert f"shop 处于初始阶段（initial），位于 {project}。" in said
    assert "Gemini CLI 只在你已信任的目录中运行项目的钩子。" in said
    assert "core 已上线" in in_process("launch", cwd=project).stdout
    assert "一切都已是最新。" in in_process("sync", cwd=project).stdout


def test_doctor_names_a_host_once_and_keeps_its_json_english(project):
    in_process("init", "--ai-tool", "codex", cwd=project)
    shellhook("hook", "codex", input=json.dumps({"cwd": str(project), "hook_event_name": "SessionStart"}))
    [line] = [
        line for line in in_process("doctor", "--shell=bash", cwd=project).stdout.split("\n") if "Codex（" in line
    ]
    assert line.startswith("正常  Codex（项目）：最近一次调用钩子是在 ")
    checks = json.loads(in_process("doctor", "--shell=bash", "--json", cwd=project).stdout)["checks"]
    assert (checks[-1]["name"], checks[-1]["state"]) == ("Codex (project)", "ok")
    assert checks[-1]["detail"].startswith("last called the hook on ")


def test_an_agent_is_told_of_a_broken_project_in_english(project):
    shellhook("adopt", "--ai-tool", "codex", cwd=project)
    write(project / "logos/logos-project.yaml", "modules: 1\n")
    assert "`modules` 必须是列表" in shellhook("status", cwd=project).stderr
    assert "`modules` must be a list" in shellhook("status", "--format", "json", cwd=project).stderr
    call = {"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": "touch a"}}
    for event in ("SessionStart", "PreToolUse"):
        done = shellhook("hook", "codex", input=json.dumps({**call, "hook_event_name": event}))
        assert "`modules` must be a list" in done.stdout + done.stderr


def test_a_batch_answers_a_bad_line_in_english(project):
    done = in_process("check", "--batch", input='{"command": "ls"}\n{"command": "ls", "cwd": "/no/such"}\n')
    assert json.loads(done.stdout.splitlines()[1]) == {"error": "line 2: /no/such is not a folder"}


def test_a_projects_language_outlasts_judging_commands_elsewhere(home):
    folder = write(home / "shop/.shellhook.toml", 'language = "zh"').parent
    in_process("trust", cwd=folder)
    assert "1 条命令" in in_process("audit", write(home / "history", "ls\n"), cwd=folder).stdout


def test_a_broken_setting_is_told_in_each_listeners_language():
    write_settings('language = "zh"\nmoed = "safe"')
    for _ in ("read", "cached"):
        assert "没有设置 'moed'" in check("ls").notices[0]
        assert "unknown setting 'moed'" in check("ls", actor="agent").notices[0]


def test_a_limit_is_named_in_chinese(chinese):
    assert "嵌套超过 64 层" in check("(" * 70 + " ls " + ")" * 70 + "; echo " + "$(" * 70).findings[0].message
