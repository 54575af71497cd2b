"""The compiled sums over risk sets behind Cox's partial likelihood.

The risk sets of a stratum are nested. They are numbered from the last event time to the first,
so that each is the one before it plus the patients who join at it. Every sum is therefore a
running sum, and costs O(n). A set's weights exp(score) are relative to its highest score, so
that none overflows and no set's total underflows.
"""

from typing import NamedTuple

import numpy as np

from netsvm.arrays import Floats, Ints, Mask
from netsvm.graph.compiled import compiled


class RiskSets(NamedTuple):
    joins: Ints
    """For each patient, the first set that holds them; -1 if censored before every event."""
    event: Floats
    deaths: Ints
    """For each set, the number of events at its time."""
    opens: Mask
    """For each set, whether it is the first of its stratum."""


class WeightedSets(NamedTuple):
    """The risk sets at given scores, which is all that the Hessian depends on."""

    joins: Ints
    event: Floats
    weight: Floats
    expected: Floats
    """For each patient, the expected number of events."""
    carry: Floats
    """For each set, the factor that brings the weights of the set before to its own scale."""
    moments: Floats
    """For each set, Σ 1/S², Σ f/S² and Σ f²/S² over Efron's totals S = set - f × its events."""


def risk_sets(y: Floats) -> RiskSets:
    """Find the risk sets of an array with the columns time, event and stratum."""
    time, event, stratum = np.array(y.T[:3], order="C")
    # Within a time, the events come last: those censored at that time are still at risk.
    order = np.lexsort((event, -time, stratum))
    joins, deaths, opens = _number_sets(time, event, stratum, order)
    return RiskSets(joins, event, deaths, opens)


@compiled
def _number_sets(
    time: Floats, event: Floats, stratum: Floats, order: Ints
) -> tuple[Ints, Ints, Mask]:
    joins = np.full(len(time), -1)
    deaths = np.zeros(len(time), dtype=np.int64)
    opens = np.zeros(len(time), dtype=np.bool_)
    count = 0
    waiting = 0  # The first place in the order whose patient is in no set yet.
    latest = -1  # The patient with the latest event in the order.
    for place, patient in enumerate(order):
        if stratum[patient] != stratum[order[waiting]]:
            waiting = place
        if event[patient] > 0:
            is_first = latest < 0 or stratum[patient] != stratum[latest]
            if is_first or time[patient] != time[latest]:
                opens[count] = is_first
                count += 1
            deaths[count - 1] += 1
            for joining in order[waiting : place + 1]:
                joins[joining] = count - 1
            waiting = place + 1
            latest = patient
    return joins, deaths[:count], opens[:count]


@compiled
def weigh(sets: RiskSets, scores: Floats) -> tuple[float, WeightedSets]:
    """Give the log partial likelihood with Efron's rule for ties, and the weighted sets."""
    joins, event, deaths, opens = sets
    count = len(deaths)
    highest, carry = _running_maxima(joins, opens, scores)
    weight = np.zeros(len(scores))
    log_likelihood = 0.0
    for patient, joined in enumerate(joins):
        if joined >= 0:
            relative = scores[patient] - highest[joined]
            weight[patient] = np.exp(relative)
            log_likelihood += event[patient] * relative
    totals, dying = _gather(joins, event, carry, weight)
    hazard = np.zeros(count)
    relief = np.zeros(count)
    moments = np.zeros((count, 3))
    for index in range(count):
        for tied in range(deaths[index]):
            share = tied / deaths[index]
            inverse = 1 / (totals[index] - share * dying[index])
            log_likelihood += np.log(inverse)
            hazard[index] += inverse
            relief[index] += share * inverse
            moments[index, 0] += inverse**2
            moments[index, 1] += share * inverse**2
            moments[index, 2] += (share * inverse) ** 2
    expected = _scatter(joins, event, carry, weight, hazard, relief)
    return log_likelihood, WeightedSets(joins, event, weight, expected, carry, moments)


@compiled
def hessian_product(sets: WeightedSets, vector: Floats) -> Floats:
    """Multiply a vector by the Hessian of minus the log partial likelihood in the scores."""
    joins, event, weight, expected, carry, moments = sets
    product = np.empty(len(vector))
    for patient in range(len(vector)):
        product[patient] = weight[patient] * vector[patient]
    totals, dying = _gather(joins, event, carry, product)
    for index in range(len(carry)):
        total = totals[index]
        totals[index] = total * moments[index, 0] - dying[index] * moments[index, 1]
        dying[index] = total * moments[index, 1] - dying[index] * moments[index, 2]
    means = _scatter(joins, event, carry, weight, totals, dying)
    for patient in range(len(vector)):
        product[patient] = expected[patient] * vector[patient] - means[patient]
    return product


@compiled
def hessian_products(sets: WeightedSets, rows: Floats) -> Floats:
    products = np.empty(rows.shape)
    for row in range(len(rows)):
        for patient, value in enumerate(hessian_product(sets, rows[row])):
            products[row, patient] = value
    return products


@compiled
def informations(sets: WeightedSets, values: Floats) -> Floats:
    """Give xᵀHx for each column x of `values`, in one pass over the patients."""
    joins, event, weight, expected, carry, moments = sets
    columns = values.shape[1]
    result = np.zeros(columns)
    totals = np.zeros((len(carry), columns))
    dying = np.zeros((len(carry), columns))
    for patient, joined in enumerate(joins):
        if joined >= 0:
            for column in range(columns):
                value = values[patient, column]
                result[column] += expected[patient] * value**2
                totals[joined, column] += weight[patient] * value
                dying[joined, column] += event[patient] * weight[patient] * value
    running = np.zeros(columns)
    for index in range(len(carry)):
        plain, mixed, tied = moments[index, 0], moments[index, 1], moments[index, 2]
        for column in range(columns):
            total = carry[index] * running[column] + totals[index, column]
            lost = dying[index, column]
            running[column] = total
            result[column] -= plain * total**2 - 2 * mixed * total * lost + tied * lost**2
    return result


@compiled
def _running_maxima(joins: Ints, opens: Mask, scores: Floats) -> tuple[Floats, Floats]:
    highest = np.full(len(opens), -np.inf)
    carry = np.zeros(len(opens))
    for patient, joined in enumerate(joins):
        if joined >= 0:
            highest[joined] = max(highest[joined], scores[patient])
    for index in range(1, len(opens)):
        if not opens[index]:
            highest[index] = max(highest[index], highest[index - 1])
            carry[index] = np.exp(highest[index - 1] - highest[index])
    return highest, carry


@compiled
def _gather(joins: Ints, event: Floats, carry: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Sum the patients' values over each risk set, and over the events at its time."""
    totals = np.zeros(len(carry))
    dying = np.zeros(len(carry))
    for patient, joined in enumerate(joins):
        if joined >= 0:
            totals[joined] += values[patient]
            dying[joined] += event[patient] * values[patient]
    for index in range(1, len(carry)):
        totals[index] += carry[index] * totals[index - 1]
    return totals, dying


@compiled
def _scatter(
    joins: Ints, event: Floats, carry: Floats, weight: Floats, of_sets: Floats, of_events: Floats
) -> Floats:
    """Give each patient's weight × (Σ `of_sets` over their sets, less their event's term).

    It is the transpose of `_gather`, and overwrites `of_sets`.
    """
    for index in range(len(carry) - 1, 0, -1):
        of_sets[index - 1] += carry[index] * of_sets[index]
    result = np.zeros(len(joins))
    for patient, joined in enumerate(joins):
        if joined >= 0:
            own = event[patient] * of_events[joined]
            result[patient] = weight[patient] * (of_sets[joined] - own)
    return result
