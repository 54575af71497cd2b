"""Small studies whose tables are pinned to release 0.1.0 (commit 56115d9).

Each function writes its inputs to a folder and gives a config.
"""

import numpy as np

from tests.project import WORLD, small_config, write_cohort

SMOOTH = {"graph_kernel": {"name": "diffusion", "t": [1, 3], "normalized": True}}


def module_genes(expression, module):
    return expression.columns.intersection(WORLD.genes.query(f"module == {module}").index)


def train_and_test(folder, size=70, edit=lambda expression, sheet: None, **keys):
    cohorts = {name: write_cohort(folder, name, size, edit, signal=0.3) | keys for name in "ab"}
    cohorts["b"] |= {"role": "test", "standardize": True}
    return cohorts


def follow_up(folder):
    sets = [
        "\t".join([f"module {number}", "simulated", *genes.index])
        for number, genes in WORLD.genes.groupby("module")
    ]
    (folder / "sets.gmt").write_text("\n".join(sets) + "\n")
    return small_config(
        folder,
        cohorts=train_and_test(folder, 90, adjust_for=["size_cm"]),
        models={"smooth": SMOOTH, "mixed": {"covariates": ["age", "er"], "weights": "alignment"}},
        controls={"shuffles": 2, "rewirings": 1},
        stability={
            "size": [20, 10],
            "pairs": 2,
            "selectors": ["random", "wilcoxon", "lasso", "rfe", "svm", "network_svm"],
            "ensembles": ["single", "mean"],
            "bootstraps": 3,
        },
        gene_sets={"collections": {"modules": str(folder / "sets.gmt")}, "permutations": 19},
    )


def two_classes(folder):
    def positive(expression, sheet):
        expression += 5

    models = {
        "logistic": {"graph_kernel": {"name": "regularized"}, "estimator": "logistic"},
        "laplace": {"graph_kernel": "pseudoinverse", "kernel": "laplace"},
        "fourier": {"kernel": "rbf", "random_features": 100},
        "min": {"kernel": "min"},
        "sphere": {"estimator": "svdd", "kernel": "poly", "degree": 2, "nu": 0.5},
        "short": {**SMOOTH, "select": {"selector": "network_ttest", "size": 20}},
    }
    outcome = {"column": "relapse", "positive": 1}
    cohorts = train_and_test(folder, edit=positive, outcome=outcome)
    controls = {"shuffles": 0, "random_signatures": 1}
    return small_config(folder, cohorts=cohorts, models=models, controls=controls)


def several_classes(folder):
    def subtypes(expression, sheet):
        sheet["subtype"] = np.resize(["basal", "luminal", "other"], len(sheet))
        for module, name in enumerate(sheet["subtype"][:3], start=4):
            expression.loc[sheet["subtype"] == name, module_genes(expression, module)] += 0.6

    cohorts = train_and_test(folder, 60, subtypes, outcome={"column": "subtype"})
    return small_config(folder, cohorts=cohorts)


def number(folder):
    def response(expression, sheet):
        sheet["dose"] = 1000 + 50 * expression[module_genes(expression, 0)].mean(axis=1)

    cohorts = train_and_test(folder, 60, response, outcome={"column": "dose", "continuous": True})
    models = {"svr": {**SMOOTH, "estimator": "svr"}, "ridge": {"estimator": "ridge"}}
    return small_config(folder, cohorts=cohorts, models=models)


def pool(folder):
    def patients(expression, sheet):
        sheet["patient"] = np.arange(len(sheet)).clip(4)

    cohorts = {
        name: write_cohort(folder, name, 60, patients, shift=1.0) | {"standardize": True}
        for name in "abc"
    }
    for name, cohort in cohorts.items():
        cohort["group"] = "patient" if name == "a" else False
    cohorts["c"]["role"] = "test"
    stability = {"size": 20, "pairs": 2, "perturbations": ["soft", "between"]}
    return small_config(folder, cohorts=cohorts, stability=stability)


STUDIES = {
    study.__name__: study for study in (follow_up, two_classes, several_classes, number, pool)
}
