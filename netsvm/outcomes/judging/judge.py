"""What every judge does: measures with their bootstraps, and tables that describe a forecast."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask, mean_of_known, stream
from netsvm.outcomes.estimates import LEVEL, Estimate, Row, UnavailableError, share_interval, wald
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging.covariates import Covariates
from netsvm.outcomes.metrics import RANKINGS

BOOTSTRAPS = 1000

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Patients:
    """Those on whom forecasts are judged: a row of `samples` for each patient and outcome.

    If they are in several batches, everything is judged within those.
    """

    samples: pd.DataFrame
    seed: int
    covariates: Covariates = field(default_factory=Covariates)

    def __len__(self) -> int:
        return len(self.samples)

    def column(self, name: str) -> Floats:
        return np.asarray(self.samples[name].to_numpy(dtype=float))

    @cached_property
    def batch(self) -> Ints | None:
        """The number of each row's batch, if there are several."""
        codes, names = pd.factorize(self.samples["batch"])
        return codes if len(names) > 1 else None

    def in_batches(
        self, values_of: Callable[[Ints], Floats], weight_of: Callable[[Ints], float] = len
    ) -> Floats:
        """Average a measure of some rows over the batches, each with the weight of its rows."""
        if self.batch is None:
            return values_of(np.arange(len(self)))
        batches = [np.flatnonzero(self.batch == number) for number in np.unique(self.batch)]
        values = np.array([values_of(rows) for rows in batches])
        return np.asarray(mean_of_known(values, np.array([weight_of(rows) for rows in batches])))

    @cached_property
    def counts(self) -> Floats:
        """How often each row is drawn in each bootstrap. The first column is the cohort itself."""
        patient: Ints = np.unique(self.samples["patient"].to_numpy(str), return_inverse=True)[1]
        size = patient.max() + 1
        draws = stream(self.seed, "bootstrap").multinomial(
            size, np.full(size, 1 / size), BOOTSTRAPS
        )
        return np.column_stack([np.ones(size), draws.T])[patient]


@dataclass(frozen=True)
class Bootstraps:
    """A metric on the cohort, and then on each bootstrap of its patients."""

    values: Floats
    note: str | None = None
    """Why it must enter no comparison, if it must not."""

    @property
    def is_known(self) -> bool:
        return self.note is None

    @property
    def error(self) -> float:
        return float(np.nanstd(self.values[1:], ddof=1))

    def test(self) -> Estimate:
        """Use the standard error: counting the bootstraps could give no p below 0.002."""
        return wald(self.values[0], self.error)

    def interval(self) -> tuple[float, float]:
        """Give the percentiles, which keep within the metric's range."""
        low, high = np.nanquantile(self.values[1:], [LEVEL / 2, 1 - LEVEL / 2])
        return low, high

    def less(self, other: Bootstraps) -> Bootstraps:
        return Bootstraps(self.values - other.values, self.note or other.note)


class Measurement(NamedTuple):
    """A metric, the patients and events that it rests on, and how to get its values.

    An AUC or a C-index has `cases`: its events, or the patients of its rare classes.
    """

    metric: str
    horizon: float
    sizes: Row
    values: Callable[[], Floats]
    cases: float = 0

    def row(self) -> Row:
        """Give the estimate with its interval and its ``bootstraps``, or a ``note``."""
        names = {"metric": self.metric, "horizon": self.horizon, **self.sizes}
        try:
            drawn = Bootstraps(self.values())
        except UnavailableError as reason:
            return names | {"note": str(reason)}
        if np.isnan(drawn.values[0]):
            return names | {"note": "no two patients can be compared"}
        estimate = drawn.values[0]
        low, high = (
            share_interval(estimate, drawn.error, self.cases) if self.cases else drawn.interval()
        )
        return names | {"estimate": estimate, "low": low, "high": high, "bootstraps": drawn}


class Effect(NamedTuple):
    """A subgroup's row, and its value and standard error on the scale on which groups compare."""

    row: Row
    value: float = np.nan
    error: float = np.nan


class Judge(ABC):
    """Judges forecasts on one cohort. All models get the same bootstraps, so they are paired."""

    def __init__(self, patients: Patients) -> None:
        self.patients = patients

    @abstractmethod
    def measures(self, forecast: Forecast) -> Iterator[Measurement]:
        """Give the metrics that models are compared by."""

    def calibration_rows(self, forecast: Forecast) -> Iterator[Row]:
        yield from ()

    def descriptions(self, forecast: Forecast, folds: Sequence[UnseenFold] = ()) -> Tables:
        """Give the other tables. An out-of-fold forecast comes with the `folds` that made it."""
        return {}

    def effects_among(
        self, members: Mask, forecast: Forecast, folds: Sequence[UnseenFold] = ()
    ) -> Iterator[Effect]:
        """Give the score's effects in some patients, per standard deviation of all."""
        yield from ()

    def rankings(self, forecast: Forecast) -> Iterator[Effect]:
        """Give the measures of ranking, at the first horizon."""
        seen = set()
        for measure in self.measures(forecast):
            if measure.metric in RANKINGS and measure.metric not in seen:
                seen.add(measure.metric)
                row = measure.row()
                drawn = row.pop("bootstraps", None)
                yield Effect(row, row["estimate"], drawn.error) if drawn else Effect(row)

    def over_time(self, folds: Sequence[UnseenFold]) -> Tables:
        """Give the tables that score each fold on its own."""
        return {}

    def in_other_cohort(self, forecast: Forecast) -> Tables:
        """Give all the tables, on patients whom the model has not seen."""
        note = {} if self.patients.batch is None else {"note": "within batches"}
        rows = [note | measure.row() for measure in self.measures(forecast)]
        everyone = UnseenFold(1, 1, np.arange(len(self.patients)), forecast)
        return {
            "transfer": pd.DataFrame([*rows, *self.calibration_rows(forecast)]),
            **self.descriptions(forecast),
            **self.over_time([everyone]),
        }
