import os
import shlex
import sys

from netsvm.pipeline import resources as needs
from netsvm.config.run import parse_config
from netsvm.errors import NetsvmError
from netsvm.pipeline.plan import Plan
from netsvm.pipeline.plan import as_text
from netsvm.pipeline.plan import inputs
from netsvm.pipeline.guard import Guard

try:
    plan = Plan(parse_config(config))
except NetsvmError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)

guard = Guard(plan.output)
# As a parameter of the rules, another path to the same interpreter would rerun everything.
os.environ["NETSVM_PYTHON"] = sys.executable


envvars:
    "NETSVM_PYTHON",


wildcard_constraints:
    cohort="[^/]+",
    network="[^/]+",
    model="[^/]+",
    control="[a-z_]+",
    perturbation="[a-z]+",
    span=r"\d+-\d+",


def is_worth_reading(record):
    """Steps report themselves, so Snakemake's lines on scheduling and on Ctrl-C are noise."""
    text = str(record.msg)
    scheduling = text.startswith(("Select jobs", "Execute ", "Finished jobid"))
    return not scheduling and "died with <Signals.SIGINT" not in text


def reads(job):
    return lambda wildcards: inputs(job(**wildcards))


def call(job):
    """Give a step's arguments. Its job goes to standard input, which has no limit of length."""

    def arguments(wildcards):
        label = " ".join([job.__name__.replace("_", " "), " / ".join(wildcards)]).strip()
        words = [job.__name__, f"--label={label}", f"--results={plan.output}"]
        text = as_text(job(**wildcards), plan.own_files)
        return f"{shlex.join(words)} <<< {shlex.quote(text)}"

    return arguments


def memory(job):
    return lambda wildcards, input, attempt: attempt * needs.megabytes(job.__name__, input)


def minutes(job):
    return lambda wildcards, input, attempt: attempt * needs.minutes(
        job.__name__, job(**wildcards), input
    )


STEP = (
    '"$NETSVM_PYTHON" -m netsvm.pipeline --output={output.result:q} --log={log:q} '
    "--threads={threads} {params.call}"
)
