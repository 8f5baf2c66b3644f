"""Made-up secrets, and shortcuts for judging commands that touch them."""

from shellhook.core.model import Risk
from tests.support import check

KEY = "made-up-value-0001"
PRIVATE = "-----BEGIN OPENSSH PRIVATE KEY-----\nbWFkZS11cC1rZXk\n-----END OPENSSH PRIVATE KEY-----\n"


def lines(block):
    return [line.strip().replace("⏎", "\n") for line in block.strip().split("\n")]


def of_secrets(command, cwd, **options):
    found = check(command, cwd, **options).findings
    return max((each.risk for each in found if each.rule.startswith(("secret.", "net.send-cred"))), default=Risk.NONE)
