"""Results as files, and back. Reading them needs no pickle."""

import json
from pathlib import Path

import pandas as pd

from netsvm.config.run import parse_config
from netsvm.errors import NetsvmError
from netsvm.io.atomic import write_text
from netsvm.io.results import read_table, write_table, write_workbook
from netsvm.report.results import Facts, Results
from netsvm.report.tables import COLUMNS, NAMES

FACTS, PROVENANCE = "facts.json", "provenance.json"
_EMPTY_IS_A_NAME = {"class", "new_name", "best_gene_set", "level"}
_CLASS_COLUMNS = ["label", "predicted", "most_probable"]
_WITH_CLASS_NAMES = {"predictions", "external_predictions", "samples", "confusion"}
"""In these tables `_CLASS_COLUMNS` hold names, unless the outcome is a number."""


def save_results(results: Results, folder: Path) -> None:
    """Write tables/, facts.json and provenance.json."""
    for name, table in results.tables.items():
        write_table(table, folder / "tables" / f"{name}.tsv")
    write_workbook(results.tables["gene_weights"], folder / "tables" / "gene_weights.xlsx")
    write_text(folder / FACTS, results.facts.model_dump_json() + "\n")
    write_text(folder / PROVENANCE, json.dumps(results.provenance, indent=2) + "\n")


def read_results(folder: Path) -> Results:
    """Read what `save_results` wrote."""
    tables = {name: folder / "tables" / f"{name}.tsv" for name in COLUMNS}
    for path in [folder / PROVENANCE, folder / FACTS, *tables.values()]:
        if not path.is_file():
            raise NetsvmError(
                f"{folder} has no {path.relative_to(folder)}, so it is not the output of a "
                "finished run of this version. Run netsvm on its config again."
            )
    provenance = json.loads((folder / PROVENANCE).read_text(encoding="utf-8"))
    facts = Facts.model_validate_json((folder / FACTS).read_text(encoding="utf-8"))
    config = parse_config(provenance["config"], str(folder / PROVENANCE))
    has_classes = any(facts.classes.values())
    read = {}
    for name, path in tables.items():
        names_classes = has_classes and name in _WITH_CLASS_NAMES
        read[name] = _read(path, NAMES + _CLASS_COLUMNS if names_classes else NAMES)
    return Results(config, read, facts, provenance)


def _read(path: Path, text: list[str]) -> pd.DataFrame:
    table = read_table(path, text)
    for name in table.columns.intersection(text).difference(list(_EMPTY_IS_A_NAME)):
        table[name] = table[name].where(table[name] != "")
    return table
