"""How well the models predict in cross-validation: the answer, and the exhibits behind it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from netsvm.evaluation.comparisons import CLINICAL
from netsvm.evaluation.inference import HELPS
from netsvm.outcomes.metrics import AVERAGE_PRECISION, METRICS, RANKINGS, SPEARMAN, WITHIN_BATCHES
from netsvm.report.chapters.rows import forest, intervals, row_labels, whose
from netsvm.report.parts import Answer, Exhibit, Picture, Scope
from netsvm.report.results import Results, where
from netsvm.report.wording import (
    CONTROLS,
    Footnotes,
    chance_level,
    listed,
    metric_title,
    number,
    p_value,
    span,
)


def performance_answer(results: Results) -> Answer:
    metric = results.metric
    chance = chance_level(metric)
    rows = _headline_rows(results)
    titles = results.measures(rows)
    title = titles.iloc[0] if titles.nunique() == 1 else " or ".join(titles.unique())
    is_baseline = results.is_baseline(rows["model"])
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
        is_baseline=is_baseline,
        measure=f"{title}, cross-validated",
        reference=chance,
    )
    sentences = ["Each model is scored on patients that it was not trained on."]
    if metric in METRICS and METRICS[metric].meaning:
        sentences.append(f"The {metric_title(metric)} is {METRICS[metric].meaning}.")
    if pd.notna(chance):
        sentences.append(f"Guessing gives {chance:g}.")
    cautions = _batches(results, rows) + _near_chance(results, rows, chance)
    return Answer(
        "How well do the models predict?",
        f"{title} {span(rows['estimate'][~is_baseline])}",
        sentences + cautions,
        picture,
        whose(results, rows).assign(**cells),
        notes.lines,
        " ".join([*_best(results, rows.assign(title=titles), chance), *cautions]),
    )


def _headline_rows(results: Results) -> pd.DataFrame:
    """Give each model's figure, within batches wherever those go with the outcome."""
    ranking = results.metric if results.metric in RANKINGS else SPEARMAN.name
    metrics = [WITHIN_BATCHES[ranking].name, results.metric]
    rows = results.rows("performance", model=results.shown_models)
    rows = results.at_first_horizon(pd.concat(where(rows, metric=name) for name in metrics))
    return rows.drop_duplicates(["cohort", "network", "model"]).sort_index()


def _best(results: Results, rows: pd.DataFrame, chance: float) -> Iterator[str]:
    best = where(rows, model=results.best_model).dropna(subset="estimate")
    if best.empty:
        return
    first = best.iloc[0]
    figure = intervals(best)[0] if len(best) == 1 else span(best["estimate"])
    guess = f", where guessing gives {chance:g}" if pd.notna(chance) else ""
    count = len(results.config.models)
    lead = "predicts best, with" if count > 1 else "has"
    yield f"In cross-validation, {results.best_model} {lead} {first['title']} {figure}{guess}."
    if count > 1:
        yield f"Being picked as the best of {count} flatters it."


def _batches(results: Results, rows: pd.DataFrame) -> list[str]:
    within = rows[rows["metric"] != results.metric]
    if within.empty:
        return []
    every = results.rows("performance", metric=results.metric, cohort=list(within["cohort"]))
    overall = span(where(results.at_first_horizon(every), model=results.best_model)["estimate"])
    text = f"In {listed(within['cohort'].unique())} the batch goes with the outcome, so "
    if within["estimate"].isna().all():
        return [f"{text}closely that the {overall} across batches may be the batch's alone."]
    return [
        f"{text}patients are compared within their batch; across batches it would be {overall}."
    ]


def _near_chance(results: Results, rows: pd.DataFrame, chance: float) -> list[str]:
    with_genes = [name for name, spec in results.config.models.items() if spec.expression]
    alone = [name for name in with_genes if not results.config.models[name].covariates]
    helped = results.main(results.rows("comparisons", question=CLINICAL, verdict=HELPS))["cohort"]
    clear = {*where(rows, model=alone).query("low > @chance")["cohort"], *helped}
    hopeless = [name for name in rows["cohort"].unique() if name not in clear]
    if not (with_genes and hopeless) or pd.isna(chance):
        return []
    return [
        f"In {listed(hopeless)}, no model's genes predict clearly better than chance, so read no "
        "gene list there."
    ]


def pool_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        if members := results.config.pools().get(case["cohort"]):
            others = [name for name in results.config.cohorts if name not in members]
            tests = f"See {listed(others)} under Other cohorts."
            if not others:
                tests = "None is left to test it, so judge it by the models of fewer cohorts."
            text = f"It is trained on all of {listed(members)}, and is not cross-validated. {tests}"
            yield Exhibit("This pooled model", text, case, is_lead=True)


def performance_exhibits(results: Results) -> Iterator[Exhibit]:
    for case in results.cases:
        folder = "{cohort}/{network}".format(**case)
        rows = results.rows("performance", **case)
        if len(rows):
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
