"""Every test gets a scratch home, so none can touch the real one."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from shellhook.core import i18n
from tests.mac import either_system, mac  # noqa: F401 - fixtures

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_AMBIENT = ("SHELLHOOK_", "XDG_", "SSH_", "GIT_", "AWS_", "CLAUDE", "CODEBUDDY_", "GEMINI_", "LC_", "KUBECONFIG")
_AMBIENT += ("CODEX_", "COPILOT_", "QWEN_", "WORKBUDDY_")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """Compiling the rules once is enough; entries are keyed on their sources."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, shared_cache, monkeypatch):
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if name.startswith(_AMBIENT) or name in ("NO_COLOR", "ZDOTDIR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_cache))
    monkeypatch.setenv("SHELLHOOK_MODEL_OFFER", "false")  # or it would look for this machine's own model servers
    monkeypatch.setenv("SHELLHOOK_EXAMPLES_OFFER", "false")
    monkeypatch.setenv("SHELLHOOK_EXAMPLES_ADDRESS", "none://")  # so that no test can reach for the real one
    monkeypatch.setenv("LANG", "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8")
    if sys.platform == "darwin":  # tests name our folders as they are on Linux
        monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
        monkeypatch.setenv("XDG_DATA_HOME", str(folder / ".local/share"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.chdir(folder)
    i18n.use("en", {})
    return folder
