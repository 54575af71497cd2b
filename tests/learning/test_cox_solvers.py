import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from netsvm.learning.solvers.cox import cox_dual, cox_primal
from netsvm.learning.solvers.sparse import (
    CoxDatafit,
    GenePenalty,
    LogisticDatafit,
    elastic_net_path,
    first_cost,
)
from netsvm.learning.solvers.vectors import symmetric_product
from netsvm.outcomes.partial_likelihood import cox_regression
from tests.outcomes.cases import (
    AGE,
    AWKWARD,
    COHORT,
    GENE_NAMES,
    GENES,
    NO_COLUMNS,
    Y,
    answer,
    efron_terms,
    target,
)

DATAFITS = {
    "cox": CoxDatafit(target(COHORT["exact_time"], COHORT["event"])),
    "binomial": LogisticDatafit(COHORT["label"], COHORT["weight"]),
}
WIDE = np.hstack([GENES, np.random.default_rng(0).standard_normal((len(Y), 300))])
ALL_LEVELS = np.column_stack([AGE, COHORT["rare"], 1 - COHORT["rare"]])


def test_ridge_matches_coxph_with_ties_and_strata():
    expected = answer("ridge")
    primal = cox_primal(GENES, AGE, Y, expected["cost"])
    dual = cox_dual(GENES @ GENES.T, AGE, Y, expected["cost"])
    from_dual = [(alpha @ GENES, gamma) for alpha, gamma in dual]
    for path in (primal, from_dual):
        assert_allclose([np.append(*pair) for pair in path], expected.iloc[:, 1:], atol=2e-6)


def test_without_features_it_is_an_ordinary_cox_model():
    expected = cox_regression(ALL_LEVELS, Y).coef
    assert_allclose(cox_primal(NO_COLUMNS, ALL_LEVELS, Y, [1])[0][1], expected, atol=1e-6)
    assert_allclose(cox_dual(np.zeros((len(Y),) * 2), ALL_LEVELS, Y, [1])[0][1], expected, 1e-6)
    assert [len(part) for part in cox_primal(NO_COLUMNS, NO_COLUMNS, Y, [1])[0]] == [0, 0]


@pytest.mark.parametrize("y", [Y, *AWKWARD.values()], ids=["ordinary", *AWKWARD])
@pytest.mark.parametrize("free", [NO_COLUMNS, ALL_LEVELS], ids=["genes", "covariates"])
@pytest.mark.parametrize(
    "values", [WIDE / 17, 30 * WIDE + 100, 30 * GENES], ids=["z", "raw", "few"]
)
def test_the_dual_is_stationary(y, free, values):
    costs = [0.01, 10]
    for cost, (alpha, gamma) in zip(
        costs, cox_dual(values @ values.T, free, y, costs), strict=True
    ):
        weights = alpha @ values
        gradient = CoxDatafit(y).expand(values @ weights + free @ gamma).gradient
        assert_allclose(gradient @ values, -weights / cost, atol=1e-4 * values.std())
        assert_allclose(gradient @ free, 0, atol=1e-3)


@pytest.mark.parametrize(("family", "l1_ratio"), [(f, r) for f in DATAFITS for r in (1, 0.3)])
def test_the_elastic_net_matches_glmnet(family, l1_ratio):
    expected = answer("glmnet").query("family == @family and alpha == @l1_ratio")
    path = elastic_net_path(GENES, AGE, DATAFITS[family], expected["cost"], l1_ratio)
    found = np.array([[fit.intercept, *fit.coef, *fit.gamma] for fit in path])
    assert_allclose(found, expected[["intercept", *GENE_NAMES, "age"]], atol=1e-4)
    assert ((found[:, 1:-1] == 0) == (expected[GENE_NAMES] == 0)).all(axis=None)


def _penalty(nodes):
    """Give cI + L of a weighted graph with two components and an isolated gene."""
    rng = np.random.default_rng(1)
    side = np.arange(nodes) % 2
    side[3] = 2
    linked = (side[:, None] == side) & (rng.random((nodes, nodes)) < 0.4)
    upper = np.triu(linked * rng.uniform(0.2, 3, linked.shape), 1)
    adjacency = upper + upper.T
    return np.diag(0.1 + adjacency.sum(axis=1)) - adjacency


@pytest.mark.parametrize(("nodes", "l1_ratio"), [(12, 0.5), (20, 0.5), (20, 0.0)])
def test_the_network_elastic_net_matches_a_general_solver(nodes, l1_ratio):
    genes, free, y = GENES[:40], AGE[:40] / 10, Y[:40]
    matrix, cost = _penalty(nodes), 0.3
    beta, gamma = cp.Variable(nodes), cp.Variable(1)
    scores = genes @ beta[:12] + free @ gamma
    totals = [cp.log_sum_exp(scores[row > 0] + np.log(row[row > 0])) for row in efron_terms(y)]
    penalties = l1_ratio * cp.norm1(beta[:12]) + (1 - l1_ratio) / 2 * cp.quad_form(beta, matrix)
    cp.Problem(cp.Minimize(cost * (sum(totals) - y[:, 1] @ scores) + penalties)).solve("CLARABEL")

    penalty = GenePenalty(sparse.csr_array(matrix), 12)
    fit = elastic_net_path(genes, free, CoxDatafit(y), [0.1, cost], l1_ratio, penalty)[-1]
    assert_allclose(fit.coef, beta.value[:12], atol=2e-4)
    assert_allclose(fit.gamma, gamma.value, atol=2e-4)
    if l1_ratio == 0:
        kernel = np.linalg.inv(matrix)[:12, :12]
        alpha, _ = cox_dual(genes @ kernel @ genes.T, free, y, [cost])[0]
        assert_allclose(alpha @ genes @ kernel, beta.value[:12], atol=2e-4)


@pytest.mark.parametrize("datafit", DATAFITS.values(), ids=DATAFITS)
def test_the_path_starts_at_the_first_cost_and_stops_at_max_genes(datafit):
    costs = first_cost(WIDE, AGE, datafit, 0.5) * np.array([1, 1.001, 2, 4, 8, 16])
    sizes = [np.count_nonzero(fit.coef) for fit in elastic_net_path(WIDE, AGE, datafit, costs, 0.5)]
    assert sizes[:2] == [0, 1]
    short = elastic_net_path(WIDE, AGE, datafit, costs, 0.5, max_genes=sizes[3])
    assert [np.count_nonzero(fit.coef) for fit in short] == sizes[:4]


@pytest.mark.parametrize("y", [Y, *AWKWARD.values()], ids=["ordinary", *AWKWARD])
@pytest.mark.parametrize("free", [NO_COLUMNS, ALL_LEVELS], ids=["genes", "covariates"])
@pytest.mark.parametrize("logistic", [False, True])
def test_the_lasso_meets_its_optimality_conditions(y, free, logistic):
    datafit = LogisticDatafit(y[:, 1], np.ones(len(y))) if logistic else CoxDatafit(y)
    costs = first_cost(WIDE, free, datafit, 1) * np.geomspace(1, 30, 6)
    fit = elastic_net_path(WIDE, free, datafit, costs, 1)[-1]
    gradient = datafit.expand(WIDE @ fit.coef + free @ fit.gamma + fit.intercept).gradient @ WIDE
    chosen = fit.coef != 0
    assert np.abs(gradient).max() <= 1 / costs[-1] + 1e-3
    assert_allclose(gradient[chosen], -np.sign(fit.coef[chosen]) / costs[-1], atol=1e-3)


@pytest.mark.parametrize("size", range(1, 14))
def test_the_symmetric_product_holds_at_every_remainder_of_its_blocks(size):
    matrix, vector = GENES[:size] @ GENES[:size].T, AGE[:size, 0].copy()
    assert_allclose(symmetric_product(matrix, 0.5, vector), matrix @ vector + vector / 2)
