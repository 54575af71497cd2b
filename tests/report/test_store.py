"""The report is drawn from the published files alone."""

import pandas as pd
import pytest

from netsvm.report import contents
from netsvm.report.methods import methods
from netsvm.report.store import read_results
from tests.report.studies import STUDIES


@pytest.mark.parametrize("study", STUDIES)
def test_results_read_from_their_files_give_the_runs_own_report(folder_of, study):
    folder = folder_of(study)
    results = read_results(folder)
    assert methods(results) + "\n" == (folder / "methods.txt").read_text(encoding="utf-8")
    pictures = contents.pictures(results)
    figures = folder / "figures"
    assert {figures / f"{name}.svg" for name in pictures} == set(figures.rglob("*.svg"))
    for name, picture in pictures.items():
        written = pd.read_csv(figures / f"{name}.tsv", sep="\t")
        numbers = picture.numbers.select_dtypes("number").dropna(axis=1, how="all")
        expected = written[numbers.columns].to_numpy(dtype=float)
        assert numbers.to_numpy(dtype=float) == pytest.approx(expected, abs=1e-6, nan_ok=True), name
