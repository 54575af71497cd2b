"""Stop a study that has open questions, and ask them all at once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import BaseModel

from netsvm.config.run import Config
from netsvm.data.missing_codes import code_question, suspect_codes
from netsvm.data.patient_marks import shares_patients
from netsvm.io.samples.beside_genes import among
from netsvm.names import CLINICAL
from netsvm.questions import Answer, Question, UnansweredError, merged
from netsvm.study.inputs import Inputs
from netsvm.study.steps.gene_lists import signature_of
from netsvm.study.steps.outputs import Cohort, Network, StepOutput

_INDEPENDENT = (
    "Was this signature fitted on other patients? {} On its own patients, even a signature of "
    "noise scores well. If that is the case here, remove the model or that cohort."
)
_NO_MARK = "Its table is netsvm's own, and does not say where it was trained."
_SAME_PATIENTS = "The samples that it was trained on had the names or the values of those in {}."


def require_answers(
    config: Config,
    files: Inputs,
    cohorts: Iterable[Cohort],
    networks: Iterable[Network],
    shared: StepOutput,
) -> None:
    questions: list[Question] = []
    marks = {
        name: signature_of(spec.signature, files).mark
        for name, spec in config.models.items()
        if spec.signature and not spec.signature.independent
    }
    doubts = {name: _NO_MARK for name, mark in marks.items() if mark == ""}
    for cohort in cohorts:
        own = [*_asked(cohort), *_about_covariates(config, cohort)]
        own += [one for one in _asked(shared) if one.section == ("cohorts", cohort.name)]
        questions += _placed(own, ("cohorts", cohort.name), config.cohorts[cohort.name])
        for name, mark in marks.items():
            if mark and shares_patients(
                mark, cohort.data.expression.iloc[cohort.data.outcome_rows]
            ):
                doubts[name] = _SAME_PATIENTS.format(cohort.name)
    for name, doubt in doubts.items():
        answer = Answer("signature.independent", True, "yes, on none of this study's patients")
        question = Question(_INDEPENDENT.format(doubt), [answer])
        questions += _placed([question], ("models", name), config.models[name])
    for network in networks:
        questions += _placed(_asked(network), ("networks", network.name), network.spec)
    if questions:
        raise UnansweredError(merged(questions))


def _asked(step: StepOutput) -> list[Question]:
    return [question for logbook in step.logbooks.values() for question in logbook.questions]


def _placed(questions: list[Question], section: tuple[str, str], spec: BaseModel) -> list[Question]:
    settings = spec.model_dump(mode="json", exclude_defaults=True)
    return [replace(question, section=section, settings=settings) for question in questions]


def _about_covariates(config: Config, cohort: Cohort) -> Iterator[Question]:
    """The cohort's own step does not know the models, so that a new covariate does not rerun it."""
    spec = config.cohorts[cohort.name]
    sheet = cohort.data.tables[CLINICAL].iloc[cohort.data.outcome_rows].select_dtypes("number")
    for title in among(sheet.columns, [*spec.adjust_for, *config.covariates]):
        if codes := suspect_codes(sheet[title].to_numpy(), spec.missing_values):
            yield code_question(sheet[[title]], codes, f"the column {title!r}", spec.missing_values)
