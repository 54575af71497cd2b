"""The keys that decide which data are analysed, and the checks before any fit."""

import numpy as np
import pandas as pd
import pytest

from netsvm import NetsvmError, read_expression
from netsvm.config.run import parse_config
from netsvm.study.steps import check
from netsvm.study.steps.costs import Shape, model_costs
from tests.project import WORLD, prepared, run_study, small_config, write_cohort

RELAPSE = {"outcome": {"column": "relapse", "positive": 1}}


def findings(config):
    return prepared(config).findings


@pytest.fixture
def uneven(tmp_path):
    """Two cohorts and two networks that each lack other genes. One network is in lower case."""
    measured = WORLD.genes.index[WORLD.genes["measured"]]

    def without_ten(expression, sheet):
        expression.drop(columns=measured[:10], inplace=True)

    cohorts = {
        "a": write_cohort(tmp_path, "a", 50),
        "b": write_cohort(tmp_path, "b", 50, without_ten),
    }
    cohorts = {name: part | RELAPSE for name, part in cohorts.items()}
    config = small_config(tmp_path, cohorts=cohorts, pool=False)
    edges = WORLD.network.edges()
    edges = edges.replace({gene: f"UNMEASURED{gene}" for gene in measured[-5:]})
    edges[["source", "target"]] = edges[["source", "target"]].map(str.lower)
    edges.to_csv(tmp_path / "small.tsv", sep="\t", index=False)
    config["networks"]["small"] = str(tmp_path / "small.tsv")
    return config, len(measured)


@pytest.mark.parametrize(
    ("common", "lost"),
    [
        ([], [0, 5, 10, 15]),
        ("networks", [5, 5, 15, 15]),
        ("cohorts", [10, 15, 10, 15]),
        ("both", [15, 15, 15, 15]),
        (["cohorts", "networks"], [15, 15, 15, 15]),
    ],
)
def test_common_genes_keeps_what_all_have(uneven, common, lost):
    config, measured = uneven
    found = findings(config | {"common_genes": common})
    assert [measured - shape.genes for shape in found.shapes.values()] == lost
    warned = any("cover different genes" in text for text in found.warnings)
    assert warned == (lost[0] != lost[1])


def test_on_common_genes_the_twins_of_two_networks_agree_and_nothing_is_pooled(uneven):
    config, _ = uneven
    tables = run_study(config | {"common_genes": "both"})
    twins = tables["predictions"].query("model == 'no_network'").groupby("network")["decision"]
    assert twins.get_group("net").to_numpy() == pytest.approx(twins.get_group("small").to_numpy())
    assert set(tables["models"]["cohort"]) == set(tables["transfer"]["train"]) == {"a", "b"}
    assert (tables["transfer"]["weight_covered"] == 1).all()
    assert len(tables["inputs"].query("cohort == 'a' and reason.str.startswith('not among')")) == 25


def test_without_networks_all_measured_genes_are_analysed(tmp_path):
    cohorts = {name: write_cohort(tmp_path, name, 50) | RELAPSE for name in "ab"}
    cohorts["b"]["role"] = "test"
    config = small_config(tmp_path, cohorts=cohorts, models={"plain": {}})
    with_network = run_study(config | {"output": str(tmp_path / "with")})
    del config["networks"]
    tables = run_study(config, with_report=True)
    assert set(tables["performance"]["network"]) == {"none"}
    assert set(tables["models"]["genes"]) == {read_expression(cohorts["a"]["expression"]).shape[1]}
    # The network has every measured gene, so a model that does not use it is the same.
    for name in ("predictions", "external_predictions"):
        assert list(tables[name]["decision"]) == pytest.approx(list(with_network[name]["decision"]))
    with pytest.raises(NetsvmError, match="graph_kernel needs a network"):
        parse_config(config | {"models": {"m": {"graph_kernel": "diffusion"}}})


@pytest.mark.parametrize("place", ["expression", "years", "age", "weight"])
def test_a_huge_cell_is_named(tmp_path, place):
    def spoil(expression, sheet):
        if place == "expression":
            expression.iloc[3, 3] = 1e300
        elif place in sheet:
            sheet[place] = np.where(sheet.index == "a-004", 1e300, sheet[place])

    cohort = write_cohort(tmp_path, "a", 80, spoil)
    config = small_config(tmp_path, cohorts={"a": cohort}, models={"m": {"covariates": "age"}})
    if place == "weight":
        edges = pd.read_csv(tmp_path / "network.tsv", sep="\t")
        edges.loc[3, "weight"] = 1e300
        edges.to_csv(tmp_path / "network.tsv", sep="\t", index=False)
    with pytest.raises(NetsvmError, match=r"1e\+300.* too large") as caught:
        findings(config)
    assert ("line 5" if place == "weight" else "'a-004'") in str(caught.value)


def test_a_large_kernel_model_gets_its_memory_its_time_and_a_way_out(tmp_path, monkeypatch):
    models = {"exact": {"kernel": "rbf"}, "fourier": {"kernel": "rbf", "random_features": 500}}
    config = parse_config(small_config(tmp_path, models=models))
    assert model_costs(config, {("a", "net"): Shape(500, 20_000)}) == []
    (cost,) = model_costs(config, {("a", "net"): Shape(20_000, 100)})
    assert cost.megabytes > 8 * 20_000**2 / 1e6
    for word in ("exact on the 20,000 samples", " GB", "random_features"):
        assert word in cost.text
    monkeypatch.setattr(check, "machine_megabytes", lambda: 2000)
    with pytest.raises(NetsvmError, match=r"has 2\.0 GB of memory.*random_features"):
        check.Findings(costs=[cost]).require_memory()
