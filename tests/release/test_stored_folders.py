"""The results folder of each release opens, whole. The archives lack only the drawn files."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot

from netsvm import NetsvmError, load_results
from netsvm.report.store import read_results
from tests.project import WORLD

ARCHIVES = Path(__file__).parent / "folders"


def unpacked(version, folder):
    shutil.unpack_archive(ARCHIVES / f"v{version}.tar.xz", folder, filter="data")
    return folder


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_folder_gives_its_tables_verdicts_figures_and_models(version, tmp_path):
    analysis = load_results(unpacked(version, tmp_path))
    for file in (tmp_path / "tables").glob("*.tsv"):
        numbers = pd.read_csv(file, sep="\t").select_dtypes("number").dropna(axis=1, how="all")
        found = analysis.tables[file.stem][numbers.columns].astype(float)
        pd.testing.assert_frame_equal(found, numbers.astype(float), check_index_type=False)
    questions = " ".join(analysis.verdicts["question"])
    assert all(word in questions for word in ("cross-validated", "covariates", "network"))
    assert "Gain from the network" in analysis._repr_html_()
    assert len(analysis.figures) == len(list((tmp_path / "figures").rglob("*.tsv"))) > 10
    for name in {Path(name).name: name for name in analysis.figures}.values():
        assert analysis.plot(name).axes
        pyplot.close()
    expression, _ = WORLD.cohort("b", 90, signal=0.3)
    scores = analysis.model("smooth").score_table(expression, standardize=True)
    stored = analysis.tables["external_predictions"].query("model == 'smooth'")
    assert list(scores["decision"]) == pytest.approx(list(stored["decision"]), abs=1e-6)


def test_a_stored_folder_is_saved_again_if_it_has_all_that_a_report_needs(tmp_path):
    with pytest.raises(NetsvmError, match="Copy their folder"):
        load_results(unpacked(1, tmp_path / "first")).save(tmp_path / "again")
    second = load_results(unpacked(2, tmp_path / "second"))
    second.save(tmp_path / "again")
    pd.testing.assert_frame_equal(load_results(tmp_path / "again").verdicts, second.verdicts)


def test_curves_that_were_made_across_batches_are_never_said_to_be_within_them(tmp_path):
    load_results(unpacked(4, tmp_path / "fourth")).save(tmp_path / "again")
    page = (tmp_path / "again/report.html").read_text(encoding="utf-8")
    assert "Run the study again" in page
    assert "median score" not in page
    assert read_results(tmp_path / "again").facts.within_batches == []


def test_a_folder_with_a_part_missing_or_from_the_future_is_refused(tmp_path):
    (unpacked(2, tmp_path) / "tables/meta.tsv").unlink()
    with pytest.raises(NetsvmError, match=r"has no tables/meta\.tsv"):
        load_results(tmp_path)
    with pytest.raises(NetsvmError, match="not the whole output"):
        load_results(tmp_path / "tables")
    (tmp_path / "facts.json").write_text('{"format": 99}')
    with pytest.raises(NetsvmError, match="newer netsvm"):
        load_results(tmp_path)
