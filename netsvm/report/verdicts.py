"""The answers that rest on a paired comparison: with no network, and with the covariates alone."""

import pandas as pd

from netsvm.evaluation.inference import HELPS, HURTS
from netsvm.report.parts import Answer, Picture
from netsvm.report.results import Results
from netsvm.report.rows import row_labels, whose
from netsvm.report.wording import gain, interval, metric_title, p_value

_MODEL = ["cohort", "network", "model"]


def network_answer(results: Results) -> Answer | None:
    question = "Does the network make predictions more accurate?"
    rows = results.rows("comparisons", metric=results.metric, question="network")
    if rows.empty:
        if not results.config.networks:
            return None
        return Answer(question, "not assessed", ["No model has a graph kernel."])
    sentences = reasons(rows)
    if not results.config.controls.shuffles:
        sentences.append("With the shuffled controls off, the verdict cannot be “helps”.")
    table = _comparison_table(results, rows, "Without network")
    table.insert(len(table.columns) - 1, "p, shuffles", _against_shuffles(results, rows))
    picture = _gains(rows, "answer.network", "the same model without the network")
    return Answer(question, overall(rows), sentences, picture, table)


def clinical_answer(results: Results) -> Answer | None:
    models = list(results.config.models)
    rows = results.rows("comparisons", metric=results.metric, question="clinical", model=models)
    if rows.empty:
        return None
    return Answer(
        "Do the molecular data add to the clinical covariates?",
        overall(rows),
        reasons(rows),
        _gains(rows, "answer.clinical", "the covariates alone"),
        _comparison_table(results, rows, "Covariates alone"),
    )


def overall(rows: pd.DataFrame) -> str:
    """Sum up a column of verdicts in a few words."""
    counts = rows["verdict"].value_counts()
    if len(counts) == 1:
        return str(counts.index[0])
    found = [name for name in (HELPS, HURTS) if name in counts]
    return ", ".join(f"{name} in {counts[name]} of {len(rows)}" for name in found)


def reasons(rows: pd.DataFrame) -> list[str]:
    """Give each reason once. The commonest goes without its list of rows."""
    labelled = rows.assign(label=row_labels(rows))
    groups = sorted(labelled.groupby("reason", sort=False), key=lambda group: len(group[1]))
    sentences = [f"{', '.join(part['label'])}: {reason}" for reason, part in groups[:-1]]
    commonest, part = groups[-1]
    if not sentences:
        return [commonest]
    return [*sentences, f"{', '.join(part['label']) if len(part) < 3 else 'The rest'}: {commonest}"]


def _gains(rows: pd.DataFrame, file: str, baseline: str) -> Picture:
    numbers = rows[["low", "high"]].assign(
        estimate=rows["difference"],
        label=row_labels(rows),
        remark=[f"{row.difference:+z.3f}  {row.verdict}" for row in rows.itertuples()],
        measure=f"Gain in {metric_title(rows['metric'].iloc[0])} over\n{baseline}",
        reference=0.0,
    )
    return Picture("forest", file, numbers)


def _comparison_table(results: Results, rows: pd.DataFrame, baseline: str) -> pd.DataFrame:
    cells = {
        metric_title(rows["metric"].iloc[0]): _estimates(results, rows),
        baseline: _estimates(results, rows.assign(model=rows["baseline"])),
        "Difference": [gain(row.difference, row.low, row.high) for row in rows.itertuples()],
        "p, adjusted": rows["p_adjusted"].map(p_value),
        "Verdict": rows["verdict"],
    }
    return whose(results, rows).assign(**cells)


def _estimates(results: Results, rows: pd.DataFrame) -> list[str]:
    found = rows[[*_MODEL, "metric"]].merge(results.rows("performance"), how="left")
    return [interval(row.estimate, row.low, row.high) for row in found.itertuples()]


def _against_shuffles(results: Results, rows: pd.DataFrame) -> list[str]:
    cells = []
    for owner in rows[[*_MODEL, "metric"]].to_dict("records"):
        test = results.rows("controls", **owner, control="shuffled")
        cells.append(p_value(test["p_value"].iloc[0]) if len(test) else "not run")
    return cells
