"""The measures of one score in one cohort, against R, scikit-learn and counting."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from netsvm.data.dataset import Dataset
from netsvm.evaluation.per_patient import design, judge_of
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.follow_up import EventByHorizon, horizon_labels
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging import survival
from netsvm.outcomes.judging.absolute_risk import EventBy, Occurrence, auc_over_time
from netsvm.outcomes.judging.confusion import class_rates, confusion_matrix
from netsvm.outcomes.judging.hazard_ratios import ScoredPatients
from netsvm.outcomes.metrics import auc, brier
from netsvm.outcomes.responses import Endpoint
from netsvm.outcomes.time_metrics import c_index, horizon_weights
from tests.outcomes.cases import AWKWARD, COHORT, Y, answer

TIME, EVENT, _ = Y.T
RISK = COHORT["risk"].to_numpy()
SCORE = COHORT["g1"].to_numpy()
CLINICAL = COHORT[["age"]].assign(
    stage=np.where(COHORT["rare"], "IV", np.where(COHORT.index % 3 == 2, "I", "II"))
)


def cohort(time=TIME, event=EVENT, horizons=(2.5, 6.5), clinical=CLINICAL):
    follow_up = pd.DataFrame({"time": time, "event": event})
    tables = {"expression": follow_up[[]], "clinical": clinical[: len(time)]}
    outcome = EventByHorizon(endpoint=Endpoint(horizons=horizons))
    label = horizon_labels(follow_up, horizons[0])
    return Dataset.build(tables, outcome, label=label, horizon=horizons[0], **follow_up)


def judged(data, decision, covariates=(), inputs=(), folds=(), adjust=True, **keys):
    """Give the tables of a Cox model whose risk is the same at two horizons."""
    judge = judge_of(data, 0, covariates, adjust=adjust and bool(covariates), **keys)
    risks = np.column_stack(2 * [RISK[: len(data)]])
    forecast = Forecast(np.asarray(decision)[:, None], risks, True, inputs)
    unseen = [UnseenFold(1, 1, rows, forecast.take(rows)) for rows in folds]
    tables = judge.descriptions(forecast, unseen) if folds else judge.in_other_cohort(forecast)
    return {
        name: table.set_index("metric") if "metric" in table else table
        for name, table in tables.items()
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_weighting_gives_the_metrics_of_the_drawn_patients(seed):
    drawn = np.random.default_rng(seed).integers(len(Y), size=len(Y))
    counts = np.bincount(drawn, minlength=len(Y))[:, None].astype(float)
    credits = [
        (RISK[a] > RISK[b]) + (RISK[a] == RISK[b]) / 2
        for a, b in permutations(drawn, 2)
        if EVENT[a] and (TIME[a] < TIME[b] or (TIME[a] == TIME[b] and not EVENT[b]))
    ]
    assert_allclose(c_index(RISK, TIME, EVENT, counts), np.mean(credits))
    assert_allclose(auc(EVENT, RISK, counts), metrics.roc_auc_score(EVENT[drawn], RISK[drawn]))
    assert_allclose(brier(EVENT, RISK, counts), metrics.brier_score_loss(EVENT[drawn], RISK[drawn]))


def test_rounding_breaks_no_tie_in_any_ranking():
    scores, later = np.array([0.3, 0.1 + 0.2]), np.array([0.0, 1.0])
    for weights in (np.ones(2), np.ones((2, 3))):
        assert_allclose(auc(later, scores, weights), 0.5)
        assert_allclose(c_index(scores, later, np.ones(2), weights), 0.5)


def test_kaplan_meier_matches_survfit():
    expected = answer("kaplan_meier")
    assert_allclose(survival.kaplan_meier(TIME, EVENT)[expected.columns], expected)


def test_another_cohort_gets_the_measures_of_r_at_each_horizon():
    rows = judged(cohort(), RISK)["transfer"]
    expected, calibration = answer("measures"), answer("calibration").iloc[0]
    for metric in ("auc", "brier"):
        assert_allclose(rows.loc[metric, ["horizon", "estimate"]], expected[["horizon", metric]])
    assert rows.loc["c_index", "estimate"] == pytest.approx(expected["c_index"][0])
    later = rows[rows["horizon"] == 6.5]
    slope = later.loc["calibration_slope", ["estimate", "low"]].tolist()
    assert slope == pytest.approx(calibration[["cox_slope", "cox_low"]].tolist())
    assert later.loc["observed_expected", "estimate"] == pytest.approx(calibration.iloc[-1])
    assert ((rows["low"] < rows["estimate"]) & (rows["estimate"] < rows["high"])).all()


def test_a_classifiers_calibration_slope_matches_glm():
    slope = Occurrence(COHORT["label"].to_numpy(dtype=float)).calibration_slope(RISK, False)
    assert slope.estimate == pytest.approx(answer("calibration")["logistic_slope"][0])


@pytest.mark.parametrize("from_hazard", [True, False])
def test_the_intervals_of_true_risks_cover_1(from_hazard):
    covered = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        hazard = np.exp(rng.normal(size=200)) / 12
        failure, leaving = rng.exponential(1 / hazard), rng.uniform(0, 12, 200)
        event = EventBy(np.minimum(failure, leaving), 1.0 * (failure <= leaving), 5)
        risk = -np.expm1(-5 * hazard)
        estimates = event.calibration_slope(risk, from_hazard), event.observed_over_expected(risk)
        covered.append([found.low < 1 < found.high for found in estimates])
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


def test_calibration_and_net_benefit_rest_on_kaplan_meier():
    event = EventBy(TIME, EVENT, 6.5)
    groups = event.calibration(RISK).set_index("group")
    overall = 1 - answer("kaplan_meier").query("time <= 6.5")["survival"].iloc[-1]
    assert groups.loc[0, "observed"] == pytest.approx(overall)
    assert groups["patients"].iloc[1:].sum() == len(Y)
    assert groups["expected"].iloc[1:].is_monotonic_increasing
    curve = event.decision_curve(RISK)
    odds = curve["threshold"] / (1 - curve["threshold"])
    assert_allclose(curve["treat_all"], overall - (1 - overall) * odds)


def test_auc_over_time_is_the_mean_of_the_parts_at_each_time():
    halves = [np.arange(0, len(Y), 2), np.arange(1, len(Y), 2)]
    curve = auc_over_time(TIME, EVENT, [(rows, RISK[rows]) for rows in halves])
    for moment, found in curve.to_numpy()[::6]:
        labels, weights = horizon_weights(TIME, EVENT, moment)
        known = [rows[weights[rows] > 0] for rows in halves]
        each = [metrics.roc_auc_score(labels[k], RISK[k], sample_weight=weights[k]) for k in known]
        assert found == pytest.approx(np.mean(each))


def test_the_multivariable_model_and_its_test_match_coxph():
    tables = judged(cohort(), SCORE, ["age", "stage"])
    expected, found, rows = answer("multivariable"), tables["multivariable"], tables["survival"]
    assert found["term"].tolist() == ["score", "age", "stage", "stage"]
    assert found[["level", "reference"]][2:].to_numpy().tolist() == [["i", "ii"], ["iv", "ii"]]
    assert_allclose(found[expected.columns[:4]], expected.iloc[:, :4], rtol=1e-5)
    test = rows.loc["likelihood_ratio", ["estimate", "p_value"]].tolist()
    assert test == pytest.approx(expected.loc[0, ["chi_squared", "test_p"]].tolist(), 1e-5)
    assert rows.loc["log_rank", "p_value"] == pytest.approx(expected["log_rank_p"][0])
    adjusted = rows.loc["adjusted_hazard_ratio_per_sd", "estimate"]
    assert adjusted == pytest.approx(expected["hazard_ratio"][0])


def test_a_small_high_risk_category_never_costs_the_estimate():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        score, rare = rng.normal(size=150), np.arange(150) < 5
        failure = rng.exponential(10 * np.exp(-0.7 * score - 3 * rare))
        leaving = rng.uniform(2, 12, 150)
        stage = pd.DataFrame({"stage": np.where(rare, "IV", "II")})
        follow_up = pd.DataFrame(
            {"time": np.minimum(failure, leaving), "event": failure <= leaving, "batch": ""}
        )
        scored = ScoredPatients.of(follow_up, Forecast(score[:, None], np.empty((150, 0))))
        estimate = scored.hazard_ratio(others=design(stage, ["stage"]).values).estimate
        assert abs(np.log(estimate) - 0.7) < 0.5


def test_out_of_fold_ratios_are_statsmodels_within_folds_with_twice_the_variance():
    from statsmodels.duration.hazard_regression import PHReg

    half = np.arange(len(Y)) % 2
    score = SCORE / pd.Series(SCORE).groupby(half).transform("std", ddof=0).to_numpy()
    design = np.column_stack([score, CLINICAL["age"]])
    expected = PHReg(TIME, design, EVENT, strata=half, ties="efron").fit()
    # A repeat of the same folds is no new evidence, and a fold's scale is its own.
    folds = 3 * [np.flatnonzero(half == 0), np.flatnonzero(half == 1)]
    tables = judged(cohort(), SCORE * (1 + half), ["age"], folds=folds)
    found = np.log(tables["multivariable"][["hazard_ratio", "high"]])
    assert_allclose(found["hazard_ratio"], expected.params, rtol=1e-5)
    errors = (found["high"] - found["hazard_ratio"]) / 1.959964
    assert_allclose(errors, expected.bse * np.sqrt([2, 1]), rtol=1e-5)
    assert set(tables["survival"]["patients"]) == {len(Y)}
    assert tables["survival"]["p_value"].notna().all()


def test_out_of_fold_tests_are_quiet_on_noise_and_find_a_signal():
    def claims(signal, seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(80, 30))
        time = rng.exponential(np.exp(-signal * X[:, :10].sum(axis=1)))
        folds = []
        for rows in rng.permutation(80).reshape(5, -1):
            train = np.setdiff1d(np.arange(80), rows)
            weights = X[train].T @ (time[train].mean() - time[train])
            forecast = Forecast((X[rows] @ weights)[:, None], np.empty((16, 0)))
            folds.append(UnseenFold(1, 1, rows, forecast))
        scored = ScoredPatients.in_folds(
            pd.DataFrame({"time": time, "event": 1, "batch": ""}), folds
        )
        return scored.hazard_ratio().p_value <= 0.05, scored.log_rank() <= 0.05

    assert np.mean([claims(0, seed) for seed in range(120)], axis=0).max() <= 0.08
    assert np.mean([claims(0.5, seed)[0] for seed in range(20)]) >= 0.6


def test_univariable_ratios_are_those_of_each_covariate_alone():
    from statsmodels.duration.hazard_regression import PHReg

    found = judged(cohort(), SCORE, ["age", "stage"])["multivariable"]
    stages = np.column_stack([CLINICAL["stage"] == level for level in ("I", "IV")])
    designs = [SCORE[:, None] / SCORE.std(), CLINICAL[["age"]].to_numpy(), stages]
    fits = [PHReg(TIME, design.astype(float), EVENT, ties="efron") for design in designs]
    expected = np.concatenate([fit.fit(method="bfgs", gtol=1e-9).params for fit in fits])
    assert_allclose(np.log(found["univariable_hazard_ratio"]), expected, rtol=1e-4)


def test_a_grade_is_set_against_its_lowest_level_with_enough_patients():
    grades = pd.DataFrame({"grade": np.repeat([1, 2, 10], [3, 12, 40])})
    terms = design(grades, ["grade"], ["grade"]).terms
    assert [(term.level, term.reference) for term in terms] == [("1", "2"), ("10", "2")]


def test_a_score_is_not_adjusted_for_its_own_inputs():
    tables = judged(cohort(), SCORE, ["age", "stage"], inputs=["Age"])
    rows = tables["survival"].filter(regex="adjusted|likelihood", axis=0)
    assert len(rows) == 3
    assert rows["estimate"].isna().all()
    assert rows["note"].str.contains("made from age,").all()
    assert "hazard_ratio" not in tables["multivariable"]
    assert tables["survival"].loc["hazard_ratio_per_sd", "estimate"] > 1


def test_a_horizon_beyond_follow_up_gives_reasons():
    tables = judged(cohort(horizons=(2.5, 40.0)), RISK)
    late = tables["transfer"].query("horizon == 40")
    assert len(late) == 4
    assert late["estimate"].isna().all()
    for table in (late, tables["calibration"].query("horizon == 40")):
        assert set(table["note"]) == {
            f"the horizon is beyond the longest follow-up, {TIME.max():g}"
        }
    assert set(tables["decision_curves"]["horizon"]) == {2.5}


@pytest.mark.parametrize("y", [Y[:8], *AWKWARD.values()], ids=["tiny", *AWKWARD])
@pytest.mark.parametrize("decision", [SCORE, 0 * SCORE, CLINICAL["age"] - 60.0])
@pytest.mark.filterwarnings("error")
def test_every_empty_cell_has_its_reason(y, decision):
    tables = judged(cohort(y[:, 0], y[:, 1]), decision[: len(y)], ["stage"])
    for name in ("transfer", "survival"):
        rows = tables[name].reindex(columns=["estimate", "p_value", "note"])
        assert rows.notna().any(axis=1).all()
        assert not np.isinf(rows["estimate"].astype(float)).any()


def test_the_difference_from_the_twin_is_paired():
    twin = SCORE + np.random.default_rng(1).normal(0, 0.1, len(Y))
    own, other = (
        judged(cohort(), s)["transfer"].loc["c_index", "bootstraps"] for s in (SCORE, twin)
    )
    assert 0 < np.ptp(own.less(other).interval()) < np.ptp(own.interval()) / 3


def test_a_patient_counts_once():
    tables = {"expression": pd.DataFrame(index=range(3))}
    data = Dataset.build(tables, TwoClasses(("a", "b")), label=[0, 0, 1], patient=["p", "p", "q"])
    forecast = Forecast(np.array([[1.0], [2], [5]]), np.empty((3, 0))).mean_by(data.units)
    assert (len(judge_of(data, 0).patients), forecast.score.tolist()) == (2, [1.5, 5.0])


def test_class_errors_match_scikit_learn_and_statsmodels():
    from statsmodels.stats.proportion import proportion_confint

    rng = np.random.default_rng(0)
    y, predicted = rng.integers(3, size=(2, 90))
    counts = confusion_matrix(list("abc"), y, predicted)["patients"].to_numpy().reshape(3, 3)
    assert_allclose(counts, metrics.confusion_matrix(y, predicted))
    weights = rng.uniform(1, 3, 90)
    rates = class_rates(list("abc"), y, predicted, weights)
    recall = metrics.recall_score(y, predicted, average=None, sample_weight=weights)
    assert_allclose(rates["sensitivity"], recall)
    rest = metrics.recall_score(y != 0, predicted != 0, sample_weight=weights)
    assert rates["specificity"][0] == pytest.approx(rest)
    plain = class_rates(list("abc"), y, predicted, np.ones(90))
    low, _ = proportion_confint(counts.diagonal(), counts.sum(axis=1), method="wilson")
    assert_allclose(plain["sensitivity_low"], low)


def test_a_baselines_covariates_keep_their_categories_and_never_stop_a_run():
    clinical = CLINICAL.assign(code=np.arange(len(Y)) % 3, size=np.append(np.inf, SCORE[1:]))
    data = cohort(clinical=clinical)
    tables = judged(data, SCORE, ["code"], categorical=["code"], adjust=False)
    assert tables["multivariable"]["level"].fillna("").tolist() == ["", "1", "2"]
    assert "adjusted_hazard_ratio" not in tables["survival"].index
    for name, reason in {"size": "must be a number", "absent": "lacks"}.items():
        table = judged(data, SCORE, [name], adjust=False)["multivariable"]
        assert reason in table["note"].item()
