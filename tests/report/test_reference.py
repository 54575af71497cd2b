"""One patient from another platform: netsvm predict --reference."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from netsvm import NetsvmError
from netsvm.cli import app
from tests.project import WORLD

COHORT = WORLD.cohort("other", 30, shift=1.5)[0]


@pytest.fixture
def predict(folder_of, tmp_path):
    def run(patients, reference=None, *options):
        patients.T.to_csv(tmp_path / "new.tsv", sep="\t")
        if reference is not None:
            reference.T.to_csv(tmp_path / "reference.tsv", sep="\t")
            options = ("--reference", tmp_path / "reference.tsv", *options)
        model = folder_of("number") / "models/a/net/ridge.netsvm"
        arguments = ["predict", model, tmp_path / "new.tsv", "-o", tmp_path / "out.tsv", *options]
        said = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stderr
        return pd.read_csv(tmp_path / "out.tsv", sep="\t"), said

    return run


def test_a_patient_alone_scores_as_within_the_standardised_cohort(predict):
    together, _ = predict(COHORT, None, "--standardize", "--explain", 2)
    alone, _ = predict(COHORT.iloc[[7]], COHORT.iloc[:, ::-1], "--explain", 2)
    assert alone["decision"].item() == pytest.approx(together["decision"][7])
    assert alone["top_contributions"].item() == together["top_contributions"][7]
    assert predict(COHORT.iloc[[7]])[0]["decision"].item() != pytest.approx(
        alone["decision"].item()
    )


def test_the_platforms_own_scale_does_not_matter(predict):
    gain, offset = np.random.default_rng(0).uniform(0.5, 1.5, (2, COHORT.shape[1]))
    other = gain * COHORT + offset
    first, _ = predict(COHORT[:2], COHORT[2:])
    second, _ = predict(other[:2], other[2:])
    assert first["decision"].tolist() == pytest.approx(second["decision"].tolist())


def test_a_gene_without_a_scale_in_the_reference_is_missing(predict):
    absent, constant = COHORT.columns[:2]
    table, said = predict(COHORT[:1], COHORT.drop(columns=absent).assign(**{constant: 5.0}))
    expected, _ = predict(COHORT[:1].drop(columns=[absent, constant]), COHORT)
    assert "2 of the model's genes are absent or constant" in said
    assert table["weight_missing"].item() == expected["weight_missing"].item() > 0
    assert table["decision"].item() == pytest.approx(expected["decision"].item())


def test_a_small_reference_and_two_ways_to_standardise_are_refused(predict):
    with pytest.raises(NetsvmError, match="needs 10 samples, and this has 9"):
        predict(COHORT[:1], COHORT[:9])
    with pytest.raises(NetsvmError, match="not both"):
        predict(COHORT, COHORT, "--standardize")
