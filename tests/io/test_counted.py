"""Mutations, sequences and graphs as matrices."""

import networkx as nx
import numpy as np
import pytest

from netsvm.errors import NetsvmError
from netsvm.io.expression.reader import read_expression
from netsvm.io.samples.reader import read_samples
from netsvm.io.text import limits

MAF = """#version 2.4
Hugo_Symbol\tChromosome\tVariant_Classification\tTumor_Sample_Barcode
TP53\t17\tMissense_Mutation\ts1
TP53\t17\tNonsense_Mutation\ts1
TTN\t2\tSilent\ts1
Unknown\t2\tMissense_Mutation\ts2
PTEN\t10\tFrame_Shift_Del\ts2
TTN\t2\t3'UTR\ts3
"""
MUTATED = {"s1": {"TP53": 1}, "s2": {"PTEN": 1}, "s3": {}}


def features(path, logbook, **options):
    frame = read_expression(path, logbook=logbook, **options)
    assert frame.notna().all(axis=None)
    return {sample: row[row != 0].to_dict() for sample, row in frame.iterrows()}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (MAF, {}),
        (MAF.replace("\t", ","), {}),
        ("gene,Sample ID\nTP53,s1\nPTEN,s2\nTP53,s1\n,s3\n", {}),
        ("s1\tTP53\ns2\tPTEN\ns3\t\n", {"format": "mutation_list"}),
    ],
)
def test_mutations(write, logbook, text, options):
    assert features(write(text), logbook, **options) == MUTATED


def test_other_classes_of_variant(write, logbook):
    path = write(MAF)
    assert features(path, logbook, variants="all")["s3"] == {"TTN": 1}
    chosen = features(path, logbook, variants=["silent", "Splice_Site"])
    assert chosen == {"s1": {"TTN": 1}, "s2": {}, "s3": {}}
    assert "'Splice_Site'" in logbook.warnings[0]


@pytest.mark.parametrize("listed", ["s4\nS1\n", "sample\ns4\ns1\n", "age,id\n50,s4\n60,s1\n", None])
def test_sequenced_samples_without_a_row_have_zeros(write, logbook, listed):
    path = write(MAF if listed else f"#sequenced_samples: s1 s4\n{MAF}")
    sequenced = listed and write(listed, "sequenced.txt")
    assert features(path, logbook, sequenced=sequenced) == MUTATED | {"s4": {}}


def test_hypermutated_samples(write, logbook):
    rows = [f"{sample},G{i}" for sample, n in {"a": 5, "b": 6, "c": 61}.items() for i in range(n)]
    read_expression(write("\n".join(["sample,gene", *rows[:-1]])), logbook=logbook)
    assert not logbook.warnings
    read_expression(write("\n".join(["sample,gene", *rows])), logbook=logbook)
    assert "up to 61 mutated genes against a median of 6." in logbook.warnings[0]
    assert logbook.warnings[0].endswith("Samples: 'c'.")


def test_fasta(write, logbook):
    path = write(">s1 first\r\nGAt\r\nA-T\r\n\r\n>s2\r\nUUNUUC\r\n")
    assert features(path, logbook, k=2) == {
        "s1": {"GA": 1, "AT": 2, "TA": 1},
        "s2": {"TT": 2, "TC": 1},
    }
    assert features(path, logbook, k=2, reverse_complement=True)["s2"] == {"AA": 2, "GA": 1}


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        (">a\nACGT\n", "a.fa", {}, "Set `k`"),
        ("ACGT\n>a\nACGT\n", "a.fa", {"k": 2}, "line 1: 'ACGT' comes before any header"),
        (">a\nACGT>b\nACGT\n", "a.fa", {"k": 2}, "line 2: the sequence 'a' has '>'"),
        (">a 1\nACGT\n>a 2\nACGT\n", "a.fa", {"k": 2}, "line 3: the header repeats the name 'a'"),
        (">a\nACGT\n>b\nANA\n>c\n", "a.fa", {"k": 2}, r"a\.fa: The sequences 'b', 'c' have no run"),
        (">a\nMEEPQ\n", "a.fa", {"k": 2, "reverse_complement": True}, "not DNA or RNA"),
        (">a\nACGTTGCA\n>b\nACGT\n", "a.fa", {"k": 2}, "7 k-mers in 2 samples.*Lower `k`"),
        ("sample\tgene\na\tTP53\n", "a.tsv", {"variants": "Silent"}, "has no classes"),
        (MAF + "TP53\t17", "a.maf", {}, "line 9: .* has 2 cells"),
        (MAF.replace("s2", ""), "a.maf", {}, "line 6: column 'Tumor_Sample_Barcode' is empty"),
        (MAF, "a.maf", {"variants": "Nonstop_Mutation"}, "no mutation that counts"),
        (MAF, "a.maf", {"k": 3}, "`k` is set"),
        ("sample,response\ns1,poor\ns2,good\n", "a.csv", {}, "not a number"),
    ],
)
def test_refusals(write, monkeypatch, text, name, options, message):
    monkeypatch.setitem(limits.LIMITS, "counts", 12)
    with pytest.raises(NetsvmError, match=message):
        read_expression(write(text, name), **options)


def test_both_formats_of_graphs_agree(tmp_path, write, logbook):
    (tmp_path / "set").mkdir()
    write("1\n1\n1\n2\n2\n", "set/X_graph_indicator.txt")
    write("C\nO\nC\nC\nO\n", "set/X_node_labels.txt")
    write("1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n", "set/X_A.txt")
    classes = write("1\n-1\n", "set/X_graph_labels.txt")
    for name, atoms in {"1": "COC", "2": "OC"}.items():
        graph = nx.path_graph(len(atoms))
        nx.set_node_attributes(graph, dict(enumerate(atoms)), "atom")
        nx.write_graphml(graph, tmp_path / f"{name}.graphml")
    counts = read_expression(tmp_path / "set", rounds=1, logbook=logbook)
    # Both have C and O, and a C beside one O. Their O has two neighbours, or one.
    np.testing.assert_array_equal(counts @ counts.T, [[10, 5], [5, 4]])
    assert counts.equals(read_expression(tmp_path, rounds=1, node_label="atom", logbook=logbook))
    assert read_samples(classes)["class"].to_dict() == {"1": 1, "2": -1}
    with pytest.raises(NetsvmError, match=r"Set `node_label`.*'atom'"):
        read_expression(tmp_path)
    with pytest.raises(NetsvmError, match="Give its folder"):
        read_expression(tmp_path / "set/X_graph_indicator.txt")
    write("1, 2\n3, 4\n", "set/X_A.txt")
    with pytest.raises(NetsvmError, match="line 2: '3, 4' is not two nodes of one graph"):
        read_expression(tmp_path / "set")
