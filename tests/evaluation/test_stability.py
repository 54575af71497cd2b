from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestCentroid
from statsmodels.duration.hazard_regression import PHReg

from netsvm.arrays import stream
from netsvm.data.dataset import Dataset
from netsvm.evaluation import stability_summaries as summaries
from netsvm.evaluation.inference import HELPS, NOT_SHOWN
from netsvm.evaluation.stability import Protocol, SignatureSpec, Study, measure_pair
from netsvm.evaluation.stability_controls import control_draws
from netsvm.evaluation.subsets import Population, draw_pair
from netsvm.graph.nulls import shuffled
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.follow_up import FollowUp
from tests.evaluation.cases import GENES, SMOOTH, dataset

FOLLOWED = dataset(size=130, signal=0.3)
DATA = FOLLOWED.labelled()
DATA = Dataset.build(DATA.tables, TwoClasses(("good", "poor")), label=DATA.y).take(np.arange(120))
STUDY = Study([Population(DATA)], SMOOTH[1], Protocol())
BLOCK = SMOOTH[1](np.eye(len(GENES)))


def single(selector, size=20):
    return SignatureSpec(selector, "single", size)


def follow_up_study(data=FOLLOWED):
    return replace(STUDY, cohorts=[Population(data.viewed_as(data.outcome.viewed_as([FollowUp])))])


def welch(values, y):
    return stats.ttest_ind(values[y == 1], values[y == 0], equal_var=False)[0]


def cox_scores(values, y):
    """Give each column's score function and score statistic."""
    models = [PHReg(y[:, 0], column[:, None], y[:, 1], ties="efron") for column in values.T]
    scores = np.array([model.score(np.zeros(1)).item() for model in models])
    return scores, scores / np.sqrt([-model.hessian(np.zeros(1)).item() for model in models])


@pytest.mark.parametrize(("perturbation", "size", "shared"), [("hard", 60, 0), ("soft", 100, 80)])
def test_subsets_share_what_they_should(perturbation, size, shared):
    numbered = DATA.expression.assign(number=np.arange(120.0))
    data = Dataset({"expression": numbered}, DATA.samples, DATA.outcome)
    members = []
    for choosing, testing in draw_pair([Population(data)], perturbation, 1, 0):
        numbers = np.append(choosing.values[:, -1], testing.values[:, -1])
        members.append(set(stats.rankdata(numbers)[: len(choosing.values)]))
        assert choosing.values.mean(axis=0) == pytest.approx(0, abs=1e-9)
        assert len(set(numbers)) == 120
    assert [len(part) for part in members] == [size, size]
    assert len(members[0] & members[1]) == shared


@pytest.mark.parametrize(
    ("selector", "own", "smoothed"),
    [("ttest", 1, 0), ("network_ttest", 0, 1), ("network_blend", 1, 1)],
)
def test_a_pair_matches_scipy_and_scikit_learn(selector, own, smoothed):
    signatures, aucs, replications = [], [], []
    for choosing, testing in STUDY.subsets(1):
        y, test_y = choosing.views[0].y, testing.views[0].y
        t = welch(choosing.values, y)
        genes = np.argsort(-np.abs(own * t + smoothed * welch(choosing.values @ BLOCK, y)))[:20]
        centres = NearestCentroid().fit(choosing.values[:, genes], y).centroids_
        distances = ((testing.values[:, None, genes] - centres) ** 2).sum(axis=2)
        aucs.append(roc_auc_score(test_y, distances[:, 0] - distances[:, 1]))
        replications.append((np.sign(t) * welch(testing.values, test_y))[genes].mean())
        signatures.append(set(genes))
    row = measure_pair(STUDY, 1, [single(selector)])["stability_pairs"].iloc[0]
    assert row["overlap"] == len(signatures[0] & signatures[1]) / 20
    assert row["auc"] == pytest.approx(np.mean(aucs))
    assert row["replication"] == pytest.approx(np.mean(replications))


def test_a_pair_on_follow_up_matches_statsmodels():
    # Distinct times, so that the score function is that of the martingale residuals in any rule.
    times = FOLLOWED.samples["time"] + np.arange(130) * 1e-6
    data = replace(FOLLOWED, samples=FOLLOWED.samples.assign(time=times)).with_genes(GENES[:25])
    study = replace(follow_up_study(data), smoother=SMOOTH[1].take(np.arange(25)))
    subsets = study.subsets(1)
    assert [len(subset.choosing.values) for subset in subsets] == [65, 65]
    found = [cox_scores(subset.choosing.values, subset.choosing.views[0].y) for subset in subsets]
    signatures, concordances, replications = [], [], []
    for (_, testing), (scores, z), (_, other_z) in zip(subsets, found, found[::-1], strict=True):
        genes = np.argsort(-np.abs(z))[:6]
        risk = testing.values[:, genes] @ scores[genes]
        time, event = testing.views[0].y.T[:2]
        comparable = (time[:, None] < time) & (event[:, None] == 1)
        concordances.append((risk[:, None] > risk)[comparable].mean())
        replications.append((np.sign(z) * other_z)[genes].mean())
        signatures.append(set(genes))
    row = measure_pair(study, 1, [single("cox_score", 6)])["stability_pairs"].iloc[0]
    assert row["overlap"] == len(signatures[0] & signatures[1]) / 6
    assert row["c_index"] == pytest.approx(np.mean(concordances))
    assert row["replication"] == pytest.approx(np.mean(replications))


def test_a_class_selector_uses_the_labelled_patients_of_a_follow_up_subset():
    numbered = FOLLOWED.expression.assign(**{GENES[0]: np.arange(130.0)})
    study = follow_up_study(replace(FOLLOWED, tables={"expression": numbered}))
    (found,) = study.pair(1).signatures([single("ttest")])
    for (choosing, testing), genes in zip(found.subsets, found.genes, strict=True):
        numbers = np.append(choosing.values[:, 0], testing.values[:, 0])
        label = FOLLOWED.samples["label"].to_numpy()[numbers.argsort().argsort()[:65]]
        assert np.isnan(label).any()
        assert list(genes) == list(np.argsort(-np.abs(welch(choosing.values, label)))[:20])


def test_the_network_stabilises_a_planted_signature_and_its_nulls_do_not():
    specs = [single(name, 40) for name in ("random", "ttest", "network_ttest")]
    pairs = pd.concat(measure_pair(STUDY, pair, specs)["stability_pairs"] for pair in range(20))
    table = summaries.summarize_pairs(pairs.drop(columns="perturbation"), ["selector", "ensemble"])
    random, plain, smooth = table.itertuples()
    assert random.overlap == pytest.approx(40 / len(GENES), abs=0.04)
    assert random.nogueira == pytest.approx(0, abs=0.06)
    assert smooth.overlap > max(plain.overlap, smooth.overlap_permuted) + 0.2
    for control in ("shuffled", "rewired", "permuted"):
        null = control_draws(STUDY, specs[2], range(5), control, [1])["control_draws"]
        assert null.set_index("metric")["value"]["overlap"] < smooth.overlap - 0.1


@pytest.mark.parametrize("study", [STUDY, follow_up_study()], ids=["classes", "follow-up"])
def test_shuffles_that_share_their_subsets_equal_whole_analyses(study):
    spec = single("network_blend")
    tables = control_draws(study, spec, [1, 2], "shuffled", [3, 4], profile=[5, 50])
    for draw in (3, 4):
        (smoother,) = shuffled([study.smoother], stream(0, "shuffled", draw))
        null = replace(study, smoother=smoother)
        specs = [spec._replace(size=size) for size in (20, 5, 50)]
        pairs = pd.concat(measure_pair(null, pair, specs)["stability_pairs"] for pair in (1, 2))
        means = pairs.groupby("size").mean(numeric_only=True)
        drawn = tables["control_draws"].query(f"draw == {draw}")
        assert list(drawn["value"]) == pytest.approx(list(means.loc[20, drawn["metric"]]))
        profile = tables["profile_draws"].query(f"draw == {draw}")
        assert list(profile["overlap"]) == pytest.approx(list(means["overlap"][[5, 50]]))


def test_of_twenty_alike_rows_only_one_can_pass_at_any_size():
    """This is what holds the false claims to 5%, however the sizes are correlated."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        values = rng.standard_normal((20, 5)) @ rng.standard_normal((5, 5)) * [1, 2, 4, 8, 16]
        p = np.array(
            [summaries.max_statistic_p(values[k], np.delete(values, k, 0)) for k in range(20)]
        )
        assert (p.min(axis=1) <= 0.05).sum() == 1
        assert (p >= stats.rankdata(-values, axis=0) / 20 - 1e-12).all()


def test_a_profile_helps_only_where_it_beats_the_twin_and_the_shuffles():
    case = {"cohort": "a", "network": "net"}
    sizes = [10, 20, 50, 100]
    overlaps = {"smooth": [0.2, 0.3, 0.6, 1.0], "plain": [0.3, 0.1, 0.2, 1.0]}
    pairs = pd.concat(
        pd.DataFrame({**case, "selector": name, "size": sizes, "overlap": values, "replication": 1})
        for name, values in overlaps.items()
    )
    draws = pd.concat(
        pd.DataFrame({**case, "draw": k, "size": sizes, "overlap": [0, k / 50, k / 100, 1]})
        for k in range(19)
    )
    table = summaries.profile(pairs, draws, "smooth", "plain")
    assert list(table["verdict"]) == [NOT_SHOWN, NOT_SHOWN, HELPS, NOT_SHOWN]
    assert list(table["p_value"]) == [0.05, 0.25, 0.05, 1]
    assert list(table["p_adjusted"]) == [0.05, 0.25, 0.05, 1]
    assert list(table["overlap_shuffled"]) == pytest.approx([0, 0.18, 0.09, 1])
    untested = summaries.profile(pairs, draws[:0], "smooth", "plain")
    assert set(untested["verdict"]) == {NOT_SHOWN}
