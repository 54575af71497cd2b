"""Any combination of features is refused by the config, or runs, saves, loads and predicts."""

import os
import warnings

import numpy as np
import pandas as pd
import pytest

from netsvm import NetsvmError, NetsvmWarning, load_model, read_expression
from netsvm.config.run import parse_config
from tests.project import WORLD, run_study, small_config, write_cohort

DRAWS = int(os.environ.get("NETSVM_DRAWS", 15))
OUTCOMES = [
    ({"column": "relapse", "positive": 1}, ["svc", "logistic", "svdd"]),
    ({"column": "subtype"}, ["svc", "logistic"]),
    ({"column": "dose", "continuous": True}, ["svr", "ridge"]),
    ({"time": "years", "event": "relapse", "horizon": [5, 8]}, ["svc", "logistic", "cox", "svdd"]),
    ({"time": "years", "event": "relapse"}, ["cox"]),
]


def with_everything(expression, sheet):
    rng = np.random.default_rng(len(sheet))
    expression += 6
    sheet["patient"] = (
        np.arange(len(sheet)).clip(max=len(sheet) - 7) - np.arange(len(sheet)) % 9 // 8
    )
    sheet["centre"] = np.resize(list("xyz"), len(sheet))
    sheet["subtype"] = rng.permutation(np.resize(["basal", "luminal", "other"], len(sheet)))
    sheet["dose"] = expression.iloc[:, :5].sum(axis=1)
    sheet.loc[sheet.index[::11], "age"] = np.nan


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    cohorts = {}
    for size, name in enumerate("ab", start=66):
        cohort = write_cohort(folder, name, size, with_everything)
        samples = pd.read_csv(cohort["samples"], sep="\t", index_col=0).index
        extra = pd.DataFrame(np.random.default_rng(size).normal(size=(size, 6)), samples)
        extra.add_prefix("f").T.to_csv(folder / f"{name}_extra.csv")
        (extra @ extra.T).to_csv(folder / f"{name}_kernel.csv")
        cohort["matrices"] = {"extra": str(folder / f"{name}_extra.csv")}
        cohort["kernels"] = {"made": str(folder / f"{name}_kernel.csv")}
        cohorts[name] = cohort
    return cohorts


def draw_model(rng, estimators):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    options = {
        "graph_kernel": (0.5, pick("diffusion", "pseudoinverse", "regularized", "regularized")),
        "kernel": (0.35, pick("poly", "rbf", "rbf", "laplace", "min")),
        "random_features": (0.15, 30),
        "C": (0.15, pick(float("inf"), [1, float("inf")], 0.5)),
        "l1_ratio": (0.3, pick(1, 0.3, [0.2, 0.9])),
        "max_genes": (0.2, 8),
        "select": (
            0.3,
            {"selector": pick("ttest", "network_ttest", "svm", "cox_score"), "size": 70},
        ),
        "genes": (0.15, list(WORLD.genes.index[:110])),
        "covariates": (0.4, ["age", "er"]),
        "matrices": (0.25, "extra"),
        "kernels": (0.15, "made"),
        "networks": (0.15, "two"),
        "weights": (0.3, "alignment"),
        "expression": (0.1, False),
    }
    chosen = {key: value for key, (chance, value) in options.items() if rng.random() < chance}
    return {"estimator": pick(*estimators), "patient_data": True, **chosen}


def draw_config(seed, files, folder):
    """Draw until the config alone is valid, since a refusal there is a message by construction."""
    rng = np.random.default_rng(seed)
    outcome, estimators = OUTCOMES[seed % len(OUTCOMES)]
    while True:
        keys = {"outcome": outcome, "batch": "centre", "group": rng.choice([None, "patient"])}
        roles = ["train", *rng.choice(["train", "test"], rng.integers(2)).tolist()]
        cohorts = {
            n: files[n] | keys | {"role": role} for n, role in zip("ab", roles, strict=False)
        }
        model = draw_model(rng, estimators)
        config = small_config(folder, cohorts=cohorts, models={"m": model})
        if "networks" in model:
            config["networks"]["two"] = config["networks"]["net"]
        config["validation"] |= {"folds": 2, "leave_one_batch_out": bool(rng.random() < 0.3)}
        config["controls"] = {"shuffles": int(rng.random() < 0.3)}
        try:
            parse_config(config)
        except NetsvmError:
            continue
        return config


@pytest.mark.parametrize("seed", range(DRAWS))
def test_a_valid_combination_works(seed, files, tmp_path):
    config = draw_config(seed, files, tmp_path)
    tables = run_study(config)
    main = tables["performance"].drop_duplicates(["cohort", "network", "model"])
    assert main["estimate"].notna().all()
    cohort = files["a"]
    X = read_expression(cohort["expression"])
    others = {
        "samples": pd.read_csv(cohort["samples"], sep="\t", index_col=0),
        "matrices": {"extra": pd.read_csv(cohort["matrices"]["extra"], index_col=0).T},
    }
    saved = sorted(tmp_path.glob("results/models/*/*/*.netsvm"))
    assert len(saved) == len(tables["models"])
    for model in map(load_model, saved):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NetsvmWarning)
            if model.provenance["model"]["kernels"]:
                with pytest.raises(NetsvmError, match="supplied kernel"):
                    model.score_table(X, **others)
                continue
            table = model.score_table(X, standardize="pool" in model.provenance, **others)
        assert np.isfinite(table[["decision", "weight_missing"]]).all(axis=None)
