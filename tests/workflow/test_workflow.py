import contextlib
import os
import pickle
import re
import shutil
import signal
import struct
import subprocess
import time
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.project import one, read_tables, run_study, small_config, write_cohort
from tests.workflow.commands import NETSVM, ROOT, SNAKEMAKE, call, save

pytestmark = pytest.mark.all_pairs_of_halves


def tables(results):
    return {path.name: path.read_bytes() for path in (results / "tables").glob("*.tsv")}


def dates(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in folder.rglob("*")}


def rules_in(text):
    return re.findall(r"(?m)^(?:local)?rule (\w+):", text)


def wait_for(run, found):
    while run.poll() is None and not list(found()):
        time.sleep(0.02)


def study(**changes):
    """Write a study into the working directory, with relative paths."""
    outcome = {"column": "relapse", "positive": 1}
    cohort = write_cohort(Path(), "my cohort", 50) | {"outcome": outcome}
    config = small_config(Path(), cohorts={"my cohort": cohort}, output="my results", **changes)
    config["validation"] |= {"folds": 2, "C": 1}
    return config


def flipped(config):
    cohort = config["cohorts"]["my cohort"] | {"outcome": {"column": "relapse", "positive": 0}}
    return config | {"cohorts": {"my cohort": cohort}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run") / "a user's $folder"
    folder.mkdir()
    with contextlib.chdir(folder):
        config = study()
    call(folder, *SNAKEMAKE, "--configfile", save(folder, config), "--cores", "2")
    return folder, config


def test_a_finished_run_is_left_alone_and_has_nothing_of_the_default_config(finished):
    folder, _ = finished
    made = (folder / "my results/report.html").stat().st_mtime_ns
    assert "Nothing to be done" in call(folder, *NETSVM, "run", "config.yaml")
    assert (folder / "my results/report.html").stat().st_mtime_ns == made
    assert "simulated" not in (folder / "my results/provenance.json").read_text()


def test_a_dry_run_lists_a_changed_model_and_the_summaries_only(finished):
    folder, config = finished
    changed = config | {"models": {"smooth": {"graph_kernel": "regularized"}}}
    before = dates(folder / "my results")
    text = call(folder, *NETSVM, "run", save(folder, changed, "changed.yaml"), "--", "-np")
    assert dates(folder / "my results") == before
    summaries = {"prepare", "prepared", "judge", "report", "stamp", "publish"}
    assert set(rules_in(text)) == {"kernel", "cross_validate", "fit", *summaries, "all"}
    assert set(re.findall(r"job=my cohort/net/(\w+)/", text)) == {"smooth"}


def test_a_copy_without_snakemakes_records_is_stale_even_for_one_file(finished, tmp_path):
    folder, config = finished
    shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))
    command = [*SNAKEMAKE, "my results/tables/performance.tsv", "-n", "-c1", "--configfile"]
    assert "Nothing to be done" in call(tmp_path / "copy", *command, "config.yaml")
    os.utime(tmp_path / "copy" / save(tmp_path / "copy", flipped(config)), (0, 0))
    text = call(tmp_path / "copy", *command, "config.yaml")
    assert "cohort" in rules_in(text)


def test_a_damaged_result_is_made_again_and_the_tables_stay_right(finished, tmp_path):
    folder = shutil.copytree(finished[0], tmp_path / "copy")
    results = folder / "my results/work/netsvm/results"
    (folds,) = results.glob("cross_validate/*/*/smooth/*.zip")
    with zipfile.ZipFile(folds) as archive:
        scores = pd.read_csv(archive.open("scores.tsv"), sep="\t").query("metric == 'auc'")
        value = pickle.load(archive.open("result.pickle")).tables["scores"]["value"][0]
    published = read_tables(folder / "my results")["performance"]
    estimate = one(published, "estimate", model="smooth", metric="auc")
    assert scores["value"].mean() == pytest.approx(estimate)

    folds.write_bytes(folds.read_bytes().replace(struct.pack("d", value), struct.pack("d", 0.1), 1))
    (dataset,) = results.glob("align/**/*.zip")
    dataset.write_bytes(bytes(4096) + dataset.read_bytes()[4096:])
    text = call(folder, *NETSVM, "run", "config.yaml", "--", "--forcerun", "judge")
    assert text.count("is damaged, so it is made again") == 2
    assert tables(folder / "my results") == tables(finished[0] / "my results")


def test_a_killed_runs_jobs_end_with_it_and_one_core_gives_the_same_tables(finished):
    folder, config = finished
    config = config | {"output": "killed"}
    slow = flipped(config) | {"controls": {"shuffles": 5000}}
    command = [*NETSVM, "run", save(folder, slow, "killed.yaml"), "-c1"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        wait_for(run, lambda: folder.glob("killed/logs/netsvm/control/**/*.log"))
        run.kill()
        run.communicate(timeout=20)  # Its jobs hold the pipe open for as long as they live.
    save(folder, config, "killed.yaml")
    call(folder, *command)
    assert tables(folder / "killed") == tables(folder / "my results")
    assert len(tables(folder / "killed")) > 10


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["^C", "kill"]
)
def test_a_stopped_run_ends_soon_and_does_not_look_like_a_crash(tmp_path, send, number):
    config = small_config(tmp_path, controls={"shuffles": 5000})
    command = [*NETSVM, "run", save(tmp_path, config), "-c2"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # Tests that a script runs in the background inherit an ignored SIGINT.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, **options) as run:
        wait_for(run, lambda: tmp_path.glob("results/work/netsvm/results/network/*/*.zip"))
        send(run.pid, number)
        text = run.communicate()[1]
    assert run.returncode != 0
    assert not list(tmp_path.glob("results/work/netsvm/results/report/*"))
    assert not re.search("Traceback|Exception", text), text


def test_a_failed_jobs_cause_reaches_the_terminal(tmp_path):
    config = small_config(tmp_path)
    (tmp_path / "network.tsv").write_text("a\tb\tweight\nA\tB\t-1\nB\tC\t1\n")
    text = call(tmp_path, *SNAKEMAKE, "--configfile", save(tmp_path, config), "-c2", code=2)
    assert re.search(r"Error in network net: .*network\.tsv.*negative", text)
    assert "Traceback" not in text


def test_a_users_file_stops_snakemake_before_it_clears_the_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = save(tmp_path, study() | {"output": "."})
    (tmp_path / "methods.txt").write_text("mine")
    text = call(tmp_path, *SNAKEMAKE, "--configfile", config, "-c1", code=2)
    assert "'methods.txt', which netsvm did not write" in text
    assert "Traceback" not in text
    assert (tmp_path / "methods.txt").read_text() == "mine"


def test_snakemakes_own_options_mean_what_they_say(finished):
    folder, _ = finished
    command = [*NETSVM, "run", "config.yaml", "--"]
    flags = ["-n", "--forcerun", "kernel", "--until", "fit"]
    text = call(folder, *command, *flags, "--set-resources", "kernel:mem_mb=8123")
    assert sorted(rules_in(text)) == ["fit", "kernel"]
    assert len(re.findall("resources: .*mem_mb=8123", text)) == 1
    graph = call(folder, *command, "--rulegraph")
    stages = {"cohort", "network", "prepare", "kernel", "cross_validate", "fit", "report"}
    assert stages < set(re.findall(r'label = "(\w+)"', graph))


def test_scattered_jobs_give_the_tables_of_whole_ones(tmp_path):
    cohorts = {name: write_cohort(tmp_path, name, 50) for name in "ab"}
    cohorts["b"]["role"] = "test"
    config = small_config(tmp_path, cohorts=cohorts, controls={"shuffles": 5})
    config["validation"] |= {"repeats": 2, "C": 1}
    config["stability"] = {"size": 20, "pairs": 2}
    call(tmp_path, *NETSVM, "run", save(tmp_path, config | {"small_jobs": True}), "-c2")
    shuffles = tmp_path.glob("results/work/netsvm/results/control/**/*.zip")
    assert sorted(path.suffixes[0] for path in shuffles) == [".1-4", ".5-5"]
    run_study(config | {"output": str(tmp_path / "whole")})
    assert tables(tmp_path / "results") == tables(tmp_path / "whole")


def test_a_module_keeps_its_prefix_its_checks_and_the_importers_target(tmp_path, monkeypatch):
    (tmp_path / "part").mkdir()
    monkeypatch.chdir(tmp_path / "part")
    config = study(networks={}, models={"m": {"covariates": "age"}})
    (tmp_path / "importing.smk").write_text(
        "rule own:\n    output: touch('own.txt')\n\n"
        f"module netsvm:\n    snakefile: {str(ROOT / 'workflow/Snakefile')!r}\n"
        f"    config: {config!r}\n    prefix: 'part'\n\nuse rule * from netsvm as netsvm_*\n"
    )
    command = [*SNAKEMAKE[:-1], "importing.smk", "--force-use-threads", "-c1"]
    assert "netsvm_" not in call(tmp_path, *command)
    sheet = Path("my cohort_samples.tsv")
    sheet.write_text(re.sub(r"\t5[0-2]\t", "\t>89\t", sheet.read_text()))
    text = call(tmp_path, *command, "netsvm_all", code=1)
    assert "the covariate age seems to be a number, but has '>89'" in text
    assert list(tmp_path.glob("part/my results/work/netsvm/results/cohort/*"))
    sheet.write_text(sheet.read_text().replace(">89", "90"))
    call(tmp_path, *command, "netsvm_all")
    assert (tmp_path / "part/my results/report.html").is_file()
    assert not (tmp_path / "my results").exists()
    forced = call(tmp_path, *command, "netsvm_all", "-n", "--forcerun", "netsvm_fit")
    assert {"netsvm_fit", "netsvm_report"} < set(rules_in(forced))
    assert "netsvm_cross_validate" not in rules_in(forced)


def test_snakemakes_lint_passes():
    assert "Congratulations" in call(ROOT, *SNAKEMAKE, "--lint")
