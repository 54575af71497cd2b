"""A first config from the user's own files."""

import sys

import numpy as np
import pandas as pd
import pytest

from netsvm.cli import main
from netsvm.config.run import load_config
from netsvm.study.first_config import first_config
from tests.project import write_cohort


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    def as_delivered(expression, sheet):
        expression[:] = np.round(2**expression)
        sheet["seen"] = pd.Timestamp("2010-01-01")
        sheet["left"] = sheet["seen"] + pd.to_timedelta((365 * sheet["years"]).round(), "D")

    files = write_cohort(tmp_path, "a", edit=as_delivered)
    given = [
        "--expression",
        files["expression"],
        "--samples",
        files["samples"],
        "--network",
        "none",
    ]

    def call(options):
        monkeypatch.setattr(
            sys, "argv", ["netsvm", "init", str(tmp_path), *given, *options.split()]
        )
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("options", "models"),
    [
        ("--time years --event relapse --covariates AGE", ["cox", "lasso", "combined"]),
        ("--time seen,left --event relapse --horizon 1826", ["cox", "lasso"]),
        ("--column er --positive negative", ["svc", "lasso"]),
        ("--column grade", ["svc"]),
        ("--column size_cm", ["ridge"]),
    ],
)
def test_the_models_suit_the_outcome_and_counts_get_their_transform(
    init, tmp_path, options, models
):
    code, text = init(options)
    assert (code, "ready to run" in text) == (0, True), text
    config = load_config(tmp_path / "config.yaml")
    assert list(config.models) == models
    assert config.cohorts["discovery"].expression.transform == "log_cpm"
    assert "exists already" in init(options)[1]


def test_without_an_outcome_it_lists_the_columns_and_writes_nothing(init, tmp_path):
    code, text = init("")
    assert code == 2
    for line in (
        "years (--time or --column)",
        "relapse (--event or --column)",
        "left (--time FROM",
    ):
        assert line in text
    assert "--positive which of 'negative', 'positive'" in init("--column er")[1]
    assert not (tmp_path / "config.yaml").exists()


def test_classes_in_a_cls_file_take_the_matrixs_names(tmp_path):
    files = write_cohort(tmp_path, "a", 40)
    (tmp_path / "a.cls").write_text("40 2 1\n# ALL AML\n" + "0 1 " * 20)
    outcome = {"column": "class", "positive": "AML"}
    text = first_config(tmp_path, files["expression"], str(tmp_path / "a.cls"), outcome, [], None)
    assert "outcome: {column: class, positive: AML}" in text
