"""The cohort that R analysed, and follow-up at its most awkward."""

from pathlib import Path

import numpy as np
import pandas as pd


def answer(name):
    """Read a table that answers/make.R wrote."""
    return pd.read_csv(Path(__file__).parent / "answers" / f"{name}.tsv", sep="\t")


COHORT = answer("cohort")
GENE_NAMES = [f"g{number}" for number in range(1, 13)]
GENES = COHORT[GENE_NAMES].to_numpy()
AGE = COHORT[["age"]].to_numpy(dtype=float)
Y = COHORT[["time", "event", "stratum"]].to_numpy(dtype=float)
NO_COLUMNS = np.zeros((len(Y), 0))


def target(time, event):
    return np.column_stack(np.broadcast_arrays(time, event, np.zeros(len(Y)))).astype(float)


AWKWARD = {
    "no events": target(Y[:, 0], 0),
    "one event": target(Y[:, 0], np.arange(len(Y)) == 7),
    "all times 0": target(0, Y[:, 1]),
    "all events tied": target(3, 1),
    "in the order of age": target(100 - AGE[:, 0], Y[:, 1]),
}


def efron_terms(y):
    """Give a row of patients' multipliers for each event, straight from Efron's definition."""
    time, event, stratum = y.T
    rows = []
    for moment, group in np.unique(y[event == 1][:, [0, 2]], axis=0):
        at_risk = (stratum == group) & (time >= moment)
        dying = at_risk & (time == moment) & (event == 1)
        rows += [at_risk - dying * tied / dying.sum() for tied in range(dying.sum())]
    return np.reshape(rows, (-1, len(y)))
