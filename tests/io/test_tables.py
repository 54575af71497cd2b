"""The same table, saved in the ways that people and spreadsheets save it."""

import bz2
import gzip
import lzma
import re
import zipfile

import numpy as np
import openpyxl
import pytest

from netsvm.errors import NetsvmError
from netsvm.io.expression.reader import read_expression
from netsvm.io.networks.reader import read_network
from netsvm.io.samples.reader import read_samples
from netsvm.io.text import limits, tables

EXPRESSION = "gene\tS1\tS2\nTP53\t1.5\t-2.25\nNA\t0.125\t4\nESR1\t7\t8e-3\n"
TABLES = {
    "expression": (
        EXPRESSION,
        lambda path: read_expression(path).to_dict("index"),
        {"S1": {"TP53": 1.5, "NA": 0.125, "ESR1": 7}, "S2": {"TP53": -2.25, "NA": 4, "ESR1": 8e-3}},
    ),
    "one patient": (
        "gene\tP1\nTP53\t1.5\nNA\t2\n",
        lambda path: read_expression(path).to_dict("index"),
        {"P1": {"TP53": 1.5, "NA": 2}},
    ),
    "samples": (
        "sample\tstatus\tyears\n007\tdead\t1.5\nS2\talive\t12\n",
        lambda path: read_samples(path).to_dict("index"),
        {"007": {"status": "dead", "years": 1.5}, "S2": {"status": "alive", "years": 12}},
    ),
    "edges": (
        "source\ttarget\tweight\nTP53\tNA\t0.5\nESR1\tNA\t2\n",
        lambda path: read_network(path).edges().to_numpy().tolist(),
        [["ESR1", "NA", 2], ["NA", "TP53", 0.5]],
    ),
    "bare edges": (
        "TP53\tNA\t0.5\nESR1\tNA\t0.25\n",
        lambda path: read_network(path).edges().to_numpy().tolist(),
        [["ESR1", "NA", 0.25], ["NA", "TP53", 0.5]],
    ),
}
SAVED = {
    "as it is": lambda text: text,
    "commas": lambda text: text.replace("\t", ","),
    "spaces": lambda text: text.replace("\t", "  "),
    "semicolons": lambda text: text.replace("\t", ";").replace(".", ","),
    "decimal commas": lambda text: text.replace(".", ","),
    "quoted": lambda text: re.sub(r"[^\t\n]+", r'"\g<0>"', text.replace(".", ",")).replace(
        "\t", ","
    ),
    "byte-order mark": lambda text: "\ufeff" + text,
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Table S1, exported today\n\n" + text,
    "padded title": lambda text: ("Table S1\t\t\n\t\t\n" + text).replace("\t", ","),
    "comments": lambda text: "# made by hand\n" + text + "# the end\n",
    "blank rows": lambda text: text.replace("\n", "\n\n\t\t\n"),
    "stray spaces": lambda text: text.replace("\t", " \t\xa0").replace("\n", " \n"),
    "trailing separators": lambda text: text.replace("\n", "\t\n"),
    "empty first column": lambda text: re.sub(r"(?m)^(?=.)", "\t", text),
    "no last line end": lambda text: text.rstrip(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}
READERS = [read_expression, read_samples, read_network]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("saved", SAVED)
def test_every_way_of_saving_gives_the_same_result(write, table, saved):
    text, read, expected = TABLES[table]
    assert read(write(SAVED[saved](text))) == expected


@pytest.mark.parametrize("table", TABLES)
def test_workbook_with_a_title_and_a_margin(tmp_path, table):
    text, read, expected = TABLES[table]
    book = openpyxl.Workbook()
    book.active.append([None, "Table S1"])
    for line in text.splitlines():
        book.active.append([None, *(float(c) if "." in c else c for c in line.split("\t"))])
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx") == expected


@pytest.mark.parametrize("table", ["expression", "one patient", "samples", "edges"])
def test_a_title_that_holds_the_separator(write, table):
    text, read, expected = TABLES[table]
    assert read(write("Cohort A, 2020\n" + text.replace("\t", ","))) == expected


def test_semicolons_inside_cells_do_not_separate(write):
    samples = read_samples(write("sample,drugs\nS1,a;b\nS2,a;c\n"))
    assert samples["drugs"].tolist() == ["a;b", "a;c"]


def test_zip_archives_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.tsv", EXPRESSION)
    assert read_expression(tmp_path / "a.zip").shape == (2, 3)
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.tsv", EXPRESSION)
    with pytest.raises(NetsvmError, match="archive of 2 files"):
        read_expression(tmp_path / "a.zip")


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.tsv", "is empty"),
        (EXPRESSION.encode("utf-16"), "a.tsv", "not UTF-8"),
        ("gène\ta\nb\t1\n".encode("latin-1"), "a.tsv", "not UTF-8"),
        (gzip.compress(EXPRESSION.encode(), mtime=0)[:-6], "a.tsv.gz", "cut off"),
        (b"not a workbook", "a.xlsx", "Excel workbook"),
        (b"\xd0\xcf\x11\xe0", "a.xls", "xlsx"),
        (b"source\ttarget\tweight\n1\t2\t1\n3\t4\n", "a.tsv", "line 3.*2 cells"),
        (b'source,target,weight\n1,"2,1\n3,4,1\n5,6",1\n', "a.csv", "line 2.*quotation mark"),
        (b"source\ttarget\n", "a.tsv", "no rows below"),
    ],
)
def test_damage_is_named(write, read, content, name, message):
    with pytest.raises(NetsvmError, match=f"{name}.*{message}"):
        read(write(content, name))


@pytest.mark.parametrize("read", READERS)
def test_missing_file_and_unknown_format(write, tmp_path, read):
    with pytest.raises(NetsvmError, match="does not exist"):
        read(tmp_path / "absent.tsv")
    with pytest.raises(NetsvmError, match="`format` must be one of"):
        read(write(EXPRESSION), format="sas")


@pytest.mark.parametrize("read", READERS)
def test_no_mangled_file_gives_a_traceback(write, logbook, read):
    random, outcomes = np.random.default_rng(0), set()
    pieces = ["\t", "\n", '"', ",", ";", " ", "#", "", "NA", "1", "\t\t", "x"]
    for text, *_ in [*TABLES.values()] * 40:
        letters = list(text)
        for position in random.integers(len(letters), size=random.integers(1, 12)):
            letters[position] = random.choice(pieces)
        try:
            outcomes.add(len(read(write("".join(letters)), logbook=logbook)) > 0)
        except NetsvmError as error:
            outcomes.add("input.txt" in str(error))
    assert outcomes == {True}


def test_rows_keep_their_places_across_blocks(write, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CELLS", 10)
    text = "gene,a,b\n" + "".join(f"G{i},{i / 8},{-i}\n" for i in range(100))
    assert read_expression(write(text)).loc["a"].to_dict() == {f"G{i}": i / 8 for i in range(100)}
    with pytest.raises(NetsvmError, match="line 102, column 'b': 'high'"):
        read_expression(write(text + "X,1,high\n"))
    with pytest.raises(NetsvmError, match="both commas and points"):
        read_expression(write(text + 'X,"1,500",1\n'))


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        ("expression", "samples"),
        ("expression", "genes or probes"),
        ("expression", "values"),
        ("expression", "characters in a line"),
        ("samples", "samples"),
        ("edges", "edge rows"),
        ("edges", "network genes"),
    ],
)
def test_limits(write, monkeypatch, table, limit):
    monkeypatch.setitem(limits.LIMITS, limit, 1)
    text, read, _ = TABLES[table]
    with pytest.raises(NetsvmError, match=f"more than 1 {limit}"):
        read(write(text))


@pytest.mark.parametrize("read", READERS)
def test_r_s_header_over_an_empty_last_column_is_not_guessed_at(write, read):
    with pytest.raises(NetsvmError, match="may name the first column or"):
        read(write("a,b,c\nTP53,1,2,\nESR1,3,4,\n"))


def test_a_named_first_column_settles_a_separator_at_the_rows_ends(write):
    table = read_expression(write("gene,a,b\nTP53,1,2,\nESR1,3,4,\n"))
    assert table["TP53"].to_dict() == {"a": 1, "b": 2}
