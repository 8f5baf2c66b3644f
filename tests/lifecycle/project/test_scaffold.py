import json

import pytest

from shellhook import settings
from shellhook.core.errors import UserError
from shellhook.lifecycle import scaffold
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.project import layout, state
from shellhook.lifecycle.verify import detect
from tests.support import write

TWO_MODULES = """\
---
# Kept.
modules:
-   id: api     # the server
    lifecycle: 'initial'
    extra: null
-   {id: web, lifecycle: initial}
"""


def commit(root, action, **options):
    with transaction.begin(root) as tx:
        return action(tx, **options), tx.commit()


@pytest.mark.parametrize("launched", [False, True])
def test_a_new_project_appears_with_its_config_last(tmp_path, launched):
    write(tmp_path / "Cargo.toml")
    created, changed = commit(tmp_path, scaffold.create, launched=launched, name="演示: x", new_hosts=["workbuddy"])
    project = state.read(str(tmp_path))
    assert (created.launched, project.launched) == (launched, launched)
    assert changed[-1] == layout.CONFIG
    assert project.modules[0]["name"] == "演示: x"
    assert project.config["aiTool"] == "workbuddy"
    assert project.config["verify"] == {"pre_run_command": "cargo test"}
    assert commit(tmp_path, scaffold.create, launched=launched, new_hosts=["workbuddy"])[1] == []


def test_an_existing_project_keeps_all_that_it_has(project):
    root = project("initial", aiTool="cursor", verify={"pre_run_command": "./mine", "other": 1}, unknown=[1])
    write(root / "Cargo.toml")
    commit(root, scaffold.create, launched=False, name="other", new_hosts=["codex"])
    assert json.loads((root / layout.CONFIG).read_text()) == {
        "name": "demo",
        "locale": "en",
        "aiTool": ["cursor", "codex"],
        "unknown": [1],
        "verify": {"pre_run_command": "./mine", "other": 1},
    }


def test_launch_changes_one_word(project):
    root = project("initial")
    before = b"\xef\xbb\xbf" + TWO_MODULES.replace("\n", "\r\n").encode()
    (root / layout.MANIFEST).write_bytes(before)
    with pytest.raises(UserError, match="api, web"):
        commit(root, scaffold.launch)
    with pytest.raises(UserError, match="no module cli"):
        commit(root, scaffold.launch, module_id="cli")
    commit(root, scaffold.launch, module_id="api")
    assert (root / layout.MANIFEST).read_bytes() == before.replace(b"'initial'", b"'launched'")
    assert commit(root, scaffold.launch)[0] == "web"
    assert (root / layout.MANIFEST).read_bytes() == before.replace(b"initial", b"launched")
    with pytest.raises(UserError, match="already launched"):
        commit(root, scaffold.launch)


@pytest.mark.parametrize(
    "manifest",
    [
        "# Kept.\nproject:\n  name: x  # too\n",
        "# Kept.\n",
        "# Kept.\nmodules: []\n",
        "# Kept.\nmodules:\n- id: core\n",
        "# Kept.\nbase: &base {lifecycle: initial}\nmodules:\n- id: core\n  <<: *base\n",
    ],
)
def test_adopting_launches_any_manifest_and_keeps_its_comments(project, manifest):
    root = project("initial")
    write(root / layout.MANIFEST, manifest)
    commit(root, scaffold.create, launched=True)
    assert state.read(str(root)).launched
    assert (root / layout.MANIFEST).read_text().count("#") == manifest.count("#")


def test_detected_commands_take_effect_once_trusted(tmp_path):
    write(tmp_path / "go.mod")
    assert commit(tmp_path, scaffold.stage_settings, scoped=True)[0]
    assert settings.load(str(tmp_path))["agent.shell"] == "strict"
    scaffold.trust_settings(str(tmp_path))
    loaded = settings.load(str(tmp_path))
    assert loaded["agent.shell"] == "scoped"
    assert "go test" in loaded["agent.commands"]


def test_settings_that_came_with_the_repository_are_not_to_be_trusted(tmp_path):
    path = write(tmp_path / ".shellhook.toml", '# Theirs.\nmode = "auto"\n')
    assert not commit(tmp_path, scaffold.stage_settings, scoped=True)[0]
    assert path.read_text().startswith('# Theirs.\nmode = "auto"\n')


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ""),
        ({"package.json": '\ufeff{"scripts": {"test": "vitest"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo no test specified && exit 1"}}'}, ""),
        ({"package.json": "{"}, ""),
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, "pytest"),
        ({"tests/test_a.py": "", "uv.lock": ""}, "uv run pytest"),
        ({"Makefile": "build:\r\n\tcc\r\ntest: build\r\n", "go.mod": ""}, "make test"),
        ({"Makefile": "test := 1\n", "go.mod": ""}, "go test ./..."),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
    ],
)
def test_the_test_command_is_detected(tmp_path, files, expected):
    for name, content in files.items():
        write(tmp_path / name, content)
    assert detect.test_command(tmp_path) == expected
