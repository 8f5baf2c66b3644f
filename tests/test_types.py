"""A misspelt kind, actor, action or trait is an error before anything runs."""

import ast
import subprocess
import sys
from typing import get_args

from shellhook.core.kinds import Kind
from tests.support import ROOT, write

SLIPS = [
    'Request(cwd="/", actor="agnet")',
    'print(run.walker.request.actor == "agnet")',
    'Effect("delet", "x")',
    'run.file("delete", "x", recursiv=True)',
    'Concern("fs.delete", "x", action="denny")',
    'run.walker.catalog.rule("fs.delete")["shred"]',
]
HEAD = """from shellhook.core.model import Effect, Request
from shellhook.effects.invocation import Invocation
from shellhook.policy.concern import Concern
def slips(run: Invocation) -> None:
"""


def test_mypy_refuses_each_slip(tmp_path):
    source = write(tmp_path / "slips.py", HEAD + "".join(f"    {slip}\n" for slip in SLIPS))
    told = subprocess.run([sys.executable, "-m", "mypy", source], cwd=ROOT, capture_output=True, text=True).stdout
    first = HEAD.count("\n") + 1
    assert [slip for number, slip in enumerate(SLIPS, first) if f"slips.py:{number}: error" not in told] == []


def test_tuples_of_kinds_hold_only_kinds():
    """mypy takes the words in `kind in ("delete", "move")` for any text."""
    packages = ("effects", "reach", "evidence", "policy", "lifecycle")
    trees = [ast.parse(path.read_text()) for name in packages for path in (ROOT / "shellhook" / name).glob("*.py")]
    tests = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Compare)]
    tuples = [node.comparators[0] for node in tests if ast.unparse(node.left).endswith(("effect.kind", "place.kind"))]
    words = {word.value for each in tuples for word in ast.walk(each) if isinstance(word, ast.Constant)}
    assert {"delete", "move"} <= words <= set(get_args(Kind))
