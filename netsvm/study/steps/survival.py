"""Risk groups, calibration, errors and subgroups in a cohort, from its out-of-fold predictions."""

from collections import defaultdict
from collections.abc import Iterable

from netsvm.config.run import Config
from netsvm.data.dataset import Dataset
from netsvm.evaluation import subgroups
from netsvm.evaluation.batches import telling_batches
from netsvm.evaluation.nested import concatenate
from netsvm.outcomes.forecast import UnseenFold, averaged
from netsvm.outcomes.judging.judge import Patients, Tables
from netsvm.study.steps.judging import complete_cases, judge_for, subgroups_of
from netsvm.study.steps.outputs import Cohort, StepOutput


def judge_out_of_fold(config: Config, cohort: Cohort, folds: Iterable[StepOutput]) -> StepOutput:
    data = telling_batches(cohort.data.with_outcome())
    in_folds = telling_batches(data, config.validation.leave_one_batch_out)
    of_patients = judge_for(config, cohort.name, data)
    of_samples = data.outcome.judge(Patients(data.samples, config.seed))
    by_model: dict[str, list[UnseenFold]] = defaultdict(list)
    for part in folds:
        by_model[part.names["model"]] += list(part.tables["forecasts"]["unseen"])
    results = []
    for model, unseen in by_model.items():
        forecast = averaged(unseen).mean_by(data.units)
        tables = of_patients.descriptions(forecast, [fold.mean_by(data.units) for fold in unseen])
        tables |= of_samples.over_time(unseen)
        tables |= _in_parts(config, cohort.name, model, in_folds, unseen)
        names = {"train": cohort.name, "model": model}
        results.append({key: table.assign(**names) for key, table in tables.items()})
    return StepOutput(names=cohort.names, tables=concatenate(results))


def _in_parts(
    config: Config, cohort: str, model: str, data: Dataset, unseen: list[UnseenFold]
) -> Tables:
    """Score the folds again: in subgroups, and in complete cases."""
    viewed = data.viewed_as(config.variants()[model].spec.view_of(data.outcome))
    parts = [
        {"subgroups": subgroups.in_folds(viewed, unseen, levels)}
        for levels in subgroups_of(config, cohort, data)
    ]
    for names, members in complete_cases(config, data).items():
        scores = subgroups.fold_scores(viewed, unseen, members)
        parts.append({"complete_scores": scores.assign(complete=[names] * len(scores))})
    return concatenate(parts)
