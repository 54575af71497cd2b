import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from netsvm import NetworkCox, NetworkSVC, load_model, save_model
from netsvm.learning.gene_table import loadings
from tests.project import WORLD

X, SHEET = WORLD.cohort("a", 90, signal=0.4)
X = (X - X.mean()).assign(constant=5.0)


def test_a_loading_is_a_correlation_and_0_without_variation():
    rng = np.random.default_rng(0)
    values, decisions = rng.normal(9, 2, (30, 4)), rng.normal(size=(30, 2))
    expected = np.corrcoef(decisions.T, values.T)[:2, 2:]
    values[:, 0] = expected[:, 0] = 0
    assert_allclose(loadings(values + 0.1, decisions), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (NetworkSVC(C=0.01), SHEET["relapse"]),
        (NetworkSVC(kernel="rbf"), SHEET["grade"]),
        (NetworkCox(C=0.1, l1_ratio=1), SHEET[["years", "relapse"]].to_numpy()),
    ],
)
def test_estimators_and_their_files_rank_by_loading(model, y, tmp_path):
    model.fit(X, y)
    decisions = pd.DataFrame(getattr(model, "decision_function", model.predict)(X), X.index)
    save_model(model, tmp_path / "model.netsvm", patient_data=True)
    for table in (model.gene_weights(), load_model(tmp_path / "model.netsvm").gene_weights()):
        for output, (_, own) in enumerate(table.groupby("class")):
            varying = own.drop(index="constant", errors="ignore").sort_values("rank")
            expected = X[varying.index].corrwith(decisions[output])
            assert_allclose(varying["loading"], expected, atol=1e-9)
            assert list(varying["rank"]) == list(range(1, len(varying) + 1))
            assert expected.abs().round(6).is_monotonic_decreasing
