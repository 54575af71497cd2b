"""Whatever happens between runs, the tables and models are those of a fresh run."""

import os
import shutil
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from netsvm import NetsvmError
from netsvm.config.run import parse_config
from netsvm.study.inputs import Input, fetch_inputs
from netsvm.study.output.files import foreseen_files
from netsvm.study.wiring import Wiring
from tests.project import prepared, run_study, small_config, write_cohort
from tests.workflow.commands import NETSVM, call, save

pytestmark = pytest.mark.all_pairs_of_halves
SEED = int(os.environ.get("NETSVM_SEED", 0))
ROUNDS = int(os.environ.get("NETSVM_ROUNDS", 2))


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
    for path in Path(config["output"]).glob("work/netsvm/results/**/*.zip"):
        if rng.random() < 0.3:
            path.write_bytes(path.read_bytes()[: rng.choice([0, 100])])
    Path(config["output"], "tables/performance.tsv").unlink()


EDITS = [flip_positive, change_seed, change_min_score, change_model, change_shuffles]
EDITS += [edit_expression, swap_outcomes, edit_network]
MOVES = [copy_output, spell_output_absolutely, move_study, damage_results]


def published(config):
    names = foreseen_files(parse_config(config))
    wanted = [name for name in names if name.endswith((".tsv", ".netsvm"))]
    return {name: Path(config["output"], name).read_bytes() for name in wanted}


def after_a_run(config):
    call(Path.cwd(), *NETSVM, "run", save(Path.cwd(), config), "--cores", "2")
    return published(config)


def from_nothing(config, folder):
    run_study(config | {"output": str(folder)})
    return published(config | {"output": str(folder)})


@pytest.fixture
def config(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    return study()


def test_random_edits_and_moves_never_leave_a_stale_table(config, tmp_path):
    """Each round has one edit, since a second could hide that the first went unnoticed."""
    rng = np.random.default_rng(SEED)
    before = after_a_run(config)
    edits = rng.permutation(EDITS)[:ROUNDS]
    for number, (edit, moves) in enumerate(zip(edits, cycle(rng.permutation(MOVES).reshape(2, 2)))):
        for move in moves:
            move(config, rng)
        edit(config, rng)
        after = after_a_run(config)
        assert after == from_nothing(config, tmp_path / f"fresh{number}"), (edit, moves)
        assert after != before, (edit, moves)
        before = after
    kept = {path.stem for path in Path(config["output"]).glob("work/netsvm/results/report/*")}
    assert kept == {wiring_of(config).report.tag}


def wiring_of(config):
    settings = parse_config(config)
    return Wiring(settings, fetch_inputs(settings))


def name_of_folds(config):
    """Give the name of the first model's cross-validation."""
    steps = wiring_of(config).report.before()
    return next(step.name for step in steps if step.rule == "cross_validate")


@pytest.mark.parametrize("edit", EDITS)
def test_every_edit_renames_the_results_that_rest_on_it(config, edit):
    folds, whole = name_of_folds(config), wiring_of(config).report.tag
    edit(config, np.random.default_rng(0))
    assert wiring_of(config).report.tag != whole
    assert (name_of_folds(config) == folds) == (edit is change_shuffles)


def test_neither_a_move_nor_another_model_renames_a_result(config):
    folds = name_of_folds(config)
    move_study(config, np.random.default_rng(0))
    config["models"]["another"] = {"C": 2}
    assert name_of_folds(config | {"output": "elsewhere"}) == folds


def test_an_input_that_changed_since_it_was_hashed_is_refused(config):
    file = Input.at(Path("a_samples.tsv"))
    file.require_unchanged()
    swap_outcomes(config, np.random.default_rng(0))
    with pytest.raises(NetsvmError, match=r"a_samples\.tsv changed while"):
        file.require_unchanged()


def test_a_new_covariate_reruns_only_its_model_and_unused_columns_are_not_kept(config):
    sheet = pd.read_csv(config["cohorts"]["a"]["samples"], sep="\t")
    sheet["name"] = [f"Person Number{number}" for number in range(len(sheet))]
    sheet.to_csv(config["cohorts"]["a"]["samples"], sep="\t", index=False)
    folds, dataset = name_of_folds(config), wiring_of(config).datasets["a", "net"].name
    assert prepared(config).datasets["a", "net"].data.tables["clinical"]["age"].isna().all()
    config["models"]["mixed"] = {"covariates": "age"}
    assert name_of_folds(config) == folds
    assert wiring_of(config).datasets["a", "net"].name != dataset
    kept = prepared(config).datasets["a", "net"].data.tables["clinical"].dropna(axis=1, how="all")
    assert set(kept) <= {"years", "relapse", "age"}
    assert "age" in kept
