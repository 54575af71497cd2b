"""The estimators against a general convex solver, on the problems as written."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import null_space

import netsvm
from tests.reference import (
    KERNELS,
    dense_kernel,
    dense_laplacian,
    padded,
    random_expression,
    random_network,
)

PROBLEMS = {
    "svc": (netsvm.NetworkSVC, {"C": 0.7}, lambda f, y: 0.7 * cp.pos(1 - cp.multiply(y, f))),
    "logistic": (
        netsvm.NetworkLogisticRegression,
        {"C": 0.7},
        lambda f, y: 0.7 * cp.logistic(-cp.multiply(y, f)),
    ),
    "svr": (
        netsvm.NetworkSVR,
        {"C": 0.7, "epsilon": 0.2},
        lambda f, y: 0.7 * cp.pos(cp.abs(f - y) - 0.2),
    ),
    "ridge": (netsvm.NetworkRidge, {"alpha": 2.0}, lambda f, y: cp.square(f - y) / 4),
}


def problem(seed, samples=31):
    network = random_network(seed)
    X = random_expression(network, seed, samples) + 3
    signal = X.iloc[:, :3].sum(axis=1) + np.random.default_rng(seed).normal(size=samples)
    return network, X, signal.to_numpy(), np.where(signal > signal.quantile(0.6), 1, -1)


@pytest.mark.parametrize("solver", ["dual", "primal"])
@pytest.mark.parametrize(("seed", "kernel"), list(enumerate(KERNELS)), ids=repr)
@pytest.mark.parametrize("name", PROBLEMS)
def test_weights_solve_the_penalised_primal(name, seed, kernel, solver):
    estimator, parameters, loss = PROBLEMS[name]
    network, X, number, sign = problem(seed)
    y = sign if name in ("svc", "logistic") else number
    beta, intercept = cp.Variable(len(network)), cp.Variable()
    if isinstance(kernel, netsvm.LaplacianPseudoinverse):
        penalty = dense_laplacian(network, kernel.normalized)
        constraints = [null_space(penalty).T @ beta == 0]
    else:
        penalty, constraints = np.linalg.inv(dense_kernel(kernel, network)), []
    decision = padded(network, X) @ beta + intercept
    objective = cp.quad_form(beta, cp.psd_wrap(penalty)) / 2 + cp.sum(loss(decision, y))
    cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)

    model = estimator(network, kernel, solver=solver, **parameters).fit(X, y)
    atol = 2e-4 if solver == "dual" else 5e-3
    assert_allclose(model.coef_.ravel(), beta.value[network.positions(X.columns)], atol=atol)
    assert_allclose(
        getattr(model, "decision_function", model.predict)(X), decision.value, atol=5 * atol
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "laplace"])
def test_the_svm_meets_the_kkt_conditions(kernel, seed):
    network, X, _, y = problem(seed)
    C = 10 ** np.random.default_rng(seed).uniform(-1, 1)
    model = netsvm.NetworkSVC(network, KERNELS[seed % 6], kernel=kernel, C=C).fit(X, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = model.dual_coef_[0] * y[model.support_]
    margin = y * model.decision_function(X)
    assert alpha @ y == pytest.approx(0, abs=1e-9)
    assert ((alpha >= 0) & (alpha <= C + 1e-12)).all()
    assert (margin[alpha < C - 1e-9] >= 1 - 1e-3).all()
    assert (margin[alpha > 0] <= 1 + 1e-3).all()
    assert model.hinge_loss_ == pytest.approx(np.maximum(1 - margin, 0).mean(), abs=1e-6)


@pytest.mark.parametrize("nu", [0.01, 0.3, 1.0])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_the_sphere_solves_its_dual(kernel, nu):
    network, X, _, _ = problem(1)
    inner = padded(network, X) @ dense_kernel(KERNELS[1], network) @ padded(network, X).T
    squared = np.diag(inner)[:, None] + np.diag(inner) - 2 * inner
    gram = {"linear": inner, "poly": (0.02 * inner + 1) ** 2, "rbf": np.exp(-0.02 * squared)}[
        kernel
    ]
    alpha = cp.Variable(len(X))
    dual = cp.Problem(
        cp.Maximize(np.diag(gram) @ alpha - cp.quad_form(alpha, cp.psd_wrap(gram))),
        [cp.sum(alpha) == 1, alpha >= 0, alpha <= 1 / (nu * len(X))],
    )
    dual.solve(solver=cp.CLARABEL)
    distance = np.diag(gram) - 2 * gram @ alpha.value + alpha.value @ gram @ alpha.value

    model = netsvm.NetworkSVDD(network, KERNELS[1], nu=nu, kernel=kernel, gamma=0.02)
    decision = model.set_params(degree=2, coef0=1).fit(X).decision_function(X)
    assert_allclose(model.radius_**2 - decision, distance, atol=1e-3 * distance.max())
    primal = model.radius_**2 + np.maximum(-decision, 0).sum() / (nu * len(X))
    assert primal == pytest.approx(dual.value, rel=1e-4)


def test_the_hard_margin_and_its_bound_in_closed_form():
    X = np.array([[0, 1], [0, -1], [3, 1], [3, -1.0]]) @ np.eye(2, 9)
    model = netsvm.NetworkSVC(C=np.inf).fit(X, [0, 0, 1, 1])
    assert model.margin_ == pytest.approx(3, rel=1e-4)
    assert model.radius_**2 == pytest.approx(3.25, rel=1e-4)
    assert model.vc_bound_ == pytest.approx(4 * 3.25 / 9 + 1, rel=1e-4)
    assert model.hinge_loss_ == pytest.approx(0, abs=1e-4)
    assert netsvm.NetworkSVC(C=np.inf).fit(X[:, :1], [0, 0, 1, 1]).vc_bound_ == pytest.approx(2)


def test_a_narrow_hard_margin_is_found():
    model = netsvm.NetworkSVC(C=np.inf).fit([[-9], [-5], [0], [0.1], [1]], [0, 0, 0, 1, 1])
    assert model.margin_ == pytest.approx(0.1, rel=1e-3)


@pytest.mark.parametrize("X", [[[0, 0], [1, 1], [0, 1], [1, 0]], [[1], [1], [1], [1]]])
def test_inseparable_classes_have_no_hard_margin(X):
    with pytest.raises(netsvm.NetsvmError, match="cannot be separated"):
        netsvm.NetworkSVC(C=np.inf).fit(X, [0, 0, 1, 1])


def test_the_radius_covers_samples_past_the_first_round():
    X = np.random.default_rng(0).uniform(-1, 1, size=(900, 2))
    X[-2:] = [[-4, 0], [4, 0]]
    assert netsvm.NetworkSVC(solver="primal").fit(X, X[:, 0] > 0).radius_ == pytest.approx(
        4, rel=1e-4
    )
