"""Assembles report.html, and writes the figures that it shows."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import networkx as nx
import pandas as pd

from netsvm.io.atomic import replacing
from netsvm.report import accuracy, genes, validation, verdicts
from netsvm.report.blocks import Block, Picture, View
from netsvm.report.figures import save_figure
from netsvm.report.results import Results
from netsvm.report.stability import stability_blocks

# With the page's own text, these keep the file under 15 MB however large the run is.
FIGURE_BYTES, GENE_ROWS = 8_000_000, 50_000


class Section(NamedTuple):
    anchor: str
    title: str
    blocks: list[Block]


def render(results: Results, figures: Path, methods: str) -> str:
    """Give the page, and write every figure under `figures`."""
    views = _views(results)
    with_genes = [view for view in views if results.variants[view.model].spec.expression]
    for view in with_genes:
        with replacing(figures / f"{view.file('network')}.graphml") as scratch:
            nx.write_graphml(genes.weighted_network(results, view), scratch)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("netsvm.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    sections, limit = _sections(results, views, with_genes), GENE_ROWS // max(len(with_genes), 1)
    return environment.get_template("report.html").render(
        results=results,
        answers=verdicts.answers(results),
        warnings=verdicts.input_warnings(results),
        sections=sections,
        views=[_menu_entry(results, view, limit) for view in views],
        gallery=_gallery(sections, figures),
        methods=methods,
    )


def _views(results: Results) -> list[View]:
    views = []
    for cohort, network, model in results.rows("models")[["cohort", "network", "model"]].to_numpy():
        member = results.config.pools().get(cohort, [cohort])[0]
        classes, outcome = results.classes[member], results.config.cohorts[member].outcome
        shown = enumerate(classes, 1) if len(classes) > 2 else [(None, "".join(classes[-1:]))]
        for number, label in shown:
            meaning = " = ".join(filter(None, [outcome.column, label]))
            views.append(View(cohort, network, model, label, number, meaning))
    return views


def _sections(results: Results, views: list[View], with_genes: list[View]) -> list[Section]:
    def each(make: Any, subjects: Iterable[Any], *more: Any) -> Iterator[Block]:
        return chain.from_iterable(make(results, subject, *more) for subject in subjects)

    cases = list({view[:2]: view.case for view in views}.values())
    models = [view for view in views if view.number in (None, 1)]
    pictures = {view: genes.network_picture(results, view) for view in with_genes}
    parts = {
        ("performance", "Performance"): chain(
            each(accuracy.case_blocks, cases),
            each(accuracy.class_blocks, views),
            each(accuracy.model_blocks, models),
        ),
        ("transfer", "Other cohorts"): chain(
            each(validation.transfer_blocks, cases), validation.shared_blocks(results)
        ),
        ("survival", "Survival"): each(validation.survival_blocks, models),
        ("stability", "Stability"): stability_blocks(results),
        ("network", "Weights on the network"): chain(
            each(genes.network_blocks, with_genes, pictures), each(genes.smoothness_blocks, cases)
        ),
        ("gene-sets", "Gene sets"): each(genes.gene_set_blocks, with_genes),
    }
    sections = [Section(*names, list(blocks)) for names, blocks in parts.items()]
    return [section for section in sections if section.blocks]


def _gallery(sections: list[Section], folder: Path) -> dict[str, dict[str, Any]]:
    """Draw each picture once. Past the page's budget, it is linked and not embedded.

    The networks have the first claim, since only the page makes them interactive.
    """
    pictures = [p for section in sections for block in section.blocks for p in block.pictures]
    uses, gallery, left = Counter(picture.file for picture in pictures), {}, FIGURE_BYTES
    distinct = {picture.file: picture for picture in pictures}.values()
    for picture in sorted(distinct, key=lambda picture: "neighbours" not in picture.numbers):
        content = _embedded(picture, folder)
        size = len(str(content)) * uses[picture.file]
        gallery[picture.file], left = (content, left - size) if size <= left else ({}, left)
    return gallery


def _embedded(picture: Picture, folder: Path) -> dict[str, Any]:
    within, _, name = picture.file.rpartition("/")
    svg = save_figure(picture.numbers, folder / within, name)
    if "neighbours" not in picture.numbers:
        return {"data": base64.b64encode(svg.encode()).decode()}
    nodes = picture.numbers[["gene", *genes.MEASURES, "neighbours"]]
    return {"inline": svg[svg.index("<svg") :], "nodes": _rows(nodes)}


def _menu_entry(results: Results, view: View, limit: int) -> dict[str, Any]:
    table = results.rows("gene_weights", **view.of_class)
    twin = results.rows(
        "gene_weights", **{**view.of_class, "model": results.variants[view.model].twin}
    )
    table = table.assign(twin=table["gene"].map(twin.set_index("gene")["rank"]))
    names = [view.cohort, view.network, view.model, *([view.label] if view.number else [])]
    return {
        "title": " · ".join(names),
        "scope": view.of_class,
        "total": len(table),
        "gradient": "mean gradient" in set(table.get("weight_type", [])),
        "positive": genes.sides(view)[0],
        "genes": _rows(table[["gene", *genes.MEASURES, "twin"]].head(limit)),
    }


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    """Give rows for the page's script, with four digits to a number and null for a gap."""

    def short(value: Any) -> Any:
        if not isinstance(value, float):
            return value
        return (
            None if pd.isna(value) else int(value) if value.is_integer() else float(f"{value:.4g}")
        )

    return [[short(value) for value in row] for row in table.itertuples(index=False)]
