"""`shellhook explain`: the parts of a command, and what the manual pages say about its options."""

import gzip
import json

import pytest

from tests.assistant.asking import invoke
from tests.assistant.server import fails, says
from tests.support import make_repository, write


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


def test_it_says_why_a_risk_moved(work):
    make_repository(work, dirty=True)
    told = invoke("explain", "--no-model", "rm -rf docs; rm src/*.py").stdout
    assert "high risk became low risk: all of it is in git" in told
    assert "medium risk became high risk: the disk shows what is there" in told
    [part] = json.loads(invoke("explain", "--no-model", "--json", "rm -rf docs").stdout)["parts"]
    assert part["moves"] == [{"rule": "fs.delete-tree", "from": "high", "to": "low", "reason": "all of it is in git"}]


PAGES = {
    "man": ".SH NAME\nfrob \\- turn knobs\n.SH OPTIONS\n.TP\n\\fB\\-z\\fR, \\fB\\-\\-zip\\fR\nSqueeze it.\n"
    '.TP\n.BR \\-f ", " \\-\\-file =\\fINAME\\fP\nUse\n.I NAME\nas the knob to be turned.  More words.\n',
    "docbook": '.SH "NAME"\nfrob \\- turn knobs\n.SH "OPTIONS"\n.PP\n\\-z, \\-\\-zip\n.RS 4\nSqueeze it\\&.\n.RE\n'
    ".PP\n\\-f <name>, \\-\\-file=<name>\n.RS 4\nUse NAME as the knob to be turned\\&.\n.RE\n",
    "mdoc": ".Sh NAME\n.Nm frob\n.Nd turn knobs\n.Sh DESCRIPTION\n.Bl -tag\n.It Fl z , Fl -zip\nSqueeze it.\n"
    ".It Fl f Ar name , Fl -file Ar name\nUse\n.Ar NAME\nas the knob to be turned.\n.El\n",
}


@pytest.mark.parametrize("style", PAGES)
def test_options_are_explained_from_the_manual_and_nothing_runs(work, home, monkeypatch, style):
    write(home / "man/man1/frob.1", ".so man1/real.1\n")
    (home / "man/man1/real.1.gz").write_bytes(gzip.compress(PAGES[style].encode()))
    for program in ("frob", "man"):
        write(home / "bin" / program, f"#!/bin/sh\n: > {home}/ran\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin")
    monkeypatch.setenv("MANPATH", f"{home}/man")
    shown = invoke("explain", "frob -zf -odd --zip --other -- -z").stdout
    for words in (
        "frob: turn knobs",
        "-z (--zip): Squeeze it.",
        "-f -odd (--file): Use NAME as the knob to be turned.\n",
        "--other: not in its manual page",
    ):
        assert words in shown
    assert not (home / "ran").exists()


def test_a_damaged_page_counts_as_none(work, home, monkeypatch):
    write(home / "man/man1/tar.1.gz", "not gzip")
    monkeypatch.setenv("MANPATH", f"{home}/man")
    assert "-x/--extract" in invoke("explain", "tar -xf a.tar").stdout
