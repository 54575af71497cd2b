"""Compute the measured genes' blocks of K_G, once for all folds and shuffles, if they fit."""

from netsvm.graph.smoother import fits_dense_budget
from netsvm.io.work import Product
from netsvm.pipeline.progress import Progress
from netsvm.pipeline.steps.tasks import Graphs


def run(graphs: Graphs) -> Product:
    genes = graphs.product.value.expression.columns
    grids = graphs.smoothers(genes)
    count = sum(map(len, grids.values()))
    if not fits_dense_budget(len(genes), count):
        return Product({})
    blocks: dict[str, list] = {name: [] for name in grids}
    advance = Progress(count, "kernels")
    for name, grid in grids.items():
        for smoother in grid:
            blocks[name].append(smoother.densified().dense)
            advance()
    return Product(blocks)
