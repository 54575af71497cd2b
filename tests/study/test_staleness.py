"""Whatever happens between runs, the tables and models are those of a fresh run."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from netsvm.study.tables import KnownTables
from netsvm.study.task import Result

from netsvm import NetsvmError
from netsvm.study.output.files import foreseen_files
from tests.project import jobs_of, run_jobs, small_config, write_cohort


def study():
    outcome = {"outcome": {"column": "relapse", "positive": 1}}
    cohorts = {"a": write_cohort(Path(), "a", 40) | outcome}
    validation = {"folds": 2, "repeats": 1, "inner_folds": 2, "C": 1}
    config = small_config(Path(), cohorts=cohorts, validation=validation)
    return config | {"networks": {"net": {"path": "network.tsv"}}}


def rewrite(path, change):
    """Edit a file, and give it back its date, as unpacking an archive would."""
    dates = Path(path).stat()
    change(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))


def flip_positive(config, rng):
    for cohort in config["cohorts"].values():
        cohort["outcome"] = {"column": "relapse", "positive": 1 - cohort["outcome"]["positive"]}


def change_seed(config, rng):
    config["seed"] = int(rng.integers(1, 1000))


def change_min_score(config, rng):
    config["networks"]["net"]["min_score"] = float(rng.uniform(0.5, 0.7))


def change_model(config, rng):
    kernel = {"name": "regularized", "c": float(rng.uniform(0.1, 5))}
    config["models"] = {str(rng.choice(["smooth", "other"])): {"graph_kernel": kernel}}


def change_shuffles(config, rng):
    config["controls"] = {"shuffles": 1 - config["controls"]["shuffles"]}


def edit_expression(config, rng):
    rewrite("a_expression.tsv", lambda table: table + rng.normal(0, 0.3, table.shape))


def swap_outcomes(config, rng):
    """The file keeps its size too."""
    rewrite("a_samples.tsv", lambda t: t.assign(relapse=rng.permutation(t["relapse"].to_numpy())))


def edit_network(config, rng):
    rewrite("network.tsv", lambda table: table.sample(frac=0.9, random_state=rng))


def copy_output(config, rng):
    copy = f"copy{rng.integers(10**6)}"
    shutil.copytree(config["output"], copy)
    config["output"] = copy


def spell_output_absolutely(config, rng):
    config["output"] = str(Path(config["output"]).resolve())


def move_study(config, rng):
    target = Path.cwd().with_name(f"moved{rng.integers(10**6)}")
    shutil.copytree(Path.cwd(), target)
    os.chdir(target)


def damage_results(config, rng):
    for path in Path(config["output"]).glob("work/netsvm/results/*"):
        if rng.random() < 0.5:
            path.write_bytes(path.read_bytes()[: rng.choice([0, 100])])
    Path(config["output"], "tables/performance.tsv").unlink()


EDITS = [flip_positive, change_seed, change_min_score, change_model, change_shuffles]
EDITS += [edit_expression, swap_outcomes, edit_network]
MOVES = [copy_output, spell_output_absolutely, move_study, damage_results]


def tables_after_a_run(config):
    jobs = jobs_of(config)
    if not jobs.folder.is_current(jobs.request.fingerprint):
        run_jobs(config)
    names = [name for name in foreseen_files(jobs.config) if name.endswith((".tsv", ".netsvm"))]
    return {name: (jobs.folder.path / name).read_bytes() for name in names}


@pytest.fixture
def config(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    return study()


def test_random_edits_and_moves_never_leave_a_stale_table(config, tmp_path):
    rng = np.random.default_rng(0)
    before = tables_after_a_run(config)
    moves = rng.permutation([*MOVES, *[None] * len(MOVES)])
    for number, (edit, move) in enumerate(zip(rng.permutation(EDITS), moves, strict=True)):
        if move:
            move(config, rng)
        edit(config, rng)
        after = tables_after_a_run(config)
        fresh = tables_after_a_run(config | {"output": str(tmp_path / f"fresh{number}")})
        assert after == fresh, (edit, move)
        assert after != before, (edit, move)
        before = after


def missing_steps(config):
    jobs = jobs_of(config)
    return sorted(task.label for task in jobs.missing(jobs.tasks))


def test_only_what_changed_is_computed_and_nothing_else_is_kept(config):
    run_jobs(config)
    always = ["check", "report", "summarize", "summarize"]
    copy_output(config, np.random.default_rng(0))
    assert missing_steps(config) == always
    config["controls"]["shuffles"] = 1
    assert missing_steps(config) == sorted([*always, "control a / net / smooth / shuffled / 1"])
    change_seed(config, np.random.default_rng(0))
    run_jobs(config)
    jobs = jobs_of(config)
    assert len(list(jobs.folder.results.iterdir())) == len(jobs.tasks) - 1  # No report was drawn.


def test_a_damaged_result_is_computed_again(config):
    before = tables_after_a_run(config)
    damage_results(config, np.random.default_rng(0))
    config["models"]["smooth"]["C"] = 1  # The same model, so only the summary is new.
    assert tables_after_a_run(config) == before


def test_an_input_that_changes_while_it_is_read_is_not_filed_under_its_old_contents(config):
    jobs = jobs_of(config)
    swap_outcomes(config, np.random.default_rng(0))
    with pytest.raises(NetsvmError, match=r"a_samples\.tsv changed while"):
        jobs.store.get(jobs.plan.cohort("a"))
    assert not jobs.store.has(jobs.plan.cohort("a"))


def test_a_job_cannot_hold_a_bare_path(config):
    task = jobs_of(config).plan.cohort("a")
    with pytest.raises(TypeError, match="no fingerprint"):
        _ = replace(task, files={"a": Path("a_samples.tsv")}).fingerprint


def test_a_misspelt_table_is_an_error():
    with pytest.raises(LookupError, match="predictons"):
        Result(tables={"predictons": pd.DataFrame()})
    with pytest.raises(LookupError, match="gene_weight"):
        KnownTables().get("gene_weight")
    assert KnownTables().get("gene_weights") is None
