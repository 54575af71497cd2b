import re
import runpy
import sys
from pathlib import Path

import pytest
import yaml

import netsvm
from netsvm.cli.init import start_project
from netsvm.config.run import parse_config
from netsvm.report.tables import COLUMNS
from tests.project import run_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "config/README.md"]
PAGES += sorted(ROOT.glob("docs/*.md"))


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(("page", "genes"), [("README.md", 715), ("docs/python.md", 50)])
def test_the_python_examples_run(page, genes, tmp_path, monkeypatch):
    start_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["model"].gene_weights()["rank"].max() == genes


def test_the_tutorials_config_is_valid():
    first, *additions = map(yaml.safe_load, blocks("docs/tutorial.md", "yaml"))
    for addition in additions:
        for key, value in addition.items():
            first[key] = first[key] | value if key in first else value
    config = parse_config(first)
    assert list(config.cohorts) == ["mine", "theirs"]
    assert list(config.variants())[3:] == ["panel_no_network", "clinical_only"]
    assert config.controls.draws()["shuffled"] == 19


def test_the_trial_of_own_methods_reaches_its_verdict(tmp_path, monkeypatch):
    start_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    kernel, reading = blocks("docs/own-methods.md", "python")
    Path("my_kernels.py").write_text(kernel)
    run_study(yaml.safe_load(*blocks("docs/own-methods.md", "yaml")))
    names = {"netsvm": netsvm}
    exec(reading, names)
    verdicts = names["verdicts"].set_index(["model", "question"])["verdict"]
    assert verdicts["walk", "Gain from the network"] == "helps"
    assert verdicts["neighbours", "Against svm"] == "unclear"
    del sys.modules["my_kernels"]


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == netsvm.__version__


def test_every_export_and_table_is_documented():
    api, outputs = ((ROOT / "docs" / n).read_text("utf-8") for n in ("python.md", "outputs.md"))
    assert [name for name in netsvm.__all__ if name not in api] == []
    names = {*COLUMNS, *" ".join(COLUMNS.values()).split()} - {"..."}
    stems = {re.sub(r"_(low|high|permuted|univariate)$", "", name) for name in names}
    assert {name for name in stems - {"univariable"} if f"`{name}`" not in outputs} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_example_draws_its_boundaries(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["boundaries.py", str(tmp_path / "picture.svg")])
    names = runpy.run_path(str(ROOT / "examples/boundaries.py"), run_name="__main__")
    assert names["KERNELS"]["Gaussian"].score(names["X"], names["y"]) > 0.95
    assert (tmp_path / "picture.svg").exists()
