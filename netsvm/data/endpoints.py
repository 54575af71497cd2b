"""Whether the cohorts' follow-up means the same: the event, and the time to the horizon."""

import re
from collections.abc import Mapping

from netsvm.data.dataset import Dataset
from netsvm.outcomes.responses import Endpoint

_DAYS = {"day": 1.0, "week": 7.0, "month": 30.44, "year": 365.25}
_UNIT = re.compile(r"(?<![a-z])(day|week|month|year)s?(?![a-z])")
_SAME_SPAN = 1.1
LARGEST_FOLLOW_UP_RATIO = 5
"""Follow-up differs up to fourfold between public cohorts; months for years makes it twelvefold."""


def endpoint_warnings(cohorts: Mapping[str, Dataset]) -> list[str]:
    """Say where risks that were learned in one cohort may be judged against something else.

    Horizons are compared with those of the first cohort that has any.
    """
    endpoints = {n: data.outcome.follow_up for n, data in cohorts.items() if data.outcome.follow_up}
    found: list[str | None] = []
    if text := different_endpoints(endpoints):
        found.append(f"{text} If they are one event, give each outcome the same endpoint.")
    timed = [name for name, endpoint in endpoints.items() if endpoint.horizons]
    for name in timed[1:]:
        pair = {key: endpoints[key] for key in (timed[0], name)}
        reaches = {key: _reach(cohorts[key], pair[key]) for key in pair}
        found.append(_named_spans(pair) or _observed_spans(reaches))
    return [text for text in found if text]


def different_endpoints(endpoints: Mapping[str, Endpoint]) -> str | None:
    """Say which cohorts record which event, unless all record the same."""
    users: dict[str, list[str]] = {}
    for cohort, endpoint in endpoints.items():
        users.setdefault(endpoint.name.casefold(), []).append(cohort)
    if len(users) < 2:
        return None
    kinds = (f"{endpoints[names[0]].name} in {', '.join(names)}" for names in users.values())
    return (
        f"The endpoints differ: {'; '.join(kinds)}. A ranking of patients may carry over to "
        "another endpoint, but absolute risks need not."
    )


def _named_spans(pair: Mapping[str, Endpoint]) -> str | None:
    """Compare the horizons in the units that `time_unit` or the columns' names give."""
    (first, ours), (second, theirs) = pair.items()
    our_unit = unit_in(ours.time_unit)
    their_unit = unit_in(theirs.time_unit)
    if not our_unit or not their_unit:
        return None
    for own, other in zip(ours.horizons, theirs.horizons, strict=False):
        matching = own * _DAYS[our_unit] / _DAYS[their_unit]
        if not 1 / _SAME_SPAN < other / matching < _SAME_SPAN:
            return (
                f"The horizon is {own:g} {our_unit}s in {first} but {other:g} {their_unit}s in "
                f"{second}, so their AUCs and risks answer different questions. Each horizon is in "
                f"its own cohort's unit of time: {second} would need {matching:.4g}."
            )
    return None


def _observed_spans(reaches: Mapping[str, float]) -> str | None:
    """Compare how far follow-up reaches past the horizon, which no unit of time changes."""
    (first, ours), (second, theirs) = reaches.items()
    if max(ours, theirs) <= LARGEST_FOLLOW_UP_RATIO * min(ours, theirs):
        return None
    return (
        f"Follow-up lasts {ours:.3g} times the horizon in {first}, but {theirs:.3g} times in "
        f"{second}. Are their times in different units? Each horizon is in its own cohort's unit "
        "of time, so 5 years are `horizon: 60` where the times are months."
    )


def _reach(data: Dataset, endpoint: Endpoint) -> float:
    return float(data.samples["time"].quantile(0.9) / endpoint.horizons[0])


def unit_in(name: str) -> str | None:
    """Find the one unit of time in a name.

    >>> [unit_in(name) for name in ("OS_MONTHS", "days_to_death", "time")]
    ['month', 'day', None]
    """
    units = set(_UNIT.findall(name.casefold()))
    return units.pop() if len(units) == 1 else None
