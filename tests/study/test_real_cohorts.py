"""Real cohorts are left as they are, and share only the patients that they really share."""

import pytest

from benchmarks.public import cohort
from benchmarks.splits import halves, public_cohort, searched


@pytest.mark.parametrize(("name", "length"), [("tcga_luad", 12), ("nki295", None)])
def test_random_halves_share_no_patient(real_data, tmp_path, name, length):
    keys, pairs = searched(halves(tmp_path, public_cohort(real_data, name), 0, length))
    assert (keys, len(pairs)) == ([], 0)


def test_two_leukaemia_lines_are_asked_about_and_copies_are_found(real_data, tmp_path):
    asked = 0
    for seed in range(3):
        cohorts = halves(tmp_path, public_cohort(real_data, "nci60_p53"), seed, planted=2)
        keys, pairs = searched(cohorts)
        assert list(pairs["other_sample"]) == ["again_0", "again_1"]
        asked += keys == ["shared_patients"]
    assert asked


def test_the_patients_of_van_t_veer_are_found_in_nki(real_data):
    columns = {"nki295": "dmfs_5y", "vantveer78": "metastasis_5y"}
    cohorts = {n: cohort(real_data, n, {"column": c, "positive": 1}) for n, c in columns.items()}
    cohorts["vantveer78"]["role"] = "test"
    keys, pairs = searched(cohorts)
    assert not keys
    assert 56 <= len(pairs) <= 61
