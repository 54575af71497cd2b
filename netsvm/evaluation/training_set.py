"""The training samples of one fold: scaled and split once, for every setting and every control."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from netsvm.arrays import Floats, Ints, stream
from netsvm.data.dataset import Dataset
from netsvm.data.preprocessing import CovariateEncoder, Scaler, covariate_columns
from netsvm.evaluation.grid import ModelGrid
from netsvm.evaluation.splits import Scheme, Split
from netsvm.learning.component import Encoder
from netsvm.names import CLINICAL, EXPRESSION


class TrainingSet:
    """A model is fitted from this and nothing else, which keeps test folds out of everything.

    `purpose` tells its random streams from those of other folds.

    Attributes
    ----------
    data : Dataset
        The samples that the model can learn from.
    y, target : arrays
        Their outcome, and the form of it that the loss is fitted to.
    values : dict
        The tables that the model reads, as numbers, by `encoders` fitted on these samples.
    """

    def __init__(self, grid: ModelGrid, data: Dataset, scheme: Scheme, *purpose: object) -> None:
        data = grid.viewing(data)
        self.scheme = scheme
        self.purpose = purpose
        self.seed = int(stream(scheme.seed, "training", *purpose).integers(2**31))
        self.weights = data.weights[data.labelled_rows]
        self.data = data.labelled()
        self._with_unlabelled = data
        self.outcome = data.outcome
        self.tuning_metric = grid.losses[0].tuning_metric(self.outcome)
        self.rows = np.arange(len(self.data))
        self.y = self.data.y
        self.target = self.outcome.training_target(self.y)
        self.encoders = _encoders(grid, self.data)
        self.values = {
            name: encode(self.data.tables[name]) for name, encode in self.encoders.items()
        }
        self._calibration: dict[int, list[Split]] = {}

    @property
    def batch(self) -> Ints:
        """The number of each sample's batch."""
        return np.unique(self.data.samples["batch"], return_inverse=True)[1]

    @cached_property
    def inner_folds(self) -> list[tuple[Split, Callable[[Floats], float]]]:
        """The splits that tune, each with the function that scores decisions on it."""
        splits = self.scheme.split(self.data, self.scheme.inner_folds, "inner", *self.purpose)
        scorer = partial(self.outcome.tuning_scorer, self.tuning_metric, self.target, self.weights)
        return [(split, scorer(*split)) for split in splits]

    @cached_property
    def calibration_weights(self) -> Floats:
        """Weights under which each patient counts alike in a probability or a risk."""
        data = self._with_unlabelled
        return data.patient_weights[data.labelled_rows]

    def calibration_folds(self, count: int) -> list[Split]:
        """Give fresh splits, since the inner ones flatter the setting that they chose."""
        if count not in self._calibration:
            splits = self.scheme.split(self.data, count, "calibration", *self.purpose)
            self._calibration[count] = splits
        return self._calibration[count]


def _encoders(grid: ModelGrid, data: Dataset) -> dict[str, Encoder]:
    encoders: dict[str, Encoder] = {}
    if grid.networks:
        encoders[EXPRESSION] = data.scaler(EXPRESSION, not grid.kernels[0].on_raw_values)
    if grid.covariates:
        covariates = covariate_columns(data.tables[CLINICAL], grid.covariates)
        encoders[CLINICAL] = CovariateEncoder.fit(covariates, grid.categorical)
    for name in grid.matrices:
        encoders[name] = data.scaler(name)
    for name in grid.supplied:
        encoders[name] = Scaler.fit(data.tables[name][data.samples.index], False)
    return encoders
