"""How well the models predict in cross-validation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsvm.outcomes.metrics import AVERAGE_PRECISION, RANKINGS, SPEARMAN, WITHIN_BATCHES
from netsvm.report.chapters.rows import forest, intervals, row_labels, whose, without_flattery
from netsvm.report.parts import Exhibit, Picture, Scope
from netsvm.report.results import Results, where
from netsvm.report.wording import (
    CONTROLS,
    Footnotes,
    chance_level,
    metric_title,
    number,
    p_value,
)


def overview_exhibits(results: Results) -> Iterator[Exhibit]:
    rows = headline_rows(results)
    titles = results.measures(rows)
    notes = Footnotes()
    cells = {
        "Genes in the final model": _gene_counts(results, rows),
        "Measure": titles,
        "Estimate": notes.mark_all(intervals(rows), rows["note"]),
    }
    picture = forest(
        "answer.performance",
        rows,
        "estimate",
        label=row_labels(rows),
        is_baseline=results.is_baseline(rows["model"]),
        measure=f"{' or '.join(titles.unique())}, cross-validated",
        reference=chance_level(results.metric),
    )
    yield Exhibit(
        "All models in cross-validation",
        "Each model is scored on patients that it was not trained on. Where a batch goes with the "
        "outcome, patients are compared only within their batch.",
        pictures=[picture],
        table=whose(results, rows).assign(**cells),
        footnotes=notes.lines,
    )


def headline_rows(results: Results) -> pd.DataFrame:
    """Give each model's figure, within batches wherever those go with the outcome."""
    ranking = results.metric if results.metric in RANKINGS else SPEARMAN.name
    metrics = [WITHIN_BATCHES[ranking].name, results.metric]
    rows = results.rows("performance", model=results.shown_models)
    rows = results.at_first_horizon(pd.concat(where(rows, metric=name) for name in metrics))
    return rows.drop_duplicates(["cohort", "network", "model"]).sort_index()


def performance_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        folder = "{cohort}/{network}".format(**case)
        rows = without_flattery(results.rows("performance", **case))
        if rows["estimate"].count():
            rows = rows.assign(
                label=rows["model"],
                measure=results.measures(rows),
                is_baseline=results.is_baseline(rows["model"]),
                chance=[_chance(results, case["cohort"], metric) for metric in rows["metric"]],
            )
            yield Exhibit(
                "All models, by every measure",
                "Means over the test folds, with 95% intervals that allow for the folds' overlap. "
                "Baselines are grey, and a dotted line is chance.",
                case,
                [Picture("performance", f"{folder}/performance", rows)],
            )


def difference_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        folder = "{cohort}/{network}".format(**case)
        rows = results.rows("comparisons", **case)
        if len(rows):
            labels = rows["model"] + " - " + rows["baseline"]
            rows = rows.assign(label=labels, measure=results.measures(rows))
            yield Exhibit(
                "Paired differences",
                "Each model less its baseline on the same folds, which is far more precise than "
                "comparing their own intervals. An interval that covers 0 shows no difference. "
                "These intervals are not adjusted for the number of models; the verdicts are.",
                case,
                [Picture("differences", f"{folder}/differences", rows)],
            )


def model_control_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        scope = choice.of_model
        metric = results.metric_of(choice.model)
        yield from control_exhibits(results, choice.file("controls"), scope, scope, [metric])


def mixture_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("kernel_weights", **choice.of_model)
        if len(rows):
            shown = {
                "Source": rows["source"],
                "Final model": rows["weight"].map(number),
                "Mean of folds": rows["fold_mean"].map(number),
                "SD of folds": rows["fold_sd"].map(number),
            }
            yield Exhibit(
                "Weights of the sources of data",
                "The weight of each source's kernel, with all kernels scaled to one variance.",
                choice.of_model,
                table=pd.DataFrame(shown),
            )


def control_exhibits(
    results: Results, file: str, scope: Scope, owner: Scope, metrics: list[str]
) -> Iterator[Exhibit]:
    """Set the real result of `owner`, a model or a selector, against its controls."""
    tests = results.rows("controls", **owner, metric=metrics)
    if tests.empty:
        return
    draws = results.rows("control_draws", **owner, metric=metrics)
    draws = draws.merge(tests[["metric", "control", "real"]])
    shown = {
        "Control": tests["control"].map(CONTROLS),
        "Measure": tests["metric"].map(metric_title),
        "Real": tests["real"].map("{:.3f}".format),
        "Mean of controls": tests["control_mean"].map("{:.3f}".format),
        "p": tests["p_value"].map(p_value),
        "Smallest possible p": tests["smallest_p"].map(p_value),
    }
    yield Exhibit(
        f"Controls for the selector {owner['selector']}" if "selector" in owner else "Controls",
        "Each dot repeats the whole analysis with one ingredient made random; the line is the real "
        "result. That ingredient matters only if the line lies to the right of nearly all dots.",
        scope,
        [Picture("controls", file, draws)],
        pd.DataFrame(shown),
    )


def _gene_counts(results: Results, rows: pd.DataFrame) -> list[str]:
    final = rows[["cohort", "network", "model"]].merge(results.rows("models"), how="left")
    return [number(count, ",.0f") for count in final["genes"]]


def _chance(results: Results, cohort: str, metric: str) -> float:
    """Guessing has the positive class's share as its average precision."""
    if metric != AVERAGE_PRECISION.name:
        return chance_level(metric)
    classes = results.facts.classes[cohort]
    if len(classes) > 2:
        return 1 / len(classes)
    samples = results.rows("samples", cohort=cohort)
    return float(np.average(samples["label"] == classes[-1], weights=samples["weight"]))
