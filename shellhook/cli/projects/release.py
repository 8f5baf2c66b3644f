"""The commands `deploy-done` and `smoke`, which follow a successful `verify`."""

import click

from shellhook.cli.common import say
from shellhook.cli.projects.common import (
    exit_after_suite,
    own_undo_entry,
    print_next,
    print_outcome,
    project_root,
    slug_argument,
)
from shellhook.cli.projects.suite_runner import SuiteRunner
from shellhook.core.i18n import tr
from shellhook.lifecycle import verification
from shellhook.lifecycle.project import layout, state, suites

_environment_option = click.option("--env", "environment", default="", help="The environment's name, for the report.")


@click.command("deploy-done")
@slug_argument
@_environment_option
def deploy_done_command(slug: str, environment: str) -> None:
    """Confirm that what was verified is now deployed.

    Deploys nothing. Ticks the [deploy] items, and writes a deployment report unless somebody has written one.
    """
    root = project_root()
    with own_undo_entry("deploy-done", root):
        verification.deploy_done(root, slug, environment)
    say(f"{tr('Recorded the deployment.')} {tr('Report: {path}', path=layout.DEPLOYMENT_REPORT)}")
    print_next(state.read(root))


@click.command("smoke")
@slug_argument
@_environment_option
def smoke_command(slug: str, environment: str) -> None:
    """Run the smoke tests against what was deployed.

    Writes the smoke report. Exits 1 if they do not pass.
    """
    root = project_root()
    with own_undo_entry("smoke", root):
        outcome = verification.smoke(root, slug, SuiteRunner(root), environment)
    project = state.read(root)
    summary = tr("The smoke tests passed.") if outcome.passed else tr("The smoke tests failed.")
    print_outcome(outcome, summary, suites.smoke_suite(project).report)
    exit_after_suite(project, outcome)
