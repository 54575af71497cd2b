"""The report's blocks on survival and on other cohorts."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.blocks import Block, Picture, View, interval, number, p_value
from netsvm.report.plots.style import METRICS
from netsvm.report.results import Results

_HAZARDS = {
    "hazard_ratio": "Hazard ratio, high against low",
    "adjusted_hazard_ratio": "Adjusted hazard ratio, high against low",
    "hazard_ratio_per_sd": "Hazard ratio per SD",
    "adjusted_hazard_ratio_per_sd": "Adjusted hazard ratio per SD",
}


def transfer_blocks(results: Results, case: dict[str, str]) -> Iterator[Block]:
    rows = results.rows("transfer", train=case["cohort"], network=case["network"])
    if rows.empty:
        return
    rows = rows.assign(
        label=rows["cohort"] + ": " + rows["model"],
        is_baseline=~rows["model"].isin(results.config.models),
    )
    shown = [
        {
            "Cohort": row.cohort,
            "Model": row.model,
            "Measure": METRICS[row.metric],
            "Patients (events)": _patients(row.patients, row.events),
            "Estimate": interval(row.estimate, row.low, row.high),
            "Gain over no network": interval(
                row.difference, row.difference_low, row.difference_high, form="+z.3f"
            ),
            "Weight measured": number(row.weight_covered, ".0%"),
            "Note": number(row.note, ""),
        }
        for row in rows.itertuples()
        if not row.is_baseline or pd.notna(row.note)
    ]
    yield Block(
        f"Models of {case['cohort']} in other cohorts",
        "The final models, unchanged, on cohorts that they never saw. Each cohort's expression is "
        "standardised on its own, and genes that it lacks count as average. Intervals are from a "
        "bootstrap. The C-index uses all patients; the AUC only those with a known class.",
        case,
        [Picture("{cohort}/{network}/transfer".format(**case), rows)],
        _without_blanks(pd.DataFrame(shown)),
    )


def survival_blocks(results: Results, view: View) -> Iterator[Block]:
    owner = {"train": view.cohort, "network": view.network, "model": view.model}
    curves, measures = results.rows("curves", **owner), results.rows("survival", **owner)
    if curves.empty:
        return
    rows, captions = [], {}
    for cohort, part in measures.groupby("cohort", sort=False):
        by_metric = part.set_index("metric")
        own = " (out of fold)" if cohort == view.cohort else ""
        rows.append({"Cohort": f"{cohort}{own}", **_measures(by_metric)})
        test = by_metric.loc["log_rank", "p_value"]
        captions[cohort] = "no log-rank test" if pd.isna(test) else f"log-rank p = {test:.2g}{own}"
    times = {name: spec.outcome.time for name, spec in results.config.cohorts.items()}
    curves = curves.assign(
        caption=curves["cohort"].map(captions), time_name=curves["cohort"].map(times)
    )
    yield Block(
        f"Risk groups of {view.model}",
        "Kaplan-Meier curves of all patients, censored ones too, split at the threshold that the "
        "model learned in training. Out-of-fold scores come from models that share patients, so "
        "their intervals and p-values are too narrow; other cohorts are the real test.",
        view.of_model,
        [Picture(view.file("survival"), curves)],
        _without_blanks(pd.DataFrame(rows)).set_index("Cohort").T.reset_index(names=""),
    )


def shared_blocks(results: Results) -> Iterator[Block]:
    pairs = results.rows("shared_patients")
    if len(pairs):
        shown = pairs.assign(**pairs[["correlation", "runner_up"]].map(number))
        yield Block(
            "Shared patients",
            "Pairs of samples that are each other's best match, far ahead of the runner-up: very "
            "likely one tumour under two names. Weak matches are missed.",
            table=shown.rename(columns=lambda name: name.replace("_", " ").capitalize()),
        )


def _measures(rows: pd.DataFrame) -> dict[str, str]:
    first = rows.loc["c_index"]
    cells = {
        "Patients (events)": _patients(first["patients"], first["events"]),
        "C-index": interval(*first[["estimate", "low", "high"]]),
        "Gain over no network": interval(
            *first[["difference", "difference_low", "difference_high"]], form="+z.3f"
        ),
        "Log-rank p": p_value(rows.loc["log_rank", "p_value"]),
    }
    for metric in rows.index.intersection(list(_HAZARDS)):
        cells[_HAZARDS[metric]] = interval(*rows.loc[metric, ["estimate", "low", "high"]])
    return cells | {"Note": "; ".join(rows["note"].dropna().unique()) or "–"}


def _patients(patients: float, events: float) -> str:
    return number(patients, ".0f") + ("" if pd.isna(events) else f" ({events:.0f})")


def _without_blanks(table: pd.DataFrame) -> pd.DataFrame:
    table = table.fillna("–")
    return table.loc[:, (table != "–").any()]
