"""Apply one training cohort's final models to every other cohort."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from netsvm.arrays import Ints, Mask
from netsvm.config.run import Config
from netsvm.data.pooling import independent_rows
from netsvm.data.preprocessing import FEWEST_TO_STANDARDIZE, Scaler
from netsvm.data.sample_checks import Fault, flags, gross
from netsvm.errors import NetsvmError, counted
from netsvm.evaluation import subgroups
from netsvm.evaluation.batches import telling_batches
from netsvm.evaluation.nested import Tables, concatenate
from netsvm.evaluation.per_patient import judge_of
from netsvm.learning.model import LEAST_FIDELITY, Model
from netsvm.logbook import Logbook, shareable
from netsvm.names import EXPRESSION
from netsvm.outcomes.base import Outcome
from netsvm.outcomes.estimates import Row
from netsvm.outcomes.forecast import Forecast
from netsvm.outcomes.judging.judge import Judge
from netsvm.outcomes.metrics import RANKINGS
from netsvm.report.tables import DECLARED, OWN, TRAINING
from netsvm.study.steps.align import in_one_spelling
from netsvm.study.steps.fit import FinalModel
from netsvm.study.steps.judging import complete_cases, judge_for, subgroups_of
from netsvm.study.steps.outputs import Cohort, StepOutput
from netsvm.study.steps.placing import Placing, place
from netsvm.study.steps.shared_patients import shared_pairs


def transfer(
    config: Config,
    cohort: Cohort,
    fits: Iterable[FinalModel],
    tests: Iterable[Cohort],
    shared: StepOutput,
) -> StepOutput:
    models = {fit.names["model"]: fit.model for fit in fits}
    trained_on = config.pools().get(cohort.name, [cohort.name])
    pairs = shared_pairs(shared, config.keep_shared_patients)
    logbook = Logbook()
    concerned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    results = []
    for unaligned in tests:
        _, test = in_one_spelling([cohort, unaligned])
        rows = independent_rows(test.data, test.name, trained_on, pairs)
        lost = test.data.samples.index[np.setdiff1d(test.data.outcome_rows, rows)]
        logbook.leave_out("sample", lost, f"in {test.name}, but also trained on")
        validation = _Validation(config, test, place(config, cohort, test), models, rows)
        logbook.leave_out(
            "sample", validation.faulty_samples, f"in {test.name}, with a gross fault"
        )
        if count := len(validation.faulty_samples):
            logbook.warn(
                f"A gross fault keeps {counted(count, 'sample')} of {test.name} out of the figures."
            )
        for key in models:
            tables = validation.tables(key)
            results.append({k: t.assign(cohort=test.name, model=key) for k, t in tables.items()})
            for text in validation.warnings(key, tables["transfer"]):
                concerned[test.name][shareable(text)].append(key)
    for name, texts in concerned.items():
        for text, keys in texts.items():
            logbook.warn(f"Applying {', '.join(keys)} to {name}. {text}")
    return StepOutput(
        names={"train": cohort.name, "network": cohort.names["network"]},
        tables=concatenate(results),
        logbooks={f"Models of {cohort.title}, in other cohorts": logbook},
    )


class _Validation:
    """Some models in one test cohort. All are judged on the same patients, so they are paired."""

    def __init__(
        self, config: Config, test: Cohort, placing: Placing, models: dict[str, Model], rows: Ints
    ) -> None:
        self._config, self._name, self._placing, self._models = config, test.name, placing, models
        self._data = test.data
        self._tables = test.data.tables | {EXPRESSION: test.data.all_genes}
        self._faults: dict[str, list[Fault]] = {}
        self._refusals: dict[str, str] = {}
        for key, model in models.items():
            try:
                self._faults[key] = self._checked(model, rows)
            except NetsvmError as reason:
                self._refusals[key] = str(reason)
        every = [fault for faults in self._faults.values() for fault in faults]
        self._is_faulty = gross(every, len(self._data))
        self.faulty_samples = self._data.samples.index[rows[self._is_faulty[rows]]]
        self._rows = rows[~self._is_faulty[rows]]
        among_labelled = np.searchsorted(self._data.outcome_rows, self._rows)
        self._counted = telling_batches(self._data.with_outcome()).take(among_labelled)

    def tables(self, key: str) -> Tables:
        if key in self._refusals:
            return {"transfer": _unscored(self._data.outcome, self._refusals[key])}
        model = self._models[key]
        forecast = self._forecast(model)
        counted = forecast.take(self._rows)
        counted = replace(counted, withheld=counted.withheld or self._placing.other_risk)
        parts = [self._judge.in_other_cohort(counted.mean_by(self._counted.units))]
        parts += self._in_parts(counted)
        tables = _with_fidelity(concatenate(parts), self._coverage(model))
        is_moved = not model.components.keys().isdisjoint(self._placing.moved)
        tables["transfer"]["scale"] = (
            OWN if forecast.withheld else DECLARED if is_moved else TRAINING
        )
        return tables | {"external_predictions": self._predictions(key, forecast)}

    def warnings(self, key: str, measures: pd.DataFrame) -> Iterator[str]:
        if key in self._refusals:
            return
        yield from (fault.text for fault in self._faults[key] if fault.samples.any())
        rankings = measures[measures["metric"].isin(RANKINGS)].reindex(columns=["metric", "high"])
        if any(row.high < RANKINGS[row.metric].chance for row in rankings.itertuples()):
            yield "The result is clearly worse than chance. Are the classes flipped?"

    @cached_property
    def _judge(self) -> Judge:
        return judge_for(self._config, self._name, self._counted)

    def _checked(self, model: Model, rows: Ints) -> list[Fault]:
        """Give the faults of the samples, or raise the reason that none can be scored."""
        data, placing = self._data, self._placing
        if not len(rows):
            raise NetsvmError("no patient with an outcome is left who was not trained on")
        if len(model.classes) > 2 and model.classes != data.classes:
            raise NetsvmError(f"the cohort needs the model's classes, spelt {model.classes}")
        for name, component in model.components.items():
            if component.supplied_kernel:
                raise NetsvmError(f"the supplied kernel {name} does not reach other cohorts")
            if name not in data.tables:
                raise NetsvmError(f"the cohort has no matrix {name}")
            scale = component.encoder.scale if isinstance(component.encoder, Scaler) else None
            if scale and (reason := scale.why_incompatible(data.scale(name))):
                raise NetsvmError(f"the cohort's {name} is unlike the model's: {reason}")
            if (
                name in placing.moved
                and (count := placing.reference_samples.sum()) < FEWEST_TO_STANDARDIZE
            ):
                raise NetsvmError(f"{count} samples are too few to standardise the cohort")
        if (
            model.genes
            and not data.scale().counting
            and not self._tables[EXPRESSION].columns.isin(model.genes).any()
        ):
            raise NetsvmError(f"the cohort has none of the model's {len(model.genes):,} genes")
        faults = model.sample_faults(self._tables, placing.moved)
        if gross(faults, len(data))[rows].mean() > 0.5:
            worst = max(faults, key=lambda fault: fault.is_gross * fault.samples.sum())
            raise NetsvmError(shareable(worst.text))
        return faults

    def _forecast(self, model: Model) -> Forecast:
        placing = self._placing
        reference_samples: Mask = placing.reference_samples & ~self._is_faulty
        forecast = model.forecast(model.harmonize(self._tables, placing.moved, reference_samples))
        if not placing.withheld or model.components.keys().isdisjoint(placing.moved):
            return forecast
        centre = float(np.median(forecast.score[reference_samples]))
        return replace(forecast, withheld=placing.withheld, centre=centre)

    def _coverage(self, model: Model) -> Row:
        """Say how much of a model the cohort allows. A gap in a few samples is no absent gene."""
        missing = model.weight_missing(self._tables)[self._rows].mean()
        fidelity = model.fidelity(self._tables)[self._rows].mean()
        absent = self._tables[EXPRESSION].reindex(columns=model.genes).isna().all()
        return {
            "weight_covered": (1 - missing) * model.provenance["weight_covered"],
            "fidelity": fidelity,
            "filled_genes": absent.sum() if model.fills else 0,
            "in_verdicts": bool(fidelity >= LEAST_FIDELITY),
        }

    def _in_parts(self, forecast: Forecast) -> Iterator[Tables]:
        data, seed = self._counted, self._config.seed
        for levels in subgroups_of(self._config, self._name, self._data.with_outcome()):
            own = levels[data.samples.index]
            yield {"subgroups": subgroups.in_other_cohort(data, forecast, own, seed)}
        for names, members in complete_cases(self._config, data).items():
            if members.any():
                part = data.take(np.flatnonzero(members))
                measures = judge_of(part, seed).measures(forecast.take(members).mean_by(part.units))
                rows = [measure.row() | {"complete": names} for measure in measures]
                yield {"complete_transfer": pd.DataFrame(rows)}

    def _predictions(self, key: str, forecast: Forecast) -> pd.DataFrame:
        samples = self._data.samples
        response = self._models[key].response_for(self._tables)
        table = response.table(forecast.decision)
        if forecast.withheld:
            table = response.ranks_only(forecast.decision, forecast.centre).reindex(
                columns=table.columns
            )
        faults = self._faults[key]
        table = table[~gross(faults, len(table))].reindex(table.index)
        table = table.rename(columns={"class": "predicted"}).assign(
            sample=samples.index,
            counted=table.index.isin(self._rows),
            flags=flags(faults, len(table)),
        )
        return table[samples["kept"].to_numpy()]


def _with_fidelity(tables: Tables, coverage: Row) -> Tables:
    """A figure of a score that is not faithful to the model says so, and enters no verdict."""
    for name in tables.keys() & {"transfer", "survival"}:
        tables[name] = tables[name].assign(**coverage)
    if coverage["in_verdicts"]:
        return tables
    note = (
        f"the cohort measures too few of the model's genes: the fidelity is below {LEAST_FIDELITY}"
    )
    for table in tables.values():
        if "bootstraps" in table:
            table["bootstraps"] = table["bootstraps"].map(
                lambda drawn: replace(drawn, note=note), na_action="ignore"
            )
        if {"estimate", "hazard_ratio", "observed"} & set(table.columns):
            notes = table.reindex(columns=["note"])["note"]
            table["note"] = [note if pd.isna(own) else f"{own}; {note}" for own in notes]
    return tables


def _unscored(outcome: Outcome, reason: str) -> pd.DataFrame:
    """Give the rows of the table transfer for a model that cannot be applied to a cohort."""
    views = outcome.views()
    rows = [{"metric": view.metric.name, "horizon": view.horizon, "note": reason} for view in views]
    return pd.DataFrame(rows)
