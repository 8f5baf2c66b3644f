"""Shortcuts for the tests that need no terminal."""

import io
import json
import os

from click.testing import CliRunner

from shellhook import settings
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.shell_state import ShellState
from shellhook.cli.root import cli

# The local table knows nothing for these words, so the model's answer stands alone.
WORDS = "frobnicate the widgets"


def invoke(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def ask(words=WORDS):
    done = invoke("ask", "--json", words)
    answer = json.loads(done.stdout)
    assert done.exit_code == (answer["command"] is None)
    return answer


def situation(shell="bash", **state):
    return Situation(os.getcwd(), settings.load(os.getcwd()), Screen(io.StringIO(), False), shell, ShellState(**state))


def review(command, shell="bash", **state):
    return Review.from_proposal(situation(shell, **state), Proposal(command))
