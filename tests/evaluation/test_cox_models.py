"""Cox and sparse models through the pipeline's training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from netsvm.data.pooling import pool
from netsvm.evaluation.grid import ModelGrid, Selection
from netsvm.evaluation.learner_kinds import Sparse
from netsvm.evaluation.nested import cross_validate, fold_scores
from netsvm.evaluation.splits import Scheme
from netsvm.evaluation.training import train
from netsvm.evaluation.training_set import TrainingSet
from netsvm.learning.losses.cox import Cox
from netsvm.outcomes.partial_likelihood import cox_regression
from netsvm.outcomes.time_metrics import c_index
from tests.evaluation.cases import PLAIN, dataset, follow_up, grid

SCHEME = Scheme(seed=1, folds=3, inner_folds=3)
RIDGE = ModelGrid([Cox(C) for C in Cox.parameters["C"].grid], {"expression": [PLAIN]})
PANEL = replace(RIDGE, kind=Sparse([0.2], max_genes=10))
SELECTED = replace(RIDGE, selection=Selection("cox_score", 10))
MODELS = pytest.mark.parametrize(
    "model", [RIDGE, PANEL, SELECTED], ids=["ridge", "panel", "select"]
)


def fitted(model, data):
    return train(model, TrainingSet(model, data, SCHEME), 5)


@MODELS
def test_pure_noise_stays_at_chance(model):
    scores = [fold_scores([model], follow_up(n, signal=0), SCHEME, [1])[0] for n in range(16)]
    assert pd.concat(scores)["value"].mean() == pytest.approx(0.5, abs=0.04)


@MODELS
def test_risks_are_calibrated_in_a_new_cohort(model):
    slopes, ratios = [], []
    for seed in range(6):
        cohort = dataset(seed, 1800)
        saved = fitted(model, cohort.take(np.arange(300))).model
        new = model.viewing(cohort.take(np.arange(300, 1800)))
        risk = saved.predict_risk(new.expression, [5])[:, 0]
        slopes.append(
            cox_regression(np.log(-np.log1p(-risk.clip(max=1 - 1e-15)))[:, None], new.y).coef[0]
        )
        classes = cohort.take(np.arange(300, 1800))
        ratios.append(
            np.average(classes.samples["label"].fillna(0), weights=classes.weights) / risk.mean()
        )
    assert np.mean(slopes) == pytest.approx(1, abs=0.12)
    assert np.mean(ratios) == pytest.approx(1, abs=0.08)


def test_a_useless_covariate_costs_almost_nothing():
    losses = []
    for seed in range(6):
        cohort = follow_up(seed, 1200, signal=0.3)
        data, new = cohort.take(np.arange(200)), cohort.take(np.arange(200, 1200))
        plain, mixed = (
            c_index(fitted(model, data).model.evaluate(new.tables)[:, 0], *new.y.T[:2])
            for model in (RIDGE, replace(RIDGE, covariates=["age"]))
        )
        losses.append(plain - mixed)
    assert np.mean(losses) < 0.01


def test_covariates_alone_are_an_ordinary_cox_model():
    data = follow_up(size=150)
    clinical = data.tables["clinical"]
    design = np.column_stack([clinical["age"], clinical["er"] == "positive"]).astype(float)
    expected = design @ cox_regression(design, data.y).coef
    trained = fitted(ModelGrid([Cox()], covariates=["age", "er"]), data)
    decision = trained.model.evaluate(data.tables)[:, 0]
    assert decision == pytest.approx(expected - np.median(expected), abs=1e-5)
    assert list(trained.tuning.columns) == ["inner_score", "chosen"]


@pytest.mark.parametrize("most", [1, 3, 25])
def test_a_panel_keeps_to_its_size_and_has_a_path_to_tune_on(most):
    trained = fitted(replace(RIDGE, kind=Sparse([0.1], most)), follow_up(size=120))
    assert 1 <= len(trained.model.genes) <= most
    assert (trained.model.weights["weight"] != 0).all()
    assert len(trained.tuning) >= 5


def test_classifiers_and_cox_models_share_their_folds_and_the_c_index():
    data = dataset(size=90)
    svm, cox = (cross_validate(model, data, SCHEME, [1]) for model in (grid(), RIDGE))
    keys = ["sample", "fold"]
    pd.testing.assert_frame_equal(svm["predictions"][keys], cox["predictions"][keys])
    for tables in (svm, cox):
        fold = (
            tables["predictions"]
            .query("fold == 2")
            .join(data.samples[["time", "event"]], on="sample")
        )
        expected = c_index(*fold[["decision", "time", "event"]].to_numpy().T)
        assert (
            tables["scores"].query("fold == 2 and metric == 'c_index'")["value"].item() == expected
        )


def test_a_pool_is_stratified_and_on_one_clock():
    """The second cohort's unit of time decides nothing."""

    def pooled(unit):
        cohorts = {name: dataset(name, 80) for name in "ab"}
        for name, data in cohorts.items():
            data.samples["origin"] = name
        cohorts["b"].samples[["time", "horizon"]] *= unit
        data = pool(cohorts, None)
        model = train(RIDGE, TrainingSet(RIDGE, data, Scheme(by_batch=True)), 5).model
        return model.predict_risk(data.expression, [5])

    assert pooled(16) == pytest.approx(pooled(1))
