"""The published tables on stability, from those of its steps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from netsvm.config.stability import Stability
from netsvm.evaluation import stability_summaries, summaries
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.evaluation.summaries import CASE
from netsvm.report.results import where


def stability_tables(
    spec: Stability, tables: Mapping[str, pd.DataFrame], draws: pd.DataFrame
) -> Tables:
    """Give the tables, of which "controls" is that of `tables` with the selector's rows added."""
    keys = [*CASE, "selector", "ensemble", "perturbation", "size"]
    pairs = tables["stability_pairs"]
    by_network = pd.factorize(pairs["network"])[0]
    by_perturbation = pairs["perturbation"].map(spec.perturbations.index)
    pairs = pairs.iloc[np.lexsort((by_perturbation, by_network))]
    table = stability_summaries.summarize_pairs(pairs, keys)
    setting = where(table, size=spec.size[0], **spec.primary.model_dump(exclude={"selector"}))
    primary = where(setting, selector=spec.primary.selector)
    draws = draws.dropna(subset="selector")
    real = primary.melt([*CASE, "selector"], list(draws["metric"].unique()), "metric", "estimate")
    tested = summaries.controls(draws, real, "selector")
    found = {
        "stability": table,
        "stability_profile": _profile(spec, tables),
        "signature_genes": _signature_genes(spec, tables),
        **concatenate([{"controls": tables["controls"]}, {"controls": tested}]),
    }
    if spec.twin:
        twin = where(setting, selector=spec.twin)
        found["stability_verdicts"] = stability_summaries.planned_verdicts(primary, twin, draws)
    return found


def _profile(spec: Stability, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    if "profile_pairs" not in tables:
        return pd.DataFrame()
    no_draws = pd.DataFrame(columns=[*CASE, "draw", "size", "overlap"])
    shuffles = tables.get("profile_draws", no_draws)
    pairs = tables["profile_pairs"]
    return stability_summaries.profile(pairs, shuffles, spec.primary.selector, spec.twin)


def _signature_genes(spec: Stability, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    whole = tables.get("signature_genes", pd.DataFrame())
    perturbation = spec.counted_perturbation
    if perturbation is None or whole.empty:
        return whole
    chosen = where(tables["chosen_genes"], perturbation=perturbation)
    counted = stability_summaries.with_frequency(whole, chosen, 2 * spec.pairs)
    return counted.assign(perturbation=perturbation)
