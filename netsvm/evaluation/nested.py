"""Nested, repeated cross-validation, of a model and of its controls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from netsvm.arrays import stream
from netsvm.data.dataset import Dataset
from netsvm.evaluation.metrics import all_scores
from netsvm.evaluation.recipe import Recipe
from netsvm.evaluation.splits import Scheme, Split
from netsvm.evaluation.training import Training
from netsvm.graph.nulls import NULLS

TOP_GENES = 100
Tables = dict[str, pd.DataFrame]


def cross_validate(
    recipe: Recipe,
    data: Dataset,
    scheme: Scheme,
    repeats: Iterable[int],
    after_fold: Callable[[], None] = lambda: None,
) -> Tables:
    """Give the tables scores, tuning, predictions, mixture and top_genes, by repeat and fold.

    Samples without a label are predicted too, for the survival measures.
    """
    results = []
    for repeat in repeats:
        for fold, split in enumerate(scheme.outer(data, repeat), start=1):
            tables = _outer_fold(recipe, data, scheme, split, repeat, fold)
            results.append({k: t.assign(repeat=repeat, fold=fold) for k, t in tables.items()})
            after_fold()
    return concatenate(results)


def concatenate(results: list[Tables]) -> Tables:
    """Join tables of the same name."""
    names = dict.fromkeys(name for tables in results for name in tables)
    parts = {name: [t[name] for t in results if name in t and len(t[name])] for name in names}
    return {name: pd.concat(part, ignore_index=True) for name, part in parts.items() if part}


def _outer_fold(
    recipe: Recipe, data: Dataset, scheme: Scheme, split: Split, repeat: int, fold: int
) -> Tables:
    train, test = data.take(split[0]), data.take(split[1])
    fit = Training(recipe, train, scheme, repeat, fold).fit(scheme.inner_folds)
    decision = fit.model.evaluate(test.tables)
    # These weights only score the fold, so they may use the whole cohort's follow-up.
    weights, known = data.censoring_weights()[split[1]], test.labelled_rows
    scores = all_scores(test.labelled().y, decision[known], weights[known], len(data.classes))
    predictions = fit.model.describe(decision).rename(columns={"class": "predicted"})
    predictions.insert(0, "sample", test.samples.index)
    predictions.insert(1, "label", _label_names(test))
    genes = fit.model.weights
    return {
        "scores": pd.DataFrame({"metric": list(scores), "value": list(scores.values())}),
        "tuning": fit.tuning,
        "predictions": predictions,
        "mixture": pd.DataFrame(fit.mixture.items(), columns=["source", "weight"]),
        "top_genes": genes.query(f"rank <= {TOP_GENES}")[["class"]].reset_index()
        if len(genes)
        else genes,
    }


def _label_names(data: Dataset) -> np.ndarray:
    label = data.samples["label"]
    return np.asarray(label.map(dict(enumerate(data.classes))) if data.classes else label)


def control_recipe(recipe: Recipe, control: str, draw: int, seed: int) -> Recipe:
    """Give the model on a null network, or on a random signature: one draw for all folds."""
    if control == "random_signature":
        assert recipe.selection is not None
        genes = random_signature(
            len(recipe.own_smoothers[0].nodes), recipe.selection.size, draw, seed
        )
        return replace(recipe, selection=replace(recipe.selection, genes=genes))
    rng = stream(seed, control, draw)
    networks = {name: NULLS[control](grid, rng) for name, grid in recipe.networks.items()}
    return replace(recipe, networks=networks)


def random_signature(genes: int, size: int, draw: int, seed: int) -> np.ndarray:
    return np.sort(stream(seed, "random_signature", draw).permutation(genes)[:size])
