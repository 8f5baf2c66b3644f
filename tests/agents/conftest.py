import pytest

from tests.support import write


@pytest.fixture
def project(home, monkeypatch):
    """A folder of code, with a name that needs quoting."""
    folder = home / "my app's"
    write(folder / "src/app.py", "# src/app.py\n")
    monkeypatch.chdir(folder)
    return folder
