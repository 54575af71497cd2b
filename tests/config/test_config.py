import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from netsvm import NetsvmError
from netsvm.config import grids
from netsvm.config.base import Section
from netsvm.config.run import load_config, parse_config
from netsvm.graph.kernels import KERNELS
from netsvm.learning.losses.table import LOSSES
from netsvm.learning.sample_kernels import SAMPLE_KERNELS

ROOT = Path(__file__).parents[2]
COHORT = {"expression": "x.tsv", "samples": "s.tsv", "outcome": {"column": "y", "positive": 1}}
BASE = {
    "cohorts": {"a": COHORT},
    "networks": {"n": "n.tsv"},
    "models": {"m": {"graph_kernel": "diffusion"}},
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"validaton": {}}, "unknown key 'validaton'. Did you mean 'validation'. Valid: output,"),
        ({"validation": {"c": 1}}, "validation: unknown key 'c'. Did you mean 'C'"),
        ({"validation": {"folds": 1}}, "validation.folds: .*2, not 1"),
        ({"models": {"m": {"graph_kernel": "difusion"}}}, "Did you mean 'diffusion'"),
        ({"models": {"m": {"graph_kernel": {"name": "regularized", "c": [1, 0]}}}}, "c: .*than 0"),
        ({"models": {"m": {"graph_kernel": {"name": "diffusion", "c": 1}}}}, "unknown key 'c'"),
        ({"models": {"m": {"C": float("nan")}}}, "models.m.C"),
        ({"models": {"m": {"C": [0.1, True]}}}, "models.m.C: .*a number, not yes or no"),
        ({"controls": {"rewirings": True}}, "controls.rewirings: .*a number, not yes or no"),
        ({"seed": False}, "seed: .*a number, not yes or no"),
        ({"models": {"m": {"gamma": 1}}}, "gamma does not apply to svc with the linear kernel"),
        ({"models": {"m": {"estimator": "ridge"}}}, "ridge does not suit this outcome"),
        ({"models": {"m": {"kernels": "k"}}}, "unknown kernel of cohort a: 'k'"),
        ({"models": {"m": {"covariates": "Y"}}}, "Y is the outcome"),
        ({"models": {"../m": {}}}, "cannot be a name"),
        ({"models": {"m": {}, "M": {}}}, "taken twice"),
        ({"models": {**BASE["models"], "no_network": {"C": 5}}}, "a baseline has this name"),
        ({"cohorts": {"a": {**COHORT, "role": "test"}}}, "at least one must have the role train"),
        ({"cohorts": {"a": {**COHORT, "outcome": {"time": "t"}}}}, "This has time"),
        ({"stability": {"perturbations": "between"}}, "needs two training cohorts"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(NetsvmError, match=message):
        parse_config(BASE | change)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "'seed' occurs twice"),
        ("seed: 010", "put 010 in quotes"),
        ("models: {no: {}}", "put the key no in quotes"),
    ],
)
def test_what_yaml_would_misread_is_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(NetsvmError, match=message):
        load_config(tmp_path / "config.yaml")


def test_cohorts_need_equally_many_horizons():
    listed = {"a": [5], "b": [5, 10]}
    cohorts = {
        name: COHORT | {"outcome": {"time": "t", "event": "e", "horizon": horizons}}
        for name, horizons in listed.items()
    }
    with pytest.raises(NetsvmError, match="a has 1, b has 2"):
        parse_config(BASE | {"cohorts": cohorts})


def test_a_twin_differs_by_the_graph_kernel_alone():
    own = {"graph_kernel": "regularized", "kernel": "rbf", "C": [5, 2], "covariates": "age"}
    variants = parse_config(BASE | {"models": {**BASE["models"], "own": own}}).variants()
    assert {name: (v.twin, v.clinical) for name, v in variants.items()} == {
        "m": ("no_network", None),
        "own": ("own_no_network", "clinical_only"),
        "no_network": (None, None),
        "own_no_network": (None, "clinical_only"),
        "clinical_only": (None, None),
    }
    model, twin = (variants[name].spec.model_dump() for name in ("own", "own_no_network"))
    assert [key for key in model if model[key] != twin[key]] == ["graph_kernel"]


def test_the_manual_names_every_key():
    def keys(section):
        fields = section.model_fields if issubclass(section, BaseModel) else {}
        own = {field.alias or name for name, field in fields.items()}
        # Sections that are made on demand may hold the parameters of another test's toy loss.
        written = [kind for kind in section.__subclasses__() if kind.__module__ != grids.__name__]
        return own.union(*map(keys, written))

    documented = set(re.findall(r"`(\w+)`", (ROOT / "config" / "README.md").read_text()))
    tuned = [*KERNELS.values(), *SAMPLE_KERNELS.values(), *LOSSES.values()]
    assert keys(Section).union(*(kind.parameters for kind in tuned)) - documented == set()


def test_configs_of_the_first_release_still_open():
    """Never edit this file: it stands for what users have stored."""
    config = load_config(Path(__file__).with_name("every_key_v1.yaml"))
    assert config.cohorts["a"].filter == {"er": ["positive"]}
    assert config.models["mixed"].weights == "alignment"
