"""Align, pool and check the data, before anything is fitted."""

import sys
from collections.abc import Iterable

from netsvm.config.run import Config
from netsvm.io.names.identifiers import IdentifierMap
from netsvm.study.inputs import Inputs
from netsvm.study.steps.check import Findings, check
from netsvm.study.steps.outputs import Cohort, Network, StepOutput
from netsvm.study.steps.questions import require_answers


def prepare(
    config: Config,
    files: Inputs,
    cohorts: Iterable[Cohort],
    networks: Iterable[Network],
    aligned: Iterable[Cohort],
    shared: Iterable[StepOutput],
    pools: Iterable[Cohort],
    identifiers: IdentifierMap | None,
    prints_warnings: bool = False,
    on_this_machine: bool = False,
) -> Findings:
    """The items of an iterable are only made when they are read, so `shared` is one of one item."""
    (patients,) = shared
    require_answers(config, files, cohorts, networks, patients)
    findings = check(config, files, cohorts, networks, aligned, patients, pools, identifiers)
    for text in findings.warnings if prints_warnings else []:
        print(f"Warning: {text}", file=sys.stderr, flush=True)
    if on_this_machine:
        findings.require_memory()
    return findings
