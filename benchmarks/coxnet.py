"""The second baseline of benchmarks/cox.py: scikit-survival's lasso, tuned in each outer fold.

scikit-survival pins scikit-learn, so this runs in an environment of its own, without netsvm.
Usage: python coxnet.py FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import sksurv
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv
from threadpoolctl import threadpool_limits


def c_index(y: np.ndarray, risk: np.ndarray) -> float:
    return float(concordance_index_censored(y["event"], y["time"], risk)[0])


def tuned_weights(
    x: np.ndarray, y: np.ndarray, inner: np.ndarray, steps: int, span: float
) -> np.ndarray:
    """Fit the path, and choose on it by the inner folds' C-index."""
    path = CoxnetSurvivalAnalysis(l1_ratio=1, n_alphas=steps, alpha_min_ratio=1 / span).fit(x, y)
    scores = []
    for fold in np.unique(inner):
        train = inner != fold
        model = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=path.alphas_).fit(x[train], y[train])
        scores.append([c_index(y[~train], risk) for risk in (x[~train] @ model.coef_).T])
    # A path may end early.
    return np.asarray(path.coef_[:, pd.DataFrame(scores).dropna(axis=1).mean().argmax()])


def main(folder: Path) -> None:
    outcome, folds, lasso = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t") for name in ("outcome", "folds", "lasso")
    )
    y = Surv.from_arrays(outcome["event"] == 1, outcome["time"])
    x = np.fromfile(folder / "expression.bin").reshape(-1, len(y)).T
    rows = []
    for inner in folds.to_numpy().T:
        train = inner > 0
        started = time.process_time()
        scaled = StandardScaler().fit(x[train]).transform(x)
        weights = tuned_weights(
            scaled[train], y[train], inner[train], int(lasso["steps"][0]), lasso["span"][0]
        )
        seconds = time.process_time() - started
        rows.append(("lasso", seconds, c_index(y[~train], scaled[~train] @ weights)))
    results = pd.DataFrame(rows, columns=["model", "seconds", "c_index"])
    results.to_csv(folder / "Coxnet.tsv", sep="\t", index=False)
    print("scikit-survival", sksurv.__version__)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
