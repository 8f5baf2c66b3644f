"""Our modules are loaded from their bytecode files, which must never outlive their sources."""

import os
import shutil
import subprocess
import sys

import pytest

from shellhook.core import installation

SHOW = """
import sys
sys.path.append(sys.argv[1])
from shellhook.core import start_up
start_up.hasten()
from shellhook.sample import inner
print(inner.VALUE, type(inner.__loader__).__name__, inner.__file__)
"""


@pytest.fixture
def source(tmp_path):
    for name in ("__init__.py", "core/__init__.py", "core/start_up.py"):
        (tmp_path / "shellhook" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"{installation.PACKAGE}/{name}", tmp_path / "shellhook" / name)
    (tmp_path / "shellhook/sample").mkdir()
    (tmp_path / "shellhook/sample/__init__.py").touch()
    (source := tmp_path / "shellhook/sample/inner.py").write_text("VALUE = 1\n")
    return source


def load(source):
    return subprocess.check_output([sys.executable, "-I", "-S", "-c", SHOW, source.parents[2]], text=True).split()


def test_python_compiles_a_module_and_then_we_load_it(source):
    assert load(source) == ["1", "SourceFileLoader", str(source)]
    assert load(source) == ["1", "_OwnModules", str(source)]


@pytest.mark.parametrize(("value", "seconds_later"), [("2", 5), ("22", 0)])
def test_an_edit_counts_at_once(source, value, seconds_later):
    load(source)
    modified = source.stat().st_mtime + seconds_later
    source.write_text(f"VALUE = {value}\n")
    os.utime(source, (modified, modified))
    assert load(source)[0] == value


def test_a_removed_module_stays_removed(source):
    load(source)
    source.unlink()
    with pytest.raises(subprocess.CalledProcessError):
        load(source)
