"""Score new patients with a saved model."""

import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from netsvm.account import Account
from netsvm.errors import NetsvmError, NetsvmWarning
from netsvm.io.expression.probes import collapse_probes, read_probes
from netsvm.io.expression.reader import read_expression
from netsvm.io.model_file import load_model
from netsvm.io.names.identifiers import align_genes, read_identifiers
from netsvm.io.results import write_table
from netsvm.io.samples.reader import join_samples, read_samples
from netsvm.learning.model import Model
from netsvm.names import CLINICAL, EXPRESSION
from netsvm.outcomes.metrics import predicted_class

FEWEST_FOR_CPM = 0.9


@dataclass(frozen=True)
class NewData:
    """The new patients' files. Without a `transform`, the training cohort's is applied."""

    expression: Path
    transform: str | None = None
    genes_in: str | None = None
    sheet: str | None = None
    probes: Path | None = None
    gene_column: str | None = None
    identifiers: Path | None = None
    samples: Path | None = None
    sample_column: str | None = None
    matrices: dict[str, Path] = field(default_factory=dict)


def predict(
    model_file: Path,
    data: NewData,
    output: Path,
    account: Account,
    *,
    standardize: bool = False,
    allow_missing: bool = False,
    explain: int = 0,
) -> None:
    model = load_model(model_file)
    if "pool" in model.provenance and not standardize:
        account.warn(
            "This model was trained on several cohorts, each standardised on its own. Unless "
            "these values are such z-scores too, give a whole cohort with --standardize."
        )
    X = _expression(model, data, account)
    names, samples, matrices = list(X.index), None, {}
    if data.samples:
        sheet = read_samples(
            data.samples, sample_column=data.sample_column, sample_names=names, account=account
        )
        samples = join_samples(X, sheet, account=Account())[1]
    for name, path in data.matrices.items():
        matrices[name] = _matrix(model, name, path, X, account)
    options = {"samples": samples, "matrices": matrices, "allow_missing": allow_missing}
    table = model.score_table(X, standardize=standardize, **options)
    if explain:
        chosen = table.filter(like="decision:").to_numpy()
        outputs = predicted_class(chosen) if chosen.size else np.zeros(len(X), dtype=int)
        parts = model.contributions(X, standardize=standardize)[np.arange(len(X)), outputs]
        table["top_contributions"] = [_largest(model.genes, row, explain) for row in parts]
    write_table(table.reset_index(), output)
    account.note(
        f"Scored {len(table):,} sample(s) into {output}. Missing genes carry "
        f"{table['weight_missing'].mean():.1%} of the model's weight."
    )


def _training_cohort(model: Model) -> dict:
    """Give the cohort's config. A pool has none: each of its cohorts was standardised."""
    return dict(model.provenance.get("cohort", {}))


def _expression(model: Model, data: NewData, account: Account) -> pd.DataFrame:
    cohort = _training_cohort(model)
    transform = data.transform or cohort.get("expression", {}).get("transform", "none")
    if transform != "none" and not data.transform:
        account.note(f"Applying {transform}, as in training; --transform none turns that off.")
    X = read_expression(
        data.expression,
        transform=transform,
        genes_in=data.genes_in,
        sheet=data.sheet,
        gene_names=model.genes,
        account=account,
    )
    if data.probes:
        probes = read_probes(data.probes, gene_column=data.gene_column, account=account)
        how = (cohort.get("probes") or {}).get("collapse", "mean")
        X = collapse_probes(X, probes, how=how, account=account)
    _check_library(model, EXPRESSION, X, transform)
    if not model.genes:
        return X
    table = read_identifiers(data.identifiers, account=account) if data.identifiers else None
    return align_genes(X, model.genes, table, target="the model", account=account)


def _matrix(model: Model, name: str, path: Path, X: pd.DataFrame, account: Account) -> pd.DataFrame:
    trained = _training_cohort(model).get("matrices", {})
    if name not in model.components.keys() - {EXPRESSION, CLINICAL}:
        raise NetsvmError(f"The model uses no matrix called {name!r}.")
    transform = trained.get(name, {}).get("transform", "none")
    table = read_expression(
        path, transform=transform, sample_names=list(X.index), check_scale=False, account=account
    )
    _check_library(model, name, table, transform)
    features = model.components[name].encoder.features
    table = align_genes(table, features, target=f"the model's {name}", account=account)
    return join_samples(X, table, account=Account())[1]


def _check_library(model: Model, name: str, table: pd.DataFrame, transform: str) -> None:
    trained = model.provenance.get("features", {}).get(name, 0)
    if transform == "log_cpm" and table.shape[1] < FEWEST_FOR_CPM * trained:
        warnings.warn(
            f"Counts per million were taken over {table.shape[1]:,} rows of the {name}, and in "
            f"training over {trained:,}. If the missing rows held counts, all scores are off: give "
            "the whole table.",
            NetsvmWarning,
            stacklevel=2,
        )


def _largest(genes: list[str], contributions: np.ndarray, count: int) -> str:
    order = np.argsort(-np.abs(contributions), kind="stable")[:count]
    return "; ".join(f"{genes[gene]} {contributions[gene]:+.3g}" for gene in order)
