"""What every kind of outcome must answer, so that no other code asks which kind it has.

An outcome describes; the values are in a table of samples, with the columns ``label``, ``time``,
``event``, ``competing``, ``horizon``, ``patient``, ``batch`` and ``origin``. Decisions have the
shape (samples, outputs).
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints, Mask
from netsvm.logbook import Logbook
from netsvm.outcomes.estimates import limiting_cases
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging.by_metrics import MetricJudge
from netsvm.outcomes.judging.judge import Judge, Patients
from netsvm.outcomes.metrics import Metric
from netsvm.outcomes.responses import Endpoint, Response


class SampleSheet(Protocol):
    """A cohort's table of samples, read column by column. What is unknown is NaN."""

    def numbers(self, name: str) -> pd.Series: ...

    def classes(self, name: str) -> pd.Series: ...

    def two_classes(self, name: str, positive: list[Any]) -> tuple[pd.Series, Sequence[str]]: ...

    def follow_up(self, keys: Mapping[str, Any]) -> pd.DataFrame: ...


class HeldOut(NamedTuple):
    """The decisions on all samples of a model that was fitted on the rows `train`."""

    train: Ints
    test: Ints
    decision: Floats


class Calibrated(NamedTuple):
    """The final decision is gain × the fitted one + offset, and means what `response` says."""

    gain: Floats
    offset: Floats
    response: Response


class Score(NamedTuple):
    """A metric in one fold. An empty value has its reason in `note`.

    `cases` counts the fold's events, or the samples of its rare classes.
    """

    metric: str
    value: float
    horizon: float = np.nan
    note: str = ""
    cases: float = 0


Scorer = Callable[[Forecast], list[Score]]


@dataclass(frozen=True)
class Outcome(ABC):
    """One kind of outcome.

    Attributes
    ----------
    kind : str
        Its name, in messages.
    keys, optional_keys : set of str
        The keys of the config's `outcome` that select this kind.
    metrics : tuple of Metric
        What each fold reports. The verdicts rest on the first.
    statistic : str
        What `gene_statistic` gives, for a reader.
    classes : tuple of str
        Of two, the second is the positive one.
    """

    kind: ClassVar[str]
    keys: ClassVar[frozenset[str]]
    optional_keys: ClassVar[frozenset[str]] = frozenset({"endpoint"})
    default_estimator: ClassVar[str] = "svc"
    metrics: ClassVar[tuple[Metric, ...]]
    statistic: ClassVar[str] = "t"

    classes: tuple[str, ...] = ()

    # From the config and the files

    @classmethod
    def declared(cls, keys: Mapping[str, Any]) -> Self:
        """Give the outcome as far as the config tells it, before any file is read."""
        return cls()

    @abstractmethod
    def read(self, keys: Mapping[str, Any], sheet: SampleSheet) -> tuple[Self, dict[str, Any]]:
        """Give the complete outcome, and its columns of the table of samples."""

    def views(self) -> list[Outcome]:
        """Give the ways in which a model can learn this outcome, the usual one first."""
        return [self]

    def viewed_as(self, kinds: Iterable[type[Outcome]]) -> Outcome | None:
        """Give the first view that is of one of these kinds."""
        wanted = tuple(kinds)
        return next((view for view in self.views() if isinstance(view, wanted)), None)

    @property
    def follow_up(self) -> Endpoint | None:
        """The endpoint, if the samples have times and events."""
        return None

    @property
    def horizon(self) -> float:
        """The time at which the classes are told, if they come from follow-up."""
        return np.nan

    @property
    def metric(self) -> Metric:
        return self.metrics[0]

    @property
    def ranking_metric(self) -> Metric:
        """The metric that asks only for the order of the patients."""
        return self.metric

    @property
    def tuning_metric(self) -> Metric:
        """A smooth one, since chance decides which setting has the best AUC or C-index."""
        return self.metric

    @property
    def outputs(self) -> list[str]:
        """What each column of the decisions pulls towards."""
        return [""]

    # The samples

    def usable(self, samples: pd.DataFrame) -> Mask:
        """Mark the samples that a model can learn from."""
        return np.asarray(samples["label"].notna())

    def target(self, samples: pd.DataFrame) -> np.ndarray:
        """Give y, with a row for each sample. All must be usable."""
        return np.asarray(samples["label"].to_numpy(dtype=float))

    def weights(self, samples: pd.DataFrame) -> Floats:
        """Give each sample's weight in a metric; 0 if it is not usable."""
        return self.usable(samples).astype(float)

    def labels(self, samples: pd.DataFrame) -> np.ndarray:
        """Give each sample's outcome as the tables show it."""
        return np.asarray(samples["label"])

    @abstractmethod
    def strata(self, samples: pd.DataFrame) -> Ints:
        """Number the groups that folds must share evenly. A patient takes their lowest number."""

    @abstractmethod
    def check_folds(self, samples: pd.DataFrame, fold: Ints, folds: int) -> None:
        """Refuse folds that could not be fitted or scored."""

    @abstractmethod
    def what_is_missing(self, samples: pd.DataFrame) -> str | None:
        """Say what keeps these samples from being fitted or scored, as in "only one outcome"."""

    # Learning

    def training_target(self, y: np.ndarray) -> np.ndarray:
        """Give what the loss is fitted to."""
        return y

    def signal(self, y: np.ndarray) -> Floats:
        """Give numbers of shape (samples, outputs), with which a useful kernel agrees."""
        return y[:, None].astype(float)

    def line_through(self, score: Floats, target: np.ndarray) -> tuple[float, float]:
        """Give the slope and intercept that make a given score a decision, before `calibrate`."""
        return 1.0, 0.0

    def resampling_groups(self, y: np.ndarray) -> list[Ints]:
        """Give the rows within which a bootstrap draws."""
        return [np.arange(len(y))]

    def tuning_scorer(
        self, metric: Metric, y: np.ndarray, weights: Floats, train: Ints, test: Ints
    ) -> Callable[[Floats], float]:
        """Give the score of an inner fold, from decisions on all samples; higher is better."""
        return lambda decision: metric.direction * metric(y[test], decision[test], weights[test])

    @abstractmethod
    def calibrate(
        self,
        y: np.ndarray,
        weights: Floats,
        fitted: Floats,
        held_out: Iterable[HeldOut],
        covariates: Floats | None = None,
    ) -> Calibrated:
        """Put the final model on its scale. Each of `held_out` costs a fit when it is drawn."""

    @abstractmethod
    def gene_statistic(self, values: Floats, y: np.ndarray) -> Floats:
        """Give each gene's own signed evidence, of shape (outputs, genes)."""

    # Judging

    def scorer(self, samples: pd.DataFrame, rows: Ints) -> Scorer:
        """Give the metrics of a forecast for `rows`, as a function.

        Weights only score the fold, so they may use the whole cohort's follow-up.
        """
        known = self.usable(samples)[rows]
        y = self.target(samples.iloc[rows[known]])
        weights = self.weights(samples)[rows[known]]
        cases = limiting_cases([int(np.sum(y == number)) for number in range(len(self.classes))])
        return lambda forecast: [
            Score(metric.name, metric(y, metric.reads(forecast)[known], weights), cases=cases)
            for metric in self.metrics
        ]

    def batch_scorer(self, samples: pd.DataFrame, rows: Ints) -> Scorer:
        """Give the scorer of one batch's `rows`, which may lack some kinds of patient."""
        return self.scorer(samples, rows)

    def judge(self, patients: Patients) -> Judge:
        """Give what sets a forecast for each of these patients against their outcome."""
        y = self.target(patients.samples)
        return MetricJudge(patients, y, [self.metric, self.ranking_metric])

    # Wording, and other cohorts

    @abstractmethod
    def record(self, samples: pd.DataFrame, logbook: Logbook) -> None:
        """Note what the cohort's outcome looks like, and warn of what may mislead."""

    @abstractmethod
    def batch_p_value(self, samples: pd.DataFrame) -> float:
        """Test whether the outcome differs between batches."""

    def why_incompatible(self, other: Outcome) -> str | None:
        """Say why models of this outcome cannot be judged on, or pooled with, another cohort's."""
        return None

    def warnings_about(self, other: Outcome) -> list[str]:
        """Say where another cohort's outcome may not mean the same."""
        return []

    def pooled(
        self, parts: Sequence[tuple[Outcome, pd.DataFrame]]
    ) -> tuple[Outcome, list[pd.DataFrame]]:
        """Give one outcome for several cohorts, of which this is the first, and their samples."""
        return self, [samples for _, samples in parts]
