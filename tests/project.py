"""A small simulated study on disk, and a way to run a config's jobs without Snakemake."""

import json
import re
from importlib import import_module
from pathlib import Path

import pandas as pd
from pydantic import validate_call

from netsvm.config.run import parse_config
from netsvm.io import work
from netsvm.pipeline.plan import WORK, Plan, as_text, inputs
from netsvm.simulate import simulate_world

WORLD = simulate_world(3, modules=10, module_size=15)
FOLLOW_UP = {"time": "years", "event": "relapse", "horizon": 5}


def write_cohort(folder, name, size=80, edit=lambda expression, sheet: None, **options):
    """Save a cohort with a strong signal, and give its section of the config."""
    expression, sheet = WORLD.cohort(name, size, **{"signal": 0.6, **options})
    edit(expression, sheet)
    files = {kind: str(folder / f"{name}_{kind}.tsv") for kind in ("expression", "samples")}
    expression.T.to_csv(files["expression"], sep="\t")
    sheet.to_csv(files["samples"], sep="\t")
    return {**files, "outcome": FOLLOW_UP}


def small_config(folder, **changes):
    WORLD.network.edges().to_csv(folder / "network.tsv", sep="\t", index=False)
    return {
        "output": str(folder / "results"),
        "cohorts": changes.get("cohorts") or {"a": write_cohort(folder, "a")},
        "networks": {"net": str(folder / "network.tsv")},
        "models": {"smooth": {"graph_kernel": {"name": "diffusion", "normalized": True}}},
        "validation": {"folds": 3, "repeats": 1, "inner_folds": 2, "C": [0.1, 1]},
        "controls": {"shuffles": 0},
        **changes,
    }


def run_jobs(config, last="summarize"):
    """Run the jobs that `last` needs, with the very arguments that the workflow gives them."""
    plan = Plan(parse_config(config))
    patterns = [(step, plan.pattern(step)) for step in WORK] + [("fit", plan.model_pattern)]

    def run(step, **wildcards):
        job = getattr(plan, step)(**wildcards)
        for path in inputs(job):
            make(path)
        function = validate_call(import_module(f"netsvm.pipeline.steps.{step}").run)
        product = function(**json.loads(as_text(job))["arguments"])
        if product is not None:
            work.save(product, Path(plan.pattern(step).format(**wildcards)))

    def make(path):
        for step, pattern in patterns:
            found = re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(pattern)), path)
            if found and not Path(path).exists():
                run(step, **found.groupdict())

    run(last)
    return read_tables(plan.output)


def read_tables(results):
    return {path.stem: pd.read_csv(path, sep="\t") for path in (results / "tables").glob("*.tsv")}


def one(table, column, **equal):
    """Give a cell of the one row that matches."""
    for name, value in equal.items():
        table = table[table[name] == value]
    return table[column].item()
