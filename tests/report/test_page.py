import shutil
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import netsvm
from netsvm.report import layout, page
from netsvm.report.store import read_results
from tests.project import WORLD, run_jobs, small_config, write_cohort

HOSTILE = "<script>alert(1)</script>"
GENE = WORLD.genes.query("measured and effect == 1").index[0]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def rename(expression, sheet):
        expression[GENE] += 3 * (sheet["years"] < 5)
        expression.rename(columns={GENE: HOSTILE}, inplace=True)

    folder = tmp_path_factory.mktemp("report")
    sets = [
        "\t".join([f"<b>${module}$", "simulated", *part.index])
        for module, part in WORLD.genes.groupby("module")
    ]
    (folder / "sets.gmt").write_text("\n".join(sets))
    cohorts = {name: write_cohort(folder, name, edit=rename) for name in "ab"}
    cohorts["b"]["role"] = "test"
    gmt = str(folder / "sets.gmt")
    config = small_config(
        folder,
        cohorts=cohorts,
        controls={"shuffles": 2},
        stability={"size": [20, 10], "pairs": 2},
        gene_sets={"collections": {"modules": gmt}, "signatures": gmt, "permutations": 19},
    )
    network = folder / "network.tsv"
    network.write_text(network.read_text().replace(GENE, HOSTILE))
    return folder / "results", run_jobs(config, "report")


@pytest.fixture
def tab(results):
    """The open report. Anything but its own file, and any error or alert, fails the test."""
    chromium, address, events = shutil.which("chromium"), (results[0] / "report.html").as_uri(), []
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.on("request", lambda request: events.append(request.url))
        for kind in ("console", "pageerror", "dialog"):
            tab.on(kind, lambda event: events.append(str(event)))
        tab.goto(address)
        yield tab
    assert [event for event in events if not event.startswith("data:")] == [address]


def column(tab, number):
    return tab.locator(f"#gene-table tbody td:nth-child({number})").all_inner_texts()


def test_the_gene_table_searches_sorts_and_follows_the_menu(tab, results):
    weights = results[1]["gene_weights"]
    assert column(tab, 1) == weights.query("model == 'smooth'")["gene"][:25].tolist()
    tab.click("#gene-table th >> text=Degree")
    tab.click("#gene-table th >> text=Degree")
    degrees = weights.query("model == 'smooth'")["degree"].nlargest(25)
    assert column(tab, 5) == degrees.astype(str).tolist()
    tab.click("#gene-table th >> text=/^Rank$/")
    tab.select_option("#view", "1")
    assert column(tab, 1) == weights.query("model == 'no_network'")["gene"][:25].tolist()
    tab.fill("#gene-search", "ALERT")
    assert column(tab, 1) == [HOSTILE]


def test_the_network_picture_finds_describes_and_zooms(tab):
    tab.fill("#network-search", "alert")
    tab.locator(".found:visible").first.hover()
    assert tab.inner_text("#tooltip").startswith(f"{HOSTILE}\nrank")
    width = "document.querySelector('.canvas svg').viewBox.baseVal.width"
    before = tab.evaluate(width)
    tab.click("[data-zoom='0.7']")
    assert tab.evaluate(width) == pytest.approx(0.7 * before, 1e-3)
    assert tab.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_every_figure_can_be_drawn_again_from_its_numbers(results):
    from matplotlib import pyplot

    figures = list((results[0] / "figures").rglob("*.svg"))
    for path in figures:
        figure = netsvm.plot(path.with_suffix(".tsv"))
        assert figure.axes[0].has_data() or figure.axes[0].texts
        pyplot.close(figure)


def test_the_exported_network_carries_the_weights(results):
    graph = nx.read_graphml(results[0] / "figures/a/net/smooth/network.graphml")
    weights = results[1]["gene_weights"].query("model == 'smooth'").set_index("gene")["weight"]
    assert dict(graph.nodes(data="weight")) == pytest.approx(dict(weights))
    assert graph.degree[HOSTILE] > 0


def test_the_methods_come_from_the_run(results):
    text = (results[0] / "methods.txt").read_text(encoding="utf-8")
    for fact in ("3-fold", "C = 0.1, 1", "2 networks with shuffled", "19 refits", "20-gene"):
        assert fact in text


def test_past_its_budget_the_page_links_figures_and_cuts_the_table(results, monkeypatch, tmp_path):
    monkeypatch.setattr(page, "FIGURE_BYTES", 120_000)
    monkeypatch.setattr(page, "GENE_ROWS", 20)
    page.write_report(read_results(results[0]), tmp_path)
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "only in the results folder" in text
    assert len(text) < 220_000 < (results[0] / "report.html").stat().st_size


@pytest.mark.parametrize("density", [0, 0.03, 0.1, 1])
def test_no_two_labels_overlap(density):
    places = layout.arrange(nx.to_numpy_array(nx.gnp_random_graph(48, density, seed=1)))[0]
    for first, second in combinations(places, 2):
        assert (np.abs(first - second) > [layout.BOX_WIDTH, layout.BOX_HEIGHT]).any()
