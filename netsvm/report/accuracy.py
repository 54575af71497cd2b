"""The report's blocks on cross-validated performance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import beta
from sklearn.metrics import roc_curve

from netsvm.names import LOSS_PARAMETERS
from netsvm.report.blocks import Block, Picture, View, number, p_value
from netsvm.report.plots.style import CONTROLS, METRICS
from netsvm.report.results import Results

CALIBRATION_BINS = 5


def case_blocks(results: Results, case: dict[str, str]) -> Iterator[Block]:
    folder, rows = "{cohort}/{network}".format(**case), results.rows("performance", **case)
    if rows.empty:
        return
    rows = rows.assign(label=rows["model"], is_baseline=~rows["model"].isin(results.config.models))
    yield Block(
        "All models",
        "Means over the test folds, with 95% intervals that allow for the folds' overlap. "
        "Baselines are grey, and a dotted line is chance.",
        case,
        [Picture(f"{folder}/performance", rows)],
    )
    rows = results.rows("comparisons", **case)
    if len(rows):
        yield Block(
            "Paired differences",
            "Each model less its baseline on the same folds, which is far more precise than "
            "comparing the intervals above. An interval that covers 0 shows no difference. These "
            "intervals are not adjusted for the number of models; the verdicts are.",
            case,
            [
                Picture(
                    f"{folder}/differences",
                    rows.assign(label=rows["model"] + " - " + rows["baseline"]),
                )
            ],
        )


def class_blocks(results: Results, view: View) -> Iterator[Block]:
    variant = results.variants[view.model]
    if view.cohort not in results.outcomes:
        return
    if variant.spec.is_regression:
        means = _out_of_fold(results, view, view.model)
        table = means[["label", "decision"]].set_axis(["observed", "predicted"], axis=1)
        text = "Each sample's mean prediction by the models that did not see it."
        yield Block(
            "Predictions",
            text,
            view.of_class,
            [Picture(view.file("predictions"), table.reset_index())],
        )
        return
    models = [name for name in (view.model, variant.twin, variant.clinical) if name]
    means = {name: _out_of_fold(results, view, name) for name in models}
    pictures = [
        Picture(
            view.file(kind),
            pd.concat(make(part).assign(model=name) for name, part in means.items()),
        )
        for kind, make in {"roc": _roc, "calibration": _calibration}.items()
    ]
    yield Block(
        "ROC curve and calibration",
        f"From each patient's mean score in the test folds, for the class “{view.meaning}”. The "
        "nearer a ROC curve is to the top left, the better. Probabilities can be taken at face "
        "value if the fifths of the patients lie on the diagonal (bars: 95% intervals).",
        view.of_class,
        pictures,
    )


def model_blocks(results: Results, view: View) -> Iterator[Block]:
    folder = f"{view.cohort}/{view.network}/{view.model}"
    tuning = results.rows("tuning", **view.of_model).dropna(axis=1, how="all")
    if len(tuning):
        table, warnings = _tuning(results, view, tuning)
        yield Block(
            "Tuning",
            "The mean score on the inner folds. The larger a marker, the more outer folds chose "
            "it: each takes the most regularised model within one standard error of its best.",
            view.of_model,
            [Picture(f"{folder}/tuning", table)],
            warnings=warnings,
        )
    yield from control_blocks(
        results, f"{folder}/controls", view.of_model, view.of_model, [results.metric]
    )
    mixture = results.rows("kernel_weights", **view.of_model)
    if len(mixture):
        shown = mixture.set_index("source")[["weight", "fold_mean", "fold_sd"]].map(number)
        shown = shown.reset_index().set_axis(
            ["Source", "Final model", "Mean of folds", "SD of folds"], axis=1
        )
        text = "The weight of each source's kernel, with every kernel scaled to the same variance."
        yield Block("Kernel weights", text, view.of_model, table=shown)


def control_blocks(
    results: Results, file: str, scope: dict[str, str], owner: dict[str, str], metrics: list[str]
) -> Iterator[Block]:
    tests = results.rows("controls", **owner, metric=metrics)
    if tests.empty:
        return
    draws = results.rows("control_draws", **owner, metric=metrics)
    draws = draws.merge(tests[["metric", "control", "real"]])
    shown = {
        "Control": tests["control"].map(CONTROLS),
        "Measure": tests["metric"].map(METRICS),
        "Real": tests["real"].map("{:.3f}".format),
        "Mean of controls": tests["control_mean"].map("{:.3f}".format),
        "p": tests["p_value"].map(p_value),
        "Smallest possible p": tests["smallest_p"].map(p_value),
    }
    yield Block(
        f"Controls for {owner.get('model') or owner['selector']} in {owner['cohort']}",
        "Each dot repeats the whole analysis with one ingredient made random; the line is the real "
        "result. That ingredient matters only if the line lies to the right of nearly all dots.",
        scope,
        [Picture(file, draws)],
        pd.DataFrame(shown),
    )


def _out_of_fold(results: Results, view: View, model: str) -> pd.DataFrame:
    """Give one decision, probability, label and weight for each labelled patient."""
    suffix = "" if view.number is None else f":{view.label}"
    rows = results.rows("predictions", **view.case, model=model)
    means = rows.groupby("sample")[[f"decision{suffix}", f"probability{suffix}"]].mean()
    table = means.set_axis(["decision", "probability"], axis=1).join(results.outcomes[view.cohort])
    by_patient = table.groupby(["patient", "label"])[["decision", "probability", "weight"]].mean()
    table = by_patient.reset_index("label")
    return table.assign(positive=table["label"] == (1 if view.number is None else view.number - 1))


def _roc(means: pd.DataFrame) -> pd.DataFrame:
    false, true, _ = roc_curve(means["positive"], means["decision"], sample_weight=means["weight"])
    return pd.DataFrame({"false_positive_rate": false, "true_positive_rate": true})


def _calibration(means: pd.DataFrame) -> pd.DataFrame:
    rows, ordered = [], means.sort_values("probability", kind="stable")
    for members in np.array_split(np.arange(len(ordered)), min(CALIBRATION_BINS, len(ordered))):
        part = ordered.iloc[members]
        weight = part["weight"].to_numpy()
        predicted, observed = (
            np.average(part[name], weights=weight) for name in ("probability", "positive")
        )
        # Jeffreys' interval, on the effective number of patients.
        count = weight.sum() ** 2 / (weight**2).sum()
        low, high = beta.interval(0.95, count * observed + 0.5, count * (1 - observed) + 0.5)
        rows.append((predicted, observed, low, high, len(part)))
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "patients"])


def _tuning(results: Results, view: View, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    names = list(
        rows.columns[rows.columns.get_loc("fold") + 1 : rows.columns.get_loc("inner_score")]
    )
    axis = LOSS_PARAMETERS[results.variants[view.model].spec.estimator][0]
    means = rows.groupby(names, as_index=False)[["inner_score", "chosen"]].mean()
    best = means.loc[means["inner_score"].idxmax()]
    warnings = [
        f"The best {name}, {best[name]:g}, is at the edge of its grid. A wider one might do better."
        for name in names
        if best[name] in (means[name].min(), means[name].max())
        # At small C the curve is flat, and a wider grid would change nothing.
        and best["inner_score"] > means["inner_score"][means[name] != best[name]].max() + 1e-4
    ]
    others = [name for name in names if name != axis and means[name].nunique() > 1]
    table = {
        "parameter": axis,
        "value": means[axis],
        "setting": [", ".join(f"{n} = {row[n]:g}" for n in others) for _, row in means.iterrows()],
        "metric": results.metric,
        "inner_score": means["inner_score"],
        "chosen_share": means["chosen"],
    }
    return pd.DataFrame(table), warnings
