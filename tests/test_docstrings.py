"""Every exported name has a NumPy docstring that agrees with its signature."""

import inspect

import pytest
from numpydoc.validate import validate

import netsvm

# Line breaks around the quotes, optional sections, and capitals, which a formula cannot have.
WAIVED = {"GL01", "GL02", "ES01", "SA01", "EX01", "SS02", "PR08"}
MACHINES = [name for name in netsvm.__all__ if hasattr(getattr(netsvm, name), "gene_weights")]


def faults(name, waived=WAIVED):
    return [fault for fault in validate(f"netsvm.{name}")["errors"] if fault[0] not in waived]


@pytest.mark.parametrize("name", netsvm.__all__)
def test_an_exported_name_passes_numpydocs_check(name):
    assert faults(name) == []


@pytest.mark.parametrize("name", MACHINES)
def test_an_estimator_has_attributes_and_an_example_and_its_methods_their_parameters(name):
    kind = getattr(netsvm, name)
    assert all(f"{title}\n---" in inspect.getdoc(kind) for title in ("Attributes", "Examples"))
    methods = {"fit", "predict", "predict_proba", "predict_risk", "decision_function", "score"}
    for method in methods & set(dir(kind)):
        assert faults(f"{name}.{method}", WAIVED | {"RT01"}) == []
