import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestCentroid

from netsvm.data.dataset import Dataset
from netsvm.evaluation.stability import (
    Protocol,
    control_draw,
    draw_pair,
    measure_pair,
    real_and_permuted,
    summarize_pairs,
)
from netsvm.outcomes.classes import TwoClasses
from tests.evaluation.cases import GENES, SMOOTH, dataset

DATA = dataset(size=130, signal=0.3).labelled()
DATA = Dataset.build(DATA.tables, TwoClasses(("good", "poor")), label=DATA.y).take(np.arange(120))


@pytest.mark.parametrize(("perturbation", "size", "shared"), [("hard", 60, 0), ("soft", 100, 80)])
def test_subsets_share_what_they_should(perturbation, size, shared):
    numbered = DATA.expression.assign(number=np.arange(120.0))
    data = Dataset({"expression": numbered}, DATA.samples, DATA.outcome)
    members = []
    for side in draw_pair([data], perturbation, 1, 0):
        numbers = np.append(side.values[:, -1], side.test_values[:, -1])
        members.append(set(stats.rankdata(numbers)[: len(side.y)]))
        assert side.values.mean(axis=0) == pytest.approx(0, abs=1e-9)
        assert len(set(numbers)) == 120
    assert [len(part) for part in members] == [size, size]
    assert len(members[0] & members[1]) == shared


def test_a_pair_matches_scipy_and_scikit_learn():
    sides, signatures, aucs = draw_pair([DATA], "hard", 1, 0), [], []
    for side in sides:
        t = stats.ttest_ind(side.values[side.y == 0], side.values[side.y == 1], equal_var=False)[0]
        genes = np.argsort(-np.abs(t))[:20]
        centres = NearestCentroid().fit(side.values[:, genes], side.y).centroids_
        distances = ((side.test_values[:, None, genes] - centres) ** 2).sum(axis=2)
        aucs.append(roc_auc_score(side.test_y, distances[:, 0] - distances[:, 1]))
        signatures.append(set(genes))
    row = measure_pair(sides, SMOOTH[1], Protocol(["ttest"], ["single"], [20])).iloc[0]
    assert row["overlap"] == len(signatures[0] & signatures[1]) / 20
    assert row["auc"] == pytest.approx(np.mean(aucs))


def test_the_network_stabilises_a_planted_signature_and_its_nulls_do_not():
    protocol = Protocol(["random", "ttest", "network_ttest"], ["single"], [40])
    pairs = pd.concat(real_and_permuted([DATA], SMOOTH[1], protocol, "hard", p) for p in range(20))
    table = summarize_pairs(pairs.drop(columns="perturbation"), ["selector", "ensemble"])
    random, plain, smooth = table.itertuples()
    assert random.overlap == pytest.approx(40 / len(GENES), abs=0.04)
    assert random.nogueira == pytest.approx(0, abs=0.06)
    assert smooth.overlap > max(plain.overlap, smooth.overlap_permuted) + 0.2
    primary = Protocol(["network_ttest"], ["single"], [40])
    for control in ("shuffled", "rewired", "permuted"):
        null = control_draw([DATA], SMOOTH[1], primary, "hard", range(5), control, 1)
        assert null["overlap"] < smooth.overlap - 0.1
