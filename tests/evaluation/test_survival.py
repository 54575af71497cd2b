from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from netsvm.evaluation import survival
from netsvm.evaluation.external import Judge, one_per_patient
from netsvm.outcomes.follow_up import horizon_labels
from tests.evaluation.cases import outcomes_only


def follow_up(seed, size=60, digits=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=size).round(1)
    event, leaving = rng.exponential(8 * np.exp(-risk)), rng.uniform(0, 12, size)
    return risk, np.minimum(event, leaving).round(digits), (event <= leaving).astype(float)


def as_dataset(time, event):
    label = horizon_labels(pd.DataFrame({"time": time, "event": event}), 5)
    return outcomes_only(label=label, time=time, event=event, horizon=np.full(len(time), 5.0))


@pytest.mark.parametrize("seed", range(4))
def test_the_c_index_of_a_bootstrap_matches_counting_its_pairs(seed):
    risk, time, event = follow_up(seed)
    drawn = np.random.default_rng(seed).integers(60, size=60)
    credits = [
        (risk[a] > risk[b]) + (risk[a] == risk[b]) / 2
        for a, b in permutations(drawn, 2)
        if event[a] and (time[a] < time[b] or (time[a] == time[b] and not event[b]))
    ]
    counts = np.bincount(drawn, minlength=60)[None]
    assert survival.concordance(risk, time, event, counts) == pytest.approx(np.mean(credits))


@pytest.mark.parametrize("seed", range(4))
def test_curves_and_the_log_rank_test_match_statsmodels(seed):
    risk, time, event = follow_up(seed)
    theirs, ours = SurvfuncRight(time, event), survival.kaplan_meier(time, event).set_index("time")
    assert ours.loc[theirs.surv_times, "survival"].to_numpy() == pytest.approx(theirs.surv_prob)
    assert ours.loc[theirs.surv_times, "at_risk"].tolist() == theirs.n_risk.tolist()
    expected = survdiff(time, event, risk > 0)[1]
    assert survival.log_rank(risk > 0, time, event) == pytest.approx(expected)


def test_the_adjusted_hazard_ratio_maximises_the_partial_likelihood():
    risk, time, event = follow_up(0, 150, digits=9)
    grade = np.digitize(risk + np.random.default_rng(1).normal(size=150), [-1, 1])
    design = np.column_stack([risk > 0, grade == 1, grade == 2]).astype(float)

    def loss(beta):
        at_risk = (time >= time[:, None]) @ np.exp(design @ beta)
        return -event @ (design @ beta - np.log(at_risk))

    covariates = pd.DataFrame({"grade": np.array(["low", "middle", "high"])[grade]})
    found = survival.hazard_ratio(risk > 0, time, event, covariates)
    assert found.estimate == pytest.approx(np.exp(optimize.minimize(loss, [0, 0, 0]).x[0]), 1e-4)
    assert found.low < found.estimate < found.high


@pytest.mark.parametrize("seed", range(4))
def test_censoring_weights_restore_the_kaplan_meier_event_rate(seed):
    _, time, event = follow_up(seed, 200)
    data, curve = as_dataset(time, event), SurvfuncRight(time, event)
    rate = np.average(data.samples["label"].fillna(0), weights=data.weights)
    assert rate == pytest.approx(1 - curve.surv_prob[curve.surv_times <= 5][-1])
    assert data.samples["label"].mean() > rate + 0.03


def test_the_difference_from_the_twin_is_paired():
    risk, time, event = follow_up(0, 200)
    twin = risk + np.random.default_rng(1).normal(0, 0.1, 200)
    row = Judge(as_dataset(time, event), 0).table(risk[:, None], twin[:, None], ["c_index"]).iloc[0]
    assert row["low"] < row["estimate"] < row["high"]
    assert 0 < row["difference_high"] - row["difference_low"] < (row["high"] - row["low"]) / 3


def test_a_cohort_too_small_gives_reasons_and_no_numbers():
    risk, time, event = follow_up(0, 8)
    table = Judge(as_dataset(time, event), 0).table(risk[:, None], None, ["auc", "c_index"])
    assert "estimate" not in table
    assert table["note"].str.contains("5 are needed").all()


def test_a_patient_counts_once():
    data = outcomes_only(label=[0, 0, 1], patient=["p", "p", "q"])
    patients, decision = one_per_patient(data, np.array([[1.0], [2.0], [5.0]]))
    assert (len(patients), decision.ravel().tolist()) == (2, [1.5, 5.0])
