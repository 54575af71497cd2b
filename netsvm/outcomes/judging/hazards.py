"""A risk score in a cohort with follow-up: its risk groups, and what it adds to covariates."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd

from netsvm.arrays import Floats, Mask
from netsvm.outcomes.estimates import LEVEL, Estimate, Row, UnavailableError, row_or_reason
from netsvm.outcomes.forecast import Forecast, UnseenFold
from netsvm.outcomes.judging import survival
from netsvm.outcomes.judging.covariates import Design
from netsvm.outcomes.judging.hazard_ratios import ScoredPatients, ratios
from netsvm.outcomes.judging.judge import Patients, Tables
from netsvm.outcomes.judging.within_batches import centred
from netsvm.outcomes.partial_likelihood import cox_regression
from netsvm.outcomes.time_metrics import status_of

_REPEATED = "some patients have several follow-ups, which a Cox model would take as independent"
_NO_RATIO = "no finite estimate: it separates the patients, or repeats other terms"


class Hazards:
    """The Cox models of one score. An out-of-fold `forecast` is the mean of its `folds`."""

    def __init__(
        self,
        patients: Patients,
        forecast: Forecast,
        horizons: Sequence[float],
        folds: Sequence[UnseenFold] = (),
    ) -> None:
        samples = patients.samples
        if patients.batch is not None:
            forecast, folds = centred(forecast, folds, patients.batch)
        self._time, self._event = patients.column("time"), patients.column("event")
        self._covariates = patients.covariates
        self._forecast = forecast
        self._status = status_of(samples)
        self._horizons = horizons
        self._are_distinct = samples["patient"].is_unique
        self._scored = (
            ScoredPatients.in_folds(samples, folds)
            if folds
            else ScoredPatients.of(samples, forecast)
        )

    def tables(self) -> Tables:
        """Give the tables survival, curves and, with covariates, multivariable."""
        measures: dict[str, Callable[[], Row]] = {"log_rank": self._log_rank}
        for metric, by_group in {"hazard_ratio": True, "hazard_ratio_per_sd": False}.items():
            measures[metric] = partial(self._ratio, self._scored, by_group)
            if self._covariates.adjust:
                measures[f"adjusted_{metric}"] = partial(self._adjusted, by_group)
        if self._covariates.names:
            measures["likelihood_ratio"] = self._added_value
        measures["proportional_hazards"] = self._proportional_hazards
        sizes = self._scored.sizes
        rows = [{"metric": name, **sizes, **row_or_reason(how)} for name, how in measures.items()]
        if rows[-1].get("p_value", 1) <= LEVEL:
            rows += self._early_and_late()
        tables = {"survival": pd.DataFrame(rows), "curves": self._curves()}
        if self._covariates.names:
            tables["multivariable"] = self._multivariable()
        return tables

    def _ratio(
        self, scored: ScoredPatients, by_group: bool = False, others: Floats | None = None
    ) -> Row:
        return self._valid_part(scored.hazard_ratio(by_group, others))

    def among(self, members: Mask) -> Row:
        """Give the ratio in some of the patients, per SD of all."""
        return row_or_reason(partial(self._ratio, self._scored.take(members[self._scored.patient])))

    def _curves(self) -> pd.DataFrame:
        high = self._forecast.score > self._forecast.centre
        curves = pd.concat(
            survival.aalen_johansen(self._time[rows], self._status[rows]).assign(risk=name)
            for name, rows in {"high": high, "low": ~high}.items()
            if rows.any()
        )
        return curves.drop(columns="error")

    def _log_rank(self) -> Row:
        self._require_distinct()
        return {"p_value": self._scored.log_rank()}

    def _adjusted(self, by_group: bool) -> Row:
        return self._ratio(self._complete, by_group, self._design.values) | self._facts

    def _added_value(self) -> Row:
        self._require_distinct()
        statistic, p_value = self._complete.likelihood_ratio(self._design.values)
        return self._facts | {"estimate": statistic, "p_value": p_value}

    def _proportional_hazards(self) -> Row:
        test = survival.proportional_hazards(self._forecast.score, self._time, self._event)
        return dict(zip(["estimate", "p_value"], test, strict=True))

    def _early_and_late(self) -> Iterator[Row]:
        """Cut at the first horizon with enough events on each side, or else at their median."""
        times = self._time[self._event > 0]
        cuts = [
            h
            for h in self._horizons
            if min(sum(times <= h), sum(times > h)) >= survival.FEWEST_EVENTS
        ]
        cut = cuts[0] if cuts else float(np.median(times))
        scored = self._scored
        periods = {"early": scored.until(cut), "late": scored.take(scored.y[:, 0] > cut)}
        for name, period in periods.items():
            row = row_or_reason(partial(self._ratio, period))
            yield {"metric": f"{name}_hazard_ratio_per_sd", "horizon": cut, **period.sizes, **row}

    def _multivariable(self) -> pd.DataFrame:
        """Give each term's ratio beside the others and alone, in the same patients."""
        score = {"term": "score", "per": "SD"}
        try:
            complete, terms, values, _ = self._design
            adjusted = self._ratio(self._complete, others=values)
            units = np.array([term.unit for term in terms])
            beside = self._complete.covariate_ratios(values, units)
        except UnavailableError as reason:
            return pd.DataFrame([score | {"note": str(reason)}])
        rows = [score | adjusted | _univariable(self.among(complete))]
        y = survival.as_target(self._time, self._event)[complete]
        for term, column, own in zip(terms, values[complete].T, beside, strict=True):
            names = dict(zip(["term", "level", "reference", "per"], term, strict=False))
            # A category is set against its reference alone, so its other levels stay in the model.
            siblings = [other.name == term.name and other != term for other in terms]
            fit = cox_regression(np.column_stack([column, values[complete][:, siblings]]), y)
            alone = ratios(fit, 1, np.full(len(fit.coef), term.unit))[0]
            rows.append(names | self._valid_part(own) | _univariable(self._valid_part(alone)))
        table = pd.DataFrame(rows).assign(**self._complete.sizes)
        return table.rename(columns={"estimate": "hazard_ratio"})

    def _require_distinct(self) -> None:
        if not self._are_distinct:
            raise UnavailableError(_REPEATED)

    def _valid_part(self, ratio: Estimate | None) -> Row:
        if ratio is None:
            return {"note": _NO_RATIO}
        if self._are_distinct:
            return ratio._asdict()
        return Estimate(ratio.estimate, np.nan, np.nan, np.nan)._asdict() | {"note": _REPEATED}

    @cached_property
    def _design(self) -> Design:
        """The covariates, unless the score is made from some of them."""
        own = {name.casefold() for name in self._forecast.covariates}
        if shared := [name for name in self._covariates.names if name.casefold() in own]:
            raise UnavailableError(
                f"the score is made from {', '.join(shared)}, so it cannot be adjusted for its own "
                "inputs; compare it with the model of the covariates alone"
            )
        assert self._covariates.design is not None
        return self._covariates.design()

    @property
    def _complete(self) -> ScoredPatients:
        return self._scored.take(self._design.complete[self._scored.patient])

    @property
    def _facts(self) -> Row:
        return self._complete.sizes | {"note": self._design.note}


def _univariable(row: Row) -> Row:
    names = {"estimate": "hazard_ratio", "low": "low", "high": "high", "p_value": "p_value"}
    return {f"univariable_{name}": row.get(key, np.nan) for key, name in names.items()}
