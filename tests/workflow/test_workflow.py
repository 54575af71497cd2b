import os
import re
import signal
import subprocess
import time

import pytest
import yaml
from netsvm.pipeline.guard import Guard

from tests.project import small_config, write_cohort
from tests.workflow.commands import NETSVM, ROOT, SNAKEMAKE, call


def save(folder, config, name="config.yaml"):
    (folder / name).write_text(yaml.safe_dump(config, sort_keys=False))
    return name


def tables(results):
    return {path.name: path.read_bytes() for path in (results / "tables").glob("*.tsv")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run") / "a user's $folder"
    folder.mkdir()
    cohort = write_cohort(folder, "my cohort") | {"outcome": {"column": "relapse", "positive": 1}}
    config = small_config(folder, cohorts={"my cohort": cohort}, output="my results")
    call(folder, *SNAKEMAKE, "--configfile", save(folder, config), "--cores", "2")
    return folder, config


def test_a_finished_run_is_left_alone_and_has_nothing_of_the_default_config(finished):
    folder, _ = finished
    made = (folder / "my results/report.html").stat().st_mtime_ns
    assert "Nothing to be done" in call(folder, *NETSVM, "run", "config.yaml")
    assert (folder / "my results/report.html").stat().st_mtime_ns == made
    assert "simulated" not in (folder / "my results/provenance.json").read_text()


def test_a_changed_model_reruns_itself_and_the_summaries_only(finished):
    folder, config = finished
    changed = config | {"models": {"smooth": {"graph_kernel": "regularized"}}}
    text = call(folder, *NETSVM, "run", save(folder, changed, "changed.yaml"), "--", "-n")
    steps = {"kernel", "cross_validate", "fit", "summarize", "report", "all"}
    assert set(re.findall(r"^(?:local)?rule (\w+):", text, re.MULTILINE)) == steps
    assert set(re.findall(r"model=(\w+)", text)) == {"smooth"}


def test_an_input_replaced_by_an_older_file_is_noticed(finished):
    folder, _ = finished
    network = folder / "network.tsv"
    text, dates = network.read_text(), network.stat()
    try:
        network.write_text(text.replace("\t0.5", "\t0.6"))
        os.utime(network, (0, 0))
        assert "rule network:" in call(folder, *NETSVM, "run", "config.yaml", "--", "-n")
    finally:
        network.write_text(text)
        os.utime(network, ns=(dates.st_atime_ns, dates.st_mtime_ns))


def test_a_killed_run_resumes_on_one_core_to_the_same_tables(finished):
    folder, config = finished
    command = [*NETSVM, "run", save(folder, config | {"output": "killed"}, "killed.yaml"), "-c1"]
    with subprocess.Popen(command, cwd=folder, start_new_session=True) as run:
        while run.poll() is None and not list(folder.glob("killed/logs/fits/**/*.log")):
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (folder / "killed/tables").exists()
    call(folder, *command)
    assert tables(folder / "killed") == tables(folder / "my results")
    assert len(tables(folder / "killed")) > 10


def test_ctrl_c_does_not_look_like_a_crash(tmp_path):
    command = [*NETSVM, "run", save(tmp_path, small_config(tmp_path)), "-c1"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # Tests that a script runs in the background inherit an ignored SIGINT.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, **options) as run:
        while run.poll() is None and not list(tmp_path.glob("results/logs/**/*.log")):
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGINT)
        text = run.communicate()[1]
    assert run.returncode != 0
    assert not re.search("Traceback|Exception", text), text


def test_a_failed_jobs_cause_reaches_the_terminal(tmp_path):
    config = small_config(tmp_path)
    (tmp_path / "network.tsv").write_text("a\tb\tweight\nA\tB\t-1\nB\tC\t1\n")
    text = call(tmp_path, *SNAKEMAKE, "--configfile", save(tmp_path, config), "-c2", code=2)
    assert re.search(r"Error in network net: .*network\.tsv.*negative", text)
    assert "Traceback" not in text


def test_two_runs_cannot_share_a_folder(tmp_path):
    first = Guard(tmp_path)
    first.start()
    with pytest.raises(SystemExit, match="2"):
        Guard(tmp_path).start()


def test_the_workflow_is_a_module(finished):
    folder, config = finished
    (folder / "importing.smk").write_text(
        f"module netsvm:\n    snakefile: {str(ROOT / 'workflow/Snakefile')!r}\n"
        f"    config: {config | {'output': 'imported'}!r}\n\nuse rule * from netsvm as netsvm_*\n"
    )
    target = "imported/work/datasets/my cohort/net.pickle"
    call(folder, *SNAKEMAKE[:-1], "importing.smk", "-c2", target)
    assert (folder / target).exists()


def test_snakemakes_lint_passes():
    assert "Congratulations" in call(ROOT, *SNAKEMAKE, "--lint")
