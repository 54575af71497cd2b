import pandas as pd
import pytest

from netsvm.errors import NetsvmError
from netsvm.io.names.identifiers import align_genes, match_names, read_identifiers
from netsvm.io.networks.gene_sets import read_gene_sets

HGNC = """hgnc_id\tsymbol\talias_symbol\tprev_symbol\tentrez_id\tensembl_gene_id
HGNC:1\tALPHA\t"BETA|SHARED|NICK|NA"\tOLD\t11\tENSG00000000011
HGNC:2\tBETA\t"SHARED|OLD|11"\t\t22\tENSG00000000022
"""


@pytest.fixture
def table(write):
    return read_identifiers(write(HGNC))


def frame(*names):
    return pd.DataFrame([range(len(names))], columns=list(names), dtype=float)


@pytest.mark.parametrize("name", ["alpha", "11", "ENSG00000000011.7", "OLD", "nick", "HGNC:1"])
def test_the_table_serves_both_sides(table, name):
    assert match_names([name], ["ALPHA", "BETA"], table) == {name: "ALPHA"}
    assert match_names(["ALPHA", "BETA"], [name], table) == {"ALPHA": name}


@pytest.mark.parametrize("name", ["BETA", "SHARED", "NA"])
def test_approved_ambiguous_and_missing_names_are_not_taken_for_aliases(table, name):
    assert match_names([name], ["ALPHA"], table) == {}
    assert match_names(["ALPHA"], [name], table) == {}


@pytest.mark.parametrize(
    ("name", "gene"),
    [
        ("NA", "NA"),
        ("C1ORF43", "C1orf43"),
        ("ENSG00000000011.7", "ENSG00000000011.9"),
        ("TP53|7157", "TP53"),
        ("HLA.A", "HLA-A"),
        ("2-Sep", "SEPTIN2"),
        ("Sep-09", "SEPT9"),
        ("2021-03-05", "MARCHF5"),
        ("SEPTIN2", "2-Sep"),
    ],
)
def test_spellings_need_no_table(name, gene):
    assert match_names([name], [gene, "OTHER"]) == {name: gene}


def test_letter_case_does_not_choose_between_two_genes():
    assert match_names(["abc", "Abc"], ["ABC", "Abc"]) == {"Abc": "Abc"}


def test_an_ambiguous_date_is_reported_unless_its_rival_is_present(logbook):
    aligned = align_genes(frame("1-Mar", "A"), ["MARCHF1", "A"], logbook=logbook)
    assert list(aligned.columns) == ["1-Mar", "A"]
    assert "'1-Mar'" in logbook.warnings[0]
    assert match_names(["1-Mar", "MARC1"], ["MARCHF1"]) == {"1-Mar": "MARCHF1"}


def test_the_surest_column_wins_and_equals_are_averaged(table, logbook):
    expression = frame("OLD", "ALPHA", "22", "ENSG00000000022", "ELSE")
    aligned = align_genes(expression, ["ALPHA", "BETA"], table, logbook=logbook)
    assert aligned.iloc[0].to_dict() == {"ALPHA": 1, "BETA": 2.5, "ELSE": 4}
    changes = {change.name: change.new_name for change in logbook.changes}
    assert changes == {"OLD": "", "22": "BETA", "ENSG00000000022": "BETA"}


def test_poor_overlap_shows_both_sides(logbook):
    probes, genes = [f"{i}_at" for i in range(9)], [f"G{i}" for i in range(9)]
    sides = r"microarray probes \('0_at'.*the model gene symbols \('G"
    with pytest.raises(NetsvmError, match=f"no genes in common.*{sides}"):
        align_genes(frame(*probes), genes, target="the model")
    align_genes(frame(*probes, "G0"), genes, logbook=logbook)
    assert "Only 1 of the 10" in logbook.warnings[0]
    align_genes(frame(*(f"H{i}" for i in range(9)), "G0"), genes, logbook=logbook)
    assert ["`probes`" in text for text in logbook.warnings] == [True, False]


def test_other_tables_are_refused(write):
    with pytest.raises(NetsvmError, match="not a table of gene identifiers"):
        read_identifiers(write("a,b\n1,2\n"))


def test_gene_sets(write):
    sets = read_gene_sets(write("\ufeffone\t\tA\tNA \tA\t\r\n\r\ntwo\turl\tB\r\n"))
    assert sets == {"one": ["A", "NA"], "two": ["B"]}
    for text, message in ("one,url,A", "separated by tabs"), ("a\t\tA\na\t\tB", "second set"):
        with pytest.raises(NetsvmError, match=message):
            read_gene_sets(write(text))
