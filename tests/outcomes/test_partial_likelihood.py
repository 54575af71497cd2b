import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from netsvm.outcomes import partial_likelihood as cox
from netsvm.outcomes import time_metrics
from netsvm.outcomes.metrics import brier
from tests.outcomes.cases import AGE, AWKWARD, COHORT, GENES, Y, answer, efron_terms

DESIGN = COHORT[["g1", "age", "rare"]].to_numpy()
RISK = COHORT["risk"].to_numpy()


@pytest.mark.parametrize("y", [Y, *AWKWARD.values()], ids=["ordinary", *AWKWARD])
@pytest.mark.parametrize("scale", [1, 3000])
def test_the_likelihood_and_its_derivatives_follow_the_definition(y, scale):
    scores = scale * GENES[:, 0]
    with np.errstate(divide="ignore"):
        terms = np.log(efron_terms(y)) + scores
    totals = logsumexp(terms, axis=1)
    shares = np.exp(terms - totals[:, None])
    local = cox.PartialLikelihood(y).expand(scores)
    assert -local.loss == pytest.approx(scores @ y[:, 1] - totals.sum())
    assert_allclose(local.gradient, shares.sum(axis=0) - y[:, 1], atol=1e-9)
    hessian = np.diag(shares.sum(axis=0)) - shares.T @ shares
    assert_allclose(local.hessian_times(np.eye(len(y))), hessian, atol=1e-9)


def test_regression_matches_coxph_with_a_small_high_risk_category():
    fit, expected = cox.cox_regression(DESIGN, Y), answer("coxph")
    assert_allclose(fit.coef, expected["coef"], rtol=1e-6)
    assert_allclose(np.sqrt(np.diag(fit.covariance)), expected["se"], rtol=1e-6)
    assert fit.log_likelihood == pytest.approx(expected["loglik"][0])


def test_redundant_columns_have_no_estimate_and_leave_the_others_alone():
    redundant = np.column_stack([DESIGN, 1 - DESIGN[:, 2], Y[:, 2], np.full(len(Y), 0.1)])
    fit, expected = cox.cox_regression(redundant, Y), answer("coxph")
    errors = np.sqrt(np.diag(fit.covariance))
    assert_allclose(fit.coef[:2], expected["coef"][:2], rtol=1e-6)
    assert_allclose(errors[:2], expected["se"][:2], rtol=1e-6)
    assert fit.coef[2] - fit.coef[3] == pytest.approx(expected["coef"][2])
    assert np.isinf(errors[2:]).all()


def test_a_category_without_events_leaves_the_estimate_of_the_other_patients():
    spared = (Y[:, 1] == 0) & (np.arange(len(Y)) < 40)
    fit = cox.cox_regression(np.column_stack([AGE, spared]), Y)
    assert fit.coef[0] == pytest.approx(cox.cox_regression(AGE[~spared], Y[~spared]).coef[0], 1e-5)
    assert fit.coef[1] < -10
    assert fit.covariance[1, 1] > 100**2


def test_univariate_statistics_match_r():
    assert_allclose(cox.score_statistic(GENES + 1e4, Y), answer("score_test")["z"], rtol=1e-7)
    assert_allclose(cox.martingale_residuals(Y), answer("martingale")["residual"], atol=1e-10)
    assert_allclose(np.column_stack(cox.breslow(2 * RISK, Y)), answer("breslow"))


def test_a_column_that_is_constant_in_each_stratum_scores_0():
    values = np.column_stack([np.full(len(Y), 0.1), 0.3 * Y[:, 2]])
    assert cox.score_statistic(values, Y).tolist() == [0, 0]


@pytest.mark.parametrize("y", AWKWARD.values(), ids=AWKWARD)
def test_awkward_follow_up_gives_finite_results(y):
    fit = cox.cox_regression(DESIGN, y)
    assert fit.log_likelihood >= cox.PartialLikelihood(y).log_likelihood(np.zeros(len(y)))
    assert np.isfinite(cox.score_statistic(GENES, y)).all()
    assert np.isfinite(cox.breslow(DESIGN @ fit.coef, y)[1]).all()


@pytest.mark.parametrize("expected", list(answer("measures").itertuples()))
def test_measures_match_survival_and_risk_regression(expected):
    from sklearn.metrics import roc_auc_score

    time, event, _ = Y.T
    labels, weights = time_metrics.horizon_weights(time, event, expected.horizon)
    known = weights > 0
    auc = roc_auc_score(labels[known], RISK[known], sample_weight=weights[known])
    assert auc == pytest.approx(expected.auc)
    assert brier(labels, RISK, weights) == pytest.approx(expected.brier)
    assert time_metrics.c_index(RISK, time, event) == pytest.approx(expected.c_index)


def test_the_c_index_needs_a_comparable_pair():
    for name in ("no events", "all events tied"):
        assert np.isnan(time_metrics.c_index(RISK, *AWKWARD[name].T[:2]))


def test_net_benefit_weighs_false_positives_by_the_odds():
    risk, labels = np.array([0.9, 0.6, 0.3, 0.1]), np.array([1, 0, 1, np.nan])
    weights = np.array([1.0, 2, 1, 0])
    benefit = time_metrics.net_benefit(risk, labels, weights, np.array([0.2, 0.5, 0.8]))
    assert_allclose(benefit, [(2 - 2 / 4) / 4, (1 - 2) / 4, 1 / 4])
