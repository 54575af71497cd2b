"""A new loss, outcome or graph kernel is one class and one entry in its table."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from netsvm import NetsvmError, load_model, read_expression
from netsvm.config.run import parse_config
from netsvm.graph.kernels import KERNELS, GraphKernel
from netsvm.learning.losses.base import Loss
from netsvm.learning.losses.table import LOSSES
from netsvm.learning.solution import Solution
from netsvm.outcomes import kinds
from netsvm.outcomes.base import Calibrated, Outcome
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.metrics import METRICS, Metric
from netsvm.outcomes.responses import Response
from netsvm.parameters import COUNT, Parameter
from tests.project import WORLD, one, run_study, small_config, write_cohort

MEDIAN_ERROR = Metric(
    "median_error",
    "Median error",
    lambda y, decision, weights: float(np.median(np.abs(y - decision[:, 0]))),
    bounds=(0, np.inf),
    direction=-1,
)


class Walk(GraphKernel):
    """(I - L/bound)^(2 steps), with a whole number of steps and no `normalized`."""

    name = "walk"
    parameters: ClassVar = {"steps": COUNT}

    def __init__(self, steps=1):
        self.steps = steps

    def _kernel(self, laplacian):
        def walk(panel):
            for _ in range(2 * self.steps):
                panel = panel - laplacian.matrix @ panel / laplacian.bound
            return panel

        return walk


@dataclass(frozen=True)
class Fold(Outcome):
    """A positive number, learned on the scale of its logarithm."""

    kind = "a fold change"
    keys = frozenset({"fold_change"})
    default_estimator = "least_squares"
    metrics = (MEDIAN_ERROR,)

    def read(self, keys, sheet):
        return self, {"label": np.log2(sheet.numbers(keys["fold_change"]))}

    def strata(self, samples):
        return (samples["label"] > 0).to_numpy(dtype=int)

    def check_folds(self, samples, fold, folds):
        pass

    def what_is_missing(self, samples):
        return None

    def calibrate(self, y, weights, fitted, held_out, covariates):
        return Calibrated(np.ones(1), np.zeros(1), Response())

    def gene_statistic(self, values, y):
        return (y - y.mean())[None] @ values

    def record(self, samples, logbook):
        logbook.note(f"Used: {len(samples)} fold changes.")

    def batch_p_value(self, samples):
        return 1.0


@dataclass(frozen=True)
class LeastSquares(Loss):
    name = "least_squares"
    sentence = "a toy least-squares machine"
    serves = (TwoClasses, Fold)
    parameters: ClassVar = {"damping": Parameter((0.3, 3.0))}

    damping: float = 1.0

    @property
    def flexibility(self):
        return -self.damping

    def dual(self, problem):
        y = problem.y.astype(float)
        coef = np.linalg.solve(problem.centred + self.damping * np.eye(len(y)), y - y.mean())
        return problem.uncentred(Solution(coef[None], np.array([y.mean()])))


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(KERNELS, Walk.name, Walk)
    monkeypatch.setitem(LOSSES, LeastSquares.name, LeastSquares)
    monkeypatch.setitem(METRICS, MEDIAN_ERROR.name, MEDIAN_ERROR)
    kinds.OUTCOMES.append(Fold)
    yield
    kinds.OUTCOMES.remove(Fold)


def with_fold_change(expression, sheet):
    genes = expression.columns.intersection(WORLD.genes.query("module == 0").index)
    sheet["fold"] = 2 ** (expression[genes].mean(axis=1) - expression[genes].mean(axis=None))


@pytest.mark.parametrize(
    ("outcome", "metric", "good"),
    [
        ({"column": "relapse", "positive": 1}, "auc", (0.7, 1)),
        ({"fold_change": "fold"}, "median_error", (0, 0.25)),
    ],
)
def test_toys_run_from_config_to_report(registered, tmp_path, outcome, metric, good):
    cohorts = {
        n: write_cohort(tmp_path, n, edit=with_fold_change) | {"outcome": outcome} for n in "ab"
    }
    cohorts["b"]["role"] = "test"
    toy = {"estimator": "least_squares", "graph_kernel": {"name": "walk", "steps": [1, 2]}}
    config = small_config(tmp_path, cohorts=cohorts, models={"toy": toy}, controls={"shuffles": 1})
    tables = run_study(config, with_report=True)
    for table in ("performance", "transfer"):
        assert good[0] < one(tables[table], "estimate", model="toy", metric=metric) < good[1]
    tuning = tables["tuning"].query("model == 'toy'")
    assert (set(tuning["steps"]), set(tuning["damping"])) == ({1, 2}, {0.3, 3})
    methods = (tmp_path / "results/methods.txt").read_text("utf-8")
    assert "a toy least-squares machine" in methods
    assert "steps = 1, 2" in methods
    assert METRICS[metric].label in (tmp_path / "results/report.html").read_text("utf-8")
    saved = load_model(tmp_path / "results/models/a/net/toy.netsvm")
    decision = saved.decision_function(read_expression(cohorts["b"]["expression"]))
    published = tables["external_predictions"].query("model == 'toy'")["decision"]
    pd.testing.assert_series_equal(
        pd.Series(decision), published, check_index=False, check_names=False
    )


@pytest.mark.parametrize(
    ("kernel", "message"),
    [({"steps": 1.5}, "steps: .*integer"), ({"normalized": True}, "unknown key 'normalized'")],
)
def test_the_config_takes_a_kernels_own_types(registered, tmp_path, kernel, message):
    config = small_config(tmp_path, models={"m": {"graph_kernel": {"name": "walk", **kernel}}})
    with pytest.raises(NetsvmError, match=message):
        parse_config(config)
