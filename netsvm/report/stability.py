"""The report's blocks on the stability of signatures."""

from collections.abc import Iterator

import pandas as pd

from netsvm.report.accuracy import control_blocks
from netsvm.report.blocks import Block, Picture, number
from netsvm.report.results import Results, where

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


def stability_blocks(results: Results) -> Iterator[Block]:
    spec = results.config.stability
    if spec is None:
        return
    groups = results.rows("stability").groupby(["cohort", "network", "perturbation"], sort=False)
    for (cohort, network, perturbation), rows in groups:
        case = {"cohort": cohort, "network": network}
        scope = {"network": network} if perturbation == "between" else case
        if perturbation == spec.primary.perturbation:
            owner = {**case, "selector": spec.primary.selector}
            yield from control_blocks(
                results, f"{cohort}/{network}/controls", scope, owner, ["overlap", "auc"]
            )
        file = f"{cohort}/{network}/{{}}.{perturbation}".format
        first, source = where(rows, size=spec.size[0]), PERTURBATIONS[perturbation]
        yield Block(
            f"Signatures from {source}: {cohort}",
            f"The share of {spec.size[0]} genes that two signatures have in common. Only the gap "
            "between real and permuted labels is about the outcome: a selector that is as stable "
            "on permuted labels, as raw network weights are, just returns the network's shape.",
            scope,
            [Picture(file("stability"), first)],
        )
        yield Block(
            "Accuracy against stability",
            "Each signature's AUC, from its own genes' unsmoothed values, in patients who did not "
            "choose it. Top right is best, but mind the range of the axis: random genes often "
            "predict nearly as well, so accuracy alone says little about which genes matter.",
            scope,
            [Picture(file("stability_auc"), first)],
        )
        if len(spec.size) > 1:
            text = "Nogueira's index corrects the overlap for chance: 0 is random, 1 is identical."
            picture = Picture(file("stability_size"), where(rows, ensemble=spec.primary.ensemble))
            yield Block("Stability against size", text, scope, [picture])
        yield Block(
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
