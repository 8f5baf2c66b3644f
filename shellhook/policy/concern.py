"""A finding in the making. It is never changed: a step that moves its risk returns another, and says why."""

from __future__ import annotations

from typing import TypedDict, Unpack

from shellhook.core.i18n import tr
from shellhook.core.kinds import Action, Actor, Rule
from shellhook.core.model import Effect, Risk
from shellhook.core.verdict import Move
from shellhook.effects import catalog


class Changes(TypedDict, total=False):
    rule: Rule
    subject: str
    action: Action | None
    wording: str
    aside: str
    safer: str
    locks: str
    unlocked: bool
    moves: tuple[Move, ...]


class Concern:
    wording = ""  # in place of the rule's message
    aside = ""  # in brackets after it
    safer = ""  # in place of the rule's safer way
    locks = ""  # the server profile: the program to unlock, if it is not the call's own
    unlocked = False  # the server profile: a denial that the person has turned into a question
    moves: tuple[Move, ...] = ()

    def __init__(
        self,
        rule: Rule | str,
        subject: str,
        effect: Effect | None = None,
        risk: Risk | None = None,
        action: Action | None = None,
    ) -> None:
        """`rule` may be the id of a built-in one. `subject` fills its `{target}`."""
        self.rule = catalog.load(None).rule(rule) if isinstance(rule, str) else rule
        self.subject = subject
        self.effect = effect
        self.risk = Risk(self.rule["risk"]) if risk is None else risk
        self.action = action  # the least that is done about it, whatever the risk and the mode say

    @property
    def is_serious(self) -> bool:
        return self.risk >= Risk.MEDIUM or self.action is not None

    def for_actor(self, actor: Actor) -> Concern:
        if actor != "agent" or "agent_risk" not in self.rule:
            return self
        return self.moved(Risk(self.rule["agent_risk"]), tr("an agent asks for it"))

    def but(self, **changes: Unpack[Changes]) -> Concern:
        other = Concern.__new__(Concern)
        other.__dict__ = {**self.__dict__, **changes}
        return other

    def moved(self, risk: Risk, reason: str, **changes: Unpack[Changes]) -> Concern:
        other = self.but(**changes)
        if risk != self.risk:
            other.risk, other.moves = risk, (*self.moves, (self.risk, risk, reason))
        return other
