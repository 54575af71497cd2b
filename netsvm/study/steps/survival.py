"""Risk groups, calibration and errors within a cohort, from the out-of-fold predictions."""

from collections import defaultdict
from collections.abc import Iterable

from netsvm.config.run import Config
from netsvm.evaluation.nested import concatenate
from netsvm.outcomes.forecast import UnseenFold, averaged
from netsvm.outcomes.judging.judge import Patients
from netsvm.study.steps.judging import judge_for
from netsvm.study.steps.outputs import Cohort, StepOutput


def judge_out_of_fold(config: Config, cohort: Cohort, folds: Iterable[StepOutput]) -> StepOutput:
    data = cohort.data.with_outcome()
    of_patients = judge_for(config, cohort.name, data)
    of_samples = data.outcome.judge(Patients(data.samples, config.seed))
    by_model: dict[str, list[UnseenFold]] = defaultdict(list)
    for part in folds:
        by_model[part.names["model"]] += list(part.tables["forecasts"]["unseen"])
    results = []
    for model, unseen in by_model.items():
        forecast = averaged(unseen).mean_by(data.units)
        tables = of_patients.descriptions(forecast, independent=False)
        tables |= of_samples.over_time(unseen)
        names = {"train": cohort.name, "model": model}
        results.append({key: table.assign(**names) for key, table in tables.items()})
    return StepOutput(names=cohort.names, tables=concatenate(results))
