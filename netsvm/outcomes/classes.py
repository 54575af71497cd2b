"""Two classes, or several. A label is its class's number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Ints
from netsvm.errors import NetsvmError, counted, examples
from netsvm.logbook import Logbook
from netsvm.outcomes import metrics
from netsvm.outcomes.base import Calibrated, HeldOut, Outcome, SampleSheet, Score, Scorer
from netsvm.outcomes.calibration import calibrate, common_scale
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.gene_statistics import welch_t
from netsvm.outcomes.judging.judge import Judge, Patients
from netsvm.outcomes.metrics import AUC, Metric, one_against_rest
from netsvm.outcomes.responses import Calibration, ClassResponse
from netsvm.outcomes.time_metrics import horizon_weights, status_of


@dataclass(frozen=True)
class Classes(Outcome):
    metrics = (metrics.AUC, metrics.BALANCED_ACCURACY, metrics.AVERAGE_PRECISION)

    @property
    def tuning_metric(self) -> Metric:
        return metrics.LOG_LOSS

    @property
    def outputs(self) -> list[str]:
        return ClassResponse(list(self.classes)).outputs

    def target(self, samples: pd.DataFrame) -> np.ndarray:
        return np.asarray(samples["label"].to_numpy(dtype=int))

    def labels(self, samples: pd.DataFrame) -> np.ndarray:
        return np.asarray(samples["label"].map(dict(enumerate(self.classes))))

    def strata(self, samples: pd.DataFrame) -> Ints:
        """Number the classes from the rarest; samples without a label come last."""
        label = samples["label"].to_numpy()
        known = ~np.isnan(label)
        _, number, counts = np.unique(label[known], return_inverse=True, return_counts=True)
        stratum = np.full(len(label), len(label))
        stratum[known] = np.argsort(np.argsort(counts, kind="stable"))[number]
        return stratum

    def check_folds(self, samples: pd.DataFrame, fold: Ints, folds: int) -> None:
        label = samples["label"].to_numpy()
        for number, name in enumerate(self.classes):
            if len(np.unique(fold[label == number])) < folds:
                patients = samples["patient"][label == number].nunique()
                raise NetsvmError(
                    f"the class {name!r} has {counted(patients, 'patient')} to split, too few for "
                    "one in "
                    f"each of {folds} folds. Use fewer folds, or a cohort with more of this class."
                )

    def what_is_missing(self, samples: pd.DataFrame) -> str | None:
        present = set(samples["label"].dropna())
        absent = [name for number, name in enumerate(self.classes) if number not in present]
        return f"no sample of the class {absent[0]!r}" if absent else None

    def signal(self, y: np.ndarray) -> Floats:
        return one_against_rest(y, len(self.classes)).astype(float)

    def resampling_groups(self, y: np.ndarray) -> list[Ints]:
        return [np.flatnonzero(y == number) for number in range(len(self.classes))]

    def calibrate(
        self,
        y: np.ndarray,
        weights: Floats,
        fitted: Floats,
        held_out: Iterable[HeldOut],
        covariates: Floats | None = None,
    ) -> Calibrated:
        """Standardise the decisions, so that folds can be pooled, and put the threshold at 0."""
        unseen = np.empty(fitted.shape)
        for train, test, decision in held_out:
            gain, offset = common_scale(decision[train])
            unseen[test] = gain * decision[test] + offset
        threshold, calibration = calibrate(unseen, y, weights)
        gain, offset = common_scale(fitted)
        return Calibrated(gain, offset - threshold, self._response(calibration))

    def _response(self, calibration: Calibration) -> ClassResponse:
        return ClassResponse(list(self.classes), calibration)

    def gene_statistic(self, values: Floats, y: np.ndarray) -> Floats:
        columns = one_against_rest(y, len(self.classes)).T
        return np.array([welch_t(values, positive) for positive in columns])

    def record(self, samples: pd.DataFrame, logbook: Logbook) -> None:
        label = samples["label"]
        logbook.note(f"Used: {label.count():,} labelled samples ({self._counts(label)}).")

    def _counts(self, label: pd.Series) -> str:
        counts = (
            f"{(label == number).sum():,} {name!r}" for number, name in enumerate(self.classes)
        )
        return ", ".join(counts)

    def batch_p_value(self, samples: pd.DataFrame) -> float:
        from scipy import stats

        return float(stats.chi2_contingency(pd.crosstab(samples["batch"], samples["label"])).pvalue)


@dataclass(frozen=True)
class TwoClasses(Classes):
    kind = "two classes"
    keys = frozenset({"column", "positive"})

    def read(self, keys: Mapping[str, Any], sheet: SampleSheet) -> tuple[Self, dict[str, Any]]:
        label, names = sheet.two_classes(keys["column"], keys["positive"])
        return replace(self, classes=tuple(names)), {"label": label}

    def weights(self, samples: pd.DataFrame) -> Floats:
        """Give 1 / P(followed long enough to get a label), where labels come from follow-up.

        Patients with early events are likelier to be labelled, so unweighted labels overstate
        the event rate. Each cohort of a pool has its own censoring, or none.
        """
        weights = super().weights(samples)
        time = samples["time"].to_numpy(dtype=float)
        status = status_of(samples)
        horizon = samples["horizon"].to_numpy(dtype=float)
        origin = samples["origin"].to_numpy()
        followed = ~np.isnan(time)
        for name in pd.unique(origin[followed]):
            rows = np.flatnonzero(followed & (origin == name))
            weights[rows] = horizon_weights(time[rows], status[rows], horizon[rows[0]])[1]
        return weights

    def judge(self, patients: Patients) -> Judge:
        from netsvm.outcomes.judging.classes import TwoClassJudge

        return TwoClassJudge(patients, self.classes)

    def _counts(self, label: pd.Series) -> str:
        return f"{super()._counts(label)} as the positive class"

    def warnings_about(self, other: Outcome) -> list[str]:
        ours = [name.casefold() for name in self.classes]
        theirs = [name.casefold() for name in other.classes]
        if len(theirs) == 2 and (ours[0] == theirs[1] or ours[1] == theirs[0]):
            return [f"Its positive class is {theirs[1]!r}, and that of training {ours[1]!r}."]
        return []


@dataclass(frozen=True)
class SeveralClasses(Classes):
    kind = "several classes"
    keys = frozenset({"column"})

    def read(self, keys: Mapping[str, Any], sheet: SampleSheet) -> tuple[Self, dict[str, Any]]:
        text = sheet.classes(keys["column"])
        classes = sorted(text.dropna().unique())
        if not 2 < len(classes) <= text.count() / 2:
            raise NetsvmError(
                f"The outcome {keys['column']} has {counted(len(classes), 'distinct value')}: "
                f"{examples(classes)}. For two classes, name the positive one; for a number, add "
                "continuous: true."
            )
        label = text.map({name: number for number, name in enumerate(classes)})
        return replace(self, classes=tuple(classes)), {"label": label}

    def batch_scorer(self, samples: pd.DataFrame, rows: Ints) -> Scorer:
        """Average the AUC over the classes that the batch has."""
        scorer = self.scorer(samples, rows)
        known = self.usable(samples)[rows]
        present, y = np.unique(self.target(samples.iloc[rows[known]]), return_inverse=True)

        def scores(forecast: Forecast) -> list[Score]:
            area = AUC(y, forecast.ranking[known][:, present], np.ones(len(y)))
            return [
                own._replace(value=area) if own.metric == AUC.name else own
                for own in scorer(forecast)
            ]

        return scores

    def judge(self, patients: Patients) -> Judge:
        from netsvm.outcomes.judging.classes import SeveralClassJudge

        return SeveralClassJudge(patients, self.classes)

    def why_incompatible(self, other: Outcome) -> str | None:
        if self.classes == other.classes:
            return None
        return f"its classes are {list(other.classes)}, not {list(self.classes)}"
