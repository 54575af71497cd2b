"""A risk score in a cohort with follow-up: its risk groups, and what it adds to covariates."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from netsvm.outcomes.estimates import LEVEL, Row, UnavailableError, row_or_reason
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging import survival
from netsvm.outcomes.judging.judge import Patients, Tables
from netsvm.outcomes.time_metrics import status_of

NO_TEST = (
    "out-of-fold scores were fitted to the other patients' outcomes, so only another cohort can "
    "test them or give an interval"
)
_REPEATED = "some patients have several follow-ups, which a Cox model would take as independent"


class Hazards:
    """The Cox models of one score. Unless it is `independent`, they give estimates alone."""

    def __init__(
        self,
        patients: Patients,
        forecast: Forecast,
        horizons: Sequence[float],
        *,
        independent: bool,
    ) -> None:
        self._time, self._event = patients.column("time"), patients.column("event")
        self._covariates = patients.covariates
        self._forecast = forecast
        self._status = status_of(patients.samples)
        self._horizons = horizons
        self._high = forecast.score > forecast.centre
        are_distinct = patients.samples["patient"].is_unique
        self._why_untested = NO_TEST if not independent else "" if are_distinct else _REPEATED

    def tables(self) -> Tables:
        """Give the tables survival, curves and, with covariates, multivariable."""
        measures: dict[str, Callable[[], Row]] = {"log_rank": self._log_rank}
        for metric, by_group in {"hazard_ratio": True, "hazard_ratio_per_sd": False}.items():
            measures[metric] = partial(self._plain, by_group)
            if self._covariates.adjust:
                measures[f"adjusted_{metric}"] = partial(self._adjusted, by_group)
        if self._covariates.names:
            measures["likelihood_ratio"] = self._added_value
        measures["proportional_hazards"] = self._proportional_hazards
        sizes = {"patients": len(self._time), "events": self._event.sum()}
        rows = [{"metric": name, **sizes, **row_or_reason(how)} for name, how in measures.items()]
        if rows[-1].get("p_value", 1) <= LEVEL:
            rows += self._early_and_late()
        tables = {"survival": pd.DataFrame(rows), "curves": self._curves()}
        if self._covariates.names:
            tables["multivariable"] = self._multivariable()
        return tables

    def _curves(self) -> pd.DataFrame:
        curves = pd.concat(
            survival.aalen_johansen(self._time[rows], self._status[rows]).assign(risk=name)
            for name, rows in {"high": self._high, "low": ~self._high}.items()
            if rows.any()
        )
        return curves.drop(columns="error")

    def _log_rank(self) -> Row:
        self._require_independence()
        return {"p_value": survival.log_rank(self._high, self._time, self._event)}

    def _plain(self, by_group: bool) -> Row:
        survival.require_events(self._event)
        ratio = survival.hazard_ratio(self._exposure(by_group), self._time, self._event)
        return self._valid_part(ratio._asdict())

    def _adjusted(self, by_group: bool) -> Row:
        adjustment = self._adjustment()
        ratio = adjustment.hazard_ratio(self._exposure(by_group))
        return self._valid_part(ratio._asdict() | adjustment.facts)

    def _added_value(self) -> Row:
        self._require_independence()
        adjustment = self._adjustment()
        statistic, p_value = adjustment.likelihood_ratio(self._exposure(by_group=False))
        return {"estimate": statistic, "p_value": p_value, **adjustment.facts}

    def _proportional_hazards(self) -> Row:
        score = self._exposure(by_group=False)
        statistic, p_value = survival.proportional_hazards(score, self._time, self._event)
        return {"estimate": statistic, "p_value": p_value}

    def _early_and_late(self) -> Iterator[Row]:
        """Cut at the first horizon with enough events on each side, or else at their median."""
        times = self._time[self._event > 0]
        cuts = [
            h
            for h in self._horizons
            if min(sum(times <= h), sum(times > h)) >= survival.FEWEST_EVENTS
        ]
        cut = cuts[0] if cuts else np.median(times)
        score, later = self._exposure(by_group=False), self._time > cut
        periods = {
            "early": (score, np.minimum(self._time, cut), self._event * ~later),
            "late": (score[later], self._time[later], self._event[later]),
        }
        for name, period in periods.items():
            row = self._valid_part(row_or_reason(partial(survival.hazard_ratio, *period)))
            sizes = {"patients": len(period[2]), "events": period[2].sum()}
            yield {"metric": f"{name}_hazard_ratio_per_sd", "horizon": cut, **sizes, **row}

    def _multivariable(self) -> pd.DataFrame:
        try:
            score, *others = self._adjustment().rows(self._exposure(by_group=False))
        except UnavailableError as reason:
            return pd.DataFrame([{"term": "score", "per": "SD", "note": str(reason)}])
        rows = [self._valid_part(score), *others]
        return pd.DataFrame(rows).rename(columns={"estimate": "hazard_ratio"})

    def _exposure(self, by_group: bool) -> np.ndarray:
        return self._high if by_group else survival.per_sd(self._forecast.score)

    def _require_independence(self) -> None:
        if self._why_untested:
            raise UnavailableError(self._why_untested)

    def _valid_part(self, row: Row) -> Row:
        if not self._why_untested:
            return row
        withheld = dict.fromkeys(["low", "high", "p_value"], np.nan)
        return row | withheld | {"note": row.get("note") or self._why_untested}

    def _adjustment(self) -> survival.Adjustment:
        """Give the covariates, unless the score is made from some of them."""
        own = {name.casefold() for name in self._forecast.covariates}
        if shared := [name for name in self._covariates.names if name.casefold() in own]:
            raise UnavailableError(
                f"the score is made from {', '.join(shared)}, so it cannot be adjusted for its own "
                "inputs; compare it with the model of the covariates alone"
            )
        assert self._covariates.design is not None
        return survival.Adjustment(self._covariates.design(), self._time, self._event)
