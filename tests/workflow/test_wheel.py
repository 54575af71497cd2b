import sys

import yaml

from tests.project import one, read_tables
from tests.workflow.commands import ROOT, call


def test_the_wheel_runs_the_example_in_a_clean_environment(tmp_path):
    uv = (sys.executable, "-m", "uv")
    call(tmp_path, *uv, "build", "--python", sys.executable, "--out-dir", "dist", ROOT)
    call(tmp_path, *uv, "venv", "--python", sys.executable, "clean")
    call(tmp_path, *uv, "pip", "install", "--python", "clean", *tmp_path.glob("dist/*.whl"))
    netsvm, demo = tmp_path / "clean/bin/netsvm", tmp_path / "demo"
    call(tmp_path, netsvm, "init", "demo")
    config = yaml.safe_load((demo / "config.yaml").read_text())
    # The example's own settings would only repeat the same steps more often.
    config["controls"] = {"shuffles": 0}
    config["stability"] |= {"pairs": 2, "size": [50], "selectors": ["ttest", "network_ttest"]}
    for model in config["models"].values():
        model["graph_kernel"]["t"] = 1
    (demo / "config.yaml").write_text(yaml.safe_dump(config))
    call(demo, netsvm, "run", "config.yaml")
    comparisons = read_tables(demo / "results/simulated")["comparisons"]
    assert one(comparisons, "low", model="diffusion", metric="auc") > 0
    assert one(comparisons, "low", model="cox", metric="c_index") > 0
    assert "SIM-" in (demo / "results/simulated/report.html").read_text(encoding="utf-8")
