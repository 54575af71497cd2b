"""KGML, CX, MITAB, edge lists with chosen columns, and the formats that are refused by name."""

import json

import pytest

from netsvm.errors import NetsvmError
from netsvm.io.networks import formats
from netsvm.io.networks.reader import read_network
from netsvm.io.text import limits

KGML = """<?xml version="1.0"?><pathway>
<entry id="1" name="hsa:1 hsa:2" type="gene"/><entry id="2" name="hsa:3" type="gene"/>
<entry id="5" name="undefined" type="group"><component id="2"/><component id="3"/></entry>
<entry id="3" name="hsa:4" type="gene"/><entry id="4" name="cpd:C00076" type="compound"/>
<entry id="6" name="hsa:5" type="gene"/>
<relation entry1="1" entry2="5" type="PPrel"/><relation entry1="4" entry2="6" type="PCrel"/>
</pathway>"""


def edges(path, **options):
    rows = read_network(path, **options).edges().to_numpy()
    return {"".join(sorted((a, b))): weight for a, b, weight in rows}


def mitab(first, second, taxon="9606(human)", score="-", negative="false"):
    cells = ["-"] * 36
    cells[:2] = "uniprotkb:P1", "uniprotkb:P2"
    cells[4:6] = (f"x:old(gene name synonym)|uniprotkb:{name}" for name in (first, second))
    cells[9:11] = "taxid:9606(human)|taxid:9606(Homo sapiens)", f"taxid:{taxon}"
    cells[14] = score
    cells[35] = negative
    return "\t".join(cells) + "\n"


def test_kgml_joins_families_and_complexes(write):
    path = write(KGML, "a.xml")
    assert set(edges(path)) == {"13", "14", "23", "24", "34"}
    assert list(read_network(path).genes) == list("12345")


def test_a_folder_of_kgml(write, tmp_path):
    write(KGML, "a.xml")
    write(KGML.replace("hsa:4", "hsa:6"), "b.xml")
    write("Downloaded in May", "README")
    assert set(edges(tmp_path)) == {"13", "14", "23", "24", "34", "16", "26", "36"}
    write(KGML.replace("hsa:", "mmu:"), "mouse.xml")
    assert len(edges(tmp_path / "?.xml")) == 8
    with pytest.raises(NetsvmError, match="organisms 'hsa', 'mmu'"):
        read_network(tmp_path)


def test_cx_and_cx2_agree(write):
    cx = [
        {"nodes": [{"@id": 7, "n": "A"}, {"@id": 3, "n": "B"}]},
        {"edges": [{"@id": 5, "s": 7, "t": 3}, {"@id": 4, "s": 3, "t": 0}]},
        {"nodes": [{"@id": 0, "n": "C"}]},
        {
            "edgeAttributes": [
                {"po": 4, "n": "Weight", "v": 2},
                {"po": 5, "n": "Weight", "v": 0.5},
            ]
        },
    ]
    declared = {"nodes": {"name": {"a": "n"}}, "edges": {"weight": {"a": "w", "v": 2}}}
    cx2 = [
        {"CXVersion": "2.0"},
        {"attributeDeclarations": [declared]},
        {"nodes": [{"id": i, "v": {"n": name}} for i, name in enumerate("ABC")]},
        {"edges": [{"id": 0, "s": 0, "t": 1, "v": {"w": 0.5}}, {"id": 1, "s": 1, "t": 2}]},
    ]
    for document in cx, cx2:
        assert edges(write(json.dumps(document, indent=1), "a.json")) == {"AB": 0.5, "BC": 2}
    with pytest.raises(NetsvmError, match="nodes '0', which have no name"):
        read_network(write(json.dumps(cx[:2]), "a.cx"))


def test_mitab_keeps_named_positive_rows_of_one_organism(write):
    a, b, c, d = (f"{name}(gene name)" for name in "ABCD")
    path = write(
        mitab(a, b, score="author score:3|intact-miscore:0.5")
        + mitab(a, c, taxon="10090(mouse)")
        + mitab(a, d, negative="true")
        + mitab(b, "calcium(display_short)", taxon="-2(chemical synthesis)")
    )
    assert edges(path, organism="Homo sapiens") == {"AB": 0.5}
    assert edges(path, organism=9606, weight_column="author score") == {"AB": 3}
    with pytest.raises(NetsvmError, match=r"10090 \(mouse\).*Set `organism`"):
        read_network(path)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x\tA\ty\tB\t0.5\nx\tB\ty\tC\t2\n", (2, 4, 5)),
        ("p,g,q,h,s\nx,A,y,B,0.5\nx,B,y,C,2\n", ("g", "H", "s")),
        ("p,g,q,h,s\nx,A,y,B,0.5\nx,B,y,C,2\n", (2, 4, 5)),
    ],
)
def test_chosen_columns(write, text, columns):
    options = dict(zip(("source_column", "target_column", "weight_column"), columns, strict=True))
    assert edges(write(text), **options) == {"AB": 0.5, "BC": 2}
    with pytest.raises(NetsvmError, match="go together"):
        read_network(write(text), source_column=2)


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ('<?xml version="1.0"?><graph xmlns="x"><node/></graph>', "a.xml", "is XGMML"),
        ('<?xml version="1.0"?>\n<graph label="a">\n</graph>', "a.xgmml", "is XGMML"),
        ('Creator "igraph"\nVersion 1\ngraph\n[\n]', "a.txt", "is GML"),
        ('{\n "elements": {}}', "a.cyjs", "is JSON, but not CX"),
        (KGML.replace('type="gene"', 'type="ortholog"'), "ko.xml", "has no gene"),
        (KGML[:200], "a.xml", "cannot be read as KGML"),
        ('[{"nodes": [', "a.cx", "cannot be read as CX"),
    ],
)
def test_refusals(write, text, name, message):
    with pytest.raises(NetsvmError, match=message):
        read_network(write(text, name))


def test_too_many_rows_are_refused_before_any_is_parsed(write, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "edge rows", 2000)
    assert edges(write("A\tB\r\n\r\n" * 2000)) == {"AB": 1}
    monkeypatch.setitem(formats.FORMATS, "edge_list", None)
    with pytest.raises(NetsvmError, match="more than 2,000 edge rows"):
        read_network(write("A\tB\n" * 3100))
