"""From the pairs of subsets to the tables on stability."""

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, ratio, spread
from netsvm.evaluation import inference
from netsvm.evaluation.stability import SIGNATURE
from netsvm.evaluation.summaries import CASE

WORSE_REPLICATION = 0.1
"""A fall in the chosen genes' mean statistic that is worth a warning."""


def summarize_pairs(pairs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Average the pairs. Their spread is only Monte Carlo error, since they share patients."""
    groups = pairs.drop(columns="pair").groupby(keys, sort=False)
    summary = groups.mean().assign(monte_carlo_error=groups["overlap"].sem(), pairs=groups.size())
    return summary.reset_index()


def profile(
    pairs: pd.DataFrame, shuffles: pd.DataFrame, selector: str, twin: str | None
) -> pd.DataFrame:
    """Set a selector against its twin and the shuffled networks, at each size.

    `pairs` has the overlap and the replication of each pair, and `shuffles` each draw's overlap.
    """
    tables = []
    for (cohort, network), part in pairs.groupby(CASE, sort=False):
        means = part.groupby(["selector", "size"])[["overlap", "replication"]].mean()
        table = means.loc[selector]
        if twin:
            own = shuffles[(shuffles["cohort"] == cohort) & (shuffles["network"] == network)]
            draws = own.pivot(index="draw", columns="size", values="overlap")
            table = table.join(means.loc[twin].add_suffix("_twin"))
            table = _tested(table, draws.reindex(columns=table.index).to_numpy(dtype=float))
        names = {"cohort": cohort, "network": network, "selector": selector, "twin": twin}
        tables.append(table.reset_index().assign(**names))
    return pd.concat(tables, ignore_index=True)


def _tested(table: pd.DataFrame, draws: Floats) -> pd.DataFrame:
    """Add the tests against `draws`, of shape (shuffles, sizes), and each size's verdict."""
    real = table["overlap"].to_numpy()
    gains = real - table["overlap_twin"].to_numpy()
    adjusted: list[float | None] = [None] * len(real)
    if len(draws):
        adjusted = max_statistic_p(real, draws).tolist()
        table = table.assign(
            overlap_shuffled=draws.mean(axis=0),
            p_value=[inference.empirical_p(*size) for size in zip(real, draws.T, strict=True)],
            p_adjusted=adjusted,
        )
    verdicts = [
        inference.stability_verdict(gain, p_value, len(draws))
        for gain, p_value in zip(gains, adjusted, strict=True)
    ]
    return table.join(pd.DataFrame(verdicts, table.index, ["verdict", "reason"]))


def max_statistic_p(real: Floats, controls: Floats) -> Floats:
    """Give p-values that allow for looking at all the columns, by Westfall and Young's step-down.

    Each column is standardised over the real value and the controls together, so that all rows
    are treated alike. The best column is compared with each control's best, the second with the
    best of the others, and so on. Unlike Holm's, the smallest p-value stays 1/(1 + controls).

    >>> controls = np.array([[0.0, 0], [1, 1], [2, 9]])
    >>> max_statistic_p(np.array([3.0, 2]), controls).tolist()
    [0.5, 0.5]
    """
    values = np.vstack([real, controls])
    scores = ratio(values - values.mean(axis=0), spread(values))
    order = np.argsort(-scores[0], kind="stable")
    stepped = [
        inference.empirical_p(scores[0, column], scores[1:, order[place:]].max(axis=1))
        for place, column in enumerate(order)
    ]
    return np.maximum.accumulate(stepped)[np.argsort(order)]


def replicates_worse(rows: pd.DataFrame) -> pd.Series:
    """Mark the rows of a profile whose gain in overlap comes with genes that replicate worse."""
    loss = rows["replication_twin"] - rows["replication"]
    return (rows["overlap"] > rows["overlap_twin"]) & (loss > WORSE_REPLICATION)


def with_frequency(whole: pd.DataFrame, chosen: pd.DataFrame, subsets: int) -> pd.DataFrame:
    """Add to each gene of the `whole` cohort's signatures the share of subsets that chose it."""
    keys = [*CASE, *SIGNATURE, "gene"]
    shares = chosen.groupby(keys).size().rename("frequency") / subsets
    return whole.join(shares, on=keys).fillna({"frequency": 0.0})


def planned_verdicts(
    primary: pd.DataFrame, twin: pd.DataFrame, draws: pd.DataFrame
) -> pd.DataFrame:
    """Judge the one size that was fixed in advance, as a profile of that size alone.

    `primary` and `twin` are rows of the table stability, and `draws` those of the controls.
    """
    of_twin = twin[CASE].assign(twin=twin["selector"], overlap_twin=twin["overlap"])
    kept = [*CASE, *SIGNATURE, "perturbation", "overlap", "overlap_permuted"]
    shuffles = draws.query("control == 'shuffled' and metric == 'overlap'")
    tables = []
    for (cohort, network), row in primary[kept].merge(of_twin).groupby(CASE, sort=False):
        own = shuffles[(shuffles["cohort"] == cohort) & (shuffles["network"] == network)]
        tables.append(_tested(row, own[["value"]].to_numpy(dtype=float)))
    return pd.concat(tables).drop(columns="p_adjusted", errors="ignore")
