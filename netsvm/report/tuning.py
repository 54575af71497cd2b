"""The exhibit on how a model's parameters were chosen."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.parts import Exhibit
from netsvm.report.results import Results

FLAT = 1e-4
"""At small C the curve is flat to within this, and a wider grid would change nothing."""


def tuning_exhibits(results: Results) -> Iterator[Exhibit]:
    for choice in results.models:
        rows = results.rows("tuning", **choice.of_model).dropna(axis=1, how="all")
        if "inner_score" not in rows:
            continue
        names = _parameters(rows)
        if not names:
            continue
        means = rows.groupby(names, as_index=False)[["inner_score", "chosen"]].mean()
        if len(means) < 2:
            continue
        axis = next(iter(results.variants[choice.model].spec.loss.parameters))
        yield Exhibit(
            "Tuning",
            "The mean score on the inner folds. The larger a marker, the more outer folds chose "
            "it: each takes the most regularised model within one standard error of its best.",
            choice.of_model,
            [choice.picture("tuning", _curves(means, names, axis, results.metric))],
            warnings=_at_the_edge(means, names),
        )


def _parameters(rows: pd.DataFrame) -> list[str]:
    columns = list(rows.columns)
    return columns[columns.index("fold") + 1 : columns.index("inner_score")]


def _curves(means: pd.DataFrame, names: list[str], axis: str, metric: str) -> pd.DataFrame:
    others = [name for name in names if name != axis and means[name].nunique() > 1]
    settings = [
        ", ".join(f"{name} = {row[name]:g}" for name in others) for row in means.to_dict("records")
    ]
    table = {
        "parameter": axis,
        "value": means[axis],
        "setting": settings,
        "metric": metric,
        "inner_score": means["inner_score"],
        "chosen_share": means["chosen"],
    }
    return pd.DataFrame(table)


def _at_the_edge(means: pd.DataFrame, names: list[str]) -> list[str]:
    best = means.loc[means["inner_score"].idxmax()]
    warnings = []
    for name in names:
        is_at_edge = best[name] in (means[name].min(), means[name].max())
        runner_up = means.loc[means[name] != best[name], "inner_score"].max()
        if is_at_edge and best["inner_score"] > runner_up + FLAT:
            warnings.append(
                f"The best {name}, {best[name]:g}, is at the edge of its grid. A wider one might "
                "do better."
            )
    return warnings
