"""The first screen: the verdicts in plain words, the figures behind them, and the warnings."""

from typing import Any, NamedTuple

import pandas as pd

from netsvm.evaluation.inference import HELPS, HURTS, LEVEL
from netsvm.report.blocks import interval, number, p_value
from netsvm.report.plots.style import CHANCE, METRICS
from netsvm.report.results import Results, where
from netsvm.report.stability import PERTURBATIONS


class Answer(NamedTuple):
    question: str
    verdict: str
    sentences: list[str]
    table: pd.DataFrame | None = None


def answers(results: Results) -> list[Answer]:
    clinical = results.rows("comparisons", metric=results.metric, question="clinical")
    found = [_accuracy(results), _stability(results)]
    if len(clinical := where(clinical, model=list(results.config.models))):
        table = _comparison_table(results, clinical, "Covariates alone")
        question = "Do the molecular data add to the clinical covariates?"
        found.append(Answer(question, _overall(clinical), list(clinical["reason"].unique()), table))
    if len(results.rows("transfer")):
        found.append(_external(results))
    return found


def input_warnings(results: Results) -> list[str]:
    found = [
        f"{title}: {text}" for title, part in results.accounts.items() for text in part.warnings
    ]
    for row in results.rows("models").to_dict("records"):
        trace, genes = row.get("small_components_trace", 0), row.get("small_components_genes", 0)
        if trace > max(0.2, 2 * genes):
            found.append(
                f"{row['model']} on {row['network']}: small components hold {genes:.0%} of the "
                f"genes but {trace:.0%} of the kernel's trace. Consider largest_component."
            )
    return list(dict.fromkeys(found))


def _overall(rows: pd.DataFrame) -> str:
    verdicts = set(rows["verdict"])
    if len(verdicts) == 1:
        return str(verdicts.pop())
    counts = rows["verdict"].value_counts()
    return ", ".join(
        f"{name} in {counts[name]} of {len(rows)}" for name in (HELPS, HURTS) if name in verdicts
    )


def _whose(results: Results, row: Any, cohort: str = "cohort") -> dict[str, str]:
    several = len(results.config.networks) > 1
    return {"Cohort": getattr(row, cohort), **({"Network": row.network} if several else {})}


def _estimate(results: Results, row: Any, model: str) -> str:
    found = results.rows(
        "performance", cohort=row.cohort, network=row.network, model=model, metric=results.metric
    )
    return interval(*found.iloc[0][["estimate", "low", "high"]])


def _comparison_table(results: Results, rows: pd.DataFrame, baseline: str) -> pd.DataFrame:
    cells = []
    for row in rows.itertuples():
        owner = {"cohort": row.cohort, "network": row.network, "model": row.model}
        shuffles = results.rows("controls", **owner, metric=row.metric, control="shuffled")[
            "p_value"
        ]
        against = {"p, shuffles": p_value(shuffles.iloc[0]) if len(shuffles) else "not run"}
        cells.append(
            {
                **_whose(results, row),
                "Model": row.model,
                METRICS[row.metric]: _estimate(results, row, row.model),
                baseline: _estimate(results, row, row.baseline),
                "Difference": interval(row.difference, row.low, row.high, form="+z.3f"),
                "p, adjusted": p_value(row.p_adjusted),
                **(against if row.question == "network" else {}),
                "Verdict": row.verdict,
            }
        )
    return pd.DataFrame(cells)


def _accuracy(results: Results) -> Answer:
    question, metric = "Does the network make predictions more accurate?", results.metric
    rows = results.rows("comparisons", metric=metric, question="network")
    own = results.rows("performance", metric=metric, model=list(results.config.models))
    chance = [
        f"In {cohort}, no model predicts clearly better than chance, so read no gene list from it."
        for cohort, part in results.rows("performance", metric=metric).groupby("cohort", sort=False)
        if (part["low"] <= CHANCE[metric]).all()
    ]
    if rows.empty:
        cells = [
            {
                **_whose(results, row),
                "Model": row.model,
                METRICS[metric]: _estimate(results, row, row.model),
            }
            for row in own.itertuples()
        ]
        return Answer(
            question, "not assessed", ["No model has a graph kernel.", *chance], pd.DataFrame(cells)
        )
    sentences = [
        reason if len(part) == len(rows) else f"{', '.join(part['model'].unique())}: {reason}"
        for reason, part in rows.groupby("reason", sort=False)
    ]
    if not results.config.controls.shuffles:
        sentences.append("With the shuffled controls off, the verdict cannot be “helps”.")
    return Answer(
        question,
        _overall(rows),
        sentences + chance,
        _comparison_table(results, rows, "Without network"),
    )


def _stability(results: Results) -> Answer:
    question, rows = (
        "Does the network make the signature more stable?",
        results.rows("stability_verdicts"),
    )
    if rows.empty:
        return Answer(question, "not assessed", ["To ask, add “stability: {}” to the config."])
    first, cells = rows.iloc[0], []
    sentences = [
        f"The overlap is the share of {first['size']} genes common to signatures from "
        f"{PERTURBATIONS[first['perturbation']]}: {first['selector']} against {first['twin']}.",
        *rows["reason"].unique(),
        "This is about that selector; a model's own genes have their frequency in the gene table.",
    ]
    for row in rows.itertuples():
        owner = {"cohort": row.cohort, "network": row.network, "selector": row.selector}
        permuted = results.rows("controls", **owner, metric="overlap", control="permuted")
        if (permuted["p_value"] > permuted["smallest_p"].clip(lower=LEVEL)).any():
            sentences.append(
                f"In {row.cohort} on {row.network}, the overlap is near chance: permuted "
                "labels give about as much."
            )
        cells.append(
            {
                **_whose(results, row),
                "Overlap": number(row.overlap),
                "Gain over no network": number(row.overlap - row.overlap_twin, "+z.2f"),
                "Gain over shuffles": number(row.overlap - row.overlap_shuffled, "+z.2f"),
                "On permuted labels": number(row.overlap_permuted),
                "p, shuffles": p_value(row.p_value),
                "Verdict": row.verdict,
            }
        )
    return Answer(question, _overall(rows), sentences, pd.DataFrame(cells))


def _external(results: Results) -> Answer:
    rows = results.rows("transfer", model=list(results.config.models))
    # The C-index comes last, and is the better measure where there is one.
    rows = rows.drop_duplicates(["train", "cohort", "network", "model"], keep="last")
    cells = [
        {
            "Trained on": row.train,
            **_whose(results, row),
            "Model": row.model,
            "Patients": number(row.patients, ".0f"),
            "Measure": METRICS[row.metric],
            "Estimate": row.note
            if pd.isna(row.estimate)
            else interval(row.estimate, row.low, row.high),
            "Gain over no network": interval(
                row.difference, row.difference_low, row.difference_high, form="+z.3f"
            ),
        }
        for row in rows.itertuples()
    ]
    above = (rows["low"] > rows["metric"].map(CHANCE)).sum()
    tested = rows["estimate"].count()
    verdict = f"above chance in {above} of {tested}" if tested else "not assessed"
    return Answer("Do the models hold in other cohorts?", verdict, [], pd.DataFrame(cells))
