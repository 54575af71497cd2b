"""No table or picture gives a model credit for recognising a batch, or hides a true signal."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import netsvm
from netsvm.outcomes.judging.absolute_risk import Occurrence, auc_over_time
from netsvm.outcomes.judging.confusion import class_rates
from netsvm.outcomes.judging.within_batches import Evened
from netsvm.report.contents import pictures

pytestmark = pytest.mark.usefixtures("one_pair_of_halves")
SIZE = 600
OUTCOMES = {
    "two": {"column": "two", "positive": 1},
    "three": {"column": "three"},
    "number": {"column": "number", "continuous": True},
    "follow-up": {"time": "years", "event": "died", "horizon": 2},
}


def analysed(outcome, has_signal, seed):
    """The plate shifts the outcome and six genes. With a signal, three others follow the rest."""
    rng = np.random.default_rng(seed)
    plate, own = np.arange(SIZE) % 2, rng.normal(size=SIZE)
    value = 2 * plate - 1 + own
    X = pd.DataFrame(rng.normal(size=(SIZE, 12))).add_prefix("gene").add_prefix("s", axis=0)
    X += 3 * np.outer(plate, np.arange(12) < 6) + 2 * has_signal * np.outer(own, np.arange(12) > 8)
    time = 2 * rng.exponential(size=SIZE) * np.exp(-1.5 * value)
    columns = {"two": 1 * (value > 0), "three": np.digitize(value, [-0.7, 0.7]), "number": value}
    columns |= {"years": time.clip(max=6), "died": 1 * (time < 6)}
    sheet = pd.DataFrame(columns | {"plate": plate}, X.index)
    model = {"estimator": {"number": "svr", "follow-up": "cox"}.get(outcome, "logistic"), "C": 1}
    return netsvm.evaluate(
        X,
        sheet,
        outcome=OUTCOMES[outcome],
        batch="plate",
        group=False,
        models={"m": model},
        validation={"repeats": 1},
        progress=False,
    )


def of_follow_up(found):
    tables = found.tables
    free = tables["curves"].query("time <= 2").groupby("risk")["survival"].last()
    groups = tables["gene_profiles"].drop_duplicates("group")["outcome"]
    observed = tables["calibration"].query("group > 0")["observed"]
    return {
        "curves": free["low"] - free["high"],
        "auc_over_time": tables["auc_over_time"]["auc"].mean() - 0.5,
        "gene_profiles": groups[5:].mean() - groups[:5].mean(),
        "calibration": observed.tail(2).mean() - observed.head(2).mean(),
    }


def of_classes(found):
    rates = found.tables["classes"]
    return {"youden": (rates["sensitivity"] + rates["specificity"] - 1).mean()}


def of_number(found):
    cells = pictures(found._results)["cohort/none/m/predictions"].numbers
    points = cells.loc[cells.index.repeat(cells["patients"])]
    return {"correlation": points["observed"].corr(points["predicted"])}


MERITS = {"two": of_classes, "three": of_classes, "number": of_number, "follow-up": of_follow_up}
"""What a reader sees in the outputs, each as a number that is 0 for a worthless model."""


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_plate_alone_shows_no_merit_and_a_signal_does(outcome):
    noise, signal = (
        pd.DataFrame(MERITS[outcome](analysed(outcome, has_signal, seed)) for seed in range(2))
        for has_signal in (False, True)
    )
    assert (noise.mean().abs() < 0.1).all(), noise
    assert (signal.mean() > 0.2).all(), signal


def confounded(seed, size=SIZE):
    rng = np.random.default_rng(seed)
    batch = rng.choice(3, size, p=[0.5, 0.3, 0.2])
    y = 1.0 * (rng.random(size) < 0.2 + 0.3 * batch)
    return y, y + rng.normal(size=size), batch


@pytest.mark.parametrize("seed", range(5))
def test_evened_rates_are_the_batches_own_by_their_sizes(seed):
    y, score, batch = confounded(seed)
    called = 1 * (score + batch > 1.5)
    weights = Evened(Occurrence(y), batch).weights
    found = class_rates("ab", y.astype(int), called, weights)["sensitivity"]
    each = [recall_score(y[batch == n], called[batch == n], average=None) for n in range(3)]
    assert list(found) == pytest.approx(np.average(each, axis=0, weights=np.bincount(batch)))


def test_right_risks_that_ignore_the_batch_stay_right():
    y, score, batch = confounded(0, 20_000)
    risk = 1 / (1 + (1 / y.mean() - 1) * np.exp(0.5 - score))
    table = Evened(Occurrence(y), batch).calibration(risk)
    assert list(table["observed"]) == pytest.approx(list(table["expected"]), abs=0.025)


def test_batches_that_are_the_classes_give_no_rates():
    y = np.arange(100) % 2
    event = Evened(Occurrence(1.0 * y), y)
    assert "sensitivity" not in class_rates("ab", y, y, event.weights)
    with pytest.raises(netsvm.NetsvmError, match="batches that have both"):
        event.calibration(y * 0.5)


def test_the_auc_over_time_is_the_batches_own_by_their_sizes():
    _, score, batch = confounded(0)
    time = np.random.default_rng(1).exponential(size=SIZE) * np.exp(-score)
    table = auc_over_time(time, np.ones(SIZE), [(np.arange(SIZE), score + batch)], batch)
    moment, found = table.iloc[3]
    each = [roc_auc_score(time[batch == n] <= moment, score[batch == n]) for n in range(3)]
    assert found == pytest.approx(np.average(each, weights=np.bincount(batch)))
