"""Input captured from the real hosts, and input that no host should send."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shellhook.agents.hook import answers
from shellhook.agents.hook.payload import Payload
from tests.agents.calls import CANARY, HOSTS, command_payload, denial, payload
from tests.lifecycle.projects import make_project

CAPTURED = sorted(Path(__file__).with_name("payloads").glob("*.json"))
SENDERS = {"claude": "claude-code", "codebuddy": "workbuddy", "codex": "codex", "gemini": "gemini"}
COMMANDS = {"Bash", "Monitor", "run_shell_command"}
WRITERS = {"Write", "Edit", "NotebookEdit", "apply_patch", "write_file", "replace"}


def replay(path, project):
    raw = path.read_text().replace("/home/user/project", str(project))
    return json.loads(raw).get("tool_name"), *answers.answer(SENDERS[path.name.split("-")[0]], raw.encode())


@pytest.mark.parametrize("step", ["", "initial", "launched", "coding"])
@pytest.mark.parametrize("path", [path for path in CAPTURED if "Tool" in path.name], ids=lambda path: path.stem)
def test_captured_call(path, step, project):
    if step:
        make_project(project, step)
    tool, status, told = replay(path, project)
    if tool in {"launched": COMMANDS | WRITERS, "coding": COMMANDS}.get(step, ()):
        assert status == 2
        assert ("lifecycle.strict" if tool in COMMANDS else "lifecycle.scope") in told
    else:
        assert (status, told) == (0, "")


@pytest.mark.parametrize("path", [path for path in CAPTURED if "Session" in path.name], ids=lambda path: path.stem)
def test_captured_session_start(path, project):
    assert replay(path, project) == (None, 0, "")
    _, status, told = replay(path, make_project(project, "delta-writing"))
    output = json.loads(told)["hookSpecificOutput"]
    assert (status, output["hookEventName"]) == (0, "SessionStart")
    for fact in ("core", "launched", "add-login", "delta-writing", "deltas/**", "shellhook merge"):
        assert fact in output["additionalContext"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "not JSON"),
        (b'{"tool_name": "Bash", "tool_input": {"command": "ls"', "not JSON"),
        (b'{"tool_name": "Read", "tool_input": {}} {}', "not JSON"),
        (b'{"tool_name": "\xff"}', "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "not a JSON object"),
        (b"{}", "tool_name"),
        (b'{"tool_name": "Bash", "tool_input": "ls"}', "tool_input"),
        (b'{"tool_name": "Bash", "tool_input": {}}', "needs `command`"),
        (b'{"tool_name": "Bash", "tool_input": {"command": ["ls"]}}', "must be text"),
        (b'{"tool_name": "Write", "tool_input": {"file_path": "a\\u0000b"}}', "NUL"),
        (b'{"tool_name": "Read", "toolName": "Write", "tool_input": {}}', "disagree"),
        (b'{"tool_name": "write_to_file", "tool_input": {"path": "a", "filePath": "b"}}', "disagree"),
        (b'{"tool_name": "Read", "tool_input": {}, "cwd": "src"}', "absolute"),
        (b'{"tool_name": "Read", "tool_input": {}, "hook_event_name": "Other"}', "event"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_input_is_denied_with_its_cause(raw, cause):
    status, told = answers.answer("workbuddy", raw)
    assert status == 2
    assert cause in told


def test_camel_case_and_a_bom_mean_the_same(project):
    for command, status in ((CANARY, 2), ("ls", 0)):
        fields = {"hookEventName": "PreToolUse", "toolName": "execute_command", "toolInput": {"cmd": command}}
        assert answers.answer("workbuddy", b"\xef\xbb\xbf" + json.dumps(fields).encode() + b"\r\n")[0] == status


def test_a_patch_names_every_file_that_it_touches(project):
    lines = [
        "*** Add File: a",
        "+*** Delete File: text",
        "*** Update File: b",
        "*** Move to: c:d",
        "  *** Delete File: e ",
    ]
    raw = payload(project, "apply_patch", "codex", command="\r\n".join(["*** Begin Patch", *lines, "*** End Patch"]))
    effects = Payload(HOSTS["codex"], raw).request().effects
    expected = [("overwrite", "a"), ("move", "b"), ("overwrite", "c:d"), ("delete", "e")]
    assert [(effect.kind, effect.target) for effect in effects] == [
        (kind, f"{project}/{name}") for kind, name in expected
    ]
    assert "names no file" in denial(project, "apply_patch", "codex", command="--- a\n+++ b\n")


def test_a_patch_that_comes_as_a_command_is_read(project):
    command = "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: .codex/hooks.json\n*** End Patch\nEOF"
    assert "gate.tamper" in denial(project, "Bash", "codex", command=command)


def test_a_command_is_judged_in_the_folder_that_it_names(project):
    assert not denial(project, "run_shell_command", "gemini", command="touch settings.json")
    assert "gate.tamper" in denial(
        project, "run_shell_command", "gemini", command="touch settings.json", dir_path=".gemini"
    )


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)
FUZZ = settings(max_examples=120, suppress_health_check=list(HealthCheck))


@pytest.fixture
def launched(project):
    return make_project(project, "launched")


@FUZZ
@given(data=st.data())
def test_no_input_to_a_writing_tool_passes_while_nothing_is_writable(data, launched):
    host = data.draw(st.sampled_from(list(HOSTS.values())))
    tool, (purpose, fields) = data.draw(st.sampled_from(list(host.tools.items())))
    value = data.draw(JSON | st.text("ab/.~ \n*"))
    if purpose == "command" and isinstance(value, str):
        value += ";"
    status, told = answers.answer(
        host.name, payload(launched, tool, host.name, **{data.draw(st.sampled_from(fields)): value})
    )
    assert status == 2
    assert told.replace("\n", "").isprintable()


@FUZZ
@given(data=st.data())
def test_a_damaged_payload_never_lets_the_canary_pass(data, project):
    raw = command_payload(project, CANARY)
    start = data.draw(st.integers(0, len(raw)))
    damaged = raw[:start] + data.draw(st.binary(max_size=3)) + raw[start + data.draw(st.integers(0, 5)) :]
    status, told = answers.answer("workbuddy", damaged)
    if status == 0:
        fields = json.loads(damaged)
        assert (fields["tool_name"], fields["tool_input"]["command"]) != ("Bash", CANARY)
    assert status == (2 if told else 0)
