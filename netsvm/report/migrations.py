"""Results folders of earlier formats, brought up to today's one step at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from netsvm.report.tables import laid_out

_SAMPLE_NAMES = re.compile(r"^([\d,]+ samples? (left out|renamed): .*?) \(['\"].*")


@dataclass
class Stored:
    """A folder's contents as its files have them. A migration changes them in place."""

    tables: dict[str, pd.DataFrame]
    facts: dict[str, Any]
    config: dict[str, Any]

    def add_empty(self, *names: str) -> None:
        self.tables |= {name: pd.DataFrame() for name in names}


def _from_first(stored: Stored) -> None:
    """Format 1 has no facts.json, and judges stability at one size."""
    stored.facts |= {"networks": {}, "genes": {}, "unsearched": [], "inputs": {}}
    stored.facts["classes"] = dict.fromkeys(stored.config["cohorts"], _class_names(stored.tables))
    stored.add_empty("contrasts", "meta", "coefficients", "signature_genes", "multivariable")
    stored.add_empty("calibration", "decision_curves", "auc_over_time", "confusion", "classes")
    stored.add_empty("samples", "flow", "characteristics", "curves", "edges", "connectors")
    tables = stored.tables
    tables["comparisons"]["gain_ruled_out"] = False
    judged = tables["stability_verdicts"]
    tables["stability_profile"] = judged.assign(p_adjusted=judged["p_value"])
    if stability := stored.config.get("stability"):
        stability["profile"] = stability["size"][:1]


def _class_names(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Of two classes, only the positive one has weights, and it comes last."""
    weighted = set(tables["gene_weights"]["class"])
    names = {label for label in tables["predictions"]["label"] if isinstance(label, str)}
    return sorted(names, key=lambda name: (name in weighted, name))


def _from_second(stored: Stored) -> None:
    """Format 2 has a file for every model, and standardised every test cohort on its own."""
    for model in stored.config["models"].values():
        model["patient_data"] = True
    stored.add_empty("subgroups", "regions", "map", "recurrence")
    for remarks in stored.facts["inputs"].values():
        remarks["notes"] = [_SAMPLE_NAMES.sub(r"\1.", note) for note in remarks["notes"]]
    tables = stored.tables
    tables["transfer"]["scale"] = "declared"
    keys = ["cohort", "network", "model", "metric"]
    estimates = tables["performance"].drop_duplicates(keys)[[*keys, "estimate"]]
    compared = tables["comparisons"]
    for column, model in {"estimate": "model", "baseline_estimate": "baseline"}.items():
        found = compared[keys].assign(model=compared[model]).astype(object).merge(estimates, "left")
        compared[column] = found["estimate"]
    for scales in stored.facts.get("scales", {}).values():
        for scale in scales.values():
            scale["name"] = "unit_length" if scale.pop("unit_length") else "standardize"


def _from_third(stored: Stored) -> None:
    """Format 3 tuned classifiers and tested gene sets by other rules, and listed genes by rank."""
    stored.facts["earlier_rules"] = True
    stored.add_empty("sweeps", "gene_profiles")
    genes = stored.tables["gene_weights"]
    genes["position"] = genes["rank"]
    for name in ("transfer", "survival"):  # The share of the weight decided, and not the fidelity.
        table = stored.tables[name]
        shares = table.reindex(columns=["weight_covered"])["weight_covered"]
        table["in_verdicts"] = shares.map(lambda share: share >= 0.5, "ignore")


def _from_fourth(stored: Stored) -> None:
    """Format 4 judged within batches only the rankings, the hazard ratios and the gene sets."""
    stored.facts["within_batches"] = []


MIGRATIONS: dict[int, Callable[[Stored], None]] = {
    1: _from_first,
    2: _from_second,
    3: _from_third,
    4: _from_fourth,
}
"""The step from each format to the next."""

FORMAT = len(MIGRATIONS) + 1


def migrate(stored: Stored, version: int) -> None:
    """Columns that a format lacks are left empty."""
    for step in range(version, FORMAT):
        MIGRATIONS[step](stored)
    if version < FORMAT:
        stored.tables = {name: laid_out(name, table) for name, table in stored.tables.items()}
