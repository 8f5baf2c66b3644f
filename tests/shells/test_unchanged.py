"""A guarded shell is still the person's shell."""

import subprocess

import pytest

from tests.shells.terminal import PROMPT, source_lines
from tests.support import ROOT, check, require, shellhook


def stops_danger(terminal):
    questions = terminal.text.count("Run it?")
    terminal.enter("touch DANGER")
    terminal.wait_for_question()
    terminal.cancel()
    return terminal.text.count("Run it?") == questions + 1 and not (terminal.home / "DANGER").exists()


def test_status_last_argument_and_history(terminal):
    pipe_status = "${PIPESTATUS[*]}" if terminal.shell == "bash" else "$pipestatus"
    terminal.run("(exit 3) | (exit 7)")
    assert terminal.run(f"echo $? {pipe_status}") == "7 3 7"
    terminal.run(": first last")
    assert terminal.run("echo $_") == "last"
    assert terminal.run("!! again").endswith("last again")
    assert terminal.run("echo 'wow!' !-3:1").endswith("wow! first")
    listed = [row.split(None, 1)[1] for row in terminal.run("fc -l -3").split("\n")]
    assert listed == ["echo $_", "echo $_ again", "echo 'wow!' first"]


def test_reading_either_rc_file_again_is_quiet(start, shell, home):
    assert shellhook("setup", "--yes").returncode == 0
    terminal = start(shell, rc=False)
    terminal.enter(f"PS1='{PROMPT} '")
    terminal.wait_for_prompt()
    assert terminal.run(f"source ~/.{shell}rc") == ""
    assert stops_danger(terminal)
    assert [check(f"source ~/.{name}rc", shell=shell).action for name in ("bash", "zsh")] == ["allow"] * 2


def test_odd_first_words_make_no_noise_and_run_nothing(terminal, home):
    for line in ("name=value", "[ -d . ]", "", "  ", "-x 2>/dev/null", "'a[$(>RAN)]' 2>/dev/null"):
        assert terminal.run(line) == ""
    assert not (home / "RAN").exists()


def test_history_verification(start, shell):
    terminal = start(shell, before={"bash": "shopt -s histverify", "zsh": "setopt hist_verify"}[shell])
    terminal.run("echo DANGER")
    terminal.enter("touch !$")
    terminal.wait_for_prompt("touch DANGER")
    assert "Run it?" not in terminal.text
    terminal.enter()
    terminal.wait_for_question()


def test_what_a_command_reads_is_not_checked(terminal):
    editing = "read -e text" if terminal.shell == "bash" else "text=; vared text"
    terminal.run(f"ask() {{ {editing}; }}")
    for reader in ("read text", editing, "ask", "text=$(head -n 1)"):
        terminal.enter(f"echo asking; {reader}; echo got $text")
        terminal.wait_until(lambda: terminal.text.endswith("\nasking"))
        assert terminal.run("touch DANGER").endswith("got touch DANGER")
    assert "risk" not in terminal.text


def test_commands_of_several_lines_run_once_and_in_silence(start, shell):
    terminal = start(shell, before="bind 'set enable-bracketed-paste on'" if shell == "bash" else "")
    terminal.type(
        "cat <<'END' >file\rtouch DANGER\rit's text!\rEND\rfor n in 1 2\rdo\recho $n >>file\rdone\recho en''d\r"
    )
    terminal.wait_for(f"end\n{PROMPT}")
    assert "risk" not in terminal.text
    assert (terminal.home / "file").read_text() == "touch DANGER\nit's text!\n1\n2\n"
    terminal.paste("echo one\ntouch DANGER\necho t''wo")
    terminal.enter()
    terminal.answer("y")
    terminal.wait_for(f"two\n{PROMPT}")
    assert terminal.text.count("Run it?") == 1


def test_jobs_and_descriptors(start, shell):
    listing = "sh -c 'ls /dev/fd | wc -l'"
    terminal = start(shell)
    assert terminal.run("jobs; wait; echo $! ").strip("0") == ""
    assert terminal.run(listing) == start(shell, load="").run(listing)
    terminal.enter("sh -c 'echo started; exec sleep 60'")
    terminal.wait_for("\nstarted")
    terminal.type("\x1a")
    terminal.wait_for_prompt()
    assert "sleep" in terminal.run("jobs")
    terminal.enter("fg")
    terminal.wait_until(lambda: terminal.line == "")
    terminal.cancel()
    assert stops_danger(terminal)


@pytest.mark.parametrize(
    ("shell", "options"),
    [
        ("bash", "set -euCf -o pipefail; shopt -s failglob nocasematch extglob; IFS=:"),
        ("bash", "alias read=false printf=false local=false kill=false; shopt -u promptvars"),
        ("zsh", "setopt err_exit no_unset no_clobber ksh_arrays sh_word_split warn_create_global rc_quotes; IFS=:"),
        ("zsh", "alias read=false printf=false local=false zle=false; alias -g start=false; setopt err_return"),
    ],
)
def test_strict_options_and_odd_aliases(start, shell, options):
    terminal = start(shell, before=options)
    assert terminal.text == PROMPT
    assert terminal.run("echo one two") == "one two"
    assert terminal.run("echo !$").endswith("two")
    assert terminal.run("false && true") == ""
    assert stops_danger(terminal)
    assert terminal.run("shellhook off; shellhook on; echo $SHELLHOOK_STATUS").endswith("on in this shell\non")


def test_sourcing_twice_and_exec(start, shell, places):
    terminal = start(shell, after=source_lines(shell))
    terminal.run(f"source ~/.{shell}rc")
    assert stops_danger(terminal)
    session = terminal.run("printenv SHELLHOOK_SESSION")
    terminal.run(f"exec {terminal.child.command} {'--rcfile ~/.bashrc' if shell == 'bash' else '-d'}")
    assert stops_danger(terminal)
    assert terminal.run("printenv SHELLHOOK_SESSION") not in ("", session)
    assert len(list(places.iterdir())) == 1


def test_an_exported_prompt_does_not_break_other_shells(start):
    terminal = start("bash", before="export PS2 PROMPT_COMMAND='seen=$?'")
    terminal.run("(exit 4)")
    assert terminal.run("echo $seen") == "4"
    assert terminal.run("""bash -c 'eval "$PROMPT_COMMAND"; echo "[${PS2-}]"'""") == "[]"


def test_sourcing_from_a_checkout(start, shell):
    script = ROOT / "shell" / {"bash": "bash.sh", "zsh": "zsh.zsh"}[shell]
    assert stops_danger(start(shell, load=f"source '{script}'"))


def test_shells_with_no_person_are_left_alone(shell, places, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(places))
    script = f"{source_lines(shell)}\necho ${{SHELLHOOK_STATUS-unset}}"
    done = subprocess.run([require(shell), "-euc", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("unset\n", "")
    assert not list(places.iterdir())


def test_bash_without_editing_starts_in_silence(start):
    terminal = start("bash", before="set +o emacs")
    assert terminal.text == PROMPT
    assert stops_danger(terminal)


def test_ctrl_d_still_leaves(start, shell):
    terminal = start(shell, before="set -o vi" if shell == "bash" else "")
    terminal.run("true")
    terminal.type("\x04")
    terminal.child.read()
    assert terminal.child.wait() == 0
