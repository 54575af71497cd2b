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
    config["controls"], config["stability"]["pairs"] = {"shuffles": 0}, 2  # For time.
    (demo / "config.yaml").write_text(yaml.safe_dump(config))
    call(demo, netsvm, "run", "config.yaml")
    comparisons = read_tables(demo / "results/simulated")["comparisons"]
    assert one(comparisons, "low", model="diffusion", metric="auc") > 0
    assert one(comparisons, "low", model="cox", metric="c_index") > 0
    assert "SIM-" in (demo / "results/simulated/report.html").read_text(encoding="utf-8")
