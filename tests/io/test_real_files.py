"""Files as they were downloaded, checked against plain splitting of their lines."""

import csv
import gzip
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from netsvm.io.expression.probes import collapse_probes, read_probes
from netsvm.io.expression.reader import read_expression
from netsvm.io.names.identifiers import align_genes, match_names, read_identifiers
from netsvm.io.networks.gene_sets import read_gene_sets
from netsvm.io.networks.reader import read_network
from netsvm.io.samples.follow_up import survival_outcome
from netsvm.io.samples.reader import join_samples, read_samples
from netsvm.outcomes.follow_up import horizon_labels

STRING = "networks/string_v12_700_notextmining.tsv.gz"


def rows(path, separator="\t", quoting=csv.QUOTE_MINIMAL):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        return [row for row in csv.reader(stream, delimiter=separator, quoting=quoting) if row]


def pairs(network):
    return {frozenset((a, b)): weight for a, b, weight in network.edges().to_numpy()}


@pytest.fixture
def folder(real_data):
    return real_data / "formats/expression"


@pytest.mark.parametrize(
    ("name", "first_value", "shape"),
    [
        ("GSE14520-GPL571_series_matrix.txt.gz", 1, (43, 22268)),
        ("GSE42872_series_matrix.txt.gz", 1, (6, 33297)),
        ("Leukemia_hgu95av2.gct", 2, (48, 12564)),
        ("cbioportal_data_expression_median.txt", 2, (526, 6)),
        ("featureCounts_imhenz.txt", 6, (6, 1378)),
        ("xena_denseDataOnlyDownload.tsv", 2, (568, 33)),
    ],
)
def test_every_value(folder, logbook, name, first_value, shape):
    frame = read_expression(folder / name, logbook=logbook)
    assert frame.shape == shape
    frame = frame if name.startswith("xena") else frame.T
    header, *body = (row for row in rows(folder / name) if len(row) > 2 and row[0][0] not in "!#")
    assert list(frame.columns) == header[first_value:]
    assert list(frame.index) == [row[0] for row in body]
    values = [[float(cell or "nan") for cell in row[first_value:]] for row in body]
    np.testing.assert_array_equal(frame, values)


def test_leukemia_classes(folder, logbook):
    expression = read_expression(folder / "Leukemia_hgu95av2.gct", logbook=logbook)
    classes = read_samples(folder / "Leukemia.cls", sample_names=expression.index)["class"]
    assert Counter(classes) == {"ALL": 24, "AML": 24}
    assert all(sample.startswith(label) for sample, label in classes.items())


def test_metabric(folder):
    path = folder / "metabric_data_clinical_patient.txt"
    samples, body = read_samples(path), rows(path)[5:]
    assert len(samples) == 2509
    assert list(samples.index) == [row[0] for row in body]
    follow_up = survival_outcome(samples, "os_months", "os_status")
    assert follow_up["event"].sum() == sum(row[2] == "DECEASED" for row in body)
    assert follow_up["time"].sum() == pytest.approx(sum(float(row[1] or 0) for row in body))


def test_tcga_workbook_joins_cbioportal_barcodes(folder, logbook):
    expression = read_expression(folder / "cbioportal_data_expression_median.txt")
    samples = read_samples(folder / "TCGA-CDR-SupplementalTableS1.xlsx", sheet="TCGA-CDR")
    assert len(samples) == 11160
    assert samples.loc["TCGA-OR-A5J1", ["type", "OS", "OS.time"]].tolist() == ["ACC", 1, 1355]
    patients = Counter(name[:12] for name in expression.index)
    _, joined = join_samples(expression, samples, logbook=logbook)
    assert len(joined) == sum(n == 1 and name in samples.index for name, n in patients.items())
    assert set(joined["type"]) == {"BRCA"}


def test_series_characteristics(folder):
    path = folder / "GSE14520-GPL571_series_matrix.txt.gz"
    cells = [cell for row in rows(path) if row[0].startswith("!Sample_char") for cell in row]
    tissues = [cell.removeprefix("Tissue: ") for cell in cells if cell.startswith("Tissue: ")]
    assert Counter(read_samples(path)["Tissue"].dropna()) == Counter(tissues)
    assert read_samples(folder / "GSE42872_series_matrix.txt.gz")["cell line"].eq("A375").sum() == 6


@pytest.mark.parametrize(("name", "position"), [("GPL96.txt.gz", 10), ("GPL97.annot.gz", 2)])
def test_platforms(folder, name, position):
    _, *body = (row for row in rows(folder / name, quoting=csv.QUOTE_NONE) if len(row) > 10)
    probes = read_probes(folder / name)
    assert list(probes.index) == [row[0] for row in body]
    single = {row[0]: row[position] for row in body if re.fullmatch(r"\w[\w-]*", row[position])}
    assert probes[list(single)].to_dict() == single


@pytest.mark.parametrize(
    ("name", "separator", "start", "target", "scale", "count"),
    [
        ("4932.protein.physical.links.v12.0.subset.txt", " ", 1, 1, 1000, 895),
        ("9606.protein.links.detailed.v12.0.head.txt.gz", " ", 1, 1, 1000, 4999),
        ("string_interactions.tsv", "\t", 1, 1, 1, 891),
        ("reactome_FIsInGene.RECONSTRUCTED.txt", "\t", 1, 1, 1, 2500),
        ("galFiltered.sif", " ", 0, 2, None, 358),
        ("pathwaycommons_tca_cycle.sif", "\t", 0, 2, None, 24),
    ],
)
def test_every_edge(real_data, logbook, name, separator, start, target, scale, count):
    path = real_data / "formats/networks" / name
    expected = {
        frozenset((row[0], other)): float(row[-1]) / scale if scale else 1
        for row in rows(path, separator)[start:]
        for other in filter(None, row[target : target + 1 if scale else None])
    }
    assert pairs(read_network(path, logbook=logbook)) == expected
    assert len(expected) == count


def test_yeast_names(real_data):
    links, info = sorted((real_data / "formats/networks").glob("4932.*"), reverse=True)
    network = read_network(links, info=info)
    assert network.n_edges == 895
    assert pairs(network)[frozenset(("COX1", "COX3"))] == 0.999


def test_biogrid_graphml_and_adjacency(real_data):
    folder = real_data / "formats/networks"
    path = folder / "biogrid.tab3.txt"
    human = {frozenset(row[7:9]) for row in rows(path) if row[15] == row[16] == "9606"}
    assert set(pairs(read_network(path, organism=9606))) == {p for p in human if len(p) == 2}

    path = folder / "atted_cytoscape_export.graphml"
    drawn = ElementTree.parse(path).iter("edge")
    assert set(pairs(read_network(path))) == {
        frozenset((edge.get("source"), edge.get("target"))) for edge in drawn
    }

    path = folder / "r_write_csv_adjacency.csv"
    header, *body = rows(path, ",")
    ones = {frozenset((r[0], header[i])) for r in body for i, cell in enumerate(r) if cell == "1"}
    assert set(pairs(read_network(path))) == {pair for pair in ones if len(pair) == 2}


def test_genes_on_string(real_data):
    genes, nki = read_network(real_data / STRING).genes, real_data / "cohorts/nki295"
    probes = read_probes(nki / "features.tsv", gene_column="symbol")
    collapsed = collapse_probes(read_expression(nki / "expression.tsv.gz"), probes)
    assert collapsed.columns.isin(genes).sum() == 1984
    assert set(align_genes(collapsed, genes).columns) - set(collapsed.columns) == {"SEPTIN3"}

    hu = read_expression(real_data / "cohorts/hu_gse1992/expression.tsv.gz")
    table = read_identifiers(real_data / "idmaps/hgnc_symbol_to_approved.tsv.gz")
    assert hu.columns.isin(genes).sum() == 9549
    assert align_genes(hu, genes, table).columns.isin(genes).sum() == 10756


def test_entrez_and_ensembl(real_data):
    table = read_identifiers(real_data / "idmaps/genes.tsv.gz")
    matches = match_names(["7157", "ENSG00000091831.24", "HER2"], ["TP53", "ESR1", "ERBB2"], table)
    assert list(matches.values()) == ["TP53", "ESR1", "ERBB2"]


def test_hallmarks(real_data):
    path = real_data / "genesets/h.all.v7.0.symbols.gmt"
    assert read_gene_sets(path) == {row[0]: row[2:] for row in rows(path)}


def test_gdc_follow_up_in_two_columns(folder, logbook):
    samples = read_samples(folder / "gdc_clinical_lusc.tsv", logbook=logbook)
    times = ["days_to_death", "days_to_last_follow_up"]
    labels = horizon_labels(survival_outcome(samples, times, "vital_status"), 1095)
    assert labels.value_counts().to_dict() == {1: 159, 0: 149}
    for time in times:
        with pytest.raises(ValueError, match="a biased cohort"):
            survival_outcome(samples, time, "vital_status")


@pytest.mark.parametrize(
    ("name", "edge"),
    [
        ("glypican2.cx", {"MDK", "GPC2"}),
        ("glypican2.cx2", {"MDK", "GPC2"}),
        ("intact_10075675.mitab.txt", {"SEC23A", "SEC24B"}),
        ("hsa04012.xml", {"1950", "1956"}),  # EGF and its receptor
    ],
)
def test_pathway_formats(real_data, name, edge):
    assert edge in map(set, pairs(read_network(real_data / "formats/networks" / name)))


def test_maf(real_data, logbook):
    frame = read_expression(real_data / "other/maf_tcga_laml/tcga_laml.maf.gz", logbook=logbook)
    assert len(frame) == 193
    assert frame.sum().nlargest(3).to_dict() == {"FLT3": 52, "DNMT3A": 48, "NPM1": 33}
