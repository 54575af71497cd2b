import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_selection import RFE
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from netsvm import Diffusion, GeneSelector, NetsvmError, NetworkSVC
from netsvm.graph.smoother import Smoother
from netsvm.outcomes import gene_statistics
from netsvm.signatures import ensembles
from netsvm.signatures.agreement import nogueira, overlap
from netsvm.signatures.ensembles import Rankings
from netsvm.signatures.evidence import Evidence, Subset
from netsvm.signatures.selectors import SELECTORS, Selector
from tests.reference import dense_kernel, random_expression, random_network

NETWORK, KERNEL = random_network(0), Diffusion(0.3)


def sample(seed=0, samples=40, genes=25):
    rng = np.random.default_rng(seed)
    y = (np.arange(samples) % 3 == 0).astype(int)
    return rng.normal(size=(samples, genes)) + np.outer(y, rng.normal(size=genes)), y


def evidence(X, y, depth=5):
    return Evidence(Subset(X, Smoother.identity(X.shape[1])), np.arange(len(y)), y, depth, 0.1)


@pytest.mark.parametrize("seed", range(3))
def test_filters_match_scipy_or_their_formulas(seed):
    X, y = sample(seed)
    X = X.round(1)  # With ties.
    low, high = X[y == 0], X[y == 1]
    d, v0, v1 = high.mean(0) - low.mean(0), low.var(0, ddof=1), high.var(0, ddof=1)
    ranks = stats.mannwhitneyu(high, low, use_continuity=False, method="asymptotic")
    welch = stats.ttest_ind(high, low, equal_var=False).statistic
    assert gene_statistics.welch_t(X, y) == pytest.approx(welch)
    assert 2 * stats.norm.sf(np.abs(gene_statistics.wilcoxon_z(X, y))) == pytest.approx(
        ranks.pvalue
    )
    divergences = [(np.log(b / a) + (a + d**2) / b - 1) / 2 for a, b in [(v0, v1), (v1, v0)]]
    assert gene_statistics.relative_entropy(X, y) == pytest.approx(sum(divergences))
    grid = np.linspace(-15, 15, 6001)[:, None]
    densities = stats.norm.pdf(grid, 0, v0**0.5) * stats.norm.pdf(grid, d, v1**0.5)
    affinity = np.trapezoid(densities**0.5, grid[:, 0], axis=0)
    assert gene_statistics.bhattacharyya(X, y) == pytest.approx(-np.log(affinity))
    fit = stats.linregress(X[:, 0], X[:, 1])
    assert gene_statistics.slope_t(X[:, :1], X[:, 1]) == pytest.approx(fit.slope / fit.stderr)


@pytest.mark.parametrize("selector", sorted(SELECTORS.keys() - {"random"}))
def test_a_strong_gene_comes_first_and_a_constant_one_never(selector):
    X, y = sample()
    X[:, 3], X[:, 7] = 4.2, 6 * y + 0.1 * X[:, 7]
    signature = Rankings(selector, evidence(X, y), 0).signature(5)
    assert signature[0] == 7
    assert 3 not in signature


def test_the_first_elimination_is_scikit_learns():
    X, y = sample()
    svm = SVC(kernel="linear", C=0.1 / X.var(axis=0).sum(), class_weight="balanced", tol=1e-6)
    kept = RFE(svm, n_features_to_select=20, step=5).fit(X, y).get_support(indices=True)
    assert sorted(Rankings("rfe", evidence(X, y), 0).signature(20)) == list(kept)


def test_greedy_selection_matches_a_brute_force_search():
    (X, y), chosen = sample(), []

    def error(gene):
        return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X[:, [*chosen, gene]]]), y)[1][0]

    for _ in range(5):
        chosen.append(min(set(range(25)) - set(chosen), key=error))
    assert list(Rankings("gfs", evidence(X, y), 0).signature(5)) == chosen


def test_the_lasso_ranks_by_order_of_entry():
    (X, y), entered = sample(), {}
    for alpha in np.geomspace(1, 0.02, 300):
        entered |= dict.fromkeys(np.flatnonzero(Lasso(alpha, tol=1e-8).fit(X, y).coef_))
    assert list(Rankings("lasso", evidence(X, y), 0).signature(5)) == list(entered)[:5]


@pytest.mark.parametrize("selector", ["gfs", "lasso"])
def test_a_selector_that_runs_out_gives_a_shorter_signature(selector):
    X, y = sample(samples=12, genes=60)
    assert 0 < len(Rankings(selector, evidence(X, y, 50), 0).signature(50)) < 25


def test_network_selectors_match_dense_computations():
    X, y = random_expression(NETWORK, 1), np.arange(30) % 2
    nodes = NETWORK.positions(X.columns)
    smoothed = X.to_numpy() @ dense_kernel(KERNEL, NETWORK)[np.ix_(nodes, nodes)]
    gram = smoothed @ X.to_numpy().T
    svm = SVC(kernel="precomputed", C=5 / (gram.diagonal().mean() - gram.mean()), tol=1e-7)
    beta = svm.fit(gram, y).dual_coef_[0] @ smoothed[svm.support_]
    merits = {
        "network_ttest": stats.ttest_ind(smoothed[y == 0], smoothed[y == 1], equal_var=False)[0],
        "network_svm": beta / smoothed.std(axis=0),
        "network_svm_raw": beta,
    }
    for name, merit in merits.items():
        selector = GeneSelector(name, 6, network=NETWORK, graph_kernel=KERNEL, C=5).fit(X, y)
        assert list(selector.signature_) == list(np.argsort(-np.abs(merit))[:6])


def test_ensembles_follow_their_formulas_on_one_set_of_rankings(monkeypatch):
    ranks, calls = np.array([[1, 2, 3, 4, 5], [5, 2, 1, 3, 4], [1, 3, 4, 2, 5]]), []

    def scripted(data):
        calls.append(data.rows)
        return -ranks[len(calls) - 1].astype(float)

    monkeypatch.setitem(ensembles.SELECTORS, "scripted", Selector(scripted))
    rankings = Rankings("scripted", evidence(*sample(genes=5)), 0, bootstraps=3)
    assert set(rankings.signature(2, "mean")) == {0, 1}
    assert list(rankings.signature(2, "exponential")) == [0, 2]
    assert list(rankings.signature(1, "frequency")) == [0]
    assert rankings.signature(3, "frequency")[0] == 1
    assert len(calls) == 3
    assert all(len(set(rows)) < len(rows) == 40 for rows in calls)


def test_ties_are_broken_by_the_seed_and_not_by_file_order():
    data = evidence(np.tile(sample()[0][:, :1], 200), sample()[1])
    first, second, again = (Rankings("ttest", data, seed).signature(20) for seed in (0, 1, 0))
    assert overlap(first, second) < 0.4
    assert list(first) == list(again)


@pytest.mark.parametrize("seed", range(5))
def test_nogueira_equals_kuncheva_at_equal_sizes(seed):
    rng, genes, size = np.random.default_rng(seed), 60, 10 + seed
    first, second = (rng.permutation(genes)[:size] for _ in range(2))
    common = len(set(first) & set(second))
    kuncheva = (common * genes - size**2) / (size * (genes - size))
    assert nogueira(first, second, genes) == pytest.approx(kuncheva)
    assert overlap(first, second) == common / size


def test_a_selector_hands_gene_names_down_a_pipeline():
    X, y = random_expression(NETWORK, 1), pd.Series(np.arange(30) % 2)
    steps = GeneSelector("network_ttest", 5, network=NETWORK), NetworkSVC(NETWORK)
    pipeline = make_pipeline(*steps).set_output(transform="pandas").fit(X, y)
    assert set(pipeline[-1].gene_weights().index) == set(X.columns[pipeline[0].signature_])
    with pytest.raises(NetsvmError, match="needs a network"):
        GeneSelector("network_ttest").fit(X, y)
