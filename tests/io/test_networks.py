import networkx as nx
import pytest

from netsvm.errors import NetsvmError, NetsvmWarning
from netsvm.io.networks.reader import read_network

LINKS = "protein1 protein2 combined_score\n9.P1 9.P2 700\n9.P2 9.P1 700\n9.P2 9.P3 699\n"
INFO = '#string_protein_id\tpreferred_name\tannotation\n9.P1\tA\t"odd\n9.P2\tNA\tx\n9.P3\tC\tx\n'


def edges(path, **options):
    return {(a, b): weight for a, b, weight in read_network(path, **options).edges().to_numpy()}


@pytest.mark.parametrize(
    "text",
    [
        "A B\nB C",
        "Gene A,Gene B\nA,B\nB,C",
        "#from\tto\nA\tB\nB\tC",
        "# a b\nA B\nB C",
        '"from" "to"\n"1" "A" "B"\n"2" "B" "C"',
        ",regulator,target\n0,A,B\n1,B,C",
        "source,interaction,target\nA,pp,B\nB,pp,C",
        "A\tB\tactivates\nB\tC\tinhibits",
        "A pp B\nB pp C\nC pp B",
        "A,pp,B\nB,pp,C\nC,pp,B",
        "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\tSOURCE\nA\tx\tB\tKEGG\nB\tx\tC\tKEGG",
        ",A,B,C\nA,1,1,0\nB,1,1,1\nC,0,1,1",
        "C,B,A\nA,0,1,0\nB,1,0,0\nC,0,0,0",
    ],
)
def test_layouts(write, text):
    assert edges(write(text)) == {("A", "B"): 1, ("B", "C"): 1}


def test_genes_that_look_like_a_header_or_like_numbers(write):
    assert len(edges(write("gene1 gene2\ngene3 gene4"))) == 2
    assert edges(write("left,right\n007,10")) == {("007", "10"): 1}
    assert edges(write("1,2,3\n2,3,1")) == {("1", "2"): 3, ("2", "3"): 1}


def test_direction_repeats_and_loops(write, logbook):
    path = write("A B 0.2\nB A 0.9\nA B 0.5\nC C 1\nA C 0")
    assert edges(path, logbook=logbook) == {("A", "B"): 0.9}
    for fact in "1 self loops", "2 repeats", "1 edges of weight 0":
        assert fact in " ".join(logbook.notes)


def test_weight_columns(write):
    path = write("from,to,p_value,r\nA,B,0.01,0.8")
    with pytest.warns(NetsvmWarning, match="'p_value', 'r'"):
        assert edges(path) == {("A", "B"): 1}
    assert edges(path, weight_column="R") == {("A", "B"): 0.8}
    assert edges(write("A B -1"), weight_column="none") == {("A", "B"): 1}


@pytest.mark.parametrize("min_score", [700, 0.7])
def test_string(write, logbook, min_score):
    options = {"info": write(INFO, "info.txt"), "min_score": min_score, "logbook": logbook}
    assert edges(write(LINKS), **options) == {("A", "NA"): 0.7}
    assert [change.name for change in logbook.changes] == ["C"]


def test_string_without_its_names(write):
    with pytest.warns(NetsvmWarning, match="`info`") as caught:
        read_network(write(LINKS))
    assert caught[0].filename == __file__
    with pytest.raises(NetsvmError, match="names none of the proteins"):
        read_network(write(LINKS), info=write(INFO.replace("9.", "8."), "info.txt"))


def test_biogrid(write):
    names = ["Official Symbol", "Organism ID", "Organism Name"]
    header = [f"{name} Interactor {end}" for name in names for end in "AB"]
    rows = [
        ["#Experimental System Type", *header],
        ["physical", "A", "B", "9606", "9606", "Homo sapiens", "Homo sapiens"],
        ["physical", "A", "-", "9606", "9606", "Homo sapiens", "Homo sapiens"],
        ["physical", "A", "tat", "9606", "11676", "Homo sapiens", "HIV (1)"],
    ]
    path = write("\n".join(map("\t".join, rows)))
    for organism in 9606, "homo sapiens", "human":
        assert list(read_network(path, organism=organism).genes) == ["A", "B"]
    for organism in None, "mouse":
        with pytest.raises(NetsvmError, match=r"9606 \(Homo sapiens\).*11676"):
            read_network(path, organism=organism)


def test_sif_with_several_partners_and_a_lone_gene(write):
    network = read_network(write("A\tbinds to\tB\tC 1\nD\n", "a.sif"))
    assert dict(zip(network.genes, network.degree, strict=True)) == {
        "A": 2,
        "B": 1,
        "C 1": 1,
        "D": 0,
    }


def test_graphml_with_numbered_nodes(tmp_path):
    graph = nx.DiGraph([("n0", "n1", {"weight": 0.5}), ("n1", "n0", {"weight": 2.0})])
    nx.set_node_attributes(graph, {"n0": "A", "n1": "B"}, "name")
    nx.write_graphml(graph, tmp_path / "a.graphml.gz")
    assert edges(tmp_path / "a.graphml.gz") == {("A", "B"): 2}
    with pytest.raises(NetsvmError, match="no number as its 'score'"):
        read_network(tmp_path / "a.graphml.gz", weight_column="score")


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        ("A B 1\nB C -0.5", "a.txt", {}, "line 2.*'-0.5' is negative"),
        ("A B NA\nB C 1", "a.txt", {}, "line 1.*missing"),
        ("A,B\nC,", "a.txt", {}, "line 2.*gene is missing"),
        ("A A", "a.txt", {}, "no edge between two genes"),
        ("A B", "a.txt", {"min_score": 1}, "no weights"),
        ("A B 0.9", "a.txt", {"min_score": 950}, "largest weight is 0.9"),
        ("tf,target,source\nA,B,KEGG", "a.txt", {}, "not clear"),
        ("gene,s1,s2\nA,1.5,2\nB,3,4", "a.txt", {}, "not clear"),
        ("A PPI B\nB PPI C\nC PPI D\nD PPI E", "a.txt", {}, "neither an edge nor a header"),
        (",A,B\nA,0,-1\nB,-1,0", "a.txt", {}, "not negative"),
        (",A,B\nA,0,1\nC,1,0", "a.txt", {}, "square"),
        ("A B", "a.sif", {}, "format: edge_list"),
        ("A pp B 0.5", "a.sif", {}, "'0.5' where genes should be"),
        ("<graphml><graph>", "a.graphml", {}, "GraphML"),
    ],
)
def test_refusals(write, text, name, options, message):
    with pytest.raises(NetsvmError, match=f"{name}.*{message}"):
        read_network(write(text, name), **options)


def test_a_dash_is_no_gene_and_a_float_is_the_same_identifier(write):
    assert list(read_network(write("from,to\n2099,7157.0\n7157,1\n")).degree) == [1, 1, 2]
    with pytest.raises(NetsvmError, match="'-' stands for a missing gene"):
        read_network(write("from,to\nA,B\nA,-\n"))
