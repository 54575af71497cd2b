"""A small simulated study on disk, and a way to run a config's jobs without Snakemake."""

from pathlib import Path

import pandas as pd
from netsvm.study.jobs import Jobs
from netsvm.study.preparation import fetch_inputs
from netsvm.study.request import Request
from netsvm.study.task import with_needs

from netsvm.config.run import parse_config
from netsvm.simulate import simulate_world
from netsvm.study.output.folder import OutputFolder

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


def jobs_of(config):
    settings = parse_config(config)
    return Jobs(Request(config, fetch_inputs(settings)), OutputFolder(Path(settings.output)))


def run_jobs(config, last="summarize"):
    """Run and publish as the workflow does, in this process. Only "report" draws the page."""
    jobs = jobs_of(config)
    if last != "report":
        jobs.plan.published = [task for task in jobs.plan.published if task.step != "report"]
        jobs.tasks = with_needs(jobs.plan.published)
    with jobs.folder.running() as token:
        jobs.run_all(1, token)
        jobs.folder.publish(token)
    return read_tables(jobs.folder.path)


def results_of(config):
    """Give the summary of a config that has been run, from which the report is drawn."""
    jobs = jobs_of(config)
    return jobs.store.get(jobs.plan.summary)


def read_tables(results):
    return {path.stem: pd.read_csv(path, sep="\t") for path in (results / "tables").glob("*.tsv")}


def one(table, column, **equal):
    """Give a cell of the one row that matches."""
    for name, value in equal.items():
        table = table[table[name] == value]
    return table[column].item()
