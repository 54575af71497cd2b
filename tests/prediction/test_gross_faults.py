"""What a model's file remembers of its cohorts, and what it refuses to score."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from netsvm import NetsvmError, NetsvmWarning, load_model
from netsvm.logbook import Logbook
from netsvm.prediction.new_samples import NewData
from netsvm.prediction.predict import predict
from tests.project import WORLD, run_study, write_cohort

X, SHEET = WORLD.cohort("new", 90, signal=0.6)


def as_delivered(expression, sheet):
    expression[:] = 2**expression
    sheet["er"] = sheet["er"].str[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    cohorts = {name: write_cohort(folder, name, 90, as_delivered) for name in "abc"}
    for cohort in cohorts.values():
        cohort["expression"] = {"path": cohort["expression"], "transform": "log2"}
        cohort["recode"] = {"er": {"p": "positive", "n": "negative"}}
    cohorts["c"] |= {"role": "test", "standardize": True}
    models = {"cox": {"estimator": "cox", "covariates": ["age", "er"]}}
    config = {"output": str(folder), "cohorts": cohorts, "models": models}
    run_study(config | {"validation": {"folds": 3, "repeats": 1}})
    return folder


def command(folder, cohort, file, **options):
    data = NewData(Path(file), samples=folder / "c_samples.tsv")
    model = folder / f"models/{cohort}/none/cox.netsvm"
    predict(model, data, folder / "scores.tsv", Logbook(), **options)
    return pd.read_csv(folder / "scores.tsv", sep="\t")


def test_a_pooled_model_remembers_its_transform_and_recoding(folder):
    found = command(folder, "pooled", folder / "c_expression.tsv", standardize=True)
    run = pd.read_csv(folder / "tables/external_predictions.tsv", sep="\t")
    expected = run.query("train == 'pooled' and model == 'cox'")
    assert list(found["risk:5"]) == pytest.approx(list(expected["risk:5"]))


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("count", [1, 6, 40])
def test_rows_with_a_code_get_no_score_however_many_they_are(folder, count, standardize):
    model = load_model(folder / "models/a/none/cox.netsvm")
    coded, sheet = X.copy(), SHEET.copy()
    for row in range(count):
        coded.iat[row, row] = -999
    sheet.loc[sheet.index[-1], "age"] = -999
    options = {"samples": sheet, "standardize": standardize}
    with pytest.warns(NetsvmWarning) as caught:
        table = model.score_table(coded, **options)
    assert any("age" in str(own.message) and sheet.index[-1] in str(own.message) for own in caught)
    is_faulty = [True] * count + [False] * (89 - count) + [True]
    for column in ("decision", "risk:5", "class"):
        assert list(table[column].isna()) == is_faulty
    with pytest.warns(NetsvmWarning):
        assert model.score_table(coded, score_flagged=True, **options)["risk:5"].notna().all()


def test_an_unusual_tumour_keeps_its_score(folder):
    far = X.mean() + 2.3 * (X.head(1) - X.mean())
    with pytest.warns(NetsvmWarning):
        table = load_model(folder / "models/a/none/cox.netsvm").score_table(far, samples=SHEET)
    assert np.isfinite(table["decision"].item())


def test_a_reference_with_a_code_is_refused(folder):
    reference = pd.read_csv(folder / "b_expression.tsv", sep="\t", index_col=0)
    reference.iloc[:3, :6] = 1e30
    reference.to_csv(folder / "reference.tsv", sep="\t")
    with pytest.raises(NetsvmError, match="would bend every patient's score"):
        command(folder, "a", folder / "c_expression.tsv", reference=folder / "reference.tsv")
