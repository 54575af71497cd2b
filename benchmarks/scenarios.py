"""Small simulated cohorts in which the network should help, and in which it should not."""

from benchmarks.inputs import five_year_labels
from benchmarks.simulate import simulate_world
from netsvm import Diffusion
from netsvm.arrays import stream
from netsvm.data.dataset import Dataset
from netsvm.graph.smoother import Smoother
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.classes import TwoClasses

SCENARIOS = ("true network", "unrelated network", "pure noise", "scattered genes")
PATIENTS = 200
MODULES = 20
STRONG_GENES = 5
SHUFFLES = 19
CLASSES = TwoClasses(("event-free", "event"))


def scenario(name: str, seed: int, outcome: Outcome = CLASSES) -> tuple[Dataset, Smoother]:
    """Give the patients that `outcome` can use, and normalised diffusion on their network."""
    world = simulate_world(seed, MODULES)
    planted = name in ("true network", "unrelated network")
    expression, sheet = world.cohort("cohort", PATIENTS, signal=0.16 if planted else 0)
    label = five_year_labels(sheet)
    if name == "scattered genes":
        genes = stream(seed, name).choice(expression.columns, STRONG_GENES, replace=False)
        expression[genes] = expression[genes].add(label.fillna(0), axis=0)
    network = world.network
    if name == "unrelated network":
        network = simulate_world(seed + 10**6, MODULES).network
    follow_up = {"time": sheet["years"], "event": sheet["relapse"]} if outcome.follow_up else {}
    data = Dataset.build({"expression": expression}, outcome, label=label, **follow_up)
    smoother = Smoother(
        network.positions(expression.columns), network, Diffusion(3, normalized=True)
    )
    return data.labelled(), smoother.densified()
