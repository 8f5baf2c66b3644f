"""`deploy-done` and `smoke`: the steps between a pass and the archive, or the launch."""

import click

from shellhook.cli.common import say
from shellhook.cli.projects.proof import conclude, listener, own_entry, slug_argument
from shellhook.cli.projects.status import print_next, project_root
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, state, suites
from shellhook.lifecycle.verify import proving

_environment_option = click.option("--env", "environment", default="", help="The environment's name, for the report.")


@click.command("deploy-done")
@slug_argument
@_environment_option
def deploy_done_command(slug: str, environment: str) -> None:
    """Confirm that what was verified is now deployed.

    Deploys nothing. Ticks the [deploy] items, and writes a deployment report unless somebody has written one.
    """
    root = project_root()
    with own_entry("deploy-done", root):
        proving.deploy_done(root, slug, environment)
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
    with own_entry("smoke", root):
        outcome = proving.smoke(root, slug, listener(root), environment)
    project = state.read(root)
    verdict = tr("The smoke tests passed.") if outcome.passed else tr("The smoke tests failed.")
    conclude(project, outcome, verdict, suites.smoke(project).report)
