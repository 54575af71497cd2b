"""Every number and name that release 0.1.0 wrote is still written, but as CHANGELOG.md says."""

import json
import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.tuning import one_standard_error
from netsvm.learning.model import Model
from netsvm.outcomes.forecast import Forecast
from netsvm.report import contents
from netsvm.study.steps import transfer
from tests.project import results_of, run_study
from tests.release.studies import STUDIES

pytestmark = pytest.mark.all_pairs_of_halves
PINNED = Path(__file__).parent / "tables"
KEYS = {
    *("train", "cohort", "network", "model", "baseline", "metric", "repeat", "fold", "sample"),
    *("class", "gene", "source", "selector", "ensemble", "perturbation", "control", "draw"),
    *("collection", "gene_set", "signature", "module", "kind", "name"),
}
FIGURES = json.loads((PINNED / "figures.json").read_text(encoding="utf-8"))
"""The release's figures, less those named by a class's number or tuning a grid of one."""
MERGED = re.compile(r"/calibration|net/transfer$")
"""Those whose contents other figures have."""
WORDING = {"reason", "note"}
TOLERANCE = 1e-6
ONE_TIE = 0.002
"""What one pair adds to an inner AUC. Patients with equal covariates tie in `clinical_only`, and
the release let rounding break such ties."""


def keyed(table, keys):
    """Index the rows by their keys, and by their order among rows with equal keys."""
    names = table[keys].map(lambda cell: "" if pd.isna(cell) else str(cell))
    return table.set_index(pd.MultiIndex.from_frame(names.assign(n=names.groupby(keys).cumcount())))


def still_valid(name, old):
    """Leave out what ranks genes by their scores, and the out-of-fold tests and intervals."""
    if name in ("gene_sets", "signatures", "modules"):
        return old.head(0)
    if name == "gene_weights":
        return old.drop(columns=["rank", "frequency"])
    if name in ("performance", "transfer", "survival"):  # Their intervals were too narrow.
        is_share = ~old["metric"].str.contains("hazard")
        old = old.assign(low=old["low"].mask(is_share), high=old["high"].mask(is_share))
    return old[old["train"] != old["cohort"]] if name == "survival" else old


def compare(name, old, new):
    assert set(old.columns) <= set(new.columns), name
    if old.empty:
        return
    keys = [column for column in old.columns if column in KEYS]
    old = keyed(old, keys)
    new = keyed(new, keys).loc[old.index]
    for column in old.columns.difference(list(WORDING)):
        where = f"{name}.{column}"
        if pd.api.types.is_float_dtype(old[column]):
            reach = TOLERANCE * np.nan_to_num(old[column].abs().max())
            # A column that was empty throughout may have text in the added rows.
            found = new[column].astype(float)
            found = found.where(old[column].notna()) if column in ("low", "high") else found
            if column == "inner_score":
                tied = (old["model"] == "clinical_only") & ((found - old[column]).abs() < ONE_TIE)
                found = found.mask(tied, old[column])
            np.testing.assert_allclose(found, old[column], 0, reach, err_msg=where)
        else:
            assert new[column].fillna("").tolist() == old[column].fillna("").tolist(), where


@pytest.fixture
def rules_of_the_release(monkeypatch):
    """Put back the rules that have changed since, so that all else can still be compared."""
    monkeypatch.setattr(Forecast, "ranking", property(attrgetter("decision")))
    monkeypatch.setattr(Model, "fills", False)
    monkeypatch.setattr(transfer, "LEAST_FIDELITY", 0)
    with one_standard_error():
        yield


@pytest.mark.usefixtures("rules_of_the_release")
@pytest.mark.parametrize("study", STUDIES)
def test_the_tables_are_those_of_the_release(study, tmp_path):
    config = STUDIES[study](tmp_path)
    tables = run_study(config)
    files = sorted((PINNED / study).glob("*.tsv.gz"))
    assert len(files) == 19
    for file in files:
        name = file.name.removesuffix(".tsv.gz")
        old = still_valid(name, pd.read_csv(file, sep="\t"))
        if (study, name) == ("pool", "gene_weights"):  # Now within the pool's cohorts.
            old = old[~old["cohort"].str.startswith("pooled")]
        if (study, name) == ("pool", "survival"):
            # One patient of this cohort has many follow-ups, so its tests are withheld.
            by_cox = (old["metric"] != "c_index") & (old["cohort"] == "a")
            old.loc[by_cox, ["low", "high", "p_value"]] = np.nan
        compare(name, old, tables[name])
    pictures = contents.pictures(results_of(config))
    assert {name for name in FIGURES[study] if not MERGED.search(name)} <= set(pictures)
