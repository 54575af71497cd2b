import numpy as np
import pytest

from netsvm.learning.gene_table import TOP_GENES, among_top, ranks


@pytest.mark.parametrize("genes", [1, TOP_GENES, TOP_GENES + 1, 700])
@pytest.mark.parametrize("levels", [1, 7, 10**6])
def test_the_top_genes_are_those_of_the_whole_ranking_with_ties_too(genes, levels):
    merit = np.random.default_rng(genes).integers(levels, size=genes) / levels
    expected = ranks(merit, np.random.default_rng(3)) <= TOP_GENES
    assert (among_top(merit, np.random.default_rng(3)) == expected).all()
    assert expected.sum() == min(genes, TOP_GENES)
