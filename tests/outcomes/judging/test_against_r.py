"""Proportional hazards, competing risks and random effects, against R's stored answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from netsvm.evaluation.meta import random_effects
from netsvm.outcomes.competing import FineGray
from netsvm.outcomes.estimates import student
from netsvm.outcomes.follow_up import FollowUp
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging.judge import Patients
from netsvm.outcomes.judging.survival import aalen_johansen, per_sd, proportional_hazards
from netsvm.outcomes.responses import Endpoint
from tests.outcomes.cases import COHORT, answer

TIME, EXACT_TIME, EVENT, RISK = COHORT[["time", "exact_time", "event", "risk"]].to_numpy().T
STATUS = EVENT * (1 + (np.arange(1, len(EVENT) + 1) % 3 == 0))
SCORE = per_sd(COHORT["g1"].to_numpy())


def tables(time, status, score, horizons=(2.5, 6.5)):
    columns = {"time": time, "event": status == 1, "competing": status == 2}
    samples = COHORT.assign(**columns, patient=COHORT.index, label=np.nan, batch="")
    judge = FollowUp(endpoint=Endpoint(horizons=horizons)).judge(Patients(samples, 0))
    return judge.in_other_cohort(Forecast(score[:, None], np.column_stack([RISK, RISK]), True))


def test_proportional_hazards_are_tested_as_by_cox_zph():
    for clock, *expected in answer("proportional_hazards").to_numpy():
        found = proportional_hazards(SCORE, COHORT[clock].to_numpy(dtype=float), EVENT)
        assert_allclose(found, expected, rtol=1e-6)


def test_a_score_that_fades_gets_an_early_and_a_late_ratio():
    rng = np.random.default_rng(0)
    early = rng.exponential(4 * np.exp(-2 * SCORE))
    time = np.where(early < 2.5, early, 2.5 + rng.exponential(3, len(early)))
    rows = tables(time, np.ones(len(time)), SCORE)["survival"].set_index("metric")
    assert rows.loc["proportional_hazards", "p_value"] < 0.01
    early, late = (rows.loc[f"{side}_hazard_ratio_per_sd"] for side in ("early", "late"))
    assert early["low"] < np.exp(2) < early["high"]
    assert late["low"] < 1 < late["high"]
    assert early["events"] + late["events"] == len(time)


def test_the_cumulative_incidence_is_survfits():
    expected = answer("aalen_johansen")
    curve = aalen_johansen(TIME, STATUS).set_index("time").loc[expected["time"]]
    assert_allclose(1 - curve["survival"], expected["risk"], rtol=1e-9)
    assert_allclose(curve["error"], expected["error"], rtol=1e-6)


def test_auc_and_brier_score_with_competing_risks_are_riskregressions():
    found = tables(TIME, STATUS, RISK)["transfer"].set_index("metric")["estimate"]
    for metric in ("auc", "brier"):
        assert_allclose(found[metric], answer("competing")[metric], rtol=1e-9)


def test_fine_and_grays_model_is_cmprsks():
    expected = answer("competing")
    model = FineGray(SCORE, EXACT_TIME, STATUS)
    slope = model.slope(0, 5)
    assert slope == pytest.approx(expected["slope"][0], rel=1e-5)
    reached = np.searchsorted(model.times, expected["horizon"], side="right") - 1
    assert_allclose(model.hazard(slope)[reached], expected["baseline"], rtol=1e-5)


@pytest.mark.parametrize("case", ["alike", "unlike"])
def test_the_summary_of_cohorts_is_metafors_with_the_adhoc_error(case):
    rows = answer("metafor").query("case == @case")
    summary = random_effects(rows["gain"].to_numpy(), rows["error"].to_numpy())
    test = student(summary.mean, summary.error, 2)
    found = [summary.mean, test.low, test.p_value, summary.i2]
    assert_allclose(found, rows[["mean", "low", "p_value", "i2"]].iloc[0], rtol=1e-4, atol=1e-9)
