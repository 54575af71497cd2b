# The study, and how its jobs are started. wiring.smk says which results each job needs.

import os
import shlex
import signal
import sys
from pathlib import Path

from pydantic_core import to_json

from netsvm.config.run import read_yaml
from netsvm.graph.smoother import DENSE_BUDGET
from netsvm.study.engine.resources import Needs
from netsvm.study.engine.result_files import load, numbers_in, spans
from netsvm.study.engine.study import Study, one_message
from netsvm.study.inputs import checksums, inputs_of
from netsvm.study.output.folder import LOGS, WORK
from netsvm.study.steps.costs import kernel_count, machine_megabytes, training_megabytes

IS_MODULE = Path(workflow.basedir).resolve() not in Path(workflow.snakefile).resolve().parents[1:3]

with one_message():
    for file in [] if IS_MODULE else workflow.configfiles:
        read_yaml(file)  # Snakemake's own reading lets a repeated key pass.
    study = Study(config)
plan = study.plan
WORK = study.output / WORK
LOGS = study.output / LOGS
RESULTS = WORK / "results"
CHECKED = WORK / "checked"
MOST_THREADS = 16

os.environ["NETSVM_PYTHON"] = sys.executable


envvars:
    "NETSVM_PYTHON",


wildcard_constraints:
    cohort="[^/]+",
    group="[^/]+",
    network="[^/]+",
    model="[^/]+",
    repeats=r"\d+-\d+",
    draws=r"\d+-\d+",


def step(function, result=True):
    """Give the command of a job. The settings go to standard input, which takes any length."""
    return (
        f'"$NETSVM_PYTHON" -m netsvm.study.engine {function} {{params.call}} '
        + ("--output={output:q} " if result else "")
        + "--threads={threads} --log={log:q} <<< {params.settings:q}"
    )


def call(rule):
    """Name a job for its messages, and list the results that it reads."""

    def arguments(wildcards, input):
        names = [tag.rpartition(".")[0] for tag in wildcards if "." in tag]
        label = f"{rule.replace('_', ' ')} {' / '.join(names)}".strip()
        words = [f"--label={label}", f"--work={study.folder.work}"]
        for name, paths in by_name(input).items():
            if name not in ("files", "checked"):
                words += ["--input", name, *map(os.path.abspath, paths)]
        return shlex.join(words)

    return arguments


def by_name(input):
    return {name: [paths] if isinstance(paths, str) else paths for name, paths in input.items()}


def settings(**values):
    return to_json(values).decode()


def needs(wildcards, input):
    """Estimate the memory of a job, from its inputs and from the matrices that it forms."""
    matrices = 0
    if "model" in wildcards.keys():
        (findings,) = expand(rules.check.output, study=study.tags.study)
        shape = study.shape(Path(findings), *case_of(wildcards))
        matrices = training_megabytes(model_of(wildcards).spec, shape)
    elif "kernel" in wildcards.keys() and study.tags[wildcards.kernel].dense:
        matrices = DENSE_BUDGET / 1e6
    return Needs.of(by_name(input), matrices)


def cores(share):
    """Give a job this share of the machine's cores, but no more workers than its memory holds."""

    def threads(wildcards, input):
        if study.small_jobs:
            return 1
        wanted = max(1, min(int(share * workflow.cores), MOST_THREADS))
        return min(wanted, needs(wildcards, input).workers_that_fit())

    return threads


def memory(wildcards, input, threads, attempt):
    workers = 1 if "kernel" in wildcards.keys() and "model" not in wildcards.keys() else threads
    megabytes = attempt * needs(wildcards, input).megabytes(workers)
    return megabytes if study.small_jobs else min(megabytes, int(machine_megabytes()))


def minutes(passes):
    """Estimate the time of a job that goes so many times through its data, for each repeat."""

    def runtime(wildcards, input, attempt):
        total = passes
        for span in filter(None, (wildcards.get("repeats"), wildcards.get("draws"))):
            total *= len(numbers_in(span))
        if "model" in wildcards.keys():
            total *= kernel_count(model_of(wildcards).spec)
        return attempt * needs(wildcards, input).minutes(total)

    return runtime


def begin_run():
    """Lock the output. Snakemake answers `kill` by waiting for its jobs, so tell them to stop."""
    with one_message():
        study.begin()
    wait_for_jobs = signal.getsignal(signal.SIGTERM)

    def stop(number, frame):
        study.state.stop()
        wait_for_jobs(number, frame)

    if callable(wait_for_jobs):  # Snakemake has no handler outside the main thread.
        signal.signal(signal.SIGTERM, stop)
    logger.addFilter(is_worth_reading)


def is_worth_reading(record):
    """Jobs report their own failures, so Snakemake's lines on those, and on its queue, are noise."""
    noise = (
        "Select jobs",
        "Execute ",
        "Touching",
        "Finished job",
        "Shutting down",
        "Exiting because",
    )
    text = str(record.msg)
    explained = "died with <Signals.SIGINT" in text or "non-zero exit status" in text
    return not (text.startswith(noise) or explained)
