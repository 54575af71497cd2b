"""Whether other patients would give the same genes: the answer, and the exhibits behind it."""

from collections.abc import Iterator

import pandas as pd

from netsvm.evaluation.inference import LEVEL
from netsvm.report.accuracy import control_exhibits
from netsvm.report.parts import Answer, Exhibit, Picture
from netsvm.report.results import Results, where
from netsvm.report.rows import whose
from netsvm.report.verdicts import overall
from netsvm.report.wording import number, p_value

PERTURBATIONS = {
    "hard": "disjoint halves of the patients",
    "soft": "subsets that share 80% of their patients",
    "between": "the two cohorts",
}
_COLUMNS = {
    "overlap": "Overlap",
    "overlap_permuted": "On permuted labels",
    "monte_carlo_error": "Monte Carlo error",
    "nogueira": "Nogueira's index",
    "nogueira_permuted": "Index on permuted labels",
    "auc": "AUC",
}


def stability_answer(results: Results) -> Answer | None:
    question = "Does the network make the signature more stable?"
    rows = results.rows("stability_verdicts")
    if rows.empty:
        if not results.config.networks:
            return None
        return Answer(question, "not assessed", ["To ask, add “stability: {}” to the config."])
    first = rows.iloc[0]
    sentences = [
        f"The overlap is the share of {first['size']} genes common to signatures from "
        f"{PERTURBATIONS[first['perturbation']]}: {first['selector']} against {first['twin']}.",
        *rows["reason"].unique(),
        "This is about that selector; a model's own genes have their frequency in the gene table.",
    ]
    for owner in rows[["cohort", "network", "selector"]].to_dict("records"):
        permuted = results.rows("controls", **owner, metric="overlap", control="permuted")
        if (permuted["p_value"] > permuted["smallest_p"].clip(lower=LEVEL)).any():
            sentences.append(
                f"In {owner['cohort']} on {owner['network']}, the overlap is near chance: "
                "permuted labels give about as much."
            )
    signed = "+z.2f"
    cells = {
        "Overlap": rows["overlap"].map(number),
        "Gain over no network": (rows["overlap"] - rows["overlap_twin"]).apply(number, form=signed),
        "Gain over shuffles": (rows["overlap"] - rows["overlap_shuffled"]).apply(
            number, form=signed
        ),
        "On permuted labels": rows["overlap_permuted"].map(number),
        "p, shuffles": rows["p_value"].map(p_value),
        "Verdict": rows["verdict"],
    }
    return Answer(question, overall(rows), sentences, table=whose(results, rows).assign(**cells))


def stability_exhibits(results: Results) -> Iterator[Exhibit]:
    spec = results.config.stability
    if spec is None:
        return
    groups = results.rows("stability").groupby(["cohort", "network", "perturbation"], sort=False)
    for (cohort, network, perturbation), rows in groups:
        case = {"cohort": cohort, "network": network}
        scope = {"network": network} if perturbation == "between" else case
        if perturbation == spec.primary.perturbation:
            owner = {**case, "selector": spec.primary.selector}
            yield from control_exhibits(
                results, f"{cohort}/{network}/controls", scope, owner, ["overlap", "auc"]
            )
        file = f"{cohort}/{network}/{{}}.{perturbation}".format
        first, source = where(rows, size=spec.size[0]), PERTURBATIONS[perturbation]
        yield Exhibit(
            f"Signatures from {cohort if perturbation == 'between' else source}",
            f"The share of {spec.size[0]} genes that two signatures have in common. Only the gap "
            "between real and permuted labels is about the outcome: a selector that is as stable "
            "on permuted labels, as raw network weights are, just returns the network's shape.",
            scope,
            [Picture("stability", file("stability"), first)],
        )
        yield Exhibit(
            "Accuracy against stability",
            "Each signature's AUC, from its own genes' unsmoothed values, in patients who did not "
            "choose it. Top right is best, but mind the range of the axis: random genes often "
            "predict nearly as well, so accuracy alone says little about which genes matter.",
            scope,
            [Picture("stability_auc", file("stability_auc"), first)],
        )
        if len(spec.size) > 1:
            text = "Nogueira's index corrects the overlap for chance: 0 is random, 1 is identical."
            by_size = where(rows, ensemble=spec.primary.ensemble)
            picture = Picture("stability_size", file("stability_size"), by_size)
            yield Exhibit("Stability against size", text, scope, [picture])
        yield Exhibit(
            "All signatures",
            "The Monte Carlo error is that of the mean overlap over random pairs of subsets. It "
            "is no confidence interval, since all pairs come from the same patients. A selector "
            "that could not reach the size shows how far it got.",
            scope,
            table=_table(rows),
        )


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    sizes = [
        f"{size}" if reached == size else f"{size} (reached {reached:.4g})"
        for size, reached in zip(rows["size"], rows["genes_reached"], strict=True)
    ]
    shown = pd.DataFrame(
        {"Selector": rows["selector"], "Ensemble": rows["ensemble"], "Size": sizes}
    )
    return shown.join(rows[list(_COLUMNS)].map(number, form=".3f").rename(columns=_COLUMNS))
