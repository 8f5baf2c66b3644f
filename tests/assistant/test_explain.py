import json

from tests.assistant.asking import invoke
from tests.assistant.server import fails, says
from tests.support import make_repository, shellhook, write


def test_each_part_with_no_model(work):
    kept = write(work / "notes/idea.txt", "only copy")
    line = "ls | sort > list.txt; sudo rm -rf notes"
    parts = json.loads(invoke("explain", "--json", line).stdout)["parts"]
    assert [(part["program"], part["risk"]) for part in parts] == [("ls", "none"), ("sort", "low"), ("rm", "high")]
    shown = invoke("explain", line).stdout
    for words in (
        "rm: deletes files",
        "sudo: runs a command as root",
        "--recursive",
        f"deletes {work}/notes",
        "high risk",
    ):
        assert words in shown
    assert kept.exists()
    assert not (work / "list.txt").exists()


def test_a_model_adds_prose_as_text_and_its_failure_costs_nothing(work, model):
    model.will(says("It lists \x1b[2Jfiles."), fails(402, "no"))
    assert "It lists \\x1b[2Jfiles." in invoke("explain", "TOKEN=abcdef ls").stdout
    assert "abcdef" not in model.heard
    done = invoke("explain", "ls", "-l")
    assert (done.exit_code, "no risk" in done.stdout, "no balance" in done.stderr) == (0, True, True)
    invoke("explain", "--no-model", "ls")
    assert len(model.bodies) == 2


def test_it_says_why_a_risk_moved(home):
    app = make_repository(home / "app", dirty=True)
    told = shellhook("explain", "--no-model", "rm -rf docs; rm src/*.py", cwd=app).stdout
    assert "high risk became low risk: all of it is in git" in told
    assert "medium risk became high risk: the disk shows what is there" in told
    [part] = json.loads(shellhook("explain", "--no-model", "--json", "rm -rf docs", cwd=app).stdout)["parts"]
    assert part["moves"] == [{"rule": "fs.delete-tree", "from": "high", "to": "low", "reason": "all of it is in git"}]
