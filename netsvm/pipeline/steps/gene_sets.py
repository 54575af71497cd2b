"""Test gene sets on a final model, and count its top genes in published signatures."""

from pathlib import Path

import pandas as pd

from netsvm.account import Account
from netsvm.config.analysis import GeneSets
from netsvm.errors import examples
from netsvm.evaluation import enrichment
from netsvm.evaluation.training import Training
from netsvm.io.names.identifiers import IdentifierMap, match_names, read_identifiers
from netsvm.io.networks.gene_sets import read_gene_sets
from netsvm.io.work import Product
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.tasks import Task

SIGNATURES = ""
Sets = dict[tuple[str, str], list[str]]


def run(task: Task, spec: GeneSets, files: dict[str, Path], identifiers: Path | None) -> Product:
    genes, account = task.data.expression.columns, Account()
    table = read_identifiers(identifiers) if identifiers else None
    sets = analysed_sets(spec, files, genes, table, account)
    if not sets:
        return Product({}, account=account)
    training = Training(task.recipe(), task.data, task.scheme, "final")
    fit, advance = training.fit(task.scheme.folds), Progress(spec.permutations + 1, "refits")
    scores = enrichment.refitted_scores(training, fit, spec.permutations, advance)
    classes = list(dict.fromkeys(fit.model.weights["class"]))
    members = enrichment.membership(list(sets.values()), genes)
    result = enrichment.judge_sets(scores, members, classes, training.seed)
    names = pd.DataFrame(list(sets), columns=["collection", "gene_set"])
    result = names.iloc[result.pop("set")].reset_index(drop=True).join(result)
    named = {name: part for (collection, name), part in sets.items() if collection != SIGNATURES}
    return Product(named, _tables(result), account)


def analysed_sets(
    spec: GeneSets,
    files: dict[str, Path],
    genes: pd.Index,
    identifiers: IdentifierMap | None,
    account: Account,
) -> Sets:
    """Cut each set down to the analysed genes; those are the background too."""
    result: Sets = {}
    listed = spec.collections | ({SIGNATURES: spec.signatures} if spec.signatures else {})
    for collection, file in listed.items():
        sets = read_gene_sets(files[file.path])
        names = match_names(sorted(set().union(*sets.values())), genes, identifiers)
        sizes = range(spec.min_size, spec.max_size + 1) if collection else range(1, len(genes) + 1)
        cut = {key: sorted({names[g] for g in part if g in names}) for key, part in sets.items()}
        used = {(collection, key): part for key, part in cut.items() if len(part) in sizes}
        fact = (
            f"{len(used):,} of the {len(sets):,} sets in {file.path} have {sizes[0]} to "
            f"{sizes[-1]:,} analysed genes, and are used."
        )
        if used:
            account.note(fact)
        else:
            account.warn(f"{fact} The analysed genes are named like {examples(genes, 3)}.")
        result |= used
    return result


def _tables(result: pd.DataFrame) -> dict[str, pd.DataFrame]:
    published = result["collection"] == SIGNATURES
    overlap = ["top_genes", "top_genes_permuted", "top_p_value"]
    sets = result[~published].drop(columns=overlap[1:])
    families = sets.groupby("collection")["p_value"]
    sets = sets.assign(q_value=families.transform(enrichment.false_discovery_rate))
    signatures = result.loc[published, ["class", "gene_set", "genes", *overlap]]
    return {
        "gene_sets": sets.sort_values("z", key=lambda z: -z.abs(), kind="stable"),
        "signatures": signatures.rename(
            columns={"gene_set": "signature", "top_p_value": "p_value"}
        ),
    }
