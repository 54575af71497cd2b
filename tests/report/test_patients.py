"""The flow and the characteristics of the patients, against their sample table."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netsvm.report.chapters.patients import median_follow_up
from netsvm.report.characteristics import characteristics


@pytest.fixture(scope="module")
def sheet(folder):
    table = pd.read_csv(folder.parent / "a_samples.tsv", sep="\t")
    return table[(table["site"] == "home") & table["years"].notna()]


def test_the_flow_accounts_for_every_sample(results, pictures, sheet):
    flow = results.rows("flow", cohort="a")
    assert flow["samples"].tolist() == [80, 4, 2, 74]
    assert "site" in flow["step"].iloc[1]
    early = ((sheet["years"] < 5) & (sheet["relapse"] == 0)).sum()
    analysed = pictures["flow"].numbers["analysed"][0]
    assert analysed.splitlines() == [
        "74 analysed",
        f"{sheet['relapse'].sum()} events",
        f"{early} censored before 5 years",
    ]


def test_the_characteristics_are_those_of_the_analysed_samples(results, sheet):
    table = results.rows("characteristics", cohort="a").set_index(["variable", "level"])
    quartiles = table.loc[("age", ""), ["lower_quartile", "median", "upper_quartile"]]
    assert quartiles.tolist() == pytest.approx(np.nanpercentile(sheet["age"], [25, 50, 75]))
    assert table.loc[("age", "(missing)"), "count"] == 3
    assert table.loc["er", "count"].to_dict() == sheet["er"].value_counts().to_dict()
    absent = results.rows("characteristics", cohort="b", variable="age")
    assert absent[["level", "share"]].to_numpy().tolist() == [["(missing)", 1]]


def test_codes_are_counted_and_rare_levels_are_pooled():
    sheet = pd.DataFrame({"Grade": [1.0, 2, 2, np.nan] * 5, "site": list("aaaaafghijklmnopqrst")})
    table = characteristics(sheet, {"grade": False, "site": False})
    counts = table.set_index(["variable", "level"])["count"]
    assert counts["grade"].to_dict() == {"1": 5, "2": 10, "(missing)": 5}
    assert counts["site"].to_dict() == {"a": 5, "(other)": 15}


def test_the_median_follow_up_is_that_of_the_reversed_curve():
    rng = np.random.default_rng(0)
    time, event = rng.exponential(size=200).round(1), rng.random(200) < 0.3
    curve = stats.ecdf(stats.CensoredData.right_censored(time, event)).sf
    assert median_follow_up(time, event) == curve.quantiles[curve.probabilities <= 0.5][0]
