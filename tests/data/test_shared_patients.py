import numpy as np
import pandas as pd
import pytest

from netsvm import read_expression
from netsvm.data.shared_patients import copies, matching_samples, replicates
from netsvm.io.expression.probes import collapse_probes, read_probes


def tumours(rng, count, subtypes):
    """Tumours of one subtype correlate at about 0.5, which a threshold would take for pairs."""
    values = subtypes[np.arange(count) % len(subtypes)] + rng.normal(size=(count, 500))
    return pd.DataFrame(values).rename(index=str, columns=str)


def test_remeasured_tumours_are_found_and_subtypes_are_not():
    rng = np.random.default_rng(0)
    subtypes = rng.normal(size=(4, 500))
    first, second = tumours(rng, 60, subtypes), tumours(rng, 40, subtypes)
    assert matching_samples(first, second).empty
    assert replicates(first).empty
    second.iloc[:10] = first.iloc[20:30].to_numpy() + rng.normal(0, 0.4, (10, 500))
    found = matching_samples(first, 3 * second + rng.normal(0, 5, 500))
    assert list(zip(found["sample"], found["other_sample"], strict=True)) == [
        (str(row + 20), str(row)) for row in range(10)
    ]


def test_no_copy_is_seen_in_a_few_levels_or_under_one_large_gene():
    rng = np.random.default_rng(0)
    levels = pd.DataFrame(rng.choice([-1, 0, 1], (400, 12), p=[0.1, 0.8, 0.1]))
    assert levels.duplicated().any()
    assert copies(levels[:200], levels[200:]).empty
    values = pd.DataFrame(rng.normal(size=(400, 12)) * [1e6, *[1] * 11])
    assert copies(values[:200], values[200:]).empty
    assert copies(values[:200], values[199:].round(2)).to_numpy().tolist() == [[199, 199]]


def test_a_sample_or_cohort_on_another_scale_makes_no_copies():
    first, second = (pd.DataFrame(own) for own in np.random.default_rng(0).random((2, 30, 50)))
    assert copies(first, second.mul([1e6, *[1] * 29], axis=0)).empty
    assert copies(first, second.mul([1, *[1e6] * 29], axis=0)).empty


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("repeats", [1, 2, 5])
def test_replicates_are_found_in_pairs_and_larger_groups(repeats, noise):
    rng = np.random.default_rng(0)
    cohort = tumours(rng, 60, rng.normal(size=(4, 500)))
    again = [cohort[:3].add_suffix(f"_{k}", axis=0) for k in range(repeats)]
    found = replicates(pd.concat([cohort, *(a + rng.normal(0, noise, a.shape) for a in again)]))
    assert dict(zip(found["other_sample"], found["sample"], strict=True)) == {
        f"{row}_{k}": str(row) for row in range(3) for k in range(repeats)
    }


def test_the_patients_that_nki_and_van_t_veer_share(real_data):
    def cohort(name):
        folder = real_data / "cohorts" / name
        probes = read_probes(folder / "features.tsv", gene_column="symbol")
        return collapse_probes(read_expression(folder / "expression.tsv.gz"), probes)

    nki = cohort("nki295")
    sheet = pd.read_csv(real_data / "cohorts/vantveer78/samples.tsv", sep="\t", index_col=0)
    truth = set(sheet["nki295_sample"].dropna().items())
    found = matching_samples(nki, cohort("vantveer78"))
    pairs = set(zip(found["other_sample"], found["sample"], strict=True))
    assert len(truth) == 61
    assert pairs <= truth
    assert len(pairs) >= 50
    assert matching_samples(nki, cohort("sotiriou2003")).empty
