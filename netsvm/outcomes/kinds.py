"""The table of outcomes."""

from collections.abc import Mapping
from typing import Any

from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import SeveralClasses, TwoClasses
from netsvm.outcomes.follow_up import EventByHorizon, FollowUp
from netsvm.outcomes.number import Number

OUTCOMES: list[type[Outcome]] = [TwoClasses, SeveralClasses, Number, EventByHorizon, FollowUp]


def declared_outcome(keys: Mapping[str, Any]) -> Outcome | None:
    """Give the outcome that these keys of the config select."""
    for kind in OUTCOMES:
        if kind.keys <= keys.keys() <= kind.keys | kind.optional_keys:
            return kind.declared(keys)
    return None
