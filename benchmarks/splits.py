"""Whether random halves of each public cohort share only the patients that were put in both.

The halves are files that netsvm reads with default settings. TCGA's samples go by their patients'
twelve characters under every second seed. A question about a match is answered with no.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.public import cohort
from netsvm.config.run import parse_config
from netsvm.questions import UnansweredError, answered
from netsvm.study.in_memory import read_and_prepare
from netsvm.study.inputs import fetch_inputs

Sections = dict[str, dict[str, Any]]
PLANTED = 3


def public_cohort(data: Path, name: str) -> dict[str, Any]:
    """Give a cohort's section with its first follow-up, or else its last column of two classes."""
    sheet = pd.read_csv(data / "cohorts" / name / "samples.tsv", sep="\t")
    for title in sheet:
        if title.endswith("_event") and (time := title.replace("_event", "_years")) in sheet:
            return cohort(data, name, {"time": time, "event": title})
    binary = [title for title in sheet if set(sheet[title].dropna()) == {0, 1}]
    return cohort(data, name, {"column": binary[-1], "positive": 1})


def halves(
    folder: Path, section: dict[str, Any], seed: int, length: int | None = None, planted: int = 0
) -> Sections:
    """Deal the samples to the cohorts a and b. b also gets a's first few, as again_0 and so on."""
    expression = pd.read_csv(section["expression"], sep="\t", index_col=0).T
    sheet = pd.read_csv(section["samples"], sep="\t", index_col=0, dtype=str)
    expression, sheet = (table.rename(lambda n: str(n)[:length]) for table in (expression, sheet))
    is_second = np.random.default_rng(seed).permutation(len(sheet)) % 2 == 1
    first, second = list(sheet.index[~is_second]), list(sheet.index[is_second])
    again = {name: f"again_{number}" for number, name in enumerate(first[:planted])}
    sections = {}
    for name, members, new_names in [("a", first, {}), ("b", second + list(again), again)]:
        files = {kind: str(folder / f"{name}_{kind}.tsv") for kind in ("expression", "samples")}
        expression.loc[members].rename(new_names).T.to_csv(files["expression"], sep="\t")
        sheet.loc[members].rename(new_names).to_csv(files["samples"], sep="\t")
        sections[name] = section | files | {"role": "train" if name == "a" else "test"}
    return sections


def shared_between(cohorts: Sections) -> pd.DataFrame:
    config = parse_config({"cohorts": cohorts, "models": {"m": {}}, "validation": {"repeats": 1}})
    study = read_and_prepare(config, fetch_inputs(config))
    return study.shared.tables["shared_patients"].query("cohort != other_cohort")


def searched(cohorts: Sections) -> tuple[list[str], pd.DataFrame]:
    """Give the keys that netsvm asks for, and the pairs once each has its last answer."""
    try:
        return [], shared_between(cohorts)
    except UnansweredError as error:
        for question in error.questions:
            name = question.section[1]
            cohorts = cohorts | {name: answered(cohorts[name], question.answers[-1])}
        return [question.answers[0].key for question in error.questions], shared_between(cohorts)


def _rows(data: Path, name: str, seeds: int) -> Iterator[dict[str, Any]]:
    for seed in range(seeds):
        length = 12 if name.startswith("tcga") and seed % 2 else None
        with tempfile.TemporaryDirectory() as folder:
            cohorts = halves(Path(folder), public_cohort(data, name), seed, length, PLANTED)
            keys, pairs = searched(cohorts)
        is_planted = pairs["other_sample"].str.startswith("again_")
        yield {
            "splits": 1,
            "asked about a match": "shared_patients" in keys,
            "asked otherwise": bool(set(keys) - {"shared_patients"}),
            "wrongly shared": (~is_planted).sum(),
            "planted": PLANTED,
            "found": is_planted.sum(),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    totals = {}
    for folder in sorted((options.data / "cohorts").iterdir()):
        totals[folder.name] = pd.DataFrame(_rows(options.data, folder.name, options.seeds)).sum()
        print(folder.name, totals[folder.name].to_dict(), flush=True)
    print(pd.DataFrame(totals).sum(axis=1).to_string())


if __name__ == "__main__":
    main()
