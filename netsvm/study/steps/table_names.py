"""The names of the tables that steps hand to the summary, so that a misspelt one is an error."""

from collections import UserDict

import pandas as pd

from netsvm.report.tables import COLUMNS

WORKING = {
    "scores",
    "forecasts",
    "replicates",
    "complete_scores",
    "complete_transfer",
    "mixture",
    "final_mixture",
    "top_genes",
    "stability_pairs",
    "profile_pairs",
    "profile_draws",
    "chosen_genes",
    "unsearched",
}
"""The tables that are not published as they are. report/tables.py lists the others."""


def require_table(name: str) -> str:
    if name not in COLUMNS and name not in WORKING:
        raise LookupError(
            f"report/tables.py and study/steps/table_names.py have no table {name!r}."
        )
    return name


class KnownTables(UserDict[str, pd.DataFrame]):
    """Tables by name. One that this run lacks is absent, and one that no run has is an error."""

    def __contains__(self, name: object) -> bool:
        return require_table(str(name)) in self.data

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.data[require_table(name)]

    def __setitem__(self, name: str, table: pd.DataFrame) -> None:
        self.data[require_table(name)] = table
