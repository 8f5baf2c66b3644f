"""A concern is a finding that has not been put into words yet, and whose risk later checks may still change."""

from dataclasses import dataclass, replace
from typing import Self

from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Risk
from shellhook.core.rule_types import Rule
from shellhook.core.verdict import RiskChange
from shellhook.core.vocabulary import Action, Actor
from shellhook.effects.rules import catalog


@dataclass(eq=False)
class Concern:
    """A rule that applies to a line. A check never changes one: it returns a changed copy."""

    rule: Rule
    subject: str  # fills `{target}` in the rule's message
    effect: Effect | None
    risk: Risk
    action: Action | None = None  # the mildest action allowed, whatever the risk and the mode would give
    message: str = ""  # replaces the rule's message
    aside: str = ""  # follows the message, in brackets
    safer: str = ""  # replaces the rule's safer command
    locked_program: str = ""  # the server profile: the program to unlock, if that is not the call's own
    is_unlocked: bool = False  # the server profile: the person has turned this denial into a question
    risk_changes: tuple[RiskChange, ...] = ()

    @classmethod
    def from_rule(
        cls,
        rule: Rule | str,
        subject: str,
        effect: Effect | None = None,
        risk: Risk | None = None,
        action: Action | None = None,
        safer: str = "",
    ) -> Self:
        """Make a concern from a rule, or from a built-in rule's id. The risk is the rule's, unless one is given."""
        if isinstance(rule, str):
            rule = catalog.load(None).rule(rule)
        return cls(rule, subject, effect, Risk(rule["risk"]) if risk is None else risk, action, safer=safer)

    @property
    def call(self) -> Call | None:
        return self.effect.call if self.effect else None

    @property
    def is_serious(self) -> bool:
        """Return whether anybody would be warned, asked or stopped."""
        return self.risk >= Risk.MEDIUM or self.action is not None

    def with_risk(self, risk: Risk, reason: str) -> Self:
        """Return the concern at another risk. `shellhook explain` shows the reason."""
        if risk == self.risk:
            return self
        return replace(self, risk=risk, risk_changes=(*self.risk_changes, (self.risk, risk, reason)))

    def for_actor(self, actor: Actor) -> Self:
        """Apply the rule's `agent_risk`, if it has one and an agent is asking."""
        if actor != "agent" or "agent_risk" not in self.rule:
            return self
        return self.with_risk(Risk(self.rule["agent_risk"]), tr("an agent asks for it"))


def highest_risk(concerns: list[Concern]) -> Risk:
    return max((concern.risk for concern in concerns), default=Risk.NONE)
