import openpyxl
import pandas as pd
import pytest

from netsvm.io.atomic import replacing
from netsvm.io.results import read_table, write_table, write_workbook

NAMES = ["=1+1", "@SUM(A1)", "-cmd", "+A1", "'=kept", "-1.5", "SEPT2", "NA", 'tab\tand "quote"']
TABLE = pd.DataFrame({"gene": NAMES, "weight": -0.5})


def test_no_text_becomes_a_formula_and_all_of_it_comes_back(tmp_path):
    write_table(TABLE, tmp_path / "table.tsv")
    lines = (tmp_path / "table.tsv").read_text().splitlines()
    assert [line[0] for line in lines[1:7]] == list("'''''-")
    assert read_table(tmp_path / "table.tsv", ["gene"]).to_dict("list") == TABLE.to_dict("list")


def test_a_workbook_holds_names_as_text(tmp_path):
    write_workbook(TABLE, tmp_path / "table.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "table.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(n, "s") for n in NAMES]
    assert sheet["B2"].value == -0.5


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with replacing(tmp_path / "file") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("whole")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
