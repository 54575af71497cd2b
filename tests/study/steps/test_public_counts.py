"""The results of docs/counted.md, on public mutations, sequences and graphs."""

import numpy as np
import pytest

from tests.project import run_study, small_config


def run(folder, cohorts, networks=None, model=None, **validation):
    config = small_config(
        folder,
        cohorts=cohorts,
        networks=networks or {},
        models={"svm": model or {"estimator": "svc"}},
        validation={"repeats": 1} | validation,
    )
    return run_study(config)


def aucs(table):
    return table.query("metric == 'auc'")["estimate"].tolist()


def test_mutations_tell_serous_from_endometrioid_tumours(real_data, tmp_path):
    folder = real_data / "cohorts" / "tcga_ucec_mutations"
    cohort = {
        "expression": {"path": str(folder / "mutations.tsv.gz"), "scale": "unit_length"},
        "samples": str(folder / "samples.tsv"),
        "outcome": {"column": "serous", "positive": 1},
    }
    networks = {"string": str(real_data / "networks" / "string_v12_700_notextmining.tsv.gz")}
    smooth = {"graph_kernel": {"name": "diffusion", "t": 1, "normalized": True}}
    tables = run(tmp_path, {"ucec": cohort}, networks, smooth, folds=3)
    assert aucs(tables["performance"]) == pytest.approx([0.96, 0.96], abs=0.02)


def test_hexamers_find_ctcf_sites_in_the_published_test_set(real_data, tmp_path):
    folder = real_data / "other" / "dna_ctcf"
    cohort = {
        "expression": {"path": str(folder / "sequences.fasta"), "k": 6},
        "samples": str(folder / "samples.tsv"),
        "outcome": {"column": "label", "positive": 1},
    }
    cohorts = {
        "training": {**cohort, "filter": {"split": "train"}},
        "held_out": {**cohort, "filter": {"split": "test"}, "role": "test"},
    }
    assert aucs(run(tmp_path, cohorts, folds=2)["transfer"]) == pytest.approx([0.91], abs=0.01)


def test_subtrees_find_mutagenic_molecules(real_data, tmp_path):
    folder = real_data / "other" / "mutag"
    cohort = {
        "expression": {"path": str(folder), "rounds": 3},
        "samples": str(folder / "MUTAG_graph_labels.txt"),
        "outcome": {"column": "class", "positive": 1},
    }
    predictions = run(tmp_path, {"mutag": cohort}, repeats=2)["predictions"]
    accuracy = np.mean(predictions["predicted"] == predictions["label"])
    assert accuracy == pytest.approx(0.83, abs=0.03)
