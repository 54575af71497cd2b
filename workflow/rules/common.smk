import os
import sys

from netsvm.study.rules import STEPS
from netsvm.study.rules import Rules

netsvm = Rules(config, workflow)
os.environ["NETSVM_PYTHON"] = sys.executable


envvars:
    "NETSVM_PYTHON",


JOB = '"$NETSVM_PYTHON" -m netsvm.study --log={log:q} --threads={threads} {params.call}'


def is_worth_reading(record):
    """Jobs report themselves, so Snakemake's lines on scheduling and on their exits are noise."""
    text = str(record.msg)
    scheduling = text.startswith(("Select jobs", "Execute ", "Finished jobid", "Touching output"))
    tidying = text.startswith("Removing temporary")
    failure = text.startswith(("Shutting down", "Exiting because"))
    explained = failure or "died with <Signals.SIGINT" in text or "non-zero exit status" in text
    return not (scheduling or tidying or explained)


def call(rule):
    """Give a job's arguments. Since they take `output`, Snakemake reruns nothing for them."""
    return lambda wildcards, output: netsvm.command(rule, *wildcards)


def reads(step):
    def inputs(wildcards):
        # A new check must pass first, but makes no result out of date.
        checks = map(ancient, netsvm.checks_to_wait_for((step, wildcards.job)))
        return [*netsvm.step_inputs((step, wildcards.job)), *checks]

    return inputs


def memory(step):
    return lambda wildcards, input, attempt: attempt * netsvm.megabytes((step, wildcards.job))


def minutes(step):
    return lambda wildcards, input, attempt: attempt * netsvm.minutes((step, wildcards.job))


def analyse_inputs(wildcards):
    return netsvm.analyse_inputs()


def analyse_threads(wildcards):
    return 1 if netsvm.small_jobs else workflow.cores


def what_is_left(wildcards, output):
    return netsvm.what_is_left()
